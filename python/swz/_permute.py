"""swz.permute, for an array of any library."""

import sys
from collections.abc import Sequence
from typing import Any, Literal, TypeVar

from swz import _plans
from swz._choice import MIN_ELEMENTS, permute_array
from swz._dispatch import find_library
from swz._libraries import is_instance, name_dtype

Array = TypeVar("Array")


def permute(
    x: Array,
    dims: Sequence[int],
    *,
    dtype: Any = None,
    out: Array | None = None,
    copy: bool = True,
    kernel: Literal["auto", "wait", "always"] = "auto",
) -> Array:
    """A contiguous copy of `x` with its axes in the order `dims`, as `x.permute(dims).contiguous()` gives in PyTorch.

    `x` is any view of PyTorch, CuPy, JAX or NumPy, and the result is of the same kind and on the same device. A swz
    kernel does the work where it is faster, and the array's own library does it elsewhere. On a GPU the work goes on
    the current stream, and this does not wait for it. It has derivatives, and can be compiled and vectorized.

    Args:
        dtype: A float type to convert floats, integers or booleans to, as the array's own library does.
        out: An array to write the result to and to return. Its dtype is the default for `dtype`.
        copy: If False, the result may be a view of `x` where no element has to move.
        kernel: With "auto", kernels compile in the background, and the library serves until they are ready. "wait"
            launches the same kernels, but waits for them. "always" launches a kernel even where that is slower; arrays
            on the host then run on the CPU device, which checks each access.
    """
    result: Array
    # torch.compile traces this function, so only traceable code may come before PyTorch's branch returns.
    torch = sys.modules.get("torch")
    if torch is not None and type(x) is torch.Tensor and kernel == "auto" and dtype is None and out is None:
        # The commonest call gets the shortest path. One op costs less than two, which pays for the tests.
        try:
            if (
                not torch.compiler.is_dynamo_compiling()
                and not torch._C._are_functorch_transforms_active()
                and not torch._C._is_tracing()
                # The tangent of permute_copy's result can be a view of the input's.
                and torch.autograd.forward_ad._current_level < 0
                and torch.numel(x) < MIN_ELEMENTS
            ):
                result = torch.permute_copy(x, dims) if copy else torch.permute(x, dims).contiguous()
                return result
        except (AttributeError, IndexError, RuntimeError, TypeError):
            # The general path takes any sequence for `dims`, and says what is wrong.
            pass
    if kernel not in ("auto", "wait", "always"):
        raise ValueError(f"kernel must be 'auto', 'wait' or 'always', not {kernel!r}")
    if torch is not None and (isinstance(x, torch.Tensor) or is_instance(x, "torch.fx", "Proxy")):
        import swz._torch_permute

        result = swz._torch_permute.permute(x, tuple(dims), dtype, out, copy, kernel)
        return result
    library, element = find_library(x), None if dtype is None else name_dtype(dtype)
    if not library.is_mutable:
        import swz._jax

        result = swz._jax.permute(x, tuple(dims), element, out, kernel == "always")
    elif out is None or find_library(out) is library:
        result = permute_array(library, x, tuple(dims), element, out, copy, kernel)
    else:
        raise TypeError("out must be an array of the same library as the input")
    return result


def count_permute_launches() -> int:
    """How many swz kernels `permute` has launched in this process. The array's library did all its other calls."""
    return _plans.launches

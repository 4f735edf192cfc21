"""swz.permute for PyTorch's tensors, and the custom op torch.ops.swz.permute.

A tracer sees PyTorch's own ops, which it can fuse and transform. It sees the custom op only if a kernel is forced.
"""

from collections.abc import Sequence
from typing import Any

import torch

from swz._choice import MIN_ELEMENTS, MIN_ELEMENTS_IF_COSTLY, choose, try_launch_into
from swz._libraries import Operand
from swz._plans import Numbers, Plan, check_conversion, permute_into, permute_new, read_dims
from swz._torch import DTYPES, NAMES, OPS, TORCH, is_traced
from swz._types import name_type

forward_ad = torch.autograd.forward_ad


def invert(dims: Sequence[int]) -> list[int]:
    inverse = [0] * len(dims)
    for position, dim in enumerate(dims):
        inverse[dim] = position
    return inverse


def run(x: torch.Tensor, dims: Sequence[int], dtype: torch.dtype) -> torch.Tensor:
    result: torch.Tensor = permute_new(TORCH, x, tuple(dims), name_type(dtype))
    return result


def describe(x: torch.Tensor, dims: Sequence[int], dtype: torch.dtype) -> torch.Tensor:
    check_conversion(name_type(x.dtype), name_type(dtype))
    return x.new_empty([x.shape[dim] for dim in read_dims(tuple(dims), x.dim())], dtype=dtype)


def batch(
    info: Any, in_dims: Sequence[Any], x: torch.Tensor, dims: Sequence[int], dtype: torch.dtype
) -> tuple[Any, int]:
    rest = [dim + 1 for dim in read_dims(tuple(dims), x.dim() - 1)]
    return Permute.apply(x.movedim(in_dims[0], 0), (0, *rest), dtype), 0


class Permute(torch.autograd.Function):  # type: ignore[misc]
    """The op's derivatives. `register_autograd` has no forward mode, and there a missing rule gives zeros."""

    @staticmethod
    def forward(x: torch.Tensor, dims: Sequence[int], dtype: torch.dtype) -> Any:
        with torch._C._AutoDispatchBelowAutograd():
            return torch.ops.swz.permute(x, dims, dtype)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[torch.Tensor, Sequence[int], torch.dtype], output: torch.Tensor) -> None:
        x, ctx.dims, ctx.target = inputs
        ctx.source = x.dtype

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[Any, None, None]:
        return gradient.to(ctx.source).permute(invert(ctx.dims)), None, None

    @staticmethod
    def jvp(ctx: Any, tangent: torch.Tensor, *rest: None) -> Any:
        return Permute.apply(tangent, ctx.dims, ctx.target)

    vmap = staticmethod(batch)


OPS.define("permute(Tensor x, int[] dims, ScalarType dtype) -> Tensor", tags=[torch.Tag.pt2_compliant_tag])
OPS.impl("permute", run, "CompositeExplicitAutograd")
OPS.impl("permute", Permute.apply, "Autograd")
# torch.func follows a Function only if that is called before the transforms' own dispatch.
OPS.impl("permute", Permute.apply, "FuncTorchDynamicLayerFrontMode")
torch.library.register_fake("swz::permute", describe, lib=OPS)


def launch(x: torch.Tensor, plan: Plan, source: Operand, dtype: torch.dtype | None) -> Any:
    # PyTorch parses separate numbers faster than a tuple, and no keyword faster than one.
    result = x.new_empty(*plan.shape) if dtype is None else x.new_empty(plan.shape, dtype=dtype)
    plan.launch(source[0], result.data_ptr(), TORCH.get_stream(x))
    return result


class Launch(torch.autograd.Function):  # type: ignore[misc]
    """A chosen kernel under plain autograd. It costs a fraction of what `Permute` and the op do."""

    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, call: tuple[Plan, Operand, torch.dtype | None, Numbers]) -> Any:
        plan, source, dtype, ctx.dims = call
        return launch(x, plan, source, dtype)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[Any, None]:
        # Autograd itself converts the gradient to the input's dtype.
        return gradient.permute(invert(ctx.dims)), None


# `Function.apply` only adds the handling of torch.func, under which no kernel is chosen.
apply_launch = super(torch.autograd.Function, Launch).apply


def is_watched(tensor: torch.Tensor) -> bool:
    """Whether it is traced, or autograd has to see what happens to it."""
    return is_traced(tensor) or (tensor.requires_grad and torch.is_grad_enabled()) or forward_ad._current_level >= 0


def check_out(result: torch.Tensor, dtype: torch.dtype, out: torch.Tensor) -> None:
    if out.shape != result.shape or out.device != result.device:
        raise ValueError(
            f"the result has shape {tuple(result.shape)} on {result.device}, "
            f"but out has {tuple(out.shape)} on {out.device}"
        )
    if out.dtype != dtype:
        raise TypeError(f"dtype is {dtype}, but that of out is {out.dtype}")


def force_kernel(x: torch.Tensor, dims: Numbers, dtype: torch.dtype, out: Any) -> Any:
    if is_watched(x) or (out is not None and is_watched(out)):
        result = torch.ops.swz.permute(x, dims, dtype)
        if out is None:
            return result
        check_out(result, dtype, out)
        return out.copy_(result)
    element = name_type(dtype)
    return permute_new(TORCH, x, dims, element) if out is None else permute_into(TORCH, x, dims, element, out)


def try_launch(x: torch.Tensor, dims: Numbers, dtype: torch.dtype | None, waits: bool) -> Any:
    """The result, or None if PyTorch should do the work."""
    has_grad = x.requires_grad and torch.is_grad_enabled()
    source = TORCH.read_large(x, MIN_ELEMENTS_IF_COSTLY if has_grad else MIN_ELEMENTS)
    if not source or forward_ad._current_level >= 0:
        return None
    element = None if dtype is None else NAMES[dtype]
    if not (plan := choose(TORCH, source, dims, element or source[3], 0, waits)):
        return None
    if has_grad:
        return apply_launch(x, (plan, source, dtype, dims))
    return launch(x, plan, source, dtype)


def may_share_memory(first: torch.Tensor, second: torch.Tensor) -> bool:
    one, other = first.untyped_storage(), second.untyped_storage()
    return bool(-one.nbytes() < one.data_ptr() - other.data_ptr() < other.nbytes())


def transpose(x: torch.Tensor, dims: Numbers) -> Any:
    try:
        return x.permute(dims)
    except (RuntimeError, IndexError):
        read_dims(dims, x.dim())
        raise


def write(x: torch.Tensor, dims: Numbers, dtype: torch.dtype, out: torch.Tensor, is_eager: bool, waits: bool) -> Any:
    check_out(view := transpose(x, dims), dtype, out)
    if not is_eager or is_traced(out):
        return out.copy_(view.clone())
    is_large = x.numel() >= MIN_ELEMENTS_IF_COSTLY
    if is_large and not (is_watched(x) or is_watched(out)) and try_launch_into(TORCH, x, dims, out, waits):
        return out
    return out.copy_(view.clone() if may_share_memory(x, out) else view)


def permute(x: torch.Tensor, dims: Numbers, dtype: Any, out: Any, copy: bool, kernel: str) -> Any:
    if out is not None:
        if not isinstance(out, torch.Tensor):
            raise TypeError("out must be an array of the same library as the input")
        dtype = out.dtype if dtype is None else dtype
    if dtype is not None:
        if not isinstance(dtype, torch.dtype):
            dtype = DTYPES[name_type(dtype)]
        # A proxy of torch.fx has no dtype yet.
        if isinstance(x, torch.Tensor) and dtype != x.dtype:
            check_conversion(NAMES.get(x.dtype) or name_type(x.dtype), NAMES.get(dtype) or name_type(dtype))
    if kernel == "always":
        return force_kernel(x, dims, dtype or x.dtype, out)
    is_eager = not is_traced(x)
    if out is not None:
        return write(x, dims, dtype, out, is_eager, kernel == "wait")
    if is_eager and (result := try_launch(x, dims, dtype, kernel == "wait")) is not None:
        return result
    view = transpose(x, dims)
    if dtype is not None:
        # A trace keeps this even if its example needs no conversion. Without a copy, `to` can leave gaps.
        return view.to(dtype, memory_format=torch.contiguous_format, copy=copy).contiguous()
    return view.clone(memory_format=torch.contiguous_format) if copy else view.contiguous()

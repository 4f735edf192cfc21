"""PyTorch's tensors, and the custom op torch.ops.swz.permute.

The op costs more than a launch does, so a call takes it only where PyTorch has to see the operation.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch.autograd import forward_ad

from swz._libraries import Library
from swz._plans import check_conversion, permute_into, permute_new, read_dims
from swz._types import TYPES, name_type
from swz._views import View, read_capsule

DTYPES = {name: getattr(torch, name) for name in TYPES if hasattr(torch, name)}
NAMES = {dtype: name for name, dtype in DTYPES.items()}


class Torch(Library):
    def get_stream(self, array: Any) -> int | None:
        # torch.cuda.current_stream takes longer than a launch.
        return torch._C._cuda_getCurrentRawStream(array.get_device()) if array.is_cuda else None

    def view(self, array: Any, stream: int | None) -> View:
        if array.is_conj() or array.is_neg():
            raise ValueError("the tensor is lazily conjugated or negated; call resolve_conj() and resolve_neg()")
        if stream is not None and stream != self.get_stream(array):
            return super().view(array.detach(), stream)
        return read_capsule(torch._C._to_dlpack(array))

    def get_address(self, array: Any) -> int:
        return array.data_ptr()  # type: ignore[no-any-return]

    def allocate(self, like: Any, shape: tuple[int, ...], element: str | None) -> Any:
        return like.new_empty(shape, dtype=DTYPES[element]) if element else like.new_empty(shape)

    def tidy(self, array: Any) -> Any:
        return array.resolve_conj().resolve_neg() if array.is_conj() or array.is_neg() else array

    def read(self, array: Any) -> tuple[Any, View, int | None]:
        array = self.tidy(array)
        return array, read_capsule(torch._C._to_dlpack(array)), self.get_stream(array)

    def prepare_to_write(self, array: Any) -> None:
        if array.requires_grad and torch.is_grad_enabled():
            raise ValueError("autograd cannot follow a write to a tensor that requires grad; use torch.no_grad()")
        torch.autograd.graph.increment_version(array)


TORCH = Torch()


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
        x, dims, ctx.target = inputs
        ctx.perm, ctx.source = read_dims(tuple(dims), x.dim()), x.dtype

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[Any, None, None]:
        return Permute.apply(gradient, tuple(map(ctx.perm.index, range(len(ctx.perm)))), ctx.source), None, None

    @staticmethod
    def jvp(ctx: Any, tangent: torch.Tensor, *rest: None) -> Any:
        return Permute.apply(tangent, ctx.perm, ctx.target)

    vmap = staticmethod(batch)


OPS = torch.library.Library("swz", "DEF")
OPS.define("permute(Tensor x, int[] dims, ScalarType dtype) -> Tensor", tags=[torch.Tag.pt2_compliant_tag])
OPS.impl("permute", run, "CompositeExplicitAutograd")
OPS.impl("permute", Permute.apply, "Autograd")
torch.library.register_fake("swz::permute", describe, lib=OPS)
torch.library.register_vmap("swz::permute", batch, lib=OPS)


def is_watched(tensor: torch.Tensor) -> bool:
    """Whether autograd, a tracer, a mode or a subclass has to see what happens to `tensor`."""
    return bool(
        type(tensor) not in (torch.Tensor, torch.nn.Parameter)
        or tensor.is_meta
        or (tensor.requires_grad and torch.is_grad_enabled())
        or torch._C._len_torch_dispatch_stack()
        or torch._C._are_functorch_transforms_active()
        or torch._C._get_tracing_state()
        or forward_ad._current_level >= 0
    )


def permute(x: torch.Tensor, dims: tuple[int, ...], dtype: Any, out: Any) -> Any:
    if dtype is not None and not isinstance(dtype, torch.dtype):
        dtype = DTYPES[name_type(dtype)]
    if out is not None and not isinstance(out, torch.Tensor):
        raise TypeError("out must be an array of the same library as the input")
    if torch.compiler.is_compiling() or is_watched(x) or (out is not None and is_watched(out)):
        # torch.func follows a Function only if it is called from outside the dispatcher.
        is_transformed = not torch.compiler.is_compiling() and torch._C._are_functorch_transforms_active()
        result = (Permute.apply if is_transformed else torch.ops.swz.permute)(
            x, dims, dtype or (x if out is None else out).dtype
        )
        if out is not None and (out.shape != result.shape or out.dtype != result.dtype or out.device != result.device):
            raise ValueError("out must have the shape, dtype and device of the result")
        return result if out is None else out.copy_(result)
    element = dtype and (NAMES.get(dtype) or name_type(dtype))
    return permute_new(TORCH, x, dims, element) if out is None else permute_into(TORCH, x, dims, element, out)

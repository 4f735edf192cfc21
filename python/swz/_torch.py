"""PyTorch's tensors, and the custom ops torch.ops.swz.permute and torch.ops.swz.launch.

An op costs more than a launch does, so a call takes one only where PyTorch has to see the operation.
"""

import functools
import json
import numbers
from collections.abc import Hashable, Sequence
from typing import Any

import torch

from swz._binding import Parameter, read_number
from swz._core import Error
from swz._launch import Call, find_leader, launch_on_stream
from swz._libraries import Library, check_version, read_version
from swz._plans import check_conversion, permute_into, permute_new, read_dims
from swz._programs import KEPT_KERNELS, Launch, Options, Recipe, Source
from swz._types import TYPES, name_type
from swz._views import View, read_capsule

check_version("torch")

DTYPES = {name: getattr(torch, name) for name in TYPES if hasattr(torch, name)}
NAMES = {dtype: name for name, dtype in DTYPES.items()}


def check_no_grad(written: torch.Tensor) -> None:
    if written.requires_grad and torch.is_grad_enabled():
        raise ValueError("autograd cannot follow a write to a tensor that requires grad; use torch.no_grad()")


def read_tensor(tensor: torch.Tensor) -> View:
    # Older versions have no DLPack type for fp8.
    if (name := NAMES.get(tensor.dtype, "")).startswith("float8"):
        return read_capsule(torch._C._to_dlpack(tensor.view(torch.uint8)))._replace(type=name)
    return read_capsule(torch._C._to_dlpack(tensor))


class Torch(Library):
    saturated = ("float8_e4m3fn",) if read_version("torch") >= (2, 12) else ()

    def get_stream(self, array: Any) -> int | None:
        # torch.cuda.current_stream takes longer than a launch.
        return torch._C._cuda_getCurrentRawStream(array.get_device()) if array.is_cuda else None

    def view(self, array: Any, stream: int | None) -> View:
        if array.is_conj() or array.is_neg():
            raise ValueError("the tensor is lazily conjugated or negated; call resolve_conj() and resolve_neg()")
        if stream is not None and stream != self.get_stream(array):
            return super().view(array.detach(), stream)
        return read_tensor(array)

    def identify(self, arrays: Sequence[Any]) -> Hashable:
        # Only plain tensors have been launched on before, and so get here. For those, a tracer sees all or none.
        if torch.compiler.is_compiling() or is_traced(arrays[0]):
            return None
        return tuple([(own.dtype, own.shape, own.stride(), own.device, own.is_conj(), own.is_neg()) for own in arrays])

    def get_addresses(self, arrays: Sequence[Any]) -> list[int]:
        return list(map(torch.Tensor.data_ptr, arrays))

    def locate(self, new: Any) -> tuple[int, object]:
        return new.data_ptr(), new

    def allocate(self, like: Any, shape: tuple[int, ...], element: str | None) -> Any:
        return like.new_empty(shape, dtype=DTYPES[element]) if element else like.new_empty(shape)

    def tidy(self, array: Any) -> Any:
        return array.resolve_conj().resolve_neg() if array.is_conj() or array.is_neg() else array

    def narrow(self, array: Any, element: str) -> Any:
        return array

    def read(self, array: Any) -> tuple[Any, View, int | None]:
        array = self.tidy(array)
        return array, read_tensor(array), self.get_stream(array)

    def prepare_to_write(self, array: Any, view: View) -> None:
        if array.requires_grad:
            check_no_grad(array)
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


def is_traced(tensor: torch.Tensor) -> bool:
    """Whether a tracer, a mode or a subclass has to see what happens to `tensor`."""
    return bool(
        type(tensor) not in (torch.Tensor, torch.nn.Parameter)
        or tensor.is_meta
        or torch._C._len_torch_dispatch_stack()
        or (torch._C._len_torch_function_stack() and has_function_mode())
        or torch._C._are_functorch_transforms_active()
        or torch._C._get_tracing_state()
    )


def has_function_mode() -> bool:
    """The mode of `torch.set_default_device` is common and records nothing, so it does not count."""
    return any(type(mode).__name__ != "DeviceContext" for mode in torch.overrides._get_current_function_mode_stack())


def is_watched(tensor: torch.Tensor) -> bool:
    """Whether it is traced, or autograd has to see what happens to it."""
    return (
        is_traced(tensor)
        or (tensor.requires_grad and torch.is_grad_enabled())
        or torch.autograd.forward_ad._current_level >= 0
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


def record_launch(call: Call, parameters: Sequence[Parameter], arguments: Sequence[Any]) -> None:
    """Launches a kernel through an op. That holds the kernel's source, so a saved graph runs in another process too."""
    if torch._C._get_tracing_state():
        # torch.jit.trace would record the op, and then remove it as dead code.
        raise Error("torch.jit.trace cannot keep a kernel's launch; use torch.export, make_fx or torch.compile")
    read: list[torch.Tensor] = []
    written: list[torch.Tensor] = []
    scalars: list[int | float] = []
    for parameter, argument in zip(parameters, arguments, strict=True):
        if parameter["kind"] == "scalar":
            read_number(parameter, argument)
            scalars.append(int(argument) if isinstance(argument, numbers.Integral) else float(argument))
        elif not isinstance(argument, torch.Tensor):
            raise TypeError(f"PyTorch is tracing this launch, so it takes only tensors, not {type(argument).__name__}")
        elif parameter["written"]:
            check_no_grad(argument)
            written.append(argument)
        else:
            read.append(argument.detach() if argument.requires_grad else argument)
    (source, options, arch), name, launch = call
    assert isinstance(source, Source)
    fields = [source.text.decode("latin-1"), source.name, options, arch, name, launch, parameters, scalars]
    torch.ops.swz.launch(json.dumps(fields), read, written)


@functools.lru_cache(KEPT_KERNELS)
def parse_launch(description: str) -> tuple[Call, list[Parameter], list[int | float]]:
    text, path, options, arch, name, launch, parameters, scalars = json.loads(description)
    given = Options(*options)
    given = given._replace(block=tuple(given.block), layouts=tuple((buffer, own) for buffer, own in given.layouts))
    recipe = Recipe(Source(text.encode("latin-1"), path), given, arch)
    return (recipe, name, Launch(*launch)), parameters, scalars


def run_launch(description: str, read: Sequence[torch.Tensor], written: Sequence[torch.Tensor]) -> None:
    call, parameters, scalars = parse_launch(description)
    rest_scalars, rest_read, rest_written = iter(scalars), iter(read), iter(written)
    arguments = [
        next(rest_scalars)
        if parameter["kind"] == "scalar"
        else next(rest_written if parameter["written"] else rest_read)
        for parameter in parameters
    ]
    stream = TORCH.get_stream(find_leader(parameters, arguments))
    launch_on_stream(call, parameters, arguments, stream, lambda tensor: TORCH)


OPS.define("launch(str description, Tensor[] read, Tensor(a!)[] written) -> ()", tags=[torch.Tag.pt2_compliant_tag])
OPS.impl("launch", run_launch, "CompositeExplicitAutograd")
torch.library.register_fake("swz::launch", lambda description, read, written: None, lib=OPS)

"""PyTorch's tensors, and the custom op torch.ops.swz.launch.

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
from swz._libraries import Library, Operand, check_version, read_version
from swz._programs import KEPT_KERNELS, Launch, Options, Recipe, Source
from swz._types import TYPES
from swz._views import View, read_capsule

check_version("torch")

DTYPES = {name: getattr(torch, name) for name in TYPES if hasattr(torch, name)}
NAMES = {dtype: name for name, dtype in DTYPES.items()}
PLAIN_CLASSES = (torch.Tensor, torch.nn.Parameter)
# Every call uses these, and looking one up takes as long as calling it.
is_dynamo_compiling, is_jit_tracing = torch.compiler.is_dynamo_compiling, torch._C._is_tracing
count_dispatch_modes, count_function_modes = torch._C._len_torch_dispatch_stack, torch._C._len_torch_function_stack
is_transformed, increment_version = torch._C._are_functorch_transforms_active, torch.autograd.graph.increment_version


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
        if is_traced(arrays[0]):
            return None
        key: tuple[Any, ...] = ()
        for own in arrays:
            key += own.is_cuda, own.get_device(), own.is_conj(), own.is_neg()
        return key

    def get_forms(self, arrays: Sequence[Any]) -> Hashable:
        return tuple([(own.dtype, own.shape, own.stride()) for own in arrays])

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
        increment_version(array)

    def assign(self, target: Any, source: Any) -> None:
        target.copy_(source)

    def read_large(self, array: Any, elements: int) -> Operand | None:
        if array.numel() < elements or not array.is_cuda or array.is_conj() or array.is_neg():
            return None
        try:
            operand = array.data_ptr(), array.shape, array.stride(), NAMES[array.dtype], array.get_device()
        except (KeyError, RuntimeError):
            # It is quantized, sparse or nested, or wraps another tensor.
            return None
        return operand if operand[0] else None


TORCH = Torch()


OPS = torch.library.Library("swz", "DEF")


def is_traced(tensor: torch.Tensor) -> bool:
    """Whether a compiler, a tracer, a mode or a subclass has to see what happens to `tensor`."""
    return bool(
        is_dynamo_compiling()
        or type(tensor) not in PLAIN_CLASSES
        or tensor.is_meta
        or count_dispatch_modes()
        or (count_function_modes() and has_function_mode())
        or is_transformed()
        or is_jit_tracing()
    )


def has_function_mode() -> bool:
    """The mode of `torch.set_default_device` is common and records nothing, so it does not count."""
    return any(type(mode).__name__ != "DeviceContext" for mode in torch.overrides._get_current_function_mode_stack())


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

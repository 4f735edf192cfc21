"""JAX's arrays.

DLPack can read them, but JAX has no current stream and no array that may be written. So a launch that gives JAX arrays
is a custom call: XLA allocates the results and names the stream, and the call can be traced.
"""

import atexit
import contextlib
import functools
import hashlib
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy

from swz import _plans, _xla
from swz._binding import Parameter, check_array, read_number
from swz._launch import start
from swz._libraries import Library, check_version, could_round_twice, name_dtype
from swz._programs import Launch, Recipe
from swz._types import name_type
from swz._views import CPU, View, dense_strides

check_version("jax")


class Jax(Library):
    is_mutable = False

    def prepare_to_write(self, array: Any, view: View) -> None:
        raise TypeError("a JAX array cannot be written; if all arrays are JAX's, the kernel returns new ones")


JAX = Jax()

# A custom call: its function, that function's first argument, and the arrays' types. The function
# also takes the views and a stream.
Call = tuple[Callable[[Any, list[View], int | None], None], Any, tuple[str, ...]]
# XLA's executables know a call by its number, so none is ever dropped.
CALLS: dict[int, Call] = {}


@functools.cache
def number_call(call: Call) -> numpy.int64:
    """A hash, so that an executable which another process has saved cannot reach the wrong call."""
    number = int.from_bytes(hashlib.sha256(repr(call[1:]).encode()).digest()[:8], "little", signed=True)
    CALLS[number] = call
    return numpy.int64(number)


def dispatch(number: int, arrays: Sequence[tuple[int, tuple[int, ...]]], device: int, stream: int | None) -> None:
    if number not in CALLS:
        raise LookupError("this executable is from another process; trace the same call of swz in this one first")
    function, detail, types = CALLS[number]
    pairs = zip(arrays, types, strict=True)
    function(
        detail, [View(address, shape, dense_strides(shape), name, device) for (address, shape), name in pairs], stream
    )


HANDLERS = {platform: _xla.make_handler(dispatch, platform == "CUDA") for platform in ("cpu", "CUDA")}
for platform, handler in HANDLERS.items():
    jax.ffi.register_ffi_target("swz", jax.ffi.pycapsule(handler), platform=platform)


@atexit.register
def wait_for_calls() -> None:
    """XLA's threads cannot enter an interpreter that is ending. A device starts its work in order."""
    for device in jax.local_devices() + jax.local_devices(backend="cpu") if CALLS else ():
        with contextlib.suppress(RuntimeError):
            jitted_launch(jax.device_put(numpy.zeros(1, "f4"), device), (0,), None).block_until_ready()


def custom_call(
    function: Any, detail: Any, operands: Sequence[Any], results: Sequence[Any], aliases: dict[int, int], vmap: str
) -> Any:
    number = number_call((function, detail, tuple(name_type(array.dtype) for array in (*operands, *results))))
    shapes = [jax.ShapeDtypeStruct(result.shape, result.dtype) for result in results]
    # XLA would drop a pure call with no results, such as that of a kernel which only prints.
    call = jax.ffi.ffi_call("swz", shapes, has_side_effect=not shapes, input_output_aliases=aliases, vmap_method=vmap)
    return call(*operands, call=number)


def run_permute(dims: tuple[int, ...], views: list[View], stream: int | None) -> None:
    source, target = views
    # Each `vmap` has put an axis in front.
    batches = len(source.shape) - len(dims)
    dims = (*range(batches), *(batches + dim for dim in dims))
    _plans.launch(JAX, source, dims, target.address, target.type, stream)


def transpose(x: Any, dims: tuple[int, ...], element: str | None) -> Any:
    """By XLA, which can fuse it with its neighbours."""
    x = jax.lax.transpose(x, dims)
    return x.astype(element) if element else x


@functools.partial(jax.custom_jvp, nondiff_argnums=(1, 2))
def launch_permute(x: Any, dims: tuple[int, ...], element: str | None) -> Any:
    if element and (element.startswith("float8") or could_round_twice(name_type(x.dtype), element)):
        # Let XLA convert these types: how it rounds and whether it saturates depend on its version and on the device.
        x = x.astype(element)
    result = jax.ShapeDtypeStruct(_plans.permute_shape(x.shape, dims), element or x.dtype)
    return custom_call(run_permute, dims, [x], [result], {}, "expand_dims")[0]


def differentiate(dims: tuple[int, ...], element: str | None, primals: Any, tangents: Any) -> tuple[Any, Any]:
    """XLA permutes the tangent, so JAX can derive the reverse mode."""
    result = launch_permute(primals[0], dims, element)
    if tangents[0].dtype == jax.dtypes.float0:
        return result, numpy.zeros(result.shape, element or jax.dtypes.float0)
    return result, transpose(tangents[0], dims, element)


launch_permute.defjvp(differentiate)
jitted_launch = jax.jit(launch_permute, static_argnums=(1, 2))
jitted_transpose = jax.jit(transpose, static_argnums=(1, 2), inline=True)


def permute(x: Any, dims: tuple[int, ...], element: str | None, out: Any, is_forced: bool) -> Any:
    """XLA's own kernels are as fast as swz's on many shapes, and a custom call costs more on the host."""
    if out is not None:
        raise TypeError("a JAX array cannot be written, so out must be None")
    if element is not None:
        _plans.check_conversion(name_dtype(x.dtype), element)
        if jax.dtypes.canonicalize_dtype(element) != element:
            raise TypeError(f"JAX has {element} only with jax_enable_x64")
        element = None if element == name_dtype(x.dtype) else element
    dims = _plans.read_dims(dims, x.ndim)
    if element and element.startswith("float8") and not is_forced:
        # On a GPU, a conversion that is compiled together with the transpose can give other bits for NaN or overflow.
        return jitted_transpose(x, dims, None).astype(element)
    return (jitted_launch if is_forced else jitted_transpose)(x, dims, element)


def run_kernel(detail: Any, views: list[View], stream: int | None) -> None:
    (recipe, name, launch), numbers = detail
    # Each result shares the memory of its operand, so the views of the operands are enough.
    operands = iter(views)
    start(recipe, name, launch, [next(operands) if bits is None else bits for bits in numbers], stream)


def launch_kernel(kernel: tuple[Recipe, str, Launch], parameters: Sequence[Parameter], arguments: Sequence[Any]) -> Any:
    numbers: list[int | None] = []
    operands: list[Any] = []
    written = []
    for parameter, argument in zip(parameters, arguments, strict=True):
        if parameter["kind"] == "scalar":
            numbers.append(read_number(parameter, argument))
            continue
        if not isinstance(argument, jax.Array):
            raise TypeError(f"a kernel that writes a JAX array takes only JAX's, not {type(argument).__name__}")
        check_array(parameter, View(0, argument.shape, dense_strides(argument.shape), name_type(argument.dtype), CPU))
        written += [len(operands)] * parameter["written"]
        numbers.append(None)
        operands.append(argument)
    aliases = {operand: result for result, operand in enumerate(written)}
    results = custom_call(
        run_kernel, (kernel, tuple(numbers)), operands, [operands[index] for index in written], aliases, "sequential"
    )
    return results[0] if len(results) == 1 else tuple(results)

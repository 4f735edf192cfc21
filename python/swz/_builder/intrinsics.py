"""The functions of swz that a kernel calls. In their signatures, a number is a constant or a run-time value."""

import functools
import math
import operator
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from swz._builder import arrays, ir
from swz._builder.arithmetic import apply, compare, find_extreme
from swz._builder.arrays import SHARED, Array, Memory
from swz._builder.ir import Value, compute, emit, get_builder, make_value
from swz._builder.types import FLOAT32, INT, INT32, promote, read_dtype, to_element
from swz._builder.values import convert, extract, get_shape, get_type, make_constant, make_vector, to_int
from swz._functions import write_function
from swz._views import dense_strides


class Coordinates(ir.RunTime):
    """Its `x`, `y` and `z` are Python ints."""

    def __init__(self, level: str, op: str = "") -> None:
        self._level, self._op = level, op

    def _get(self, axis: str) -> Any:
        size = getattr(get_builder(), self._level)["xyz".index(axis)]
        if not self._op or size == 1:
            return 0 if self._op else size
        with ir.at_top():
            value = compute(f"gpu.{self._op} {axis}", INT, known=(0, size - 1))
        return ir.suggest_name(value, self._op[0] + axis)

    x, y, z = (property(operator.methodcaller("_get", axis)) for axis in "xyz")


thread_idx, block_idx = Coordinates("block", "thread_id"), Coordinates("grid", "block_id")
block_dim, grid_dim = Coordinates("block"), Coordinates("grid")


def unrolled(*bounds: int) -> tuple[int, ...]:
    """As `range`, but a `for` over it is unrolled, and its variable is a constant."""
    if len(numbers := range(*bounds)) > 1 << 16:
        raise ValueError(f"{len(numbers)} iterations are too many to unroll")
    return tuple(numbers)


def describe_memory(shape: Any, dtype: Any, space: str) -> Memory:
    sizes = tuple(map(operator.index, shape if isinstance(shape, tuple | list) else [shape]))
    if min(sizes, default=0) < 1:
        raise ValueError(f"a shape has one or more positive extents, not {shape}")
    return Memory(read_dtype(dtype), sizes, dense_strides(sizes), space, get_builder().loop_depth > 0)


def shared(shape: int | Sequence[int], dtype: Any, *, name: str | None = None, layout: Any = None) -> Any:
    """An array in the block's shared memory. It starts with unknown contents.

    Args:
        name: For reports and `swz.compare`. The default is the name of the variable that it is assigned to.
        layout: Any notation that `swz.Layout` reads, a `swz.Layout`, a function of the indices, or "auto".
    """
    memory, builder = describe_memory(shape, dtype, SHARED), get_builder()
    if name is not None and not (isinstance(name, str) and name):
        raise TypeError("a shared array's name is a string that is not empty")
    if callable(layout):
        # The function can only run while the kernel is being built, which also notes what it reads.
        layout = write_function(layout, memory.shape)
    with ir.at_top():
        buffer = make_value(memory.type)
    builder.shared.append(
        ir.SharedArray(ir.suggest_name(buffer, name) if name else buffer, builder.location, name, layout)
    )
    return arrays.make_array(memory, buffer)


def private(shape: int | Sequence[int], dtype: Any) -> Any:
    """An array of the thread's own, with unknown contents. It is kept in registers if all its indices are constant."""
    memory = describe_memory(shape, dtype, "")
    with ir.at_top():
        buffer = make_value(memory.type)
        emit(f"memref.alloca() : {buffer.mlir}", buffer, has_effect=False)
    return arrays.make_array(memory, buffer)


def barrier() -> None:
    """Waits for all the threads of the block."""
    emit("gpu.barrier")


def warp_barrier() -> None:
    """Waits for all the lanes of the warp."""
    emit(f"nvvm.bar.warp.sync {make_constant(-1, INT32)} : i32")


def check_array(array: object) -> Array:
    if not isinstance(array, Array):
        raise TypeError(f"expected an argument of the kernel, or a shared or private array, not {type(array).__name__}")
    return array


def spell_alignment(alignment: int | None) -> str:
    if alignment is not None and (alignment < 1 or int(alignment).bit_count() != 1):
        raise ValueError(f"an alignment is a power of two, not {alignment}")
    return f" {{alignment = {int(alignment)}}}" if alignment else ""


def load(array: Any, index: Any, count: int, *, alignment: int | None = None) -> Any:
    """A vector of `count` elements along the last axis, from `array[index]` on.

    `alignment` promises that their address is a multiple of that many bytes, for cases that swz cannot prove.
    """
    elements, is_vector = arrays.list_neighbours(check_array(array), index, operator.index(count))
    if not is_vector:
        return make_vector([arrays.load(element) for element in elements])
    value = make_value(array.memory.element, (int(count),))
    types = f"{array.memref.mlir}, {value.mlir}"
    emit(f"vector.load {arrays.spell_element(elements[0])}{spell_alignment(alignment)} : {types}", value)
    return value


def store(array: Any, index: Any, values: Any, *, alignment: int | None = None) -> None:
    """The reverse of `load`, for a vector or a list."""
    type = check_array(array).memory.element
    value = convert(values, type) if isinstance(values, Value) else make_vector(values, type)
    if len(value.shape) != 1:
        raise TypeError("swz.store takes a list, or a vector with one axis")
    elements, is_vector = arrays.list_neighbours(array, index, value.shape[0])
    if is_vector:
        types = f"{array.memref.mlir}, {value.mlir}"
        emit(f"vector.store {value}, {arrays.spell_element(elements[0])}{spell_alignment(alignment)} : {types}")
    else:
        for k, element in enumerate(elements):
            arrays.store(element, extract(value, k))


def vector(values: Any, dtype: Any = None) -> Any:
    """A vector from a list of numbers, or from a list of rows."""
    return make_vector(values, None if dtype is None else read_dtype(dtype))


def cast(x: Any, dtype: Any) -> Any:
    """As `x.astype(dtype)`, and for constants too."""
    return convert(x, read_dtype(dtype))


def apply_to_floats(op: str, *operands: Any) -> Value:
    type, shape = functools.reduce(promote, map(get_type, operands)), get_shape(*operands)
    type = type if type.kind == "f" else promote(to_element(type), read_dtype("float16"))
    return apply(op, convert(operands[0], to_element(type), shape), *operands[1:])


def fma(a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, rounded once."""
    return apply_to_floats("math.fma", a, b, c)


def rsqrt(x: Any) -> Any:
    """`1 / np.sqrt(x)`, to within two units in the last place."""
    return apply_to_floats("math.rsqrt", x)


def atomic(op: str, array: Any, index: Any, value: Any) -> Any:
    """Combines `value` with `array[index]` in one step, and returns the old element.

    `op` is "add", "min", "max", "and", "or", "xor" or "exchange".
    """
    # For signed, unsigned and floating-point elements.
    kinds = {
        "add": ("addi", "addi", "addf"),
        "min": ("mins", "minu", "minimumf"),
        "max": ("maxs", "maxu", "maximumf"),
        "exchange": ("assign",) * 3,
        **{name: (f"{name}i", f"{name}i", None) for name in ("and", "or", "xor")},
    }
    if op not in kinds:
        raise ValueError(f"the atomic ops are {', '.join(kinds)}, not {op!r}")
    element = arrays.take(check_array(array), index)
    type = element.memory.element
    if type.kind == "b" or get_shape(value) or not (kind := kinds[op]["iuf".index(type.kind)]):
        raise TypeError(f"there is no atomic {op} on {'vectors' if get_shape(value) else type}")
    if get_type(value).kind == "f" != type.kind:
        raise TypeError(f"an atomic op on {type} cannot take a float")
    old, types = make_value(type), f"({type.mlir}, {element.memref.mlir}) -> {type.mlir}"
    emit(f"memref.atomic_rmw {kind} {convert(value, type)}, {arrays.spell_element(element)} : {types}", old)
    return old


def shuffle(x: Any, lane: Any = None, *, xor: Any = None, up: Any = None, down: Any = None) -> Any:
    """The `x` of another lane: of `lane`, of this one's number `xor` a mask, or of the one `up` or `down` by a distance.

    As in CUDA, `up` reads from a lower lane, and a lane with no such neighbour gets its own `x`. The whole warp must call it.
    """
    modes = {mode: own for mode, own in {"idx": lane, "xor": xor, "up": up, "down": down}.items() if own is not None}
    if len(modes) != 1:
        raise TypeError("swz.shuffle takes exactly one of lane, xor, up and down")
    ((mode, offset),) = modes.items()
    if compare("lt", offset := to_int(offset), 0) is True or compare("ge", offset, 32) is True:
        raise ValueError("a warp has the lanes 0 to 31")
    sent = convert(x, to_element(get_type(x)))
    result, valid = make_value(sent.type, sent.shape), make_value(INT)
    emit(f"gpu.shuffle {mode} {sent}, {convert(offset, INT32)}, {convert(32, INT32)} : {sent.mlir}", result, valid)
    return convert(result, get_type(x))


def copy(
    source: Any, target: Any, *, fill: Any = None, asynchronous: bool = False, alignment: int | None = None
) -> None:
    """Copies a view of global or shared memory. All the threads of the block do it together, and it has no barrier.

    The shapes must be equal. But where a slice is cut off at the end of its array, or its length is known only at run
    time, as many elements are copied as both have.

    Args:
        fill: Lets the source be smaller, and goes into the rest of the target.
        asynchronous: Only starts the copy, from global to shared memory. See `wait_copies`.
        alignment: Promises that in global memory, each row starts at a multiple of this many bytes.
    """
    source, target = check_array(source), check_array(target)
    if source.memory.element != target.memory.element:
        raise TypeError(f"a copy cannot convert {source.memory.element} to {target.memory.element}")
    shapes = " and ".join(f"({', '.join(map(arrays.spell_static, own.shape))})" for own in (source, target))
    if len(source.shape) != len(target.shape) or any(
        (compare("lt", a, b) is True and not source.is_cut and fill is None)
        or (compare("gt", a, b) is True and not target.is_cut)
        for a, b in zip(source.shape, target.shape, strict=True)
    ):
        raise ValueError(f"the shapes {shapes} differ" + "; fill= lets the source be smaller" * (fill is None))
    common = tuple(find_extreme(False, a, b) for a, b in zip(source.shape, target.shape, strict=True))
    left = arrays.spell_view(replace(source, shape=common))
    right = arrays.spell_view(replace(target, shape=common) if fill is None else target)
    rest = "" if fill is None else f" fill {convert(fill, target.memory.element)}"
    rest += spell_alignment(alignment)
    emit(f"swz.copy {'async ' * bool(asynchronous)}{left}, {right}{rest} : {left.mlir} to {right.mlir}")


def commit_copies() -> None:
    """Makes a group of the asynchronous copies that have started since the last group."""
    emit("swz.commit_copies")


def wait_copies(pending: int | None = None) -> None:
    """Waits for all asynchronous copies, or until at most `pending` groups are left. A barrier must follow."""
    emit("swz.wait_copies" + ("" if pending is None else f" pending {operator.index(pending)}"))


def ldmatrix(array: Any, index: Any, count: int = 4, *, transpose: bool = False) -> Any:
    """PTX's `ldmatrix`: `count` matrices of 8 rows of 16 bytes. Each lane names a row, by its first element.

    The result is a vector with a row of 4 bytes for each matrix.
    """
    type = check_array(array).memory.element
    if array.memory.space != SHARED or type.itemsize > 4 or count not in (1, 2, 4):
        raise ValueError("ldmatrix loads 1, 2 or 4 matrices from shared memory, with elements of up to 4 bytes")
    (first, *_), is_vector = arrays.list_neighbours(array, index, 16 // type.itemsize)
    if not is_vector:
        raise ValueError("ldmatrix needs a view whose last axis is contiguous")
    result = make_value(type, (int(count), 4 // type.itemsize))
    options = f"{{numTiles = {int(count)} : i32, transpose = {'true' if transpose else 'false'}}}"
    emit(f"nvgpu.ldmatrix {arrays.spell_element(first)} {options} : {first.memref.mlir} -> {result.mlir}", result)
    return result


def mma(a: Any, b: Any, c: Any) -> Any:
    """PTX's `mma.sync`: this lane's part of `a @ b + c`. The operands' sizes give the shape, and float32 runs as tf32.

    `a` and `b` are vectors with a row for each register, as `ldmatrix` gives them. `c` has rows of 2 elements.
    """
    if not all(isinstance(x, Value) and len(x.shape) == 2 for x in (a, b, c)):
        raise TypeError(
            "swz.mma takes vectors with two axes, as from swz.ldmatrix; c is like swz.vector([[0, 0], [0, 0]], dtype)"
        )
    if any(x.type.kind == "u" for x in (a, b, c)):
        raise TypeError("swz.mma takes no unsigned integers")
    m, k = 4 * math.prod(c.shape), 4 * math.prod(b.shape)
    options = f"{{mmaShape = [{m}, 8, {k}]{', tf32Enabled' * (a.type == FLOAT32)}}}"
    result = make_value(c.type, c.shape)
    emit(f"nvgpu.mma.sync ({a}, {b}, {c}) {options} : ({a.mlir}, {b.mlir}, {c.mlir}) -> {c.mlir}", result)
    return result

"""Arrays and their views. A view emits no op: an access through it indexes the buffer itself."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from swz._builder.arithmetic import binary, compare, find_extreme, select
from swz._builder.ir import RunTime, Value, compute, emit, get_builder, make_value, spell_type
from swz._builder.types import INT, Type
from swz._builder.values import convert, convert_implicitly, extract, find_bounds, get_shape, make_vector, to_int
from swz._views import dense_strides

# A Python int: a constant, or a run-time value.
Int = Any
SHARED = "#gpu.address_space<workgroup>"


def spell_static(number: Int) -> str:
    return "?" if isinstance(number, Value) else str(number)


def spell_memref(element: Type, shape: Sequence[Int], strides: Sequence[int] | None, offset: Int, space: str) -> str:
    """With no `strides`, it is row-major."""
    parts = ["".join(f"{spell_static(size)}x" for size in shape) + element.mlir]
    if strides is not None:
        parts.append(f"strided<{list(strides)}, offset: {spell_static(offset)}>".replace(", offset: 0>", ">"))
    return f"memref<{', '.join(parts + [space] * bool(space))}>"


@dataclass(frozen=True)
class Memory:
    """What is constant about a buffer, or about a reshaped part of one."""

    element: Type
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    space: str = ""
    # Whether a rolled loop makes it. All iterations then get the same bytes, so none may keep it for the next.
    is_temporary: bool = False

    @property
    def type(self) -> Type:
        strides = None if self.strides == dense_strides(self.shape) else self.strides
        text = spell_memref(self.element, self.shape, strides, 0, self.space)
        return Type(text, text, "m")


@dataclass(frozen=True, eq=False)
class Array(RunTime):
    memory: Memory
    buffer: Value
    # Where in the buffer `memory` starts. They differ only after `reshape`.
    offset: Int
    # The memory's indices of the view's first element.
    origin: tuple[Int, ...]
    shape: tuple[Int, ...]
    # For each axis of the view: the memory's axis, and the step along it.
    axes: tuple[tuple[int, int], ...]
    # Whether a slice may have reached past the end, and been cut off.
    is_cut: bool = False

    @property
    def strides(self) -> tuple[int, ...]:
        return tuple(self.memory.strides[axis] * step for axis, step in self.axes)

    @property
    def memref(self) -> Value:
        """The buffer, in the shape of `memory`."""
        memory, buffer = self.memory, self.buffer
        if memory.type == buffer.type and not isinstance(self.offset, Value) and self.offset == 0:
            return buffer
        text = spell_memref(memory.element, memory.shape, memory.strides, self.offset, memory.space)
        layout = f"offset: [{self.offset}], sizes: {list(memory.shape)}, strides: {list(memory.strides)}"
        return compute(f"memref.reinterpret_cast {buffer} to {layout} : {buffer.mlir} to {text}", Type(text, text, "m"))


def make_array(memory: Memory, buffer: Value, offset: Int = 0) -> Array:
    rank = len(memory.shape)
    get_builder().buffers.setdefault(buffer.type, buffer)
    return Array(memory, buffer, offset, (0,) * rank, memory.shape, tuple((axis, 1) for axis in range(rank)))


def count_from_end(index: Int, size: Int) -> Int:
    """Adds the size to a negative index."""
    if (is_negative := compare("lt", index, 0)) is False:
        return index
    moved = binary("add", index, size)
    if is_negative is True:
        return moved
    most = max(find_bounds(index)[1], find_bounds(size)[1])
    return select(is_negative, convert(moved, INT), index, (min(find_bounds(moved)[0], 0), most))


def read_index(index: Any, size: Int) -> Int:
    index = to_int(index)
    if compare("ge", index, size) is True or compare("lt", binary("add", index, size), 0) is True:
        raise IndexError(f"the index {spell_static(index)} is out of bounds for an axis of size {spell_static(size)}")
    return count_from_end(index, size)


def read_slice(part: slice, size: Int) -> tuple[Int, Int, int]:
    """Its start, its length and its step. As in NumPy, it is cut off at the ends of the axis."""
    start, stop, step = (None if x is None else to_int(x) for x in (part.start, part.stop, part.step))
    is_window = start is not None and stop is not None and compare("lt", start, stop) is True
    # x[i - 1 : i + 2] would be empty for i = 0. A bound beyond the axis says nothing about the real start.
    if is_window and -find_bounds(size)[1] <= find_bounds(start)[0] < 0 < find_bounds(stop)[1]:
        raise IndexError("this slice can start below 0, where it would count from the end; use max(start, 0)")
    if not any(isinstance(x, Value) for x in (start, stop, step, size)):
        indices = range(size)[start:stop:step]
        return indices.start if indices else 0, len(indices), indices.step
    step = 1 if step is None else step
    if isinstance(step, Value) or step < 1:
        raise ValueError("a slice with run-time bounds needs a constant, positive step")
    start = 0 if start is None else find_extreme(True, count_from_end(start, size), 0)
    stop = size if stop is None else count_from_end(stop, size)
    length = find_extreme(False, binary("sub", stop, start), binary("sub", size, start))
    return start, binary("floordiv", binary("add", find_extreme(True, length, 0), step - 1), step), step


def take(array: Array, key: Any) -> Array:
    """`array[key]`. A single element is a view with no axes."""
    parts = list(key) if isinstance(key, tuple) else [key]
    dots = [position for position, part in enumerate(parts) if part is ...]
    if (missing := len(array.shape) - len(parts) + len(dots)) < 0 or len(dots) > 1:
        raise IndexError(f"too many indices for an array with {len(array.shape)} axes")
    position = dots[0] if dots else len(parts)
    parts[position : position + 1] = [slice(None)] * missing
    origin, shape, axes, is_cut = list(array.origin), [], [], array.is_cut
    for part, size, (axis, step) in zip(parts, array.shape, array.axes, strict=True):
        if isinstance(part, slice):
            start, length, own = read_slice(part, size)
            shape.append(length)
            axes.append((axis, step * own))
            is_cut |= part.stop is not None and compare("gt", part.stop, size) is not False
        else:
            start = read_index(part, size)
        origin[axis] = binary("add", origin[axis], binary("mul", start, step))
    return replace(array, origin=tuple(origin), shape=tuple(shape), axes=tuple(axes), is_cut=is_cut)


def transpose(array: Array, *order: Any) -> Array:
    rank = range(len(array.shape))
    order = tuple(order[0]) if len(order) == 1 and isinstance(order[0], tuple | list) else order
    if sorted(axes := [rank[axis] for axis in order] or list(reversed(rank))) != list(rank):
        raise ValueError(f"{order} is not an order of {len(rank)} axes")
    return replace(array, shape=tuple(array.shape[k] for k in axes), axes=tuple(array.axes[k] for k in axes))


def find_offset(array: Array) -> Int:
    offset = array.offset
    for index, stride in zip(array.origin, array.memory.strides, strict=True):
        offset = binary("add", offset, binary("mul", index, stride))
    return offset


def reshape(array: Array, *shape: Any) -> Array:
    if any(isinstance(size, Value) for size in array.shape) or any(
        size != 1 and own != dense
        for size, own, dense in zip(array.shape, array.strides, dense_strides(array.shape), strict=True)
    ):
        raise ValueError("only a contiguous view of constant shape can be reshaped")
    shape = tuple(map(int, shape[0] if len(shape) == 1 and isinstance(shape[0], tuple | list) else shape))
    count = math.prod(array.shape)
    sizes = tuple(count // -math.prod(shape) if size == -1 and shape.count(-1) == 1 else size for size in shape)
    if math.prod(sizes) != count or min(sizes, default=0) < 0:
        raise ValueError(f"an array of shape {array.shape} cannot take the shape {shape}")
    memory = replace(array.memory, shape=sizes, strides=dense_strides(sizes))
    return make_array(memory, array.buffer, find_offset(array))


def spell_view(array: Array) -> Value:
    """The view as a memref of its own."""
    memory, view = array.memory, array.memref
    if any(step < 0 for _, step in array.axes):
        raise ValueError("a view with a negative step cannot be copied")
    order = sorted(range(len(array.axes)), key=lambda k: array.axes[k])
    sizes, steps = [1] * len(memory.shape), [1] * len(memory.shape)
    for size, (axis, step) in zip(array.shape, array.axes, strict=True):
        sizes[axis], steps[axis] = size, step
    is_dynamic = any(isinstance(x, Value) for x in (array.offset, *array.origin))
    offset = view if is_dynamic else find_offset(array)

    def make_view(op: str, own: Array) -> Value:
        text = spell_memref(memory.element, own.shape, own.strides, offset, memory.space)
        return compute(f"memref.{op} : {view.mlir} to {text}", Type(text, text, "m"))

    lists = ["[" + ", ".join(map(str, numbers)) + "]" for numbers in (array.origin, sizes, steps)]
    if len(order) < len(sizes) or lists != [str(x) for x in ([0] * len(sizes), list(memory.shape), [1] * len(sizes))]:
        view = make_view(f"subview {view}{' '.join(lists)}", transpose(array, order))
    if order != sorted(order):
        before, after = (", ".join(f"d{k}" for k in ks) for ks in (sorted(order), map(order.index, sorted(order))))
        view = make_view(f"transpose {view} ({before}) -> ({after})", array)
    return view


def spell_element(element: Array) -> str:
    """Such as `%tile[%i, %j]`."""
    if element.shape:
        raise IndexError(f"this needs one element, but {len(element.shape)} of the axes have no index or a slice")
    return f"{element.memref}[{', '.join(str(convert(index, INT)) for index in element.origin)}]"


def load(element: Array) -> Value:
    value = make_value(element.memory.element)
    emit(f"memref.load {spell_element(element)} : {element.memref.mlir}", value)
    return value


def store(element: Array, x: Any) -> None:
    if element.shape or get_shape(x):
        raise TypeError("an assignment stores one number in one element; use swz.store, swz.copy or a loop for more")
    value = convert_implicitly(x, element.memory.element)
    emit(f"memref.store {value}, {spell_element(element)} : {element.memref.mlir}")


def list_neighbours(array: Array, key: Any, count: int) -> tuple[list[Array], bool]:
    """`count` elements along the last axis from `array[key]` on, and whether one vector can hold them."""
    spell_element(first := take(array, key))
    axis, step = array.axes[-1]
    room = binary("sub", array.shape[-1], read_index(key[-1] if isinstance(key, tuple) else key, array.shape[-1]))
    if count < 1 or compare("lt", room, count) is True:
        raise IndexError(f"the last axis does not have {count} elements from this index on")
    is_vector = axis == len(array.origin) - 1 and step == array.memory.strides[-1] == 1
    is_vector &= array.memory.element.kind != "b"
    origins = [list(first.origin) for _ in range(1 if is_vector else count)]
    for k, origin in enumerate(origins):
        origin[axis] = binary("add", origin[axis], k * step)
    return [replace(first, origin=tuple(origin)) for origin in origins], is_vector


def index_vector(vector: Value, key: Any) -> Value:
    """`vector[key]`. Only the last index can be a slice."""
    parts = key if isinstance(key, tuple) else (key,)
    if not 0 < len(parts) <= len(vector.shape):
        raise IndexError(f"too many indices for a {'vector' if vector.shape else 'number'}")
    if len(parts) == 1 and isinstance(parts[0], slice):
        rows = range(vector.shape[0])[parts[0]]
        if rows.step != 1 or not rows:
            return make_vector([extract(vector, row) for row in rows], vector.type)
        shape, where = (len(rows), *vector.shape[1:]), f"offsets = [{rows.start}], sizes = [{len(rows)}], strides = [1]"
        types = f"{vector.mlir} to {spell_type(vector.type, shape)}"
        return compute(f"vector.extract_strided_slice {vector} {{{where}}} : {types}", vector.type, shape)
    if isinstance(index := read_index(parts[0], vector.shape[0]), Value) and len(vector.shape) > 1:
        raise TypeError("only the last index into a vector can be a run-time value")
    return index_vector(extract(vector, index), parts[1:]) if parts[1:] else extract(vector, index)

"""What a kernel is specialized for: each number's type, and each array's type, shape, strides and alignment."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy

from swz._builder.arrays import Memory
from swz._builder.types import Type, read_dtype
from swz._builder.values import get_type, is_operand
from swz._dispatch import find_library
from swz._libraries import is_instance
from swz._views import dense_strides

# The widest access, in bytes.
ALIGNMENT = 16

# A reader runs in each launch, and gives an argument's key and its address. The key of a number is its class. That of
# an array is its dtype, its shape, its strides (or None if it is row-major), and whether those are in bytes.
# The address is 0 for a number, and for an array that a tracer has not allocated yet.
Reader = Callable[[Any], tuple[Any, int]]
READERS: dict[type, Reader] = {}


def read_int(number: int) -> tuple[Any, int]:
    if not -(2**63) <= number < 2**63:
        raise OverflowError(f"{number} does not fit in 64 bits; pass it as np.uint64, or as a float")
    return type(number), 0


def read_dlpack(array: Any) -> tuple[Any, int]:
    library = find_library(array)
    view = library.view(array, library.get_stream(array))
    return (view.type, view.shape, view.strides, False), view.address


def find_reader(x: Any) -> Reader:
    if is_operand(x):
        return read_int if isinstance(x, int) else lambda x: (type(x), 0)
    if isinstance(x, numpy.ndarray):
        return lambda x: ((x.dtype, x.shape, x.strides, True), x.ctypes.data)
    if is_instance(x, "cupy", "ndarray"):
        return lambda x: ((x.dtype, x.shape, x.strides, True), x.data.ptr)
    if is_instance(x, "jax", "Array"):
        return lambda x: ((x.dtype, x.shape, None, False), 0)
    if is_instance(x, "torch", "Tensor"):
        if type(x).__name__ not in ("Tensor", "Parameter"):
            return lambda x: ((x.dtype, x.shape, x.stride(), False), 0)
        return lambda x: ((x.dtype, x.shape, x.stride(), False), x.data_ptr())
    if hasattr(x, "__dlpack__"):
        return read_dlpack
    raise TypeError(f"a kernel takes arrays and numbers, not {type(x).__name__}; it can read constants from outside")


def describe(argument: Any) -> Memory | Type:
    key = READERS[type(argument)](argument)[0]
    if not isinstance(key, tuple):
        return get_type(argument)
    dtype, shape, strides, is_in_bytes = key
    element, shape = read_dtype(dtype), tuple(map(int, shape))
    own = list(dense_strides(shape))
    for axis, stride in enumerate(strides or ()):
        if shape[axis] > 1 and 0 not in shape:
            own[axis] = int(stride) // (element.itemsize if is_in_bytes else 1)
    if min(own, default=0) < 0:
        raise ValueError(
            "a kernel cannot take an array with negative strides; reverse it inside the kernel, or copy it"
        )
    return Memory(element, shape, tuple(own))


def list_overlaps(arguments: Sequence[Any], addresses: Sequence[int]) -> list[tuple[int, int, range]]:
    """For each pair of arrays, the distances between their addresses at which they may overlap.

    JAX gives each array that is written its own memory. Any other array that has no address may be anywhere.
    """
    spans = {}
    for position, argument in enumerate(arguments):
        if isinstance(own := describe(argument), Memory) and not is_instance(argument, "jax", "Array"):
            last = sum((size - 1) * stride for size, stride in zip(own.shape, own.strides, strict=True))
            spans[position] = (last + 1) * own.element.itemsize if addresses[position] else 2**64
    return [(a, b, range(1 - spans[a], spans[b])) for a, b in itertools.combinations(spans, 2)]

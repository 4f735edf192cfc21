"""What a kernel is specialized for: each number's type, and each array's type, shape, strides and alignment.

Each of those is read by an expression, which also becomes a guard. So a launch only evaluates one line of Python.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy

from swz._builder.arrays import Memory
from swz._builder.host import Host
from swz._builder.types import INT, Type, read_dtype
from swz._builder.values import get_type, is_operand
from swz._dispatch import find_library
from swz._libraries import is_instance
from swz._views import View, dense_strides

# The widest access, in bytes.
ALIGNMENT = 16


class Fields(NamedTuple):
    """Expressions, in which `@` is an array. The address is 0 if a tracer has not allocated the array yet."""

    address: str
    # None if the array is row-major.
    strides: str
    has_byte_strides: bool = False
    dtype: str = "@.dtype"
    shape: str = "@.shape"


def view(array: Any) -> View:
    library = find_library(array)
    return library.view(array, library.get_stream(array))


def find_fields(x: Any) -> Fields:
    if isinstance(x, numpy.ndarray) or is_instance(x, "cupy", "ndarray"):
        return Fields("@.ctypes.data" if isinstance(x, numpy.ndarray) else "@.data.ptr", "@.strides", True)
    if is_instance(x, "jax", "Array"):
        return Fields("0", "None")
    if is_instance(x, "torch", "Tensor"):
        return Fields("@.data_ptr()" if type(x).__name__ in ("Tensor", "Parameter") else "0", "@.stride()")
    if hasattr(x, "__dlpack__"):
        return Fields("view(@).address", "view(@).strides", False, "view(@).type", "view(@).shape")
    raise TypeError(f"a kernel takes arrays and numbers, not {type(x).__name__}; it can read constants from outside")


def describe_array(x: Any, name: str, host: Host) -> tuple[Memory, int]:
    """Also gives its address, which later guards know as `name_at`."""
    fields = find_fields(x)
    texts = fields.dtype, fields.shape, fields.strides, fields.address
    dtype, shape, strides, address = (eval(text.replace("@", "x"), {"x": x, "view": view}) for text in texts)
    host.objects["view"] = view
    for text, value in zip(texts, (dtype, shape, strides), strict=False):
        host.watch(f"{text.replace('@', name)} == {{}}", value)
    host.watch(f"({name}_at := {fields.address.replace('@', name)}) % {ALIGNMENT} == {address % ALIGNMENT}")
    element, shape = read_dtype(dtype), tuple(map(int, shape))
    own = list(dense_strides(shape))
    for axis, stride in enumerate(strides or ()):
        if shape[axis] > 1 and 0 not in shape:
            own[axis] = int(stride) // (element.itemsize if fields.has_byte_strides else 1)
    if min(own, default=0) < 0:
        raise ValueError("a kernel cannot take an array with negative strides; reverse it in the kernel, or copy it")
    return Memory(element, shape, tuple(own)), address


def describe(arguments: Sequence[Any], host: Host) -> list[tuple[Memory | Type, str]]:
    """Each parameter, with its attributes in MLIR. The guards know the arguments as x0, x1 and so on."""
    parameters: list[Memory | Type] = []
    addresses, spans = {}, {}
    for k, x in enumerate(arguments):
        host.watch(f"type(x{k}) is {{}}", type(x))
        if is_operand(x):
            parameters.append(get_type(x))
            if parameters[k] == INT:
                host.watch(f"{INT.limits[0]} <= x{k} <= {INT.limits[1]}")
                if not INT.limits[0] <= x <= INT.limits[1]:
                    raise OverflowError(f"{x} does not fit in 64 bits; pass it as np.uint64, or as a float")
            continue
        memory, addresses[k] = describe_array(x, f"x{k}", host)
        parameters.append(memory)
        # JAX gives each array that is written its own memory. Any other array that has no address may be anywhere.
        if not is_instance(x, "jax", "Array"):
            last = sum((size - 1) * stride for size, stride in zip(memory.shape, memory.strides, strict=True))
            spans[k] = (last + 1) * memory.element.itemsize if addresses[k] else 2**64
    pairs = list(itertools.combinations(spans, 2))
    may_alias = any(-spans[a] < addresses[a] - addresses[b] < spans[b] for a, b in pairs)
    overlaps = " or ".join(f"{-spans[a]} < x{a}_at - x{b}_at < {spans[b]}" for a, b in pairs)
    host.watch(f"{'' if may_alias else 'not '}({overlaps or False})")
    alignments = {k: math.gcd(address, ALIGNMENT) for k, address in addresses.items()}
    attributes = {k: f" {{llvm.align = {own}{', llvm.noalias' * (not may_alias)}}}" for k, own in alignments.items()}
    return [(own, attributes.get(k, "")) for k, own in enumerate(parameters)]

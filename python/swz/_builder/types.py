"""The types of run-time values, and NumPy's rules for mixing them."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy

from swz._types import TYPES, name_type


@dataclass(frozen=True, eq=False)
class Type:
    name: str
    mlir: str
    # As NumPy's: b, i, u or f. A memref has m.
    kind: str
    itemsize: int = 8

    def __str__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        """A kernel can test `x.dtype == "bfloat16"`."""
        return self.name == str(other)

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def is_python(self) -> bool:
        """Python's numbers take the type of the other operand."""
        return self.name in ("int", "float", "bool")

    @property
    def limits(self) -> tuple[int, int]:
        bits = 1 if self.kind == "b" else 8 * self.itemsize
        return (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if self.kind == "i" else (0, 2**bits - 1)

    @property
    def dtype(self) -> Any:
        """What a kernel sees as `.dtype`: NumPy's own, or this object for the floats that NumPy lacks."""
        return self if self.name.startswith(("bfloat", "float8")) else numpy.dtype(self.name)


ELEMENTS = {
    name: Type(name, element.mlir.removeprefix("u"), "f" if "float" in name else name[0], element.size)
    for name, element in TYPES.items()
    if not name.startswith("complex")
}
INT, FLOAT = Type("int", "index", "i"), Type("float", "f64", "f")
BOOL, INT32, INT64, UINT64, FLOAT32, FLOAT64 = map(
    ELEMENTS.__getitem__, ("bool", "int32", "int64", "uint64", "float32", "float64")
)


def read_dtype(dtype: object) -> Type:
    if isinstance(dtype, str) and re.fullmatch("[iuf][18]", dtype):
        raise TypeError(f"the number in {dtype!r} could count bits or bytes; write a name such as 'int8' or 'float64'")
    if isinstance(dtype, str) and re.fullmatch("[iuf][24]", dtype):
        dtype = numpy.dtype(dtype)
    if (name := name_type(str(dtype) if isinstance(dtype, Type) else dtype)) not in ELEMENTS:
        raise TypeError(f"a kernel in Python has no type {name}; use a last axis of two floats")
    return ELEMENTS[name]


def to_element(type: Type) -> Type:
    """The type that NumPy gives a Python number when there is no other operand."""
    return {INT: INT64, FLOAT: FLOAT64}.get(type, type)


def promote(left: Type, right: Type) -> Type:
    """The type of a sum."""
    for type in (left, right):
        if type.name.startswith("float8"):
            raise TypeError(f"{type} has no arithmetic; convert it with .astype(np.float32)")
    if left.is_python and right.is_python:
        return left if left == right else FLOAT if FLOAT in (left, right) else INT
    if left.is_python or right.is_python:
        python, other = (left, right) if left.is_python else (right, left)
        return FLOAT64 if python == FLOAT and other.kind != "f" else other
    if left != right and "bfloat16" in (left.name, right.name):
        left, right = (FLOAT32 if type.name == "bfloat16" else type for type in (left, right))
    return left if left == right else ELEMENTS[numpy.promote_types(left.name, right.name).name]


def spell_number(number: Any, type: Type) -> str:
    """A Python number as an MLIR literal. It is an error if the type cannot hold it."""
    if type.kind == "b":
        return "true" if number else "false"
    if type.kind != "f":
        if not type.limits[0] <= int(number) <= type.limits[1]:
            raise OverflowError(f"{number} does not fit in {'64 bits' if type == INT else type}")
        return str(int(number))
    with numpy.errstate(over="ignore"):
        rounded = numpy.dtype(type.name).type(number)
    if math.isfinite(rounded):
        return numpy.format_float_scientific(
            rounded, unique=type.itemsize == 8, precision=None if type.itemsize == 8 else 8, trim="0"
        )
    if math.isfinite(number):
        raise OverflowError(f"{number} does not fit in {type}")
    return f"0x{rounded.view(f'u{type.itemsize}'):X}"

"""Constants, conversions and vectors. An *operand* is a run-time value, or a number of Python or NumPy."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy

from swz._builder.ir import Value, at_top, compute, make_value, spell_type, suggest_name
from swz._builder.ranges import UNBOUNDED, Bounds, Sum
from swz._builder.types import (
    BOOL,
    FLOAT,
    FLOAT32,
    INT,
    INT32,
    INT64,
    Type,
    promote,
    read_dtype,
    spell_number,
    to_element,
)


def is_operand(x: object) -> bool:
    return isinstance(x, Value | int | float | numpy.number | numpy.bool_)


def is_same_constant(a: object, b: object) -> bool:
    """Unlike ==, this tells 0.0 from -0.0, and 1 from 1.0."""
    return type(a) is type(b) and isinstance(a, int | float | str | range | numpy.generic) and repr(a) == repr(b)


def get_type(x: object) -> Type:
    if isinstance(x, Value):
        return x.type
    if isinstance(x, numpy.generic):
        return read_dtype(x.dtype)
    if isinstance(x, int | float):
        return BOOL if isinstance(x, bool) else INT if isinstance(x, int) else FLOAT
    hint = "; a thread works on single elements, or on the vectors of swz.load" * hasattr(x, "shape")
    raise TypeError(f"expected a number, but got {type(x).__name__}{hint}")


def get_shape(*operands: Any) -> tuple[int, ...]:
    """The shape of the vectors among `operands`."""
    shapes = {x.shape for x in operands if isinstance(x, Value) and x.shape}
    if len(shapes) > 1:
        raise ValueError(f"the vectors have different shapes: {sorted(shapes)}")
    return shapes.pop() if shapes else ()


def get_sum(x: Any) -> Sum | None:
    return x.sum if isinstance(x, Value) else Sum(int(x)) if get_type(x).kind != "f" else None


def find_bounds(x: Any) -> Bounds:
    """The bounds of an integer or a condition. Only a Python int can have infinite ones."""
    least, most = own.find_bounds() if (own := get_sum(x)) else UNBOUNDED
    limits = UNBOUNDED if (type := get_type(x)) == INT else type.limits
    return max(least, limits[0]), min(most, limits[1])


def fits(x: Any, type: Type) -> bool:
    """Whether the integer type can hold every value of the integer `x`."""
    (least, most), own = find_bounds(x), get_type(x).limits if isinstance(x, Value) else UNBOUNDED
    return type.limits[0] <= max(least, own[0]) and min(most, own[1]) <= type.limits[1]


def make_constant(number: Any, type: Type, shape: tuple[int, ...] = ()) -> Value:
    if isinstance(type.dtype, Type):
        return convert(make_constant(number, FLOAT32, shape), type)
    if isinstance(number, numpy.generic):
        number = (number.astype(to_element(type).name) if type.kind != "f" else number).item()
    literal = spell_number(number, type)
    text = f"dense<{literal}> : {spell_type(type, shape)}" if shape else literal + f" : {type.mlir}" * (type != BOOL)
    with at_top():
        value = compute(f"arith.constant {text}", type, shape, Sum(int(number)) if type.kind in "iu" else UNBOUNDED)
    if type.kind in "iu" and not shape:
        return suggest_name(value, f"c{literal}" + f"_{type.mlir}" * (type != INT))
    return suggest_name(value, literal if type == BOOL and not shape else "cst")


def cast(op: str, x: Value, type: Type, known: Sum | Bounds = UNBOUNDED) -> Value:
    return compute(f"arith.{op} {x} : {x.mlir} to {spell_type(type, x.shape)}", type, x.shape, known)


def retype(x: Value, type: Type, known: Sum | Bounds = UNBOUNDED) -> Value:
    """The same bits, in a type that has the same name in MLIR."""
    value = make_value(type, x.shape, known)
    value.name = str(x)
    return value


def convert(x: Any, type: Type, shape: tuple[int, ...] = ()) -> Value:
    """As NumPy's `astype`. A scalar is also broadcast to `shape`."""
    source = get_type(x)
    if not isinstance(x, Value):
        return make_constant(x, type, shape)
    if shape and not x.shape:
        x = convert(x, type)
        return compute(f"vector.broadcast {x} : {x.mlir} to {spell_type(type, shape)}", type, shape, x.sum or UNBOUNDED)
    if source == type:
        return x
    if type == BOOL:
        if source.name.startswith("float8"):
            x = convert(x, FLOAT32)
        zero = make_constant(0, x.type, x.shape)
        return compute(
            f"arith.{'cmpf une' if source.kind == 'f' else 'cmpi ne'}, {x}, {zero} : {x.mlir}", BOOL, x.shape
        )
    if source.kind != "f" and type.kind != "f":
        known = (x.sum or find_bounds(x)) if fits(x, type) else UNBOUNDED
        is_signed = source.kind == "i" and find_bounds(x)[0] < 0
        if source.mlir == type.mlir:
            return retype(x, type, known)
        if INT in (source, type):
            return cast("index_cast" if is_signed else "index_castui", x, type, known)
        is_narrowed = source.itemsize > type.itemsize
        return cast("trunci" if is_narrowed else "extsi" if is_signed else "extui", x, type, known)
    if source.mlir == type.mlir:
        return retype(x, type)
    has_no_instruction = source.itemsize == type.itemsize or source.kind != type.kind
    if has_no_instruction and any(own.kind == "f" and own.itemsize < 4 for own in (source, type)):
        return convert(convert(x, FLOAT32), type)
    if source.kind == type.kind:
        return cast("extf" if source.itemsize < type.itemsize else "truncf", x, type)
    if source == INT:
        return convert(convert(x, INT32 if fits(x, INT32) else INT64), type)
    if type == INT or (type.kind != "f" and type.itemsize < 4):
        return convert(convert(x, INT64 if type == INT else INT32), type)
    if type.kind == "f":
        return cast("sitofp" if source.kind == "i" else "uitofp", x, type)
    return cast("fptosi" if type.kind == "i" else "fptoui", x, type)


def convert_exactly(x: Any, type: Type, shape: tuple[int, ...] = ()) -> Value:
    """The same, but refuses a Python int that would wrap."""
    if isinstance(x, Value) and x.type == INT and type.kind in "iu" and not fits(x, type):
        raise OverflowError(
            f"this Python int may not fit in {type}; convert it with np.{type}(), or the other with int()"
        )
    return convert(x, type, shape)


def convert_implicitly(x: Any, type: Type, shape: tuple[int, ...] = ()) -> Value:
    """For arithmetic and stores. Few Python ints provably fit in 32 bits, so those may wrap."""
    return (convert_exactly if type.itemsize < 4 else convert)(x, type, shape)


def to_int(x: Any) -> Any:
    """An index or a count, as a Python int that is either constant or a run-time value."""
    if get_type(x).kind not in "iu" or get_shape(x):
        raise TypeError(f"expected an integer, but got {'a vector of ' * bool(get_shape(x))}{get_type(x)}")
    return convert(x, INT) if isinstance(x, Value) else operator.index(x)


def reinterpret(x: Value, dtype: object) -> Value:
    """As NumPy's `view`."""
    x, type = convert(x, to_element(x.type)), read_dtype(dtype)
    if BOOL in (x.type, type):
        raise TypeError("a bool has no bits to view")
    if x.type.itemsize == type.itemsize:
        return retype(x, type) if x.type.mlir == type.mlir else cast("bitcast", x, type)
    x = x if x.shape else convert(x, x.type, (1,))
    size, rest = divmod(x.shape[-1] * x.type.itemsize, type.itemsize)
    if rest:
        raise ValueError(f"{x.shape[-1]} elements of {x.type} are not a whole number of {type}")
    shape = (*x.shape[:-1], size)
    return compute(f"vector.bitcast {x} : {x.mlir} to {spell_type(type, shape)}", type, shape)


def extract(vector: Value, index: int | Value) -> Value:
    """An element or a row. The index is within bounds."""
    result = spell_type(vector.type, vector.shape[1:])
    return compute(f"vector.extract {vector}[{index}] : {result} from {vector.mlir}", vector.type, vector.shape[1:])


def make_vector(rows: Any, type: Type | None = None) -> Value:
    """A vector from nested lists of numbers or vectors. By default its type is that of their sum."""

    def flatten(x: Any) -> tuple[Sequence[Any], tuple[int, ...]]:
        if isinstance(x, Value) and x.shape:
            x = [extract(x, index) for index in range(x.shape[0])]
        if not isinstance(x, list | tuple | numpy.ndarray):
            return [x], ()
        parts = [flatten(part) for part in x]
        if len({shape for _, shape in parts}) != 1:
            raise ValueError("a vector needs one or more rows, all of the same length")
        return [element for elements, _ in parts for element in elements], (len(parts), *parts[0][1])

    elements, shape = flatten(rows)
    if not shape or math.prod(shape) > 4096:
        raise ValueError("a vector is made from a list of up to 4096 numbers")
    if type is None:
        type = get_type(elements[0])
        for own in map(get_type, elements):
            type = type if own == type else promote(type, own)
        type = to_element(type)
    names = [str(convert_implicitly(element, type)) for element in elements]
    if len(set(names)) == 1:
        return convert(elements[0], type, shape)
    return compute(f"vector.from_elements {', '.join(names)} : {spell_type(type, shape)}", type, shape)

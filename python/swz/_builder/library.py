"""What the functions of Python, `math` and NumPy, and the attributes of NumPy's arrays, mean for run-time values."""

import functools
import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy

from swz._builder import arrays
from swz._builder.arithmetic import ON_INTEGERS, apply, binary, compare, find_extreme, find_truth, negate, select, unary
from swz._builder.arrays import Array
from swz._builder.flow import describe, find_hull, find_joint_type
from swz._builder.intrinsics import Coordinates, apply_to_floats, cast
from swz._builder.ir import RunTime, Value, emit, quote
from swz._builder.types import BOOL, ELEMENTS, FLOAT, INT, INT64, UINT64, Type, promote, to_element
from swz._builder.values import convert, convert_exactly, fits, get_shape, get_type, reinterpret, to_int


@dataclass(eq=False)
class Range(RunTime):
    start: Any
    stop: Any
    step: Any = 1


def make_range(*bounds: Any) -> Range:
    items = Range(*[0] * (len(bounds) == 1), *map(to_int, bounds))
    if compare("eq", items.step, 0) is True:
        raise ValueError("the step of a range must not be 0")
    return items


def count_items(items: range | Range) -> Any:
    """It is negative for some empty ranges. A step of 0 gives no items."""
    return binary("sub", 0, binary("floordiv", binary("sub", items.start, items.stop), items.step))


def reverse(items: Any) -> Any:
    """An array gives a view, so that a loop over it sees its own stores."""
    if not isinstance(items, Range):
        return items[::-1] if isinstance(items, range) else subscript(items, slice(None, None, -1))
    last = binary("add", items.start, binary("mul", binary("sub", count_items(items), 1), items.step))
    return Range(last, binary("sub", items.start, items.step), binary("sub", 0, items.step))


def subscript(x: Array | Value, key: Any) -> Any:
    if isinstance(x, Value):
        return arrays.index_vector(x, key)
    view = arrays.take(x, key)
    return view if view.shape else arrays.load(view)


def get_length(x: Any) -> Any:
    if isinstance(x, Array | Value) and not x.shape:
        raise TypeError("a number has no length")
    return x.shape[0] if isinstance(x, Array | Value) else len(x)


def iterate(x: Any) -> Iterator[Any]:
    """The items of something that is unrolled."""
    if not isinstance(x, RunTime):
        return iter(x)  # type: ignore[no-any-return]
    if not isinstance(x, Array | Value) or isinstance(length := get_length(x), Value) or length > 256:
        raise TypeError("this would be unrolled, so it needs a constant length of up to 256; use `for ... in range()`")
    return (subscript(x, index) for index in range(length))


def get_attribute(x: RunTime, name: str) -> Any:
    if isinstance(x, Coordinates):
        return getattr(x, name)
    found: dict[str, Any] = {}
    if isinstance(x, Array | Value):
        type = x.memory.element if isinstance(x, Array) else to_element(x.type)
        found = {"shape": x.shape, "ndim": len(x.shape), "size": fold(partial(binary, "mul"), x.shape, 1)}
        found |= {"dtype": type.dtype, "itemsize": type.itemsize}
    if isinstance(x, Array):
        found |= {"T": arrays.transpose(x), "transpose": partial(arrays.transpose, x)}
        found |= {"reshape": partial(arrays.reshape, x)}
    if isinstance(x, Value):
        found |= {"astype": partial(cast, x), "view": partial(reinterpret, x)}
    if name not in found:
        raise AttributeError(f"in a kernel, this has no attribute {name!r}, only {', '.join(found) or 'its items'}")
    return found[name]


def convert_to_python(type: Type, x: Any) -> Value:
    if get_shape(x):
        raise TypeError(f"a vector cannot become one {type}; use .astype()")
    if type == INT and get_type(x) == UINT64 and not fits(x, INT):
        raise OverflowError("this uint64 may not fit in a Python int, which has 64 bits in a kernel; use np.int64()")
    return convert(x, type)


def compare_elements(name: str, a: Any, b: Any) -> Any:
    result = compare(name, a, b)
    return convert(result, BOOL, shape) if (shape := get_shape(a, b)) else result


def choose(condition: Any, a: Any, b: Any, type: Type) -> Value:
    left, right = (convert_exactly(x, type, get_shape(condition, a, b)) for x in (a, b))
    return select(condition, left, right, find_hull(type, left, right))


def pick_extreme(is_max: bool, a: Any, b: Any) -> Any:
    """As Python's `max` and `min`, which give the first operand if either is NaN."""
    if not isinstance(is_second := find_truth(compare("gt" if is_max else "lt", b, a)), Value):
        return b if is_second else a
    if not (type := find_joint_type(a, b)):
        raise TypeError(f"the result would be {describe(a)} or {describe(b)}; convert one of them")
    if type.kind in "iu":
        return find_extreme(is_max, convert_exactly(a, type), convert_exactly(b, type))
    return choose(is_second, b, a, type)


def fold(function: Callable[[Any, Any], Any], items: Any, *start: Any) -> Any:
    return functools.reduce(function, iterate(items), *start)


def round_to_int(op: str, x: Any) -> Value:
    return convert_to_python(INT, apply(op, x) if x.type.kind == "f" else x)


def write_line(*items: Any) -> None:
    """`print`, by each thread that reaches it."""
    formats, values = [], []
    for item in items:
        if not isinstance(item, Value):
            formats.append(str(item).replace("%", "%%"))
            continue
        type, code = {"f": (FLOAT, "%g"), "u": (UINT64, "%llu")}.get(item.type.kind, (INT64, "%lld"))
        values.append(convert_to_python(type, item))
        formats.append(code)
    operands = "".join(f", {value}" for value in values) + " : " * bool(values) + ", ".join(x.mlir for x in values)
    emit(f"gpu.printf {quote(' '.join(formats) + chr(10))}{operands}")


def to_numpy(*operands: Any) -> list[Value]:
    """The operands of a ufunc, in its type."""
    type, shape = to_element(functools.reduce(promote, map(get_type, operands))), get_shape(*operands)
    return [convert_exactly(x, type, shape) for x in operands]


def find_numpy_extreme(is_max: bool, float_op: str, a: Any, b: Any) -> Any:
    a, b = to_numpy(a, b)
    if a.type.kind in "iu":
        return find_extreme(is_max, a, b)
    return apply(float_op if a.type.kind == "f" else "ori" if is_max else "andi", a, b)


def where(condition: Any, a: Any, b: Any) -> Value:
    return choose(convert(condition, BOOL), a, b, to_numpy(a, b)[0].type)


def round_element(op: str, x: Value) -> Value:
    return apply(op, *to_numpy(x)) if x.type.kind == "f" else to_numpy(x)[0]


def call_math(op: str, *operands: Any) -> Value:
    """The module `math` computes with Python's floats."""
    return apply(op, *(convert_to_python(FLOAT, x) for x in operands))


# By MLIR's names. NumPy spells the inverse functions with "arc".
FLOAT_FUNCTIONS = ["sqrt", "cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "erf", "erfc", "copysign"]
FLOAT_FUNCTIONS += ["sin", "cos", "tan", "sinh", "cosh", "tanh"]
FLOAT_FUNCTIONS += ["asin", "acos", "atan", "atan2", "asinh", "acosh", "atanh"]
MEANINGS: dict[Any, Callable[..., Any]] = {
    abs: partial(unary, "abs"),
    bool: find_truth,
    divmod: lambda a, b: (binary("floordiv", a, b), binary("mod", a, b)),
    float: partial(convert_to_python, FLOAT),
    int: partial(convert_to_python, INT),
    len: get_length,
    max: lambda first, *rest: fold(partial(pick_extreme, True), (first, *rest) if rest else first),
    min: lambda first, *rest: fold(partial(pick_extreme, False), (first, *rest) if rest else first),
    pow: partial(binary, "pow"),
    range: make_range,
    round: partial(round_to_int, "math.roundeven"),
    sum: lambda items, start=0: fold(partial(binary, "add"), items, start),
    math.fabs: partial(call_math, "math.absf"),
    math.pow: partial(call_math, "math.powf"),
    math.prod: lambda items: fold(partial(binary, "mul"), items, 1),
    numpy.abs: lambda x: unary("abs", *to_numpy(x)),
    numpy.clip: lambda x, least, most: MEANINGS[numpy.minimum](MEANINGS[numpy.maximum](x, least), most),
    numpy.fmax: partial(find_numpy_extreme, True, "maxnumf"),
    numpy.fmin: partial(find_numpy_extreme, False, "minnumf"),
    numpy.logical_not: lambda x: negate(convert(x, BOOL)),
    numpy.maximum: partial(find_numpy_extreme, True, "maximumf"),
    numpy.minimum: partial(find_numpy_extreme, False, "minimumf"),
    numpy.power: lambda a, b: binary("pow", to_numpy(a, b)[0], b),
    numpy.rint: partial(apply_to_floats, "math.roundeven"),
    numpy.square: lambda x: binary("mul", *to_numpy(x, x)),
    numpy.where: where,
    **{getattr(operator, name): partial(binary, name) for name in (*ON_INTEGERS, "truediv")},
    **{type.dtype.type: partial(convert, type=type) for type in ELEMENTS.values() if type.dtype is not type},
}
for name in FLOAT_FUNCTIONS:
    if hasattr(math, name):
        MEANINGS[getattr(math, name)] = partial(call_math, f"math.{name}")
    if ufunc := getattr(numpy, "arc" + name[1:] if name[0] == "a" else name, None):
        MEANINGS[ufunc] = partial(apply_to_floats, f"math.{name}")
for name in ("floor", "ceil", "trunc"):
    MEANINGS[getattr(math, name)] = partial(round_to_int, f"math.{name}")
    MEANINGS[getattr(numpy, name)] = partial(round_element, f"math.{name}")
for module in (math, numpy):
    MEANINGS[module.isnan] = lambda x: compare_elements("ne", x, x)
    MEANINGS[module.isinf] = lambda x: compare_elements("eq", unary("abs", x), math.inf)
    MEANINGS[module.isfinite] = lambda x: compare_elements("lt", unary("abs", x), math.inf)

# These only arrange their items, so the items can be run-time values.
ARRANGERS = (enumerate, list, map, reversed, tuple, zip, slice, functools.reduce)
PURE_FUNCTIONS = {*MEANINGS, *ARRANGERS, all, any, print, bin, filter, format, isinstance, ord, repr, sorted, str}

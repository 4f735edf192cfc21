"""What the functions of Python, `math` and NumPy, and the attributes of NumPy's arrays, mean for run-time values."""

import builtins
import functools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy

from swz._builder import arrays
from swz._builder.arithmetic import apply, binary, compare, find_extreme, find_truth, negate, select, unary
from swz._builder.arrays import Array
from swz._builder.flow import describe, find_hull, find_joint_type
from swz._builder.intrinsics import apply_to_floats
from swz._builder.ir import RunTime, Value, emit, quote
from swz._builder.types import BOOL, ELEMENTS, FLOAT, INT, INT64, UINT64, Type, promote, read_dtype, to_element
from swz._builder.values import (
    convert,
    convert_exactly,
    fits,
    get_shape,
    get_type,
    reinterpret,
    to_int,
)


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


def reverse_range(items: range | Range) -> range | Range:
    if isinstance(items, range):
        return items[::-1]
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
        items: Iterable[Any] = x
        return iter(items)
    if not isinstance(x, Array | Value) or isinstance(length := get_length(x), Value) or length > 256:
        raise TypeError("this would be unrolled, so it needs a constant length of up to 256; use `for ... in range()`")
    return (subscript(x, index) for index in range(length))


def get_attribute(x: RunTime, name: str) -> Any:
    found: dict[str, Callable[[], Any]] = {}
    if isinstance(x, Array | Value):
        type = x.memory.element if isinstance(x, Array) else to_element(x.type)
        size = partial(functools.reduce, partial(binary, "mul"), x.shape, 1)
        found = {"shape": lambda: x.shape, "ndim": lambda: len(x.shape), "size": size}
        found |= {"dtype": lambda: type.dtype, "itemsize": lambda: type.itemsize}
    if isinstance(x, Array):
        found |= {"T": lambda: arrays.transpose(x), "transpose": lambda: partial(arrays.transpose, x)}
        found |= {"reshape": lambda: partial(arrays.reshape, x)}
    if isinstance(x, Value):
        found |= {"astype": lambda: partial(convert_to_dtype, x), "view": lambda: partial(reinterpret, x)}
    if name not in found:
        raise AttributeError(f"in a kernel, this has no attribute {name!r}, only {', '.join(found) or 'its items'}")
    return found[name]()


def convert_to_dtype(x: Any, dtype: object) -> Value:
    return convert(x, read_dtype(dtype))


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


def reduce_extreme(is_max: bool, *operands: Any) -> Any:
    return functools.reduce(partial(pick_extreme, is_max), iterate(operands[0]) if len(operands) == 1 else operands)


def add_all(items: Iterable[Any], start: Any = 0) -> Any:
    return functools.reduce(partial(binary, "add"), iterate(items), start)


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


def is_finite(x: Any) -> Any:
    return compare("lt", unary("abs", x), math.inf)


def is_infinite(x: Any) -> Any:
    return compare("eq", unary("abs", x), math.inf)


# By MLIR's names. NumPy spells the inverse functions with "arc".
FLOAT_FUNCTIONS = [
    "sqrt",
    "cbrt",
    "exp",
    "exp2",
    "expm1",
    "log",
    "log2",
    "log10",
    "log1p",
    "erf",
    "erfc",
    "copysign",
    "atan2",
] + [prefix + name + suffix for prefix in ("", "a") for name in ("sin", "cos", "tan") for suffix in ("", "h")]
MEANINGS: dict[Any, Callable[..., Any]] = {
    abs: partial(unary, "abs"),
    bool: find_truth,
    divmod: lambda a, b: (binary("floordiv", a, b), binary("mod", a, b)),
    float: partial(convert_to_python, FLOAT),
    int: partial(convert_to_python, INT),
    len: get_length,
    max: partial(reduce_extreme, True),
    min: partial(reduce_extreme, False),
    pow: partial(binary, "pow"),
    range: make_range,
    round: partial(round_to_int, "math.roundeven"),
    sum: add_all,
    math.fabs: partial(call_math, "math.absf"),
    math.pow: partial(call_math, "math.powf"),
    math.prod: lambda items: functools.reduce(partial(binary, "mul"), iterate(items), 1),
    numpy.abs: lambda x: unary("abs", *to_numpy(x)),
    numpy.clip: lambda x, least, most: MEANINGS[numpy.minimum](MEANINGS[numpy.maximum](x, least), most),
    numpy.fmax: partial(find_numpy_extreme, True, "maxnumf"),
    numpy.fmin: partial(find_numpy_extreme, False, "minnumf"),
    numpy.logical_not: lambda x: negate(convert(x, BOOL)),
    numpy.maximum: partial(find_numpy_extreme, True, "maximumf"),
    numpy.minimum: partial(find_numpy_extreme, False, "minimumf"),
    numpy.power: lambda a, b: binary("pow", to_numpy(a, b)[0], b),
    numpy.rint: partial(apply_to_floats, "math.roundeven"),
    numpy.where: where,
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
    MEANINGS |= {
        module.isnan: lambda x: compare_elements("ne", x, x),
        module.isinf: is_infinite,
        module.isfinite: is_finite,
    }

# These only arrange their items, so the items can be run-time values.
ARRANGERS = (enumerate, list, map, reversed, tuple, zip, slice, functools.reduce)
PURE_BUILTINS = [
    "all",
    "any",
    "bin",
    "chr",
    "complex",
    "filter",
    "format",
    "frozenset",
    "hex",
    "isinstance",
    "ord",
    "repr",
    "sorted",
    "str",
]
PURE_FUNCTIONS = {*MEANINGS, *ARRANGERS, print, *(getattr(builtins, name) for name in PURE_BUILTINS)}

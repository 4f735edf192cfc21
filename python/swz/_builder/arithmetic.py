"""Python's operators on run-time values, with the results that NumPy 2 gives for scalars."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from swz._builder import ranges
from swz._builder.ir import RunTime, Value, compute, get_region, spell_type
from swz._builder.ranges import UNBOUNDED, Bounds, Sum
from swz._builder.types import BOOL, FLOAT, FLOAT64, INT, UINT64, Type, promote
from swz._builder.values import convert, convert_implicitly, find_bounds, fits, get_shape, get_sum, get_type

# By their names in the module `operator`: the predicate on floats, and the opposite on integers.
COMPARISONS = {
    "eq": ("oeq", "ne"),
    "ne": ("une", "eq"),
    "lt": ("olt", "ge"),
    "le": ("ole", "gt"),
    "gt": ("ogt", "le"),
    "ge": ("oge", "lt"),
}


def apply(op: str, a: Value, *rest: Any, known: Sum | Bounds = UNBOUNDED) -> Value:
    """An op whose operands and result have the type of `a`. `known` describes the result if it does not wrap."""
    if a.type.kind in "iu":
        least, most = known.find_bounds() if isinstance(known, Sum) else known
        low, high = a.type.limits
        if a.type == INT and (-math.inf < least < low or high < most < math.inf):
            raise OverflowError("this Python int may need more than 64 bits; np.int64 and np.uint64 wrap instead")
        if a.type != INT and not low <= least <= most <= high:
            known = UNBOUNDED
    operands = ", ".join([str(a), *(str(convert(x, a.type, a.shape)) for x in rest)])
    return compute(f"{op if '.' in op else 'arith.' + op} {operands} : {a.mlir}", a.type, a.shape, known)


def get_constant(x: Any) -> int | None:
    return own.constant if (own := get_sum(x)) and not own.terms else None


def assume_at_most(small: Any, large: Any, about: Value) -> None:
    if (left := get_sum(small)) and (right := get_sum(large)):
        right.plus(left, -1).assume(get_region(), about.sum)


def find_common_type(a: Any, b: Any) -> Type:
    """A type in which two operands compare as they do in NumPy, where integers always compare exactly."""
    left, right = get_type(a), get_type(b)
    if "f" in (left.kind, right.kind):
        return promote(left, right)
    for type in (promote(left, right), INT, UINT64):
        if type.kind in "iu" and fits(a, type) and fits(b, type):
            return type
    raise OverflowError(f"no integer of 64 bits holds both this {left} and this {right}; convert one of them")


def compare(name: str, a: Any, b: Any) -> Any:
    """A condition, or a bool if the bounds decide it."""
    if not isinstance(a, RunTime) and not isinstance(b, RunTime):
        return getattr(operator, name)(a, b)
    facts: dict[str, list[Sum]] = {}
    if (left := get_sum(a)) and (right := get_sum(b)):
        over, under = left.plus(right, -1), right.plus(left, -1)
        facts = {"ge": [over], "gt": [over.plus(-1)], "le": [under], "lt": [under.plus(-1)], "eq": [over, under]}
        least, most = over.find_bounds()
        outcomes = {getattr(operator, name)(x, 0) for x in (least, most, min(max(0, least), most))}
        if len(outcomes) == 1:
            return outcomes.pop()
        facts["ne"] = facts["gt"] if least == 0 else facts["lt"] if most == 0 else []
    type, shape = find_common_type(a, b), get_shape(a, b)
    is_unsigned = type.kind == "u" or (type.kind == "i" and min(find_bounds(a)[0], find_bounds(b)[0]) >= 0)
    operands = f"{convert(a, type, shape)}, {convert(b, type, shape)} : {spell_type(type, shape)}"
    ordered, opposite = COMPARISONS[name]
    if type.kind == "f":
        return compute(f"arith.cmpf {ordered}, {operands}", BOOL, shape)
    sign = "" if name in ("eq", "ne") else "u" if is_unsigned else "s"
    result = compute(f"arith.cmpi {sign}{name}, {operands}", BOOL, shape)
    # Another region may reuse the op, so its facts must not rest on the facts of this one.
    if result.region is get_region():
        result.facts = (facts.get(opposite, ()), facts.get(name, ()))
        result.opposite = f"arith.cmpi {sign}{opposite}, {operands}"
    return result


def find_truth(x: Any) -> bool | Value:
    if not isinstance(x, Value):
        return bool(x)
    if x.shape:
        raise ValueError("a vector is neither true nor false; use any() or all()")
    truth: bool | Value = x if x.type == BOOL else compare("ne", x, 0)
    return truth


def negate(condition: bool | Value) -> bool | Value:
    if not isinstance(condition, Value):
        return not condition
    result = (
        compute(condition.opposite, BOOL, condition.shape) if condition.opposite else apply("xori", condition, True)
    )
    if result.region is get_region():
        result.facts = condition.facts[::-1]
    return result


def select(condition: Any, a: Value, b: Any, known: Bounds = UNBOUNDED) -> Value:
    """`b` is converted to the type of `a`."""
    b = convert(b, a.type, a.shape)
    if not isinstance(condition, Value):
        return a if condition else b
    types = f"{condition.mlir}, {a.mlir}" if condition.shape else a.mlir
    return compute(f"arith.select {condition}, {a}, {b} : {types}", a.type, a.shape, known)


def add(a: Value, b: Value, factor: int = 1) -> Value:
    if get_constant(b) == 0:
        return a
    if get_constant(a) == 0 and factor == 1:
        return b
    return apply(
        "addi" if factor == 1 else "subi", a, b, known=a.sum.plus(b.sum, factor) if a.sum and b.sum else UNBOUNDED
    )


def multiply(a: Value, b: Value) -> Value:
    if get_constant(a) is not None:
        a, b = b, a
    if (factor := get_constant(b)) is not None and a.sum:
        return a if factor == 1 else apply("muli", a, b, known=a.sum.times(factor))
    return apply("muli", a, b, known=ranges.multiply(find_bounds(a), find_bounds(b)))


def divide(a: Value, b: Value, wants_remainder: bool = False) -> Value:
    """Rounds down. As in NumPy, a divisor of 0 gives 0, and the most negative number divided by -1 wraps."""
    (least, most), (low, high) = find_bounds(a), find_bounds(b)
    if low == high == 0:
        if a.type == INT:
            raise ZeroDivisionError("integer division by zero")
        return b
    if low == high == 1:
        return convert(0, a.type, a.shape) if wants_remainder else a
    if low >= 0:
        is_zero = compare("eq", b, 0)
        divisor = select(is_zero, convert(1, a.type, a.shape), b, (1, high))
    else:
        is_zero, is_minus_one = compare("eq", b, 0), compare("eq", b, -1)
        divisor = select(binary("or_", is_zero, is_minus_one), convert(1, a.type, a.shape), b)
    is_natural = least >= 0 and low >= 0
    if wants_remainder:
        if is_natural and most < low:
            return a
        known = (min(low + 1, 0), min(most, high - 1) if is_natural else max(high - 1, 0))
        if is_natural:
            assume_at_most(result := apply("remui", a, divisor, known=known), a, result)
            return result
        if low == high > 0 and int(low).bit_count() == 1:
            return apply("andi", a, low - 1, known=known)
        return apply("subi", a, apply("muli", apply("floordivsi", a, divisor), divisor), known=known)
    known = ranges.divide((least, most), (max(low, 1), high)) if low >= 0 else UNBOUNDED
    if is_natural and known == (0, 0):
        return convert(0, a.type, a.shape)
    if least < 0 < low == high and int(low).bit_count() == 1:
        return apply("shrsi", a, int(low).bit_length() - 1, known=known)
    quotient = apply("divui" if is_natural else "floordivsi", a, divisor, known=known)
    if low < 0:
        quotient = select(is_minus_one, apply("muli", a, -1), quotient)
    return select(is_zero, convert(0, a.type, a.shape), quotient, (min(known[0], 0), max(known[1], 0)))


def shift(a: Value, b: Value, is_left: bool = False) -> Value:
    """As in NumPy, a count outside the type's width shifts all bits out."""
    bounds, (low, high), bits = find_bounds(a), find_bounds(b), 8 * a.type.itemsize
    if high < 0 and a.type == INT:
        raise ValueError("negative shift count")
    powers = (ranges.raise_two(min(low, 64)), math.inf if low < 0 else ranges.raise_two(high))
    known: Sum | Bounds = ranges.multiply(bounds, powers) if is_left else ranges.divide(bounds, powers)
    op = "shli" if is_left else "shrui" if bounds[0] >= 0 else "shrsi"
    if low >= 0 and high < bits:
        return apply(op, a, b, known=a.sum.times(1 << int(low)) if is_left and low == high and a.sum else known)
    if op == "shrsi":
        return apply(op, a, apply("minui", b, bits - 1), known=known)
    shifted = apply(op, a, apply("andi", b, bits - 1), known=known)
    is_within = compute(f"arith.cmpi ult, {b}, {convert(bits, b.type, b.shape)} : {b.mlir}", BOOL, b.shape)
    least, most = find_bounds(shifted)
    return select(is_within, shifted, 0, (min(least, 0), max(most, 0)))


def combine_bits(op: str, a: Value, b: Value) -> Value:
    naturals = [x for x in (a, b) if find_bounds(x)[0] >= 0]
    highs = [find_bounds(x)[1] for x in naturals]
    if op == "andi" and naturals:
        result = apply(op, a, b, known=(0, min(highs)))
        for x in naturals:
            assume_at_most(result, x, result)
        return result
    if len(naturals) < 2:
        return apply(op, a, b)
    return apply(op, a, b, known=(0, math.inf if math.inf in highs else 2 ** int(max(highs)).bit_length() - 1))


def find_extreme(is_max: bool, a: Any, b: Any) -> Any:
    """The larger or the smaller of two integers that are constants or have one type."""
    if not isinstance(a, Value) and not isinstance(b, Value):
        return max(a, b) if is_max else min(a, b)
    for x, y in ((a, b), (b, a)):
        if compare("ge" if is_max else "le", x, y) is True:
            return x
    a, b = (a, b) if isinstance(a, Value) else (b, a)
    (low, high), (least, most), pick = find_bounds(a), find_bounds(b), max if is_max else min
    op = pick.__name__ + ("ui" if min(low, least) >= 0 else "si")
    result = apply(op, a, b, known=(pick(low, least), pick(high, most)))
    for x in (a, b):
        assume_at_most(x if is_max else result, result if is_max else x, result)
    return result


def find_float_remainder(a: Value, b: Value) -> Value:
    """It has the sign of the divisor."""
    rest = apply("remf", a, b)
    moved = select(apply("xori", compare("lt", b, 0), compare("lt", rest, 0)), apply("addf", rest, b), rest)
    return select(compare("eq", rest, 0), apply("math.copysign", rest, b), moved)


def raise_to_power(a: Value, exponent: Any) -> Value:
    if a.type.kind == "f":
        is_square = not isinstance(exponent, Value) and exponent == 2
        return apply("mulf", a, a) if is_square else apply("math.powf", a, exponent)
    if get_constant(a) == 2 and find_bounds(exponent)[0] >= 0:
        return shift(convert(1, a.type, a.shape), convert(exponent, a.type, a.shape), is_left=True)
    if isinstance(exponent, Value) or not 0 <= exponent <= 64:
        raise TypeError("an integer's exponent must be a constant from 0 to 64; for 2 ** n, write 1 << n")
    return functools.reduce(multiply, [a] * exponent, convert(1, a.type, a.shape))


ON_INTEGERS: dict[str, Callable[[Value, Value], Value]] = {
    "add": add,
    "sub": functools.partial(add, factor=-1),
    "mul": multiply,
    "floordiv": divide,
    "mod": functools.partial(divide, wants_remainder=True),
    "lshift": functools.partial(shift, is_left=True),
    "rshift": shift,
    **{name: functools.partial(combine_bits, name.rstrip("_") + "i") for name in ("and_", "or_", "xor")},
}
ON_FLOATS: dict[str, Callable[[Value, Value], Value]] = {
    "mod": find_float_remainder,
    **{name: functools.partial(apply, name[-3:] + "f") for name in ("add", "sub", "mul", "truediv")},
}


def binary(name: str, a: Any, b: Any) -> Any:
    """The operator that the module `operator` calls `name`."""
    if not isinstance(a, RunTime) and not isinstance(b, RunTime):
        return getattr(operator, name)(a, b)
    type, shape = promote(get_type(a), get_type(b)), get_shape(a, b)
    if type == BOOL and name in ("and_", "or_", "xor"):
        return apply(name.rstrip("_") + "i", convert(a, BOOL, shape), b)
    if name == "truediv" and type.kind != "f":
        type = FLOAT if type.is_python else FLOAT64
    type = INT if type == BOOL else type
    left, right = (convert_implicitly(x, type, shape) for x in (a, b))
    if name == "pow":
        return raise_to_power(left, b)
    if not (function := (ON_FLOATS if type.kind == "f" else ON_INTEGERS).get(name)):
        raise TypeError(f"{type} has no such operator in a kernel" + "; use np.floor(a / b)" * (name == "floordiv"))
    result = function(left, right)
    return constant if type == INT and not shape and (constant := get_constant(result)) is not None else result


def unary(name: str, x: Any) -> Any:
    if not isinstance(x, Value):
        return getattr(operator, name)(x)
    if x.type == BOOL and name == "invert":
        raise TypeError("~ on a bool means one thing in Python and another in NumPy; use `not` or np.logical_not")
    x = convert(x, promote(x.type, INT))
    if name == "invert":
        return binary("xor", x, x.type.limits[1] if x.type.kind == "u" else -1)
    if name == "pos":
        return x
    if x.type.kind == "f":
        return apply("negf" if name == "neg" else "math.absf", x)
    if name == "neg":
        return binary("sub", 0, x)
    least, most = find_bounds(x)
    return x if least >= 0 else apply("maxsi", x, binary("sub", 0, x), known=(0, max(-least, most)))

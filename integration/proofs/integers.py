"""The scalar integer ops of the arith, index, math and LLVM dialects, as MLIR documents them. An index has 64 bits."""

import re
from collections.abc import Callable, Iterator

from .ir import Op
from .terms import Term, binary, constant, equal, holds, resize, select

# The index and LLVM dialects' names for what arith has.
ARITH_NAMES = {name: name + "i" for name in ("add", "sub", "mul", "and", "or", "xor", "shl", "cmp")}
ARITH_NAMES |= {name: name + "i" for name in ("divs", "divu", "rems", "remu", "shrs", "shru", "ceildivs", "ceildivu")}
ARITH_NAMES |= {name: name + "i" for name in ("floordivs", "mins", "minu", "maxs", "maxu")}
ARITH_NAMES |= {"casts": "index_cast", "castu": "index_castui", "bool.constant": "constant"}
ARITH_NAMES |= {"lshr": "shrui", "ashr": "shrsi", "udiv": "divui", "sdiv": "divsi", "urem": "remui", "srem": "remsi"}
ARITH_NAMES |= {"zext": "extui", "sext": "extsi", "trunc": "trunci", "icmp": "cmpi", "mlir.constant": "constant"}

PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
FUNCTIONS = {"addi": "bvadd", "subi": "bvsub", "muli": "bvmul", "andi": "bvand", "ori": "bvor", "xori": "bvxor"}
SHIFTS = {"shli": "bvshl", "shrui": "bvlshr", "shrsi": "bvashr"}
EXTREMES = {"minsi": "bvslt", "minui": "bvult", "maxsi": "bvsgt", "maxui": "bvugt"}
CASTS = {"extsi": "sign_extend", "index_cast": "sign_extend", "extui": "zero_extend", "index_castui": "zero_extend"}
CASTS |= {"trunci": "zero_extend"}


def width_of(type_name: str) -> int | None:
    if type_name == "index":
        return 64
    return int(type_name[1:]) if re.fullmatch(r"i[1-9]\d*", type_name) else None


def is_negative(term: Term) -> Term:
    return holds("bvslt", term, 0)


def signed_quotient(left: Term, right: Term) -> Term:
    """Rounds towards zero. Z3 would build a whole divider even for a power of two, which affine maps are full of."""
    if right.value and right.value.bit_count() == 1 and right.value.bit_length() < right.width:
        biased = select(is_negative(left), left + (right.value - 1), left)
        return binary("bvashr", biased, right.value.bit_length() - 1)
    return binary("bvsdiv", left, right)


def signed_remainder(left: Term, right: Term) -> Term:
    if right.value and right.value.bit_count() == 1:
        return left - signed_quotient(left, right) * right
    return binary("bvsrem", left, right)


def rounded_quotient(left: Term, right: Term, is_up: bool) -> Term:
    quotient, is_below_zero = signed_quotient(left, right), is_negative(left ^ right)
    is_inexact = ~equal(signed_remainder(left, right), 0)
    if is_up:
        return select(is_inexact & ~is_below_zero, quotient + 1, quotient)
    return select(is_inexact & is_below_zero, quotient - 1, quotient)


DIVISIONS: dict[str, Callable[[Term, Term], Term]] = {
    "divui": lambda left, right: binary("bvudiv", left, right),
    "remui": lambda left, right: binary("bvurem", left, right),
    "ceildivui": lambda left, right: select(equal(left, 0), left, binary("bvudiv", left - 1, right) + 1),
    "divsi": signed_quotient,
    "remsi": signed_remainder,
    "ceildivsi": lambda left, right: rounded_quotient(left, right, is_up=True),
    "floordivsi": lambda left, right: rounded_quotient(left, right, is_up=False),
}


def arith_name(op: Op) -> str:
    dialect, _, name = op.name.partition(".")
    if dialect in ("index", "llvm"):
        return ARITH_NAMES.get(name, name)
    return name if dialect in ("arith", "math") else ""


def count_bits(name: str, term: Term) -> Term:
    """math.ctpop, ctlz or cttz."""
    bits, count = [~equal(term & (1 << bit), 0) for bit in range(term.width)], constant(term.width, term.width)
    if name == "ctpop":
        return sum((resize(bit, term.width) for bit in bits), constant(0, term.width))
    for zeros, bit in reversed(list(enumerate(bits if name == "cttz" else bits[::-1]))):
        count = select(bit, constant(zeros, term.width), count)
    return count


def compare(op: Op, left: Term, right: Term) -> Term:
    spelt = re.search(r"(\w+)>", op.attribute("pred") or "")
    predicate = spelt[1] if spelt else PREDICATES[op.integers("predicate")[0]]
    return holds({"eq": "=", "ne": "distinct"}.get(predicate, "bv" + predicate), left, right)


def evaluate(op: Op, operands: list[Term], width: int) -> list[Term] | None:
    """The results, of which the first has `width` bits; None for an op that is not known here."""
    name = arith_name(op)
    if name == "constant":
        return [constant([*op.integers("value"), int(op.attribute("value") == "true")][0], width)]
    if name in CASTS:
        return [resize(operands[0], width, CASTS[name])]
    if name in ("ctpop", "ctlz", "cttz"):
        return [count_bits(name, operands[0])]
    if name == "absi":
        return [select(is_negative(operands[0]), ~operands[0] + 1, operands[0])]
    if len(operands) != 2:
        return None
    left, right = operands
    if function := FUNCTIONS.get(name) or SHIFTS.get(name):
        return [binary(function, left, right)]
    if name in DIVISIONS:
        return [DIVISIONS[name](left, right)]
    if name in EXTREMES:
        return [select(holds(EXTREMES[name], left, right), left, right)]
    if name == "cmpi":
        return [compare(op, left, right)]
    if name in ("mului_extended", "mulsi_extended"):
        extension = "zero_extend" if name == "mului_extended" else "sign_extend"
        product = resize(left, 2 * width, extension) * resize(right, 2 * width, extension)
        return [left * right, resize(binary("bvlshr", product, width), width)]
    if name == "addui_extended":
        return [left + right, holds("bvult", left + right, left)]
    return None


def definedness(op: Op, operands: list[Term], result: Term) -> Iterator[Term]:
    """What holds if the op has neither undefined behaviour nor a poison result."""
    name = arith_name(op)
    if name in DIVISIONS:
        yield ~equal(operands[1], 0)
        if name in ("divsi", "ceildivsi", "floordivsi"):
            yield ~(equal(operands[0], 1 << (result.width - 1)) & equal(operands[1], -1))
    if name in SHIFTS:
        yield holds("bvult", operands[1], result.width)
    if "isExact" in op.attributes:
        yield equal(binary("bvshl" if name in SHIFTS else "bvmul", result, operands[1]), operands[0])
    for flag, extension, shift in (("nsw", "sign_extend", "bvashr"), ("nuw", "zero_extend", "bvlshr")):
        if flag not in op.attributes or flag not in (op.attribute("overflowFlags") or ""):
            continue
        if name == "trunci":
            yield equal(resize(result, operands[0].width, extension), operands[0])
        elif name == "shli":
            yield equal(binary(shift, result, operands[1]), operands[0])
        else:
            wide = result.width * 2 if name == "muli" else result.width + 1
            left, right = (resize(operand, wide, extension) for operand in operands)
            yield equal(binary(FUNCTIONS[name], left, right), resize(result, wide, extension))

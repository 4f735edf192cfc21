"""Bit-vector terms in SMT-LIB's meaning. A truth value is a term of one bit."""

import functools
from collections.abc import Iterable

import z3


class Term:
    """`form` is SMT-LIB with {0}, {1}... for the operands. Equal terms are one object, if `apply` made them."""

    __slots__ = ("form", "operands", "value", "variables", "width")

    def __init__(self, form: str, width: int, operands: tuple["Term", ...] = (), value: int | None = None):
        self.form, self.width, self.operands, self.value = form, width, operands, value
        self.variables: frozenset[Variable] = variables_of(operands)

    def __add__(self, other: "Term | int") -> "Term":
        return binary("bvadd", self, other)

    def __sub__(self, other: "Term | int") -> "Term":
        return binary("bvsub", self, other)

    def __mul__(self, other: "Term | int") -> "Term":
        return binary("bvmul", self, other)

    def __and__(self, other: "Term | int") -> "Term":
        return binary("bvand", self, other)

    def __or__(self, other: "Term | int") -> "Term":
        return binary("bvor", self, other)

    def __xor__(self, other: "Term | int") -> "Term":
        return binary("bvxor", self, other)

    def __invert__(self) -> "Term":
        return apply("(bvnot {0})", self.width, self)


class Variable(Term):
    __slots__ = ("name",)

    def __init__(self, name: str, width: int):
        super().__init__("", width)
        self.name, self.variables = name, frozenset([self])


def variables_of(terms: Iterable[Term]) -> frozenset[Variable]:
    found: frozenset[Variable] = frozenset()
    for term in terms:
        if not term.variables <= found:
            found = found | term.variables if found else term.variables
    return found


@functools.cache
def unsigned_constant(value: int, width: int) -> Term:
    return Term(f"(_ bv{value} {width})", width, value=value)


def constant(value: int, width: int = 64) -> Term:
    return unsigned_constant(value % 2**width, width)


def signed(value: int, width: int) -> int:
    return value - (value >> (width - 1) << width)


FALSE, TRUE = constant(0, 1), constant(1, 1)


def run(script: str, context: z3.Context) -> str:
    return str(z3.Z3_eval_smtlib2_string(context.ref(), script))


def read_number(text: str) -> int:
    return int("0" + text[1:], 0)


@functools.lru_cache(maxsize=1 << 18)
def apply(form: str, width: int, *operands: Term) -> Term:
    """Z3 folds a term whose operands are constants."""
    if any(operand.value is None for operand in operands):
        return Term(form, width, operands)
    text = form.format(*(operand.form for operand in operands))
    return constant(read_number(run(f"(simplify {text})", z3.main_ctx())), width)


def like(term: Term, other: Term | int) -> Term:
    return other if isinstance(other, Term) else constant(other, term.width)


def binary(function: str, left: Term, right: Term | int) -> Term:
    return apply(f"({function} {{0}} {{1}})", left.width, left, like(left, right))


def holds(predicate: str, left: Term, right: Term | int) -> Term:
    return apply(f"(ite ({predicate} {{0}} {{1}}) #b1 #b0)", 1, left, like(left, right))


def equal(left: Term, right: Term | int) -> Term:
    return holds("=", left, right)


def select(condition: Term, chosen: Term, other: Term) -> Term:
    if chosen is other or condition.value is not None:
        return chosen if condition.value else other
    return apply("(ite (= {0} #b1) {1} {2})", chosen.width, condition, chosen, other)


def resize(term: Term, width: int, extension: str = "zero_extend") -> Term:
    if width == term.width:
        return term
    function = f"extract {width - 1} 0" if width < term.width else f"{extension} {width - term.width}"
    return apply(f"((_ {function}) {{0}})", width, term)


def all_of(terms: Iterable[Term]) -> Term:
    return functools.reduce(lambda left, right: select(right, left, FALSE) if left is not TRUE else right, terms, TRUE)


def any_of(terms: Iterable[Term]) -> Term:
    return ~all_of(~term for term in terms)


def subterms(roots: Iterable[Term]) -> list[Term]:
    """Each one once, after its operands."""
    done: dict[Term, None] = {}
    pending = list(roots)[::-1]
    while pending:
        missing = [operand for operand in pending[-1].operands if operand not in done]
        if missing:
            pending += missing[::-1]
        else:
            done[pending.pop()] = None
    return list(done)

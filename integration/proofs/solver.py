"""Asks Z3 whether facts can hold together.

A query is SMT-LIB text whose names follow from its structure alone, and each runs in a fresh Z3 context under a limit
on Z3's own count of work. So equal queries share one answer, and no answer depends on the clock or on earlier queries.
"""

import functools
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

import z3

from .terms import Term, Variable, apply, equal, holds, read_number, resize, run, select, subterms

# A million is about 0.2 seconds.
QUICK_LIMIT, RESOURCE_LIMIT = 2_000_000, 12_000_000


@dataclass(frozen=True)
class Answer:
    """Neither flag is set if Z3 reached its limit."""

    is_possible: bool = False
    is_impossible: bool = False
    values: tuple[int, ...] = ()


@functools.cache
def answer(script: str, wanted: str) -> Answer:
    context = z3.Context()
    status = run(script, context).strip()
    if status != "sat":
        if status not in ("unsat", "unknown"):
            raise ValueError(f"Z3 answered: {status}")
        return Answer(is_impossible=status == "unsat")
    values = re.findall(r"(#[xb]\w+)\)", run(f"(get-value ({wanted}))", context)) if wanted else []
    return Answer(is_possible=True, values=tuple(map(read_number, values)))


def ask(facts: Sequence[Term], wanted: Sequence[Term], limit: int) -> Answer:
    names: dict[Term, str] = {}
    lines = [f"(set-option :rlimit {min(limit, RESOURCE_LIMIT)})"]
    for term in subterms([*facts, *wanted]):
        names[term] = name = term.form if term.value is not None else f"t{len(lines)}"
        if isinstance(term, Variable):
            lines.append(f"(declare-const {name} (_ BitVec {term.width}))")
        elif term.operands:
            meaning = term.form.format(*map(names.get, term.operands))
            lines.append(f"(define-const {name} (_ BitVec {term.width}) {meaning})")
    lines += [f"(assert (= {names[fact]} #b1))" for fact in facts]
    return answer("\n".join([*lines, "(check-sat-using qfbv)"]), " ".join(names[term] for term in wanted))


class Abstraction:
    """Replaces products and quotients by variables of which only a few laws are known, so it can prove but not refute.

    On bits, Z3 hardly ever finds that two dividers with equal inputs have equal outputs. Here that is one of the laws.
    """

    def __init__(self) -> None:
        self.laws: list[Term] = []
        self.products: dict[tuple[Term, Term], Term] = {}
        self.divisions: dict[tuple[Term, Term], tuple[Term, Term]] = {}

    def multiply(self, left: Term, right: Term) -> Term:
        if left.value is not None or right.value is not None:
            return left * right
        return self.products.setdefault((left, right), Variable("", 64))

    def divide(self, left: Term, right: Term) -> tuple[Term, Term]:
        """The unsigned quotient and remainder."""
        if (left, right) not in self.divisions:
            quotient, remainder = self.divisions[left, right] = Variable("", 64), Variable("", 64)
            product = self.multiply(quotient, right)
            is_division = equal(product + remainder, left) & holds("bvult", remainder, right)
            is_small = holds("bvule", product, left) & holds("bvule", quotient, left)
            is_small &= holds("bvule", quotient, (2**64 - 1) // (right.value or 1))
            self.laws.append(equal(right, 0) | (is_division & is_small))
        return self.divisions[left, right]

    def rebuild(self, term: Term, operands: list[Term]) -> Term:
        function = term.form.partition(" ")[0][1:]
        is_hard = function in ("bvudiv", "bvurem", "bvsdiv", "bvsrem") and (operands[1].value or 0).bit_count() != 1
        is_hard |= function == "bvmul" and all(operand.value is None for operand in operands)
        if not is_hard:
            return apply(term.form, term.width, *operands) if operands else term
        if term.width > 64:
            return Variable("", term.width)
        is_signed = function in ("bvsdiv", "bvsrem")
        left, right = (resize(operand, 64, "sign_extend" if is_signed else "zero_extend") for operand in operands)
        if function == "bvmul":
            return resize(self.multiply(left, right), term.width)
        if is_signed:
            quotient, remainder = self.divide(negated_if(left, left), negated_if(right, right))
            quotient, remainder = negated_if(left ^ right, quotient), negated_if(left, remainder)
        else:
            quotient, remainder = self.divide(left, right)
        return resize(quotient if function.endswith("div") else remainder, term.width)

    def weaken(self, facts: Sequence[Term]) -> list[Term]:
        made: dict[Term, Term] = {}
        for term in subterms(facts):
            made[term] = self.rebuild(term, [made[operand] for operand in term.operands])
        for ((a, b), first), ((c, d), second) in itertools.combinations(self.products.items(), 2):
            self.laws.append(~((equal(a, c) & equal(b, d)) | (equal(a, d) & equal(b, c))) | equal(first, second))
        for ((a, b), (q, r)), ((c, d), (p, s)) in itertools.combinations(self.divisions.items(), 2):
            self.laws.append(~(equal(a, c) & equal(b, d)) | (equal(q, p) & equal(r, s)))
        return [made[fact] for fact in facts] + self.laws


def negated_if(sign: Term, term: Term) -> Term:
    return select(holds("bvslt", sign, 0), ~term + 1, term)


def solve(facts: Sequence[Term], wanted: Sequence[Term] = (), is_quick: bool = False) -> Answer:
    """Whether the facts can all be true, and if so the unsigned values that `wanted` then have."""
    found = ask(facts, wanted, QUICK_LIMIT)
    if found != Answer() or is_quick:
        return found
    weaker = Abstraction().weaken(facts)
    if weaker != list(facts) and ask(weaker, (), RESOURCE_LIMIT).is_impossible:
        return Answer(is_impossible=True)
    # Small values make the circuits small, and are often enough for an example.
    wide = [term for term in subterms(facts) if isinstance(term, Variable) and term.width > 10]
    found = ask([*facts, *(holds("bvult", variable, 1024) for variable in wide)], wanted, QUICK_LIMIT)
    return found if found.is_possible else ask(facts, wanted, RESOURCE_LIMIT)

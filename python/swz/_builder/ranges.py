"""Bounds on run-time integers.

Python's indices, divisions and slices need extra ops for negative numbers and at the ends of an array. Those ops would
hide an address's structure from the compiler, so they are left out wherever the bounds allow.

An integer is a sum of *atoms*, each with an interval. A *fact* is a sum that is not negative within one region of the
kernel. Under `if t >= d`, the fact `t - d` shows that `x[t - d + 1]` does not count from the end.
"""

import math
from dataclasses import dataclass, field
from typing import Protocol

# A bound is an int, or infinite.
Bounds = tuple[float, float]
UNBOUNDED: Bounds = (-math.inf, math.inf)


class Scope(Protocol):
    is_open: bool


@dataclass(eq=False)
class Atom:
    bounds: Bounds
    facts: list[tuple["Sum", Scope]] = field(default_factory=list)


@dataclass(eq=False)
class Sum:
    constant: int = 0
    terms: dict[Atom, int] = field(default_factory=dict)

    def plus(self, other: "Sum | int", factor: int = 1) -> "Sum":
        """This sum plus `factor` times the other."""
        other = Sum(other) if isinstance(other, int) else other
        terms = dict(self.terms)
        for atom, weight in other.terms.items():
            terms[atom] = terms.get(atom, 0) + factor * weight
        return Sum(self.constant + factor * other.constant, {atom: weight for atom, weight in terms.items() if weight})

    def times(self, factor: int) -> "Sum":
        return Sum().plus(self, factor)

    def find_least(self, depth: int = 2) -> float:
        """A lower bound, from up to `depth` facts. Subtracting a fact cannot make a sum larger."""
        least: float = self.constant + sum(weight * atom.bounds[weight < 0] for atom, weight in self.terms.items())
        for atom, weight in self.terms.items() if depth else ():
            for fact, scope in atom.facts:
                factor, rest = divmod(weight, fact.terms[atom])
                if scope.is_open and factor > 0 and not rest:
                    least = max(least, self.plus(fact, -factor).find_least(depth - 1))
        return least

    def find_bounds(self) -> Bounds:
        return self.find_least(), -self.times(-1).find_least()

    def assume(self, scope: Scope, about: "Sum | None" = None) -> None:
        """Records that this sum is not negative. With `about`, the fact only serves to bound the atoms of that sum."""
        for atom in (about or self).terms:
            if atom in self.terms:
                atom.facts.append((self, scope))


def make_atom(bounds: Bounds) -> Sum:
    return Sum(int(bounds[0])) if bounds[0] == bounds[1] else Sum(0, {Atom(bounds): 1})


def multiply(left: Bounds, right: Bounds) -> Bounds:
    products = [a and b and a * b for a in left for b in right]
    return min(products), max(products)


def divide(dividend: Bounds, divisor: Bounds) -> Bounds:
    """The bounds of a quotient that is rounded down. The divisor is at least 1."""
    quotients = [a if math.isinf(a) else -(a < 0) if math.isinf(b) else a // b for a in dividend for b in divisor]
    return min(quotients), max(quotients)


def raise_two(exponent: float) -> float:
    return math.inf if exponent > 64 else 1 << int(max(exponent, 0))

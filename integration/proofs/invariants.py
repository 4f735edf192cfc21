"""Finds loop invariants by guessing many and dropping each that Z3 cannot prove by induction (Houdini)."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from .control import Header
from .paths import Path, terms_of
from .terms import Term, Variable, all_of, constant, equal, holds, resize, solve, subterms, variables_of

# A guess is a condition on the terms that a loop carries.
Guess = Callable[[Sequence[Term]], Term]


def connected(facts: Iterable[Term], goal: Term) -> list[Term]:
    """The facts that share a variable with the goal, directly or through each other, and those that have none."""
    facts, variables = list(dict.fromkeys(facts)), goal.variables
    while True:
        found = [fact for fact in facts if not fact.variables or not fact.variables.isdisjoint(variables)]
        if (wider := variables | variables_of(found)) == variables:
            return found
        variables = wider


def properties(initial: Term, constants: Sequence[int]) -> Iterator[Callable[[Term], Term]]:
    """What one carried term may keep."""

    def compared(predicate: str, bound: Term | int) -> Callable[[Term], Term]:
        return lambda term: holds(predicate, term, bound)

    def same_bit(bit: int, other: Term) -> Callable[[Term], Term]:
        return lambda term: equal((term ^ other) & (1 << bit), 0)

    yield from (compared(predicate, initial) for predicate in ("bvsle", "bvsge"))
    for bit in range(initial.width):
        if bit < 16 or bit in (31, initial.width - 1):
            yield from (compared("bvult", 1 << bit), same_bit(bit, initial))
            yield same_bit(bit, constant(0, initial.width))
    for number in constants:
        yield from (compared(predicate, number) for predicate in ("bvult", "bvule", "bvuge"))


def guesses(header: Header) -> Iterator[Guess]:
    initial = terms_of(header.entry.values)

    # A guess may name nothing else that differs from one iteration to the next.
    unchanging = variables_of([*initial, *header.entry.path.conditions])

    def of_term(index: int, condition: Callable[[Term], Term]) -> Guess:
        return lambda terms: condition(terms[index])

    def grows_by(index: int, step: Term) -> Guess:
        return lambda terms: equal(terms[index], initial[index] + resize(terms[-1], step.width) * step)

    for index, term in enumerate(header.carried):
        if term.value is not None:
            continue
        following = [terms_of(edge.values)[index] for edge in header.back_edges]
        used = subterms([*following, *(edge.path.conditions[-1] for edge in header.back_edges if edge.path.conditions)])
        constants = [each.value for each in used if each.value and each.width == term.width]
        yield from (of_term(index, condition) for condition in properties(initial[index], constants))
        if header.is_counted:
            sums = [each for each in subterms(following) if each.form.startswith("(bvadd") and term in each.operands]
            steps = [each.operands[each.operands[0] is term] for each in sums]
            yield from (grows_by(index, step) for step in steps if step.variables <= unchanging)


class Invariants:
    """What has been proved of the loops of one encoding."""

    def __init__(self, headers: Sequence[Header]):
        self.headers = headers
        self.kept: dict[Header, list[Guess]] = {}

    def facts(self, path: Path) -> list[Term]:
        """All that is known on the path."""
        meanings = (
            ~header.invariant | all_of(guess(terms_of(header.values)) for guess in kept)
            for header, kept in self.kept.items()
        )
        return [*path.conditions, *path.assumptions, *meanings]

    def headers_of(self, variables: frozenset[Variable]) -> list[Header]:
        return [each for each in self.headers if not variables.isdisjoint(variables_of(each.carried))]

    def search(self, variables: frozenset[Variable]) -> bool:
        """Looks at the loops that carry these variables, and those that feed them. False if none of them is new."""
        new: list[Header] = []
        while found := [header for header in self.headers_of(variables) if header not in self.kept]:
            new += found
            self.kept |= {header: list(guesses(header)) for header in found}
            edges = [edge for header in found for edge in (header.entry, *header.back_edges)]
            variables = variables_of(term for edge in edges for term in terms_of(edge.values))
        while any([self.drop_unproved(header) for header in new]):
            pass
        return bool(new)

    def drop_unproved(self, header: Header) -> bool:
        before = len(self.kept[header])
        for edge in (header.entry, *header.back_edges):
            while kept := self.kept[header]:
                goals = [guess(terms_of(edge.values)) for guess in kept]
                failure = ~all_of(goals)
                answer = solve([*connected(self.facts(edge.path), failure), failure], goals)
                if answer.is_impossible:
                    break
                self.kept[header] = [guess for guess, is_true in zip(kept, answer.values, strict=False) if is_true]
        return len(self.kept[header]) < before

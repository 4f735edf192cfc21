"""Finds loop invariants by guessing many and dropping each that Z3 cannot prove by induction (Houdini)."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from .control import Header
from .paths import Path, terms_of
from .solver import solve
from .terms import Term, all_of, constant, equal, holds, resize, subterms, variables_of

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


def guesses(header: Header, index: int) -> list[Guess]:
    """What may hold of the term that the loop carries at this index."""
    term, initial = header.carried[index], terms_of(header.entry.values)[index]
    following = [terms_of(edge.values)[index] for edge in header.back_edges]
    tests = [condition for edge in header.back_edges for condition in edge.path.conditions[-1:]]
    constants = [each.value for each in subterms(following + tests) if each.value and each.width == term.width]

    def of_term(condition: Callable[[Term], Term]) -> Guess:
        return lambda terms: condition(terms[index])

    def grows_by(step: Term) -> Guess:
        return lambda terms: equal(terms[index], initial + resize(terms[-1], step.width) * step)

    sums = [each for each in subterms(following) if each.form.startswith("(bvadd") and term in each.operands]
    steps = [each.operands[each.operands[0] is term] for each in sums if header.is_counted]
    # A guess may name nothing else that differs from one iteration to the next.
    unchanging = variables_of([initial, *header.entry.path.conditions])
    growth = [grows_by(step) for step in steps if step.variables <= unchanging]
    return [*map(of_term, properties(initial, constants)), *growth]


class Invariants:
    """What has been proved of the loops of one encoding."""

    def __init__(self, headers: Sequence[Header]):
        self.carriers: dict[Term, tuple[Header, int]] = {}
        for header in headers:
            for index, term in enumerate(header.carried):
                for variable in term.variables:
                    self.carriers.setdefault(variable, (header, index))
        self.kept: dict[tuple[Header, int], list[Guess]] = {}

    def facts(self, path: Path) -> list[Term]:
        """All that is known on the path."""
        meanings = (
            ~header.invariant | all_of(guess(terms_of(header.values)) for guess in kept)
            for (header, _), kept in self.kept.items()
        )
        return [*path.facts, *meanings]

    def relevant(self, path: Path, goal: Term) -> list[Term]:
        """The conditions and invariants that bear on the goal, and the assumptions on just their variables."""
        markers = {header.invariant for header, _ in self.kept}
        on_loops = [each for each in path.assumptions if not markers.isdisjoint(each.variables)]
        found = connected(self.facts(Path(path.conditions, tuple(on_loops))), goal)
        variables = variables_of([goal, *found])
        return found + [each for each in path.assumptions if each.variables <= variables and each not in on_loops]

    def carried_in(self, terms: Iterable[Term]) -> list[tuple[Header, int]]:
        return list(dict.fromkeys(self.carriers[term] for term in subterms(terms) if term in self.carriers))

    def search(self, terms: Iterable[Term]) -> None:
        """Looks at the carried values that these terms use, and at those that feed them."""
        new: list[tuple[Header, int]] = []
        while found := [carrier for carrier in self.carried_in(terms) if carrier not in self.kept]:
            new += found
            self.kept |= {carrier: guesses(*carrier) for carrier in found}
            terms = [terms_of(edge.values)[at] for header, at in found for edge in (header.entry, *header.back_edges)]
        while any([self.drop_unproved(carrier) for carrier in new]):
            pass

    def drop_unproved(self, carrier: tuple[Header, int]) -> bool:
        header, before = carrier[0], len(self.kept[carrier])
        for edge in (header.entry, *header.back_edges):
            while kept := self.kept[carrier]:
                goals = [guess(terms_of(edge.values)) for guess in kept]
                failure = ~all_of(goals)
                answer = solve([*self.relevant(edge.path, failure), failure], goals, is_quick=True)
                if answer.is_impossible:
                    break
                self.kept[carrier] = [guess for guess, is_true in zip(kept, answer.values, strict=False) if is_true]
        return len(self.kept[carrier]) < before

"""Decides each "swz derived" assertion of a module."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum

from swz_tools import BIN, call

from .control import LOOP_BOUND, UnsupportedError
from .encoder import Claim, Encoder, is_derived
from .invariants import Invariants, connected
from .ir import PRINT_FLAGS, Block, Op, parse
from .terms import Term, Variable, all_of, signed, solve, subterms, variables_of

BATCH = 32


class Verdict(Enum):
    """From best to worst. An assertion that is reached in several ways gets its worst."""

    DEAD = "in code that never runs"
    PROVED = "proved for all inputs"
    BOUNDED = f"proved for up to {LOOP_BOUND} iterations of each loop"
    UNDECIDED = "undecided"
    VACUOUS = "under assumptions that contradict each other"
    REFUTED = "refuted"


SETTLED = {Verdict.DEAD, Verdict.PROVED, Verdict.BOUNDED}


@dataclass(frozen=True)
class Outcome:
    assertion: Op
    verdict: Verdict
    detail: str = ""
    loops: frozenset[Op | Block] = frozenset()  # Those whose carried values a doubtful counterexample depends on.

    def __str__(self) -> str:
        return f"{self.assertion.location}: {self.assertion.attribute('msg')} is {self.verdict.value}{self.detail}"


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    return max(outcomes, key=lambda outcome: list(Verdict).index(outcome.verdict))


def own_conditions(claim: Claim) -> tuple[Term, ...]:
    """The conditions on nothing but the goal's variables. They are enough for most goals."""
    return tuple(each for each in claim.path.conditions if each.variables <= claim.goal.variables)


def judge_proof(claim: Claim, facts: Sequence[Term]) -> Outcome:
    """The goal follows from these facts, which means something only if they can be true."""
    answer = solve(facts)
    if answer.is_possible:
        return Outcome(claim.assertion, Verdict.PROVED)
    if not answer.is_impossible:
        return Outcome(claim.assertion, Verdict.UNDECIDED, ": its assumptions may contradict each other")
    is_dead = solve(claim.path.conditions).is_impossible
    return Outcome(claim.assertion, Verdict.DEAD if is_dead else Verdict.VACUOUS)


def decide(claim: Claim, invariants: Invariants) -> Outcome:
    """Tries more and more facts. Any of them make a proof, but a counterexample must satisfy all."""
    failure, path = ~claim.goal, claim.path
    near = [each for each in path.assumptions if each.variables <= claim.goal.variables]
    for facts in (own_conditions(claim), connected(path.conditions, failure), [*own_conditions(claim), *near]):
        if solve([*facts, failure]).is_impossible:
            return judge_proof(claim, facts)
    invariants.search(claim.goal.variables)
    while True:
        facts = connected(invariants.facts(path), failure)
        variables = [term for term in subterms([failure, *facts]) if isinstance(term, Variable) and term.name]
        answer = solve([*facts, failure], variables)
        if answer.is_impossible:
            return judge_proof(claim, facts)
        if not invariants.search(frozenset(variables)):
            break
    deciding = variables_of([failure, *connected(path.conditions, failure)])
    loops = frozenset(header.loop for header in invariants.headers_of(deciding))
    if not answer.is_possible:
        return Outcome(claim.assertion, Verdict.UNDECIDED, ": Z3 reached its resource limit", loops)
    # The facts that were left out as unrelated must be able to hold too.
    others = [term for term in subterms(path.conditions) if isinstance(term, Variable) and term not in variables]
    rest = solve(invariants.facts(path), others)
    if rest.is_impossible:
        return judge_proof(claim, invariants.facts(path))
    values = "".join(
        f"\n  {variable.name} = {signed(value, variable.width) if variable.width in (32, 64) else value}"
        for variable, value in zip(variables + others, answer.values + rest.values, strict=False)
    )
    if loops:
        return Outcome(claim.assertion, Verdict.UNDECIDED, f": no invariant excludes{values}", loops)
    return Outcome(claim.assertion, Verdict.REFUTED, f" by{values}" if values else " for any input")


def decide_all(encoder: Encoder, assertions: Iterable[Op]) -> dict[Op, list[Outcome]]:
    """Claims with the same conditions are first tried together, since they share most of their terms."""
    outcomes = {op: [Outcome(op, Verdict.DEAD)] for op in assertions}
    groups, invariants = defaultdict(list), Invariants(encoder.headers)
    for claim in encoder.claims:
        if claim.assertion in outcomes:
            groups[own_conditions(claim), claim.goal.variables].append(claim)
    for (facts, _), claims in groups.items():
        for start in range(0, len(claims), BATCH):
            batch = claims[start : start + BATCH]
            all_hold = solve([*facts, ~all_of(claim.goal for claim in batch)]).is_impossible
            for claim in batch:
                outcomes[claim.assertion].append(judge_proof(claim, facts) if all_hold else decide(claim, invariants))
    return outcomes


def decide_by_unrolling(module: Op, doubts: dict[Op, Outcome]) -> dict[Op, Outcome]:
    """Unrolls the loops that the doubts depend on, and then those that the new doubts depend on."""
    settled: dict[Op, Outcome] = {}
    unrolled: frozenset[Op | Block] = frozenset()
    while doubts:
        unrolled = unrolled.union(*(outcome.loops for outcome in doubts.values()))
        try:
            encoder = Encoder(module, unrolled)
        except UnsupportedError:
            break
        found, doubts = decide_all(encoder, doubts), {}
        for op, outcomes in found.items():
            outcome = worst(outcomes)
            if outcome.verdict is Verdict.UNDECIDED:
                doubts |= {op: outcome} if outcome.loops - unrolled else {}
            elif not encoder.is_cut_short or outcome.verdict is Verdict.REFUTED:
                settled[op] = outcome
            elif outcome.verdict is Verdict.PROVED:
                settled[op] = Outcome(op, Verdict.BOUNDED)
    return settled


def prove(source: str) -> list[Outcome]:
    """The outcome of each "swz derived" assertion in a module that has no encodings left."""
    module = parse(call(BIN / "swz-opt", "--lower-affine", "--scf-forall-to-parallel", *PRINT_FLAGS, stdin=source))
    assertions = list(filter(is_derived, module.walk()))
    if len(assertions) != source.count('"swz derived'):
        raise ValueError("an assertion was lost before it was encoded")
    try:
        found = decide_all(Encoder(module), assertions) if assertions else {}
    except UnsupportedError as error:
        return [Outcome(op, Verdict.UNDECIDED, f": {error}") for op in assertions]
    outcomes = {op: worst(each) for op, each in found.items()}
    outcomes |= decide_by_unrolling(module, {op: outcome for op, outcome in outcomes.items() if outcome.loops})
    return list(outcomes.values())

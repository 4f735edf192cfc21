"""Branches and loops in a symbolic execution.

A loop's body runs once, for any iteration: the carried values are variables of a `Header`, on which invariants may be
found later. Or it is unrolled, which is exact as far as it goes.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from .ir import Block, Op
from .paths import Edge, Path, Value, arbitrary, join, terms_of
from .terms import FALSE, TRUE, Term, Variable, all_of, constant, equal, holds, resize, select

LOOP_BOUND = 8
LONGEST_WHOLE_LOOP = 64  # Up to this many iterations, a loop with constant bounds is unrolled to its end.
RETURNS = ("func.return", "gpu.return", "gpu.terminator", "scf.yield", "memref.alloca_scope.return")


class UnsupportedError(Exception):
    """Nothing can be said of this module."""


@dataclass(eq=False)
class Header:
    """The start of any iteration of a loop. `invariant` stands for what is later proved of `values`."""

    loop: Op | Block
    values: Sequence[Value]
    entry: Edge
    back_edges: list[Edge] = field(default_factory=list)
    invariant: Variable = field(default_factory=lambda: Variable("", 1))
    is_counted: bool = False  # The last value is the number of finished iterations.

    @property
    def carried(self) -> list[Term]:
        return terms_of(self.values[:-1] if self.is_counted else self.values)


def at_most(name: str, limit: int, width: int = 64) -> tuple[Term, Term]:
    """A variable from 0 to `limit`, and the condition that says so. It has only the bits that it needs."""
    if not limit:
        return constant(0, width), TRUE
    variable = resize(Variable(name, limit.bit_length()), width)
    return variable, holds("bvule", variable, limit)


def reverse_postorder(region: list[Block]) -> list[Block]:
    blocks, order = {block.label: block for block in region[1:]}, []

    def visit(block: Block) -> None:
        for label in block.ops[-1].successors if block.ops else ():
            if label in blocks:
                visit(blocks.pop(label))
        order.append(block)

    visit(region[0])
    return order[::-1]


class ControlFlow(ABC):
    def __init__(self, unrolled: Collection[Op | Block]):
        self.unrolled = unrolled
        self.values: dict[str, Value] = {}
        self.headers: list[Header] = []
        self.is_cut_short = False  # An unrolled loop may have more iterations.

    @abstractmethod
    def run_block(self, block: Block, entry: Edge) -> Edge:
        """Returns the operands of the terminator."""

    def get(self, names: Sequence[str]) -> list[Value]:
        return [self.values[name] for name in names]

    def terms(self, names: Sequence[str]) -> list[Term]:
        return [value for value in self.get(names) if isinstance(value, Term)]

    def open_header(self, loop: Op | Block, block: Block, entry: Edge, first: int = 0) -> tuple[Header, Path]:
        named = zip(block.arguments[first:], block.types[first:], strict=True)
        header = Header(loop, [arbitrary(f"carried value {name}", kind) for name, kind in named], entry)
        self.headers.append(header)
        return header, entry.path.assuming(header.invariant)

    def branch(self, op: Op, path: Path, guards: Sequence[Term]) -> Edge:
        """Runs the one region whose guard holds."""
        edges = [
            self.run_region(region, Edge(path.where(guard), []))
            for guard, region in zip(guards, op.regions, strict=True)
        ]
        return join(edges) if terms_of(edges[0].values) else Edge(path, edges[0].values)

    def run_if(self, op: Op, path: Path) -> Edge:
        (condition,) = self.terms(op.operands)
        return self.branch(op, path, [condition, ~condition])

    def run_switch(self, op: Op, path: Path) -> Edge:
        cases = [equal(self.terms(op.operands)[0], case) for case in op.integers("cases")]
        return self.branch(op, path, [all_of(~case for case in cases), *cases])

    def iterations(
        self, name: str, bounds: Sequence[Term], is_unsigned: bool
    ) -> tuple[Term, Term, Callable[[Term], Term]]:
        """A number of finished iterations, the condition on it, and whether the loop goes on after such a number."""
        lower, upper, step = bounds
        is_entered, width = holds("bvult" if is_unsigned else "bvslt", lower, upper), lower.width
        span = select(is_entered, upper - lower, constant(0, width))
        longest = 2**width - 1 if span.value is None else span.value

        def goes_on(count: Term) -> Term:
            if step.value:
                return holds("bvule", count, (2**width - 1) // step.value) & holds("bvult", count * step, span)
            return holds("bvumul_noovfl", count, step) & holds("bvult", count * step, span)

        return *at_most(f"finished iterations of {name}", -(-longest // (step.value or 1)), width), goes_on

    def run_for(self, op: Op, path: Path) -> Edge:
        (body,), initial = op.regions[0], self.get(op.operands[3:])
        lower, _, step = bounds = self.terms(op.operands[:3])
        is_unsigned = op.attribute("unsignedCmp") is not None
        count, in_range, goes_on = self.iterations(f"the loop at {op.location}", bounds, is_unsigned)
        path = path.assuming(holds("bvugt" if is_unsigned else "bvsgt", step, 0))

        def iterate(count: Term, edge: Edge) -> Edge:
            return self.run_block(body, Edge(edge.path.where(goes_on(count)), [lower + count * step, *edge.values]))

        if op in self.unrolled:
            is_short = goes_on(constant(LONGEST_WHOLE_LOOP, step.width)) is FALSE
            edge, exits = Edge(path, initial), []
            for done in range(LONGEST_WHOLE_LOOP + 1 if is_short else LOOP_BOUND + 1):
                count = constant(done, step.width)
                exits.append(Edge(edge.path.where(~goes_on(count)), edge.values))
                if goes_on(count) is FALSE:
                    return join(exits)
                if is_short or done < LOOP_BOUND:
                    edge = iterate(count, edge)
            self.is_cut_short = True
            return join(exits)
        if not terms_of(initial):
            iterate(count, Edge(path.where(in_range), initial))
            return Edge(path, initial)
        header, inside = self.open_header(op, body, Edge(path, [*initial, constant(0, step.width)]), first=1)
        carried, inside = header.values, inside.where(in_range)
        end = iterate(count, Edge(inside, carried))
        header.values, header.is_counted = [*carried, count], True
        header.back_edges.append(Edge(end.path, [*end.values, count + 1]))
        return Edge(inside.assuming(~goes_on(count), equal(count, 0) | goes_on(count - 1)), carried)

    def run_while(self, op: Op, path: Path) -> Edge:
        (before,), (after,) = op.regions
        edge, exits = Edge(path, self.get(op.operands)), []

        def test(start: Edge) -> Edge:
            tested = self.run_block(before, start)
            condition = terms_of(tested.values)[0]
            exits.append(Edge(tested.path.where(~condition), tested.values[1:]))
            return Edge(tested.path.where(condition), tested.values[1:])

        if op not in self.unrolled:
            header, inside = self.open_header(op, before, edge)
            header.back_edges.append(self.run_block(after, test(Edge(inside, header.values))))
            return exits[0]
        edge = test(edge)
        for _ in range(LOOP_BOUND):
            if not edge.path.is_dead:
                edge = test(self.run_block(after, edge))
        self.is_cut_short |= not edge.path.is_dead
        return join(exits)

    def run_parallel(self, op: Op, path: Path) -> Edge:
        lowers, uppers, steps, _ = map(self.terms, op.segments())
        inside, indices = path, []
        for dim, (lower, upper, step) in enumerate(zip(lowers, uppers, steps, strict=True)):
            count, in_range, goes_on = self.iterations(f"loop {dim} at {op.location}", [lower, upper, step], False)
            inside = inside.where(in_range, goes_on(count)).assuming(holds("bvsgt", step, 0))
            indices.append(lower + count * step)
        self.run_block(op.regions[0][0], Edge(inside, indices))
        return Edge(path, [arbitrary(f"a result at {op.location}", kind) for kind in op.result_types])

    def successors(self, op: Op, path: Path) -> list[tuple[str, Edge]]:
        if op.name == "cf.br":
            guards, operands = [TRUE], [op.operands]
        elif op.name == "cf.cond_br":
            (condition,), operands = self.terms(op.operands[:1]), op.segments()[1:]
            guards = [condition, ~condition]
        elif op.name == "cf.switch":
            flag, default, rest = op.segments()
            names, sizes = iter(rest), op.integers("case_operand_segments")
            operands = [default, *([next(names) for _ in range(size)] for size in sizes)]
            cases = [equal(self.terms(flag)[0], case) for case in op.integers("case_values")]
            guards = [all_of(~case for case in cases), *cases]
        else:
            raise UnsupportedError(f"{op.location}: {op.name}")
        targets = zip(op.successors, guards, operands, strict=True)
        return [(label, Edge(path.where(guard), self.get(names))) for label, guard, names in targets]

    def run_region(self, region: list[Block], entry: Edge) -> Edge:
        if len(region) < 2:
            return self.run_block(region[0], entry) if region else entry
        is_unrolled = any(block in self.unrolled for block in region)
        exits = self.follow_branches(region, region[0], entry, []) if is_unrolled else self.run_blocks(region, entry)
        if not exits:
            raise UnsupportedError(f"{region[0].ops[0].location}: a region that never ends")
        return join(exits)

    def run_blocks(self, region: list[Block], entry: Edge) -> list[Edge]:
        """Runs each block once. One that a later block branches to is a loop's header."""
        order = reverse_postorder(region)
        arriving: dict[str, list[Edge]] = {order[0].label: [entry]}
        headers: dict[str, Header] = {}
        dominators: dict[str, set[str]] = {order[0].label: set()}
        exits = []
        for index, block in enumerate(order):
            start = join(arriving[block.label])
            if any(block.label in later.ops[-1].successors for later in order[index:]):
                headers[block.label], inside = self.open_header(block, block, start)
                start = Edge(inside, headers[block.label].values)
            end, terminator, above = (
                self.run_block(block, start),
                block.ops[-1],
                dominators[block.label] | {block.label},
            )
            if not terminator.successors:
                exits += [end] if terminator.name in RETURNS else []
                continue
            for label, edge in self.successors(terminator, end.path):
                if label not in headers:
                    arriving.setdefault(label, []).append(edge)
                    dominators[label] = dominators.get(label, above) & above
                elif label in above:
                    headers[label].back_edges.append(edge)
                else:
                    raise UnsupportedError(f"{terminator.location}: a loop with two entries")
        return exits

    def follow_branches(self, region: list[Block], block: Block, entry: Edge, trail: list[Block]) -> list[Edge]:
        """Runs each sequence of blocks apart, until one block has come too often."""
        if entry.path.is_dead or trail.count(block) > LOOP_BOUND:
            self.is_cut_short |= not entry.path.is_dead
            return []
        end, terminator = self.run_block(block, entry), block.ops[-1]
        if not terminator.successors:
            return [end] if terminator.name in RETURNS else []
        exits, values = [], self.values
        for label, edge in self.successors(terminator, end.path):
            self.values = dict(values)
            exits += self.follow_branches(region, next(b for b in region if b.label == label), edge, [*trail, block])
        return exits

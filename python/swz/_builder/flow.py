"""Branches and loops on run-time values.

A *state* has every variable, and the contents of every list. Running a statement gives *paths*: for each way in which
it can end, such as "next" or "break", the condition and the state. Where two states meet, whatever differs becomes a
result of the `scf` op. If it cannot, it becomes `Unusable`, which is an error only if the kernel reads it.
"""

import functools
import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from swz._builder.arithmetic import apply, negate, select
from swz._builder.arrays import Array
from swz._builder.ir import Op, Region, Slot, Value, get_builder, get_region, inside, make_value, suggest_name
from swz._builder.iteration import split_iteration
from swz._builder.ranges import UNBOUNDED, Bounds
from swz._builder.types import BOOL, FLOAT, INT, Type
from swz._builder.values import convert, convert_exactly, find_bounds, get_shape, get_type, is_operand, is_same_constant

# A variable's key is its frame and its name. A list's key is its id, and its entry is a tuple.
State = dict[Hashable, Any]
MAX_ITEMS = 1 << 14


class Path(NamedTuple):
    condition: bool | Value
    state: State


Paths = dict[str, Path]


@dataclass
class Unusable:
    reason: str


def simplify(paths: Paths) -> Paths:
    """One of the paths is taken, so a single one needs no condition."""
    return {kind: Path(len(paths) == 1 or path.condition, path.state) for kind, path in paths.items()}


def describe(x: Any) -> str:
    if is_operand(x):
        return f"{get_type(x)}{list(get_shape(x)) or ''}"
    if isinstance(x, Array):
        return f"an array of {x.memory.element}" + " that a loop makes" * x.memory.is_temporary
    return f"a sequence of {len(x)}" if isinstance(x, list | tuple) else "None" if x is None else type(x).__name__


def find_joint_type(a: Any, b: Any) -> Type | None:
    """The type of a variable that may be either. Only a Python number changes its type for that."""
    left, right = sorted(map(get_type, (a, b)), key=lambda type: [BOOL, INT, FLOAT, type].index(type))
    adapts = left == INT or (left == FLOAT and right.kind == "f") or (left, right) == (BOOL, INT)
    return right if (left == right or adapts) and get_shape(a) == get_shape(b) else None


def rebuild(model: tuple[Any, ...], parts: list[Any]) -> tuple[Any, ...]:
    """A tuple of the same class, which may be a named tuple."""
    return getattr(model, "_make", tuple)(parts)


def substitute(x: Any, change: Callable[[Value], Value]) -> Any:
    """A state, or a part of one, with each run-time value changed."""
    if isinstance(x, Value):
        return change(x)
    if isinstance(x, dict):
        return {key: substitute(part, change) for key, part in x.items()}
    if isinstance(x, tuple):
        return rebuild(x, [substitute(part, change) for part in x])
    if isinstance(x, Array):
        return replace(x, **substitute(get_fields(x), change))
    return x


def get_fields(array: Array) -> dict[str, Any]:
    return {name: getattr(array, name) for name in ("buffer", "offset", "origin", "shape")}


def are_alike(a: Array, b: Array) -> bool:
    """Whether one variable can be either."""
    return (a.memory, a.axes) == (b.memory, b.axes) and (a.buffer is b.buffer or not a.memory.is_temporary)


def make_placeholder(value: Value) -> str:
    """What a path yields for a value that only another path defines."""
    return str(get_builder().buffers[value.type] if value.type.kind == "m" else convert(1, value.type, value.shape))


class Machine:
    """The current state."""

    def __init__(self) -> None:
        self.variables: State = {}
        # By id: every list that the kernel has seen, those that the current state has, and why some cannot change.
        self.all_lists: dict[int, list[Any]] = {}
        self.lists: dict[int, list[Any]] = {}
        self.frozen: dict[int, str] = {}

    def add_list(self, items: list[Any]) -> None:
        if len(items) >= MAX_ITEMS and not isinstance(items[0], Unusable):
            raise ValueError(f"a list in a kernel has fewer than {MAX_ITEMS} items")
        self.all_lists[id(items)] = self.lists[id(items)] = items

    def save(self) -> State:
        lists = {key: x[0] if x and isinstance(x[0], Unusable) else tuple(x) for key, x in self.lists.items()}
        return self.variables | lists

    def restore(self, state: State) -> None:
        self.variables = {key: x for key, x in state.items() if not isinstance(key, int)}
        self.lists = {key: self.all_lists[key] for key in state if isinstance(key, int)}
        for key, items in self.lists.items():
            # An unusable list is long, so that a loop that is going through it meets an unusable item before the end.
            items[:] = [state[key]] * MAX_ITEMS if isinstance(state[key], Unusable) else state[key]

    def stop(self, kind: str = "next") -> Paths:
        return {kind: Path(True, self.save())}

    def join(self, left: State, right: State, choose: Callable[[Any, Any, Type], Any]) -> tuple[State, bool]:
        """A state that covers both, and whether `left` lost more than numbers. `choose` joins two numbers."""
        line, losses = get_builder().location.line, []
        joined: State = {}

        def visit(a: Any, b: Any) -> Any:
            if a is b or isinstance(a, Unusable) or is_same_constant(a, b):
                return a
            if isinstance(a, list) and isinstance(b, list):
                if id(a) not in self.frozen:
                    losses.append(a)
                if isinstance(parts := visit(left.get(id(a), tuple(a)), right.get(id(b), tuple(b))), Unusable):
                    return parts
                joined[id(new := list(parts))] = parts
                self.all_lists[id(new)] = new
                reason = f"line {line} picks one of two lists at run time, so neither can change; copy it with list()"
                self.frozen.update(dict.fromkeys(map(id, (a, b, new)), reason))
                return new
            if isinstance(a, tuple) and type(a) is type(b) and len(a) == len(b):
                parts = list(map(visit, a, b))
                return next((part for part in parts if isinstance(part, Unusable)), None) or rebuild(a, parts)
            if isinstance(a, Array) and isinstance(b, Array) and are_alike(a, b):
                fields = get_fields(a)
                parts = visit(tuple(fields.values()), tuple(get_fields(b).values()))
                return parts if isinstance(parts, Unusable) else replace(a, **dict(zip(fields, parts, strict=True)))
            reason = f"it is {describe(a)} on one path through line {line}, and {describe(b)} on another"
            if is_operand(a) and is_operand(b) and (own := find_joint_type(a, b)):
                try:
                    return choose(a, b, own)
                except OverflowError as error:
                    reason += f": {error}"
            losses.append(a)
            return b if isinstance(b, Unusable) else Unusable(reason)

        for key in left | right:
            if key in left and key in right:
                joined[key] = x = visit(left[key], right[key])
                if isinstance(x, Value) and isinstance(key, tuple):
                    suggest_name(x, key[1])
            elif not isinstance(key, int):
                joined[key] = Unusable(f"not every path through line {line} assigns it")
        return joined, bool(losses)

    def branch(self, condition: bool | Value, then: Callable[[], Paths], otherwise: Callable[[], Paths]) -> Paths:
        """Each function starts from the current state."""
        if not isinstance(condition, Value):
            return then() if condition else otherwise()
        builder, start = get_builder(), self.save()
        location, regions, sides = builder.location, (Region(), Region()), []
        for region, run, facts in zip(regions, (then, otherwise), reversed(condition.facts), strict=True):
            self.restore(start)
            with inside(region):
                for fact in facts:
                    fact.assume(region)
                sides.append(run())
            builder.location = location
        meeting = Meeting(condition, regions)
        paths: Paths = {}
        for kind in (kinds := sides[0] | sides[1]):
            left, right = (side.get(kind) for side in sides)
            if left and right:
                state, _ = self.join(left.state, right.state, meeting.choose)
            else:
                state = substitute(kinds[kind].state, functools.partial(meeting.export, side=int(not left)))
            conditions = [path.condition if path else False for path in (left, right)]
            paths[kind] = Path(len(kinds) == 1 or meeting.choose_condition(*conditions), state)
        if not meeting.is_flat:
            get_region().ops.append(Op(f"scf.if {condition}", location, [], False, regions, meeting.slots))
        return paths

    def resume(self, paths: Paths, kind: str, run: Callable[[], Paths]) -> Paths:
        """Continues the path of one kind, if there is one."""
        if kind not in paths:
            return paths
        others = simplify({own: path for own, path in paths.items() if own != kind})
        self.restore(paths[kind].state)
        return self.branch(paths[kind].condition if others else True, run, lambda: others)

    def loop(self, iterate: Callable[[], Paths], header: str = "") -> Paths:
        """An `scf.while` that repeats while `iterate` ends in "next", or else the `scf.for` that `header` starts.

        Which variables change shows only from running the body, and their types can change what it does. So the body is
        run again, with more of them carried, until the state at its end is covered by the state at its start.
        """
        builder = get_builder()
        location, entry = builder.location, self.save()
        widest, is_settled = entry, False
        builder.loop_depth += 1
        while not is_settled:
            carrier = Carrier()
            start, _ = self.join(entry, widest, carrier.carry)
            with inside(carrier.region):
                self.restore(start)
                paths = iterate()
                builder.location = location
                again = paths.pop("next", Path(False, start))
                widest, has_lost = self.join(start, again.state, carrier.pass_on)
                is_settled = not has_lost and not carrier.has_widened
                go = str(convert(again.condition, BOOL))
        builder.loop_depth -= 1
        if header:
            # `widest` has the variables that only the body assigns.
            paths = {"done": Path(True, widest)}
        if not paths:
            raise ValueError("this loop never ends")
        paths = substitute(simplify(paths), functools.partial(carrier.export, is_for=bool(header)))
        get_region().ops.append(
            op := Op(header or f"scf.condition({go})", location, [], False, [carrier.region], carrier.slots)
        )
        if not header:
            split_iteration(op, go)
        return dict(paths)


def find_hull(type: Type, *operands: Any) -> Bounds:
    if type.kind not in "iu":
        return UNBOUNDED
    lows, highs = zip(*map(find_bounds, operands), strict=True)
    return min(lows), max(highs)


class Meeting:
    """The results of a branch. If both sides are a little arithmetic, they are run unconditionally and selected from."""

    def __init__(self, condition: Value, regions: tuple[Region, Region]) -> None:
        self.condition, self.regions = condition, regions
        self.slots: list[Slot] = []
        self.exported: dict[int, Value] = {}
        ops = [op for region in regions for op in region.ops]
        risky = ("div", "rem", ".sh", "fpto")
        self.is_flat = len(ops) <= 32 and all(
            op.text.startswith("arith.") and not any(word in op.text.partition(" ")[0] for word in risky) for op in ops
        )
        if self.is_flat:
            get_region().ops.extend(ops)
            regions[0].ops = regions[1].ops = get_region().ops

    def choose(self, a: Any, b: Any, type: Type) -> Value:
        values, names, hulls = [], [], list[float]()
        for region, x in zip(self.regions, (a, b), strict=True):
            with inside(region):
                values.append(convert_exactly(x, type))
                hulls += find_hull(type, values[-1])
                names.append(str(values[-1]))
        result = make_value(type, values[0].shape, (min(hulls), max(hulls)))
        if self.is_flat or all(value.region.is_open for value in values):
            left, right = (replace(value, region=get_region()) for value in values)
            result.name = str(self.select(a, b, left, right))
        else:
            self.slots.append(Slot(result.name, result.mlir, names))
        if type == BOOL:
            result.facts = (self.find_facts(False, a, b), self.find_facts(True, a, b))
        return result

    def select(self, a: Any, b: Any, left: Value, right: Value) -> Any:
        """`left` and `right` are the values of `a` and `b`."""
        if left.type != BOOL or (isinstance(a, Value) and isinstance(b, Value)):
            return select(self.condition, left, right)
        if isinstance(b, Value):
            return apply("ori", right, self.condition) if a else apply("andi", right, negate(self.condition))
        if isinstance(a, Value):
            return apply("ori", left, negate(self.condition)) if b else apply("andi", left, self.condition)
        return left if bool(a) == bool(b) else self.condition if a else negate(self.condition)

    def find_facts(self, outcome: bool, a: Any, b: Any) -> list[Any]:
        """If one side cannot give this outcome, the other side ran."""
        for own, other, is_taken in ((a, b, True), (b, a, False)):
            if not isinstance(other, Value) and bool(other) != outcome:
                return [*self.condition.facts[is_taken], *(own.facts[outcome] if isinstance(own, Value) else ())]
        return []

    def choose_condition(self, a: bool | Value, b: bool | Value) -> bool | Value:
        return a if a is b else self.choose(a, b, BOOL)

    def export(self, value: Value, side: int) -> Value:
        """A value of one side, for a path that the other side does not have."""
        if value.region is not self.regions[side]:
            return value
        if id(value) not in self.exported:
            result = self.exported[id(value)] = replace(value, region=get_region(), opposite="")
            if not self.is_flat:
                result.name = get_builder().make_name(value.mlir)
                inputs = [value.name, make_placeholder(value)]
                self.slots.append(Slot(result.name, value.mlir, inputs[::-1] if side else inputs))
        return self.exported[id(value)]


class Carrier:
    """The values that a loop carries from one iteration to the next, and those that it gives out."""

    def __init__(self) -> None:
        self.region = Region()
        self.slots: list[Slot] = []
        self.carried: dict[int, tuple[Value, Slot]] = {}
        self.exported: dict[int, Value] = {}
        self.has_widened = False

    def make_argument(self, type: Type, a: Any, b: Any) -> Value:
        """A value that covers both. Its bounds are rounded outwards, so that they settle in a few steps."""
        least, most = find_hull(type, a, b)
        return make_value(type, get_shape(a, b), (0 if least >= 0 else -math.inf, 1 if most <= 1 else math.inf))

    def carry(self, initial: Any, widest: Any, type: Type) -> Value:
        first = convert_exactly(initial, type)
        argument = replace(self.make_argument(type, first, widest), region=self.region)
        result = get_builder().make_name(argument.mlir)
        self.slots.append(Slot(result, argument.mlir, [str(first), argument.name], [argument.name]))
        self.carried[id(argument)] = argument, self.slots[-1]
        return argument

    def pass_on(self, start: Any, end: Any, type: Type) -> Any:
        last = convert_exactly(end, type)
        is_carried = id(start) in self.carried and start.type == type
        if is_carried and find_hull(type, start, last) == find_hull(type, start):
            self.carried[id(start)][1].inputs[1] = str(last)
            return start
        self.has_widened = True
        return self.make_argument(type, start, last)

    def export(self, value: Value, is_for: bool) -> Value:
        """An `scf.for` gives out its carried values as the last iteration leaves them."""
        if value.region is not self.region:
            return value
        if id(value) not in self.exported:
            result = self.exported[id(value)] = replace(value, region=get_region(), opposite="")
            if is_for:
                result.name = self.carried[id(value)][1].result
            else:
                result.name = get_builder().make_name(value.mlir)
                self.slots.append(Slot(result.name, value.mlir, [value.name]))
        return self.exported[id(value)]

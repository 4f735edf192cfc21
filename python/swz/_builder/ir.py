"""Run-time values, and the ops that compute them.

An op is its line of MLIR, in which a value is `%` and a number until the kernel is printed.
"""

import contextlib
import math
import re
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from swz._builder.ranges import UNBOUNDED, Bounds, Sum, make_atom
from swz._builder.types import Type

NAME = re.compile(r"%\d+")
MAX_VALUES = 500_000


class Location(NamedTuple):
    file: str
    line: int
    column: int
    caller: "Location | None" = None


class RunTime:
    """A base for what exists only when the kernel runs. Python code that tries to look into it gets an error."""

    def refuse(self, *_: object) -> NoReturn:
        raise TypeError(
            "this needs a constant, but gets a value that is known only at run time, such as an id or a number argument"
        )

    __bool__ = __index__ = __float__ = __eq__ = __hash__ = refuse


@dataclass(eq=False)
class Value(RunTime):
    name: str
    type: Type
    region: "Region"
    # Empty for a scalar.
    shape: tuple[int, ...] = ()
    # For an integer. In a vector, it holds for each element.
    sum: Sum | None = None
    # For a condition: the facts that hold if it is false, and those that hold if it is true.
    facts: tuple[Sequence[Sum], Sequence[Sum]] = ((), ())
    # For a comparison: the op that computes its opposite.
    opposite: str = ""

    @property
    def mlir(self) -> str:
        return spell_type(self.type, self.shape)

    def __str__(self) -> str:
        if not self.region.is_open:
            raise TypeError("a value is used outside the branch or the loop that computes it")
        return self.name


@dataclass
class Slot:
    """A value that goes through an `scf` op.

    A branch has an input from each side. A value that a loop carries has two as well: its first, and its next. The
    first region of an `scf.while` passes values with one input to the second region, or out of the loop.
    """

    result: str
    type: str
    inputs: list[str]
    arguments: list[str] = field(default_factory=list)


@dataclass
class Op:
    text: str
    location: Location
    results: list[str]
    has_effect: bool = False
    regions: Sequence["Region"] = ()
    slots: Sequence[Slot] = ()


@dataclass(eq=False)
class Region:
    ops: list[Op] = field(default_factory=list)
    # The results of the pure ops, by their text.
    known: dict[str, Value] = field(default_factory=dict)
    is_open: bool = False


@dataclass
class SharedArray:
    value: Value
    location: Location
    name: str | None
    layout: Any


class Builder:
    """The kernel that is being written."""

    def __init__(self, location: Location, block: Sequence[int], grid: Sequence[int]) -> None:
        self.location, self.block, self.grid = location, block, grid
        # The first region has the constants, ids and private arrays.
        self.regions = [Region(is_open=True), Region(is_open=True)]
        self.shared: list[SharedArray] = []
        # The name that each value should be printed with.
        self.hints: dict[str, str] = {}
        # For each memref type, a buffer that every region can see. It stands in on a path that yields none.
        self.buffers: dict[Type, Value] = {}
        self.loop_depth = 0
        # Each value's type, by its name.
        self.types: dict[str, str] = {}

    def make_name(self, type: str) -> str:
        if len(self.types) > MAX_VALUES:
            raise OverflowError(f"the kernel has over {MAX_VALUES} ops; unroll less")
        self.types[name := f"%{len(self.types)}"] = type
        return name


CURRENT: ContextVar[Builder] = ContextVar("builder")


def get_builder() -> Builder:
    if builder := CURRENT.get(None):
        return builder
    raise RuntimeError("this works only inside a function that has @swz.kernel, or one that it calls")


@contextlib.contextmanager
def inside(region: Region) -> Iterator[Region]:
    regions = get_builder().regions
    regions.append(region)
    region.is_open = True
    try:
        yield region
    finally:
        regions.pop().is_open = False


def get_region() -> Region:
    return get_builder().regions[-1]


def spell_type(type: Type, shape: Sequence[int]) -> str:
    return f"vector<{''.join(f'{size}x' for size in shape)}{type.mlir}>" if shape else type.mlir


def quote(text: str) -> str:
    """A string literal. It has no `%`, which would read as a value."""
    plain = set(range(32, 127)) - set(b'"\\%')
    data = text.encode(errors="surrogateescape")
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:02X}" for byte in data) + '"'


def make_value(type: Type, shape: tuple[int, ...] = (), known: Sum | Bounds = UNBOUNDED) -> Value:
    """A new value of the current region. `known` is what it equals, or what it lies between."""
    value = Value(get_builder().make_name(spell_type(type, shape)), type, get_region(), shape)
    if type.kind in "iu":
        # A type of 64 bits gives no bounds, since every sum would seem to overflow them.
        least, most = type.limits if type.itemsize < 8 else (0 if type.kind == "u" else -math.inf, math.inf)
        value.sum = known if isinstance(known, Sum) else make_atom((max(known[0], least), min(known[1], most)))
    return value


def emit(text: str, *results: Value, has_effect: bool = True) -> None:
    get_region().ops.append(Op(text, get_builder().location, [result.name for result in results], has_effect))


def compute(text: str, type: Type, shape: tuple[int, ...] = (), known: Sum | Bounds = UNBOUNDED) -> Value:
    """The result of a pure op. An equal op that this one can see is reused."""
    key = f"{text} {type}"
    for region in get_builder().regions:
        if key in region.known:
            return region.known[key]
    value = get_region().known[key] = make_value(type, shape, known)
    emit(text, value, has_effect=False)
    return value


@contextlib.contextmanager
def at_top() -> Iterator[None]:
    builder = get_builder()
    regions, builder.regions = builder.regions, builder.regions[:1]
    try:
        yield
    finally:
        builder.regions = regions


def suggest_name(value: Value, hint: str) -> Value:
    get_builder().hints.setdefault(value.name, re.sub(r"\W", "_", hint, flags=re.ASCII))
    return value

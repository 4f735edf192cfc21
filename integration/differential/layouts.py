"""Random encodings, with placements written from the manual's formulas and not from swz's code."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random


@dataclass
class Layout:
    shape: list[int]
    attribute: str
    place: Callable[[int], int] = field(compare=False)
    # Whether no element's place depends on the first extent, so that it may be dynamic under any view.
    ignores_first_extent: bool = False

    def __hash__(self) -> int:
        return hash((*self.shape, self.attribute))

    @property
    def table(self) -> list[int]:
        """The physical offset of each logical offset."""
        return tabulate(self)

    @property
    def places(self) -> int:
        """What a buffer needs, with its gaps."""
        return max(self.table) + 1


@functools.lru_cache
def tabulate(layout: Layout) -> list[int]:
    return list(map(layout.place, range(math.prod(layout.shape))))


def dense_strides(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[dim + 1 :]) for dim in range(len(shape))]


def shared_layout(rng: Random, given: Sequence[int] | None = None) -> Layout:
    rank = len(given) if given else rng.choice([1, 2, 2, 2, 3, 3, 4])
    order = list(reversed(range(rank)))
    if rng.random() < 0.3:
        rng.shuffle(order)
    vec, per_phase, max_phase = rng.choice([1, 2, 4, 8]), rng.choice([1, 1, 2, 4]), rng.choice([1, 2, 4, 4, 8])
    group, panels = vec * max_phase, rng.random() < 0.2
    shape = [rng.randint(1, 3) for _ in range(rank)]
    shape[order[0]] = group * rng.randint(1, 3) if panels or rng.random() < 0.4 else rng.choice([2, 4, 8, 16, 32])
    if rank > 1:
        shape[order[1]] = rng.choice([1, 3, 4, 5, 8, 8, 12])
    if given:
        shape, length = list(given), given[order[0]]
        max_phase *= rng.choice([1, 1, 4])
        while length % (vec * max_phase) and (panels or length.bit_count() > 1):
            vec, max_phase = (vec // 2, max_phase) if vec > max_phase else (vec, max_phase // 2)
        group = vec * max_phase

    def place(offset: int) -> int:
        if rank == 1:
            return offset
        at = [offset // stride % size for stride, size in zip(dense_strides(shape), shape, strict=True)]
        cols, rows, col, row = shape[order[0]], shape[order[1]], at[order[0]], at[order[1]]
        outer = 0
        for dim in reversed(order[2:]):
            outer = outer * shape[dim] + at[dim]
        mask = vec * (row // per_phase % max_phase) % cols
        if panels:
            return outer * rows * cols + col // group * rows * group + row * group + (col % group ^ mask)
        return outer * rows * cols + row * cols + (col ^ mask)

    fields = f"vec = {vec}, perPhase = {per_phase}, maxPhase = {max_phase}, order = {order}"
    attribute = f"#swz.shared<{{{fields}{', hasLeadingOffset = true' * panels}}}>"
    return Layout(shape, attribute, place, rank > 1 and order[-1] == 0 and (rank > 2 or not panels))


def xor_layout(rng: Random, given: Sequence[int] | None = None) -> Layout:
    bits = rng.randint(3, min(max(math.prod(given).bit_length() - 1, 3), 10) if given else 7)
    bases, kept = [1 << bit for bit in range(bits)], rng.randrange(bits - 1)
    for _ in range(rng.randint(1, 6)):
        target, source = rng.sample(range(kept, bits), 2)
        bases[target] ^= bases[source]
    split = rng.randint(0, bits)
    shape = [rng.choice([1, 1, 3]) << bits - split, 1 << split]

    def place(offset: int) -> int:
        result = offset >> bits << bits
        for bit, basis in enumerate(bases):
            result ^= basis * (offset >> bit & 1)
        return result

    if rng.random() < 0.25:
        shape[0] += rng.choice([1, 3])
    shape = shape if rng.random() < 0.6 else [math.prod(shape)]
    return Layout(list(given or shape), f"#swz.xor<bases = {bases}>", place)


def padded_layout(rng: Random, given: Sequence[int] | None = None) -> Layout:
    has_inner = rng.random() < 0.4
    inner = (xor_layout if has_inner and rng.random() < 0.4 else shared_layout)(rng, given)
    intervals = sorted({*dense_strides(inner.shape)[:-1], 2 * inner.shape[-1], 2 * inner.shape[0], 4, 6, 16, 32})
    gaps = [(interval, rng.choice([1, 2, 3, 4, 8])) for interval in rng.sample(intervals, rng.choice([1, 1, 2]))]

    def place(offset: int) -> int:
        line = inner.place(offset) if has_inner else offset
        return line + sum(line // interval * padding for interval, padding in gaps)

    pairs = ", ".join(f"{interval}:+{padding}" for interval, padding in gaps)
    return Layout(inner.shape, f"#swz.padded<[{pairs}]{f', {inner.attribute}' * has_inner}>", place)


def random_layout(rng: Random, shape: Sequence[int] | None = None) -> Layout:
    """For the given shape, or for a small random one."""
    return rng.choice([xor_layout, padded_layout, shared_layout, shared_layout])(rng, shape)

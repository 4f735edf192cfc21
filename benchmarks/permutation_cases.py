"""The inputs of the permutation benchmarks.

In permutations.jsonl, the set "ttc" is the benchmark of Springer and Bientinesi's TTC and HPTT, turned row-major, and
"use" is from real use. `cutensor_on_h100` is the share of a copy's speed that cuTENSOR 2.9 reached on an H100, as the
median of 7 batches of 10 launches. It has no integer types.
"""

import json
import math
import random
from pathlib import Path
from typing import NamedTuple

import cases

BYTES = {**cases.BYTES, "ui8": 1, "complex<f64>": 16}
SHORT, SECTOR_BYTES = 16, 32
SETS = ["ttc", "use", "sweep", "lengths", "steps", "bytes", "matrices", "casts", "small", "cached"]
LENGTHS = [23, 77, 197, 577, 1001, 1024]


class Permutation(NamedTuple):
    name: str
    type: str
    shape: tuple[int, ...]
    perm: tuple[int, ...]
    cutensor: float | None = None
    # The input is `x[..., start::step]` of a dense array.
    start: int = 0
    step: int = 1
    result_type: str | None = None

    def count_traffic(self) -> int:
        """The bytes that have to be read, in whole sectors, and written."""
        read = min(self.step * BYTES[self.type], SECTOR_BYTES)
        return math.prod(self.shape) * (read + BYTES[self.result_type or self.type])

    def get_flags(self, is_dynamic: bool = False) -> dict[str, str]:
        """For `swz gen permute`. A dynamic shape leaves for run time what could be a batch and a length: the outermost
        extent, and from rank 4 on the next, where they are not short."""
        outer = 0 if not is_dynamic or self.step > 1 else 2 if len(self.shape) > 3 else 1
        shape = ["?" if dim < outer and size > SHORT else str(size) for dim, size in enumerate(self.shape)]
        flags = {"shape": "x".join(shape), "perm": ",".join(map(str, self.perm)), "type": self.type}
        if self.step > 1:
            flags["strides"] = ",".join(str(self.step * math.prod(self.shape[dim + 1 :])) for dim in range(len(shape)))
        if self.start:
            flags["alignment"] = str((self.start & -self.start) * BYTES[self.type])
        if self.result_type:
            flags["result_type"] = self.result_type
        return flags


# The type, shape, permutation, start and step.
STEPS = [
    ("f16", (32, 4096, 4, 64), (0, 1, 2, 3), 1, 2),
    ("f32", (32, 4096, 4, 64), (0, 1, 2, 3), 1, 2),
    ("i8", (128, 4096, 4, 64), (0, 2, 1, 3), 0, 2),
    ("f16", (8, 1080, 1920), (0, 1, 2), 1, 3),
    ("f32", (8, 1080, 1920), (0, 1, 2), 1, 3),
    ("f16", (8, 1080, 1920), (0, 1, 2), 0, 4),
    ("i8", (64, 125000), (0, 1), 0, 8),
    ("i8", (16, 3, 540, 960), (0, 1, 2, 3), 0, 2),
    ("f32", (2048, 4099), (0, 1), 0, 16),
    ("f16", (32, 1024, 1024), (0, 2, 1), 0, 2),
    ("f32", (4001, 4003), (1, 0), 1, 2),
]


def list_steps(seed: int) -> list[Permutation]:
    """Stepped slices: those of `STEPS` for seed 0, and else random ones."""
    rng, entries = random.Random(seed), list(STEPS)
    for index in range(len(entries) if seed else 0):
        element, step = rng.choice(["i8", "f16", "f32", "f64"]), rng.choice([2, 2, 3, 4, 5, 8, 12])
        shape = [rng.choice([3, 16, 25, 64]), rng.choice([7, 32, 64, 99, 500, 1024])]
        shape.insert(0, rng.choice([2**23, 2**26, 2**27]) // (math.prod(shape) * step * BYTES[element]) + 1)
        perm = rng.choice([(0, 1, 2), tuple(rng.sample(range(3), 3))])
        entries[index] = (element, tuple(shape), perm, rng.randrange(2), step)
    return [
        Permutation(
            f"{element} {'x'.join(map(str, shape))} [{start}::{step}] {perm}", element, shape, perm, None, start, step
        )
        for element, shape, perm, start, step in entries
    ]


def list_bytes(seed: int) -> list[Permutation]:
    """Matrices of 256 MiB of bytes with a short, odd side, and their transposes."""
    rng = random.Random(seed)
    sides = [(rng.randrange(low, 2 * low) | 1, rng.choice([1, 4, 16])) for low in (4, 8, 16, 32, 64, 128)]
    shapes = [(short, (2**28 // short // step | 1) * step) for short, step in sides]
    return [
        Permutation(f"i8 {rows}x{cols}", "i8", (rows, cols), (1, 0))
        for shape in shapes
        for rows, cols in (shape, shape[::-1])
    ]


def list_cached(seed: int, count: int = 40) -> list[Permutation]:
    """Ranks 2 to 5, of 32 KiB to 16 MiB, with round and odd extents."""
    rng, found = random.Random(seed), list[Permutation]()
    while len(found) < count:
        element, rank = rng.choice(["i8", "f16", "f16", "f32", "f32", "f64"]), rng.choice([2, 2, 3, 3, 4, 5])
        extents = [2, 3, 7, 12, 16, 32, 49, 64, 77, 128, 197, 256, 512, 768, 1001, 1024, 1920, 4096]
        shape, perm = tuple(rng.choices(extents, k=rank)), tuple(rng.sample(range(rank), rank))
        if 2**15 <= math.prod(shape) * BYTES[element] <= 2**24 and perm != tuple(range(rank)):
            found.append(Permutation(f"cached {len(found)}", element, shape, perm))
    return found


def from_matrices(matrices: list[cases.Case]) -> list[Permutation]:
    return [Permutation(str(case), case.type, case.shape, (0, 2, 1) if case.batch else (1, 0)) for case in matrices]


def sweep(seed: int, count: int = 60) -> list[Permutation]:
    """Ranks 3 to 12, with odd extents and every element size, of 100 to 500 MiB."""
    rng, types = random.Random(seed), [*cases.BYTES, "complex<f64>"]
    found: list[Permutation] = []
    while len(found) < count:
        element, rank = types[len(found) % len(types)], 3 + len(found) * 10 // count
        weights = [rng.random() + 0.3 for _ in range(rank)]
        shape = tuple(max(int((2**28 / BYTES[element]) ** (weight / sum(weights))) | 1, 3) for weight in weights)
        perm = tuple(rng.sample(range(rank), rank))
        if 100 <= math.prod(shape) * BYTES[element] / 2**20 <= 500 and perm != tuple(range(rank)):
            found.append(Permutation(f"random {len(found)}", element, shape, perm))
    return found


def list_cases(name: str, seed: int) -> list[Permutation]:
    if name == "sweep":
        return sweep(seed)
    if name == "lengths":
        return [Permutation(f"{n} keys", "f16", (2**27 // (n * 768), n, 12, 64), (0, 2, 3, 1)) for n in LENGTHS]
    if name == "small":
        return from_matrices(cases.SMALL)
    if name == "matrices":
        return from_matrices(cases.sweep(seed) + ([] if seed else cases.NAMED))
    if name == "casts":
        pairs = {"i8": ("ui8", "f32"), "f16": ("f32", "f16"), "f32": ("f16", "f32")}
        return [
            case._replace(type=pairs[case.type][0], result_type=pairs[case.type][1])
            for case in list_cases("use", seed)
            if case.type in pairs
        ]
    if lister := {"steps": list_steps, "bytes": list_bytes, "cached": list_cached}.get(name):
        return lister(seed)
    entries = map(json.loads, Path(__file__).with_name("permutations.jsonl").read_text().splitlines())
    return [
        Permutation(
            entry["name"], entry["type"], tuple(entry["shape"]), tuple(entry["perm"]), entry["cutensor_on_h100"]
        )
        for entry in entries
        if entry["set"] == name
    ]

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

from cases import BYTES as REAL_BYTES
from cases import SMALL

BYTES = {**REAL_BYTES, "complex<f64>": 16}
SHORT = 16
SETS = ["ttc", "use", "sweep", "lengths", "small"]
LENGTHS = [23, 77, 197, 577, 1001, 1024]


class Permutation(NamedTuple):
    name: str
    type: str
    shape: tuple[int, ...]
    perm: tuple[int, ...]
    cutensor: float | None = None

    def get_flags(self, is_open: bool = False) -> dict[str, str]:
        """For `swz gen permute`. An open shape leaves for run time what could be a batch and a length: the outermost
        extent, and from rank 4 on the next, where they are not short."""
        outer = 0 if not is_open else 2 if len(self.shape) > 3 else 1
        shape = ["?" if dim < outer and size > SHORT else str(size) for dim, size in enumerate(self.shape)]
        return {"shape": "x".join(shape), "perm": ",".join(map(str, self.perm)), "type": self.type}


def sweep(seed: int, count: int = 60) -> list[Permutation]:
    """Ranks 3 to 12, with odd extents and every element size, of 100 to 500 MiB."""
    rng = random.Random(seed)
    cases: list[Permutation] = []
    while len(cases) < count:
        element, rank = list(BYTES)[len(cases) % len(BYTES)], 3 + len(cases) * 10 // count
        weights = [rng.random() + 0.3 for _ in range(rank)]
        shape = tuple(max(int((2**28 / BYTES[element]) ** (weight / sum(weights))) | 1, 3) for weight in weights)
        perm = tuple(rng.sample(range(rank), rank))
        if 100 <= math.prod(shape) * BYTES[element] / 2**20 <= 500 and perm != tuple(range(rank)):
            cases.append(Permutation(f"random {len(cases)}", element, shape, perm))
    return cases


def list_cases(name: str, seed: int) -> list[Permutation]:
    if name == "sweep":
        return sweep(seed)
    if name == "lengths":
        return [Permutation(f"{n} keys", "f16", (2**27 // (n * 768), n, 12, 64), (0, 2, 3, 1)) for n in LENGTHS]
    if name == "small":
        return [Permutation(str(case), case.type, case.shape, (1, 0)) for case in SMALL]
    entries = map(json.loads, Path(__file__).with_name("permutations.jsonl").read_text().splitlines())
    return [
        Permutation(
            entry["name"], entry["type"], tuple(entry["shape"]), tuple(entry["perm"]), entry["cutensor_on_h100"]
        )
        for entry in entries
        if entry["set"] == name
    ]

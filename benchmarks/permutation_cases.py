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
SETS = ["ttc", "use", "sweep", "small"]


class Permutation(NamedTuple):
    name: str
    type: str
    shape: tuple[int, ...]
    perm: tuple[int, ...]
    cutensor: float | None = None

    def get_flags(self, open_axes: int = 0) -> dict[str, str]:
        """For `swz gen permute`, with this many of the outer extents left for run time."""
        shape = ["?"] * open_axes + list(map(str, self.shape[open_axes:]))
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

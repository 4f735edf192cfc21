"""Reads and writes the weights of the permutation planner's cost."""

import re
from pathlib import Path
from typing import NamedTuple

PATH = Path(__file__).resolve().parent.parent / "lib/Kernels/Permute/Weights.inc"
GPUS = ["H100", "H200"]


class Term(NamedTuple):
    limit: str
    name: str
    # For each GPU: the weight for large arrays, and for cached ones.
    weights: list[float]


def read_terms() -> list[Term]:
    rows = [row.split(", ") for row in re.findall(r"^TERM\((.*)\)$", PATH.read_text(), re.MULTILINE)]
    return [Term(limit, name, list(map(float, weights))) for limit, name, *weights in rows]


def write_terms(terms: list[Term]) -> None:
    rows = [f"TERM({limit}, {name}, {', '.join(f'{w:.3g}' for w in weights)})\n" for limit, name, weights in terms]
    PATH.write_text(PATH.read_text().partition("TERM(")[0] + "".join(rows))

"""What time_plans.py and fit_plan_cost.py share: the weights of the planner's cost, and the flags of a plan."""

import re
from pathlib import Path
from typing import NamedTuple

PATH = Path(__file__).resolve().parent.parent / "lib/Kernels/Permute/Weights.inc"
GPUS = ["H100", "H200"]
# The GB/s of a copy on each.
BANDWIDTHS = [2990, 4200]
# A timing names its plan by the values of these flags.
PLAN_FLAGS = ["method", "tile", "threads", "store_bytes", "details"]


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


def write_flags(flags: dict[str, str]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]

#!/usr/bin/env python3
"""Fits the time model's two numbers to what time_variants.py has printed. Needs no GPU.

For each pair, it prints the speed of the variant that the model would choose as a share of the fastest one: the
geometric mean over the kernels, and the least.
"""

import argparse
import json
import statistics
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "harness"))

from markdown_table import table

INSTRUCTION_COSTS = [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.75, 1]
OCCUPANCY_POWERS = [0, 0.1, 0.25, 0.5, 1]


def score(kernels: list[list[dict[str, Any]]], cost: float, power: float) -> str:
    shares = []
    for variants in kernels:
        chosen = min(variants, key=lambda v: (v["wavefronts"] + cost * v["instructions"]) / v["blocks"] ** power)
        shares.append(min(variant["ms"] for variant in variants) / chosen["ms"])
    return f"{statistics.geometric_mean(shares):.3f}, {min(shares):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path)
    by_kernel = defaultdict(list)
    for line in parser.parse_args().times.read_text().splitlines():
        variant = json.loads(line)
        by_kernel[variant["kernel"]].append(variant)
    kernels = list(by_kernel.values())
    rows = [[cost, *(score(kernels, cost, power) for power in OCCUPANCY_POWERS)] for cost in INSTRUCTION_COSTS]
    print(table(["a", *(f"b = {power}" for power in OCCUPANCY_POWERS)], rows))


if __name__ == "__main__":
    main()

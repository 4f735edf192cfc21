#!/usr/bin/env python3
"""Fits the time model's two numbers to what time_variants.py has printed. Needs no GPU.

For each weight of an instruction, it prints the speed of the variant that the model would choose as a share of the
fastest one: the geometric mean over the kernels, and the least. The power of the blocks comes from the runs with ballast.
"""

import argparse
import json
import math
import statistics
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "integration/harness"))

from markdown_table import table

INSTRUCTION_COSTS = [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.75, 1]


Variants = list[dict[str, Any]]


def score(kernels: list[Variants], cost: float, power: float) -> list[str]:
    shares = []
    for timed in kernels:
        variants = [variant for variant in timed if "ballast" not in variant]
        chosen = min(variants, key=lambda v: (v["wavefronts"] + cost * v["instructions"]) / v["blocks"] ** power)
        shares.append(min(variant["ms"] for variant in variants) / chosen["ms"])
    return [f"{statistics.geometric_mean(shares):.3f}", f"{min(shares):.2f}"]


def find_power(variants: Variants) -> float:
    chosen, fewer = variants[1], variants[-1]
    return math.log(fewer["ms"] / chosen["ms"]) / math.log(chosen["blocks"] / fewer["blocks"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path)
    by_kernel = defaultdict(list)
    for line in parser.parse_args().times.read_text().splitlines():
        variant = json.loads(line)
        by_kernel[variant["kernel"]].append(variant)
    kernels = list(by_kernel.values())
    powers = [find_power(variants) for variants in kernels if "ballast" in variants[-1]]
    mean = statistics.mean(powers)
    print(f"Power of the blocks: mean {mean:.2f}, from {min(powers):.2f} to {max(powers):.2f}\n")
    rows = [[cost, *score(kernels, cost, mean)] for cost in INSTRUCTION_COSTS]
    print(table(["Weight", "Geometric mean", "Least"], rows))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Holds `swz conflicts` against what `nsight.py measure DIR` has counted, kernel by kernel and line by line.

It exits with status 1 if a figure that swz calls exact is not the hardware's.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markdown_table import table
from swz_tools import swz

Line = tuple[str, int]

# ptxas gives each wgmma the line of whatever it scheduled nearby, so a kernel's wgmmas are compared as one line.
WGMMA: Line = ("wgmma", 0)


@dataclass
class Comparison:
    name: str
    origin: str
    measured: int
    counted: int | None
    is_exact: bool
    # For each source line: the hardware's count, swz's, and whether swz calls it exact.
    lines: dict[Line, tuple[int, int, bool]]

    def unequal_lines(self) -> list[Line]:
        return [line for line, (measured, counted, is_exact) in self.lines.items() if is_exact and measured != counted]

    def is_relabelled(self) -> bool:
        """ptxas can give an instruction the line of a neighbour. Then the differences cancel."""
        exact = sum(measured - counted for measured, counted, is_exact in self.lines.values() if is_exact)
        return exact == 0 or self.measured == self.counted


def count(ptx: Path, launch: dict[str, Any]) -> dict[str, Any]:
    flags = [f"--kernel={launch['kernel']}", f"--block={','.join(map(str, launch['block']))}", "--grid=1"]
    flags += [f"--arg={index}={value}" for index, value in launch["args"].items()]
    kernel: dict[str, Any] = json.loads(swz("conflicts", ptx, "--json", *flags))["kernels"][0]
    return kernel


def compare(path: Path) -> Comparison:
    record = json.loads(path.read_text())
    kernel = count(path.with_suffix(".ptx"), record)
    measured: Counter[Line] = Counter()
    counted: Counter[Line] = Counter()
    doubted = set()
    for instruction in record["instructions"]:
        line = WGMMA if "GMMA" in instruction["sass"] else (Path(instruction["file"]).name, instruction["line"])
        measured[line] += instruction["wavefronts"]
    for access in kernel["accesses"]:
        line = WGMMA if access["op"].startswith("wgmma") else (Path(access["file"]).name, access["line"])
        counted[line] += access["wavefronts"] or 0
        if access["certainty"] != "exact":
            doubted.add(line)
    # PTX without line information has only a total.
    has_lines = any(instruction["line"] for instruction in record["instructions"])
    lines = {line: (measured[line], counted[line], line not in doubted) for line in {*counted, *measured} if has_lines}
    is_exact = kernel["certainty"] == "exact"
    return Comparison(path.stem, record["origin"], record["wavefronts"], kernel["wavefronts"], is_exact, lines)


def summarize(origin: str, kernels: list[Comparison]) -> list[object]:
    exact = [line for kernel in kernels for line in kernel.lines.values() if line[2]]
    return [
        origin,
        len(kernels),
        sum(kernel.counted == kernel.measured for kernel in kernels),
        sum(kernel.is_exact for kernel in kernels),
        sum(len(kernel.lines) for kernel in kernels),
        len(exact),
        sum(measured == counted for measured, counted, _ in exact),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    comparisons = [compare(path) for path in sorted(parser.parse_args().folder.glob("*.json"))]
    by_origin = defaultdict(list)
    for comparison in comparisons:
        by_origin[comparison.origin].append(comparison)
    heads = ["Kernels from", "Kernels", "Equal totals", "Exact totals", "Lines", "Exact lines", "Of those, equal"]
    print(table(heads, [summarize(*group) for group in by_origin.items()]))
    unequal = [each for each in comparisons if each.counted != each.measured]
    print()
    print(table(["Kernel", "Nsight Compute", "swz"], [[each.name, each.measured, each.counted] for each in unequal]))

    errors = [f"{each.name}: its total" for each in unequal if each.is_exact]
    for each in comparisons:
        lines = [f"{each.name}: {file}:{line}: {each.lines[file, line][:2]}" for file, line in each.unequal_lines()]
        if not each.is_relabelled():
            errors += lines
        elif lines:
            print(f"\nCounted on other lines: {'; '.join(lines)}")
    sys.exit("\n".join(f"error: exact but unequal: {error}" for error in errors) or 0)


if __name__ == "__main__":
    main()

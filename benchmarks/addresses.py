#!/usr/bin/env python3
"""Compares the SASS that swz gives a layout with that of the same XOR written in CUDA C++. Needs no GPU.

Each benchmarks/by_hand/NAME.cu is set against NAME.mlir, from examples/kernels, benchmarks/kernels or a folder that
is given, and is skipped if there is none. Its `// --layout=` lines give that kernel the same layouts, so only the
arithmetic differs. This needs nvcc and nvdisasm on the PATH.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "integration/harness"))

from markdown_table import table
from sass import Counts, count_sass
from swz_tools import ROOT, ToolError, call, swz

ARCH = "sm_90"
COLUMNS = ["Hot loop", "Shared in it", "Instructions", "Registers", "Wavefronts", "Ratio"]
LEGEND = """\
Each cell is swz / by hand. The hot loop is the largest innermost loop that touches shared memory; * marks a kernel
that has none and counts whole. The ratio is that of the hot loops' instructions for each shared-memory instruction."""


def figures(counts: Counts, report: dict[str, Any]) -> list[str]:
    return [
        f"{counts.loop_instructions}{'' if counts.has_loop else '*'}",
        str(counts.loop_shared),
        str(counts.instructions),
        str(counts.registers),
        "unknown" if report["wavefronts"] is None else str(report["wavefronts"]),
    ]


def count_wavefronts(source: Path, *flags: str) -> dict[str, Any]:
    report: dict[str, Any] = json.loads(swz("conflicts", source, "--json", *flags))["kernels"][0]
    return report


def compare(kernel: Path, by_hand: Path) -> list[str]:
    layouts = re.findall(r"^// (--layout=.*)", by_hand.read_text(), re.MULTILINE)
    our_report = count_wavefronts(kernel, *layouts)
    their_report = count_wavefronts(by_hand, f"--block={','.join(map(str, our_report['block']))}")
    with tempfile.TemporaryDirectory() as folder:
        cubin = Path(folder, "kernel.cubin")
        swz("compile", kernel, *layouts, f"--arch={ARCH}", "--emit=cubin", "-o", cubin)
        ours = count_sass(cubin)
        call("nvcc", f"-arch={ARCH}", "-cubin", by_hand, "-o", cubin)
        theirs = count_sass(cubin)
    pairs = zip(figures(ours, our_report), figures(theirs, their_report), strict=True)
    ratio = ours.loop_instructions / ours.loop_shared / (theirs.loop_instructions / theirs.loop_shared)
    return [kernel.stem, *map(" / ".join, pairs), f"{ratio:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="more folders of .mlir kernels")
    extra: list[Path] = parser.parse_args().folders
    for folder in extra:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    if not (shutil.which("nvcc") and shutil.which("nvdisasm")):
        raise SystemExit("This needs nvcc and nvdisasm on the PATH.")

    folders = [ROOT / "examples/kernels", ROOT / "benchmarks/kernels", *extra]
    rows = []
    for by_hand in sorted((ROOT / "benchmarks/by_hand").glob("*.cu")):
        candidates = (folder / f"{by_hand.stem}.mlir" for folder in folders)
        if kernel := next(filter(Path.is_file, candidates), None):
            try:
                rows.append(compare(kernel, by_hand))
            except ToolError as error:
                raise SystemExit(f"{kernel}: {error}") from None
    print(table(["Kernel", *COLUMNS], rows) + "\n\n" + LEGEND)


if __name__ == "__main__":
    main()

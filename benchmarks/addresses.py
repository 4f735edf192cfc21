#!/usr/bin/env python3
"""Compares the SASS of automatically swizzled kernels with that of XORs written in CUDA C++. Needs no GPU.

Each benchmarks/by_hand/NAME.cu is set against NAME.mlir, from examples/kernels, benchmarks/kernels or a folder that
is given, and is skipped if there is none. It needs nvcc and nvdisasm on the PATH.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "integration/harness"))

from markdown_table import table
from sass import count_sass
from swz_tools import BIN, ROOT, ToolError, call, count_conflicts, swz

ARCH = "sm_90"
COLUMNS = ["Hot loop", "Shared in it", "Instructions", "Registers", "Wavefronts"]
LEGEND = """\
Each cell is swz / by hand. The hot loop is the largest innermost loop that touches shared memory; * marks a kernel
that has none and counts whole. Loops compare only if they have about as many shared-memory instructions."""


def figures(cubin: Path, wavefronts: int | None) -> list[str]:
    counts = count_sass(cubin)
    return [
        f"{counts.loop_instructions}{'' if counts.has_loop else '*'}",
        str(counts.loop_shared),
        str(counts.instructions),
        str(counts.registers),
        "unknown" if wavefronts is None else str(wavefronts),
    ]


def compare(kernel: Path, by_hand: Path) -> list[str]:
    automatic = count_conflicts(call(BIN / "swz-opt", "--swz-auto-swizzle", kernel))
    block = ",".join(map(str, automatic["block"]))
    written = json.loads(swz("conflicts", by_hand, "--json", f"--block={block}"))["kernels"][0]
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "swz.cubin"), Path(folder, "hand.cubin")
        swz("compile", kernel, "--auto-swizzle", f"--arch={ARCH}", "--emit=cubin", "-o", ours)
        call("nvcc", f"-arch={ARCH}", "-cubin", by_hand, "-o", theirs)
        pairs = zip(figures(ours, automatic["wavefronts"]), figures(theirs, written["wavefronts"]), strict=True)
    return [kernel.stem, *map(" / ".join, pairs)]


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

#!/usr/bin/env python3
"""Times layouts of each kernel, and prints the times and the time model's counts as CSV, for fit_time_model.py.

It takes the same kernels as auto_swizzle.py. The layouts are those that `swz tune --list` gives. The model's choice also
runs with unused shared memory, which lowers its occupancy.
"""

import argparse
import csv
import math
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import baselines
from swz_tools import swz

# The shared memory of one of Hopper's multiprocessors, and what it reserves for each block.
SHARED_BYTES, RESERVED_BYTES = 228 * 1024, 1024
VARIANTS = 14

Record = dict[str, Any]


def list_variants(kernel: baselines.Kernel) -> list[str]:
    flags = ["--list", f"--variants={VARIANTS}", "--max-padding-bytes=4096"]
    return swz("tune", "-", *flags, stdin=kernel.plain).split("// -----\n")


def count_registers(source: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        swz("compile", "-", "-o", Path(folder, "k.ptx"), stdin=source)
        log = subprocess.run(
            ["ptxas", "-v", "-arch=sm_90", "k.ptx"], cwd=folder, capture_output=True, check=True
        ).stderr
    return int(re.findall(rb"Used (\d+) registers", log)[0])


def prepare(kernel: baselines.Kernel, source: str) -> tuple[Record, baselines.Code]:
    heading, counts, _ = source.split("\n", 2)
    code = baselines.assemble(source)
    (info,) = code.manifest["kernels"]
    record = {
        "kernel": kernel.name,
        "layouts": heading.partition(": ")[2],
        "blocks": math.prod(info["grid"] or kernel.grid or ()),
        "threads": math.prod(info["block"]),
        "registers": count_registers(source),
        **{name: round(float(count)) for name, count in re.findall(r"(\w+)=(\S+)", counts)},
        "ballast": 0,
    }
    return record, code


def measure(kernel: baselines.Kernel, variants: list[tuple[Record, baselines.Code]]) -> list[Record]:
    ballast = {}
    # The unchanged kernel comes first, and the model's choice next.
    record, code = variants[min(1, len(variants) - 1)]
    resident = min(
        SHARED_BYTES // (record["shared_bytes"] + RESERVED_BYTES),
        2048 // record["threads"],
        65536 // (record["threads"] * record["registers"]),
        32,
    )
    for blocks in sorted({resident * 3 // 4, resident // 2} - {0}):
        total = SHARED_BYTES // blocks // RESERVED_BYTES * RESERVED_BYTES - RESERVED_BYTES
        if total > record["shared_bytes"]:
            ballast[str(len(variants))] = total - code.manifest["kernels"][0]["staticSharedBytes"]
            variants.append(({**record, "shared_bytes": total, "ballast": 1}, code))
    times = baselines.race(kernel, {str(number): code for number, (_, code) in enumerate(variants)}, ballast)
    if None in times.values():
        raise SystemExit(f"a layout changes the results of {kernel.name}")
    return [{**record, "ms": round(time or 0, 5)} for (record, _), time in zip(variants, times.values(), strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    kernels = baselines.list_kernels(parser.parse_args().folders)
    with ThreadPoolExecutor() as threads:
        prepared = [
            [threads.submit(prepare, kernel, source) for source in sources]
            for kernel, sources in zip(kernels, threads.map(list_variants, kernels), strict=True)
        ]
    writer = csv.DictWriter(sys.stdout, [*prepared[0][0].result()[0], "ms"], lineterminator="\n")
    writer.writeheader()
    for kernel, variants in zip(kernels, prepared, strict=True):
        writer.writerows(measure(kernel, [variant.result() for variant in variants]))


if __name__ == "__main__":
    main()

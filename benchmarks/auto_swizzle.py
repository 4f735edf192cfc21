#!/usr/bin/env python3
"""Times the automatic choice against plain buffers, each kernel's baseline and upstream's pass.

It takes the examples and benchmarks/kernels, or else the folders of kernels with static arrays that are given. Each
choice must pass `swz verify`, and write the same bits as the plain kernel.
"""

import argparse
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import baselines
import torch
from markdown_table import table
from swz_tools import ToolError, swz
from upstream_examples import optimize_shared_memory

FORMS = ["plain", "baseline", "upstream", "no bytes", "4096 bytes"]
RATIOS = {
    "no bytes, over plain or upstream": ("no bytes", "upstream"),
    "4096 bytes, over plain or baseline": ("4096 bytes", "baseline"),
    "4096 bytes, over no bytes": ("4096 bytes", "no bytes"),
}


def through_upstream(kernel: baselines.Kernel) -> str | None:
    """None if the pass does nothing, or makes the kernel fault."""
    try:
        source = optimize_shared_memory(kernel.name, kernel.plain)
        if source.count("arith.xori") == kernel.plain.count("arith.xori"):
            return None
        # A fault would end this process, so another tries it first.
        swz("tune", "-", "--variants=1", *kernel.flags, stdin=source)
    except ToolError as error:
        print(f"upstream's pass breaks {kernel.name}: {str(error).partition('error: ')[2].splitlines()[0]}")
        return None
    return source


def prepare(kernel: baselines.Kernel) -> dict[str, baselines.Code]:
    for choice in ("--auto-swizzle", "--max-padding-bytes=4096"):
        swz("verify", "-", "--device=cuda", choice, *kernel.flags, stdin=kernel.plain)
    sources = [kernel.plain, kernel.baseline, through_upstream(kernel), kernel.plain, kernel.plain]
    paddings = [None, None, None, 0, 4096]
    return {
        name: baselines.assemble(source, own)
        for name, source, own in zip(FORMS, sources, paddings, strict=True)
        if source
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    kernels = baselines.list_kernels(parser.parse_args().folders)
    print(torch.cuda.get_device_name())
    with ThreadPoolExecutor() as threads:
        prepared = list(threads.map(prepare, kernels))
    rows, columns = [], []
    for kernel, forms in zip(kernels, prepared, strict=True):
        measured = baselines.race(kernel, forms)
        times = {name: time for name, time in measured.items() if time}
        if not {"no bytes", "4096 bytes"} <= times.keys():
            raise SystemExit(f"the automatic choice changes the results of {kernel.name}")
        ratios = [min(times["plain"], times.get(peer, times["plain"])) / times[own] for own, peer in RATIOS.values()]
        cells = [f"{times[name]:.4f}" if name in times else "differs" * (name in measured) for name in FORMS]
        rows.append([kernel.name, *cells, *(f"{ratio:.3f}" for ratio in ratios)])
        columns.append(ratios)
    for title, summarize in (("Geometric mean", statistics.geometric_mean), ("Least", min)):
        rows.append([title, *[""] * len(FORMS), *(f"{summarize(column):.3f}" for column in zip(*columns, strict=True))])
    print("\n" + table(["Kernel, ms", *FORMS, *RATIOS], rows))


if __name__ == "__main__":
    main()

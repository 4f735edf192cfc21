#!/usr/bin/env python3
"""Times the variants that `swz tune --list` gives for each kernel, and prints JSON lines for fit_time_model.py.

It takes the same kernels as auto_swizzle.py.
"""

import argparse
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import twins
from swz_tools import swz

HEADING = re.compile(r"// (\d+) wavefronts, (\d+) instructions, (\d+) blocks: (.*)")


def prepare(kernel: twins.Kernel) -> dict[str, twins.Code]:
    listed = swz("tune", "-", "--list", "--variants=14", "--max-padding-bytes=4096", stdin=kernel.plain)
    return {source.partition("\n")[0]: twins.assemble(source) for source in listed.split("// -----\n")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    kernels = twins.list_kernels(parser.parse_args().folders)
    with ThreadPoolExecutor() as threads:
        prepared = list(threads.map(prepare, kernels))
    for kernel, forms in zip(kernels, prepared, strict=True):
        for heading, time in twins.race(kernel, forms).items():
            if not time:
                raise SystemExit(f"the results of {kernel.name} change under {heading}")
            if found := HEADING.match(heading):
                figures = dict(zip(["wavefronts", "instructions", "blocks"], map(int, found.groups()[:3]), strict=True))
                print(json.dumps({"kernel": kernel.name, **figures, "ms": round(time, 5), "layouts": found[4]}))


if __name__ == "__main__":
    main()

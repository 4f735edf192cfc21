#!/usr/bin/env python3
"""Times the kernels of examples/linalg beside cuBLAS and a copy, and checks them.

Usage: linalg.py [FILE...]. Each file is another kernel for C += A B at 4096 x 4096 x 4096, which takes A before B.
"""

import functools
import sys
from pathlib import Path

import gpu
import swz
import torch
from markdown_table import table
from swz_tools import count_conflicts
from upstream_examples import schedule


def rows(title: str, actions: dict[str, gpu.Action], sources: dict[str, str]) -> list[list[object]]:
    """The first action is the peer."""
    times = gpu.race(actions)
    peer = next(iter(times.values()))
    counts = {name: count_conflicts(source) for name, source in sources.items()}
    excess = {name: count["wavefronts"] - count["ideal"] for name, count in counts.items()}
    return [[title, name, f"{time:.3f}", f"{peer / time:.2f}", excess.get(name, "")] for name, time in times.items()]


def measure_matmul(others: list[Path]) -> list[list[object]]:
    a, b = (torch.randn(4096, 4096, device="cuda").half() for _ in range(2))
    start = torch.randn(4096, 4096, device="cuda")
    c, exact = start.clone(), start.double() + a.double() @ b.double()
    sources = {"swz": schedule("matmul")} | {path.stem: path.read_text() for path in others}
    actions: dict[str, gpu.Action] = {"cuBLAS": functools.partial(torch.addmm, c, a, b, out_dtype=torch.float32, out=c)}
    for name, source in sources.items():
        kernel = swz.compile(source)
        # Outlining orders a kernel's arguments by their first use, so C can be anywhere among them.
        types = [argument["type"] for argument in kernel.manifest["kernels"][0]["arguments"]]
        arrays = [a, b]
        arrays.insert(types.index("f32"), c)
        actions[name] = functools.partial(kernel, *arrays)
    for name, action in actions.items():
        c.copy_(start)
        action()
        if not (error := float((c - exact).norm() / exact.norm())) < 1e-4:
            raise SystemExit(f"{name} is wrong: relative error {error}")
    return rows("matmul 4096³", actions, sources)


def measure_transpose() -> list[list[object]]:
    source, target = torch.randn(8192, 8192, device="cuda"), torch.zeros(8192, 8192, device="cuda")
    kernel = schedule("transpose")
    launcher = functools.partial(swz.compile(kernel), source, target)
    launcher()
    if not torch.equal(target, source.T):
        raise SystemExit("the transpose is wrong")
    actions: dict[str, gpu.Action] = {
        "copy": functools.partial(target.copy_, source),
        "PyTorch": functools.partial(target.copy_, source.T),
        "swz": launcher,
    }
    return rows("transpose 8192²", actions, {"swz": kernel})


if __name__ == "__main__":
    print(torch.cuda.get_device_name(), end="\n\n")
    header = ["Problem", "Kernel", "ms", "Share of the first", "Excess wavefronts a block"]
    print(table(header, measure_matmul(list(map(Path, sys.argv[1:]))) + measure_transpose()))

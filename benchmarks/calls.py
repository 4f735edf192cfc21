#!/usr/bin/env python3
"""The host's time for a call of swz.permute beside PyTorch's, and for the launch of a kernel beside Triton's."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any

import gpu
import swz
import torch
import triton
import triton.language as tl
from markdown_table import table

IMPORT = "import time; start = time.perf_counter(); import swz; print(time.perf_counter() - start)"
FIRST_CALL = """
import time, swz, torch
x = torch.ones(8, 197, 12, 64, dtype=torch.float16, device="cuda")
torch.cuda.synchronize()
start = time.perf_counter()
swz.permute(x, (0, 2, 3, 1), kernel="always")
print(time.perf_counter() - start)
"""


@swz.kernel(block=128, grid=8)
def scale(x: Any, factor: float, y: Any) -> None:
    i = swz.block_idx.x * 128 + swz.thread_idx.x
    y[i] = x[i] * factor


@triton.jit  # type: ignore[untyped-decorator]
def scale_in_triton(x: tl.tensor, factor: tl.tensor, y: tl.tensor) -> None:
    i = tl.program_id(0) * 128 + tl.arange(0, 128)
    tl.store(y + i, tl.load(x + i) * factor)


def time_process(script: str, folder: str) -> float:
    """`folder` has both swz's cache and the driver's."""
    settings = {
        "SWZ_CACHE_DIR": f"{folder}/swz",
        "CUDA_CACHE_PATH": f"{folder}/cuda",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    return float(subprocess.check_output([sys.executable, "-c", script], env={**os.environ, **settings}))


def time_host(action: gpu.Action, calls: int = 300) -> float:
    """So few calls do not fill the GPU's queue."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        action()
    return (time.perf_counter() - start) / calls


def main() -> None:
    x = torch.ones(2, 16, 8, 8, device="cuda")
    large = torch.ones(16, 64, 128, 128, dtype=torch.float16, device="cuda")
    learned, large_learned = x.clone().requires_grad_(), large.clone().requires_grad_()
    source, target = torch.ones(2, 1024, device="cuda")
    compiled = scale.specialize(source, 2.0, target)
    actions: dict[str, gpu.Action] = {
        "x.permute(dims).contiguous()": lambda: x.permute(0, 2, 3, 1).contiguous(),
        "swz.permute, small": lambda: swz.permute(x, (0, 2, 3, 1)),
        "swz.permute, large": lambda: swz.permute(large, (0, 2, 3, 1), kernel="wait"),
        "x.permute(dims).contiguous(), with grad": lambda: learned.permute(0, 2, 3, 1).contiguous(),
        "swz.permute, small, with grad": lambda: swz.permute(learned, (0, 2, 3, 1)),
        "swz.permute, large, with grad": lambda: swz.permute(large_learned, (0, 2, 3, 1), kernel="wait"),
        "A launch of a swz.Kernel": lambda: compiled(source, 2.0, target),
        "A launch of a @swz.kernel": lambda: scale(source, 2.0, target),
        "A launch of a @triton.jit": lambda: scale_in_triton[(8,)](source, 2.0, target),
    }
    ran = {}
    for name, action in actions.items():
        before = swz.count_permute_launches()
        action()
        if name.startswith("swz.permute"):
            ran[name] = "swz" if swz.count_permute_launches() > before else "PyTorch"
    rounds = [[time_host(action) for action in actions.values()] for _ in range(21)]
    seconds = dict(zip(actions, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    with tempfile.TemporaryDirectory() as folder:
        seconds["Importing"] = statistics.median(time_process(IMPORT, folder) for _ in range(5))
        seconds['A first call with kernel="always"'] = time_process(FIRST_CALL, folder)
        seconds["One from the disk cache"] = time_process(FIRST_CALL, folder)
    print(torch.cuda.get_device_name(), end="\n\n")
    rows = [[name, ran.get(name, ""), f"{1e3 * value:.3g}"] for name, value in seconds.items()]
    print(table(["", "Kernel", "Host time, ms"], rows))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Sets the kernels of examples/python_kernels.py beside the MLIR that they restate: length, results and time."""

import functools
import inspect
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import gpu
import swz
import torch
from markdown_table import table

ROOT = Path(__file__).resolve().parent.parent
# The shapes and the type of each kernel's inputs, and of its output.
ARRAYS: dict[str, list[tuple[tuple[int, ...], Any]]] = {
    "conv": [((65536, 36, 36), torch.float32), ((5, 5), torch.float32), ((65536, 32, 32), torch.float32)],
    "scan24": [((16384, 3072), torch.int32)] * 2,
    "merge_path": [((8192, 1024), torch.uint32)] * 2,
    "stockham": [((16384, 1024, 2), torch.float32), ((1024, 2), torch.float32), ((16384, 1024, 2), torch.float32)],
    "imma_pool": [((4096, 4096), torch.int8)] * 2 + [((4096, 4096), torch.int16)],
}


def make_random(shape: tuple[int, ...], dtype: Any) -> torch.Tensor:
    if dtype.is_floating_point:
        return torch.randn(shape, dtype=dtype, device="cuda")
    return torch.randint(256, (*shape[:-1], shape[-1] * dtype.itemsize), dtype=torch.uint8, device="cuda").view(dtype)


def time_host(action: gpu.Action, calls: int = 200) -> float:
    """The least of several rounds, in microseconds. So few calls do not fill the GPU's queue."""
    rounds = []
    for _ in range(9):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            action()
        rounds.append(1e6 * (time.perf_counter() - start) / calls)
    return min(rounds)


def main() -> None:
    sys.path.append(str(ROOT / "examples"))
    import python_kernels

    def prepare(name: str) -> tuple[list[torch.Tensor], swz.Kernel]:
        arrays = [make_random(*own) for own in ARRAYS[name]]
        getattr(python_kernels, name).specialize(*arrays).load()
        (original := swz.compile(ROOT / f"benchmarks/kernels/{name}.mlir")).load()
        return arrays, original

    with ThreadPoolExecutor() as threads:
        prepared = list(threads.map(prepare, ARRAYS))
    rows = []
    for name, ((*inputs, output), original) in zip(ARRAYS, prepared, strict=True):
        function, expected = getattr(python_kernels, name), make_random(*ARRAYS[name][-1])
        actions = {"MLIR": functools.partial(original, *inputs, expected)}
        times = gpu.race(actions | {"Python": functools.partial(function, *inputs, output)}, rounds=11)
        if not torch.equal(output.view(torch.uint8), expected.view(torch.uint8)):
            raise SystemExit(f"the results of {name} differ")
        mlir, python = (ROOT / f"benchmarks/kernels/{name}.mlir").read_text(), inspect.getsource(function)
        lengths = [f"{count(python)} / {count(mlir)}" for count in (lambda text: text.count("\n"), len)]
        rows.append(
            [name, *lengths, *(f"{own:.4f}" for own in times.values()), f"{times['MLIR'] / times['Python']:.3f}"]
        )
    print(torch.cuda.get_device_name(), end="\n\n")
    print(table(["Kernel", "Lines, Python / MLIR", "Characters", "MLIR, ms", "Python, ms", "Speed of Python"], rows))

    x, y = (make_random((1, 3072), torch.int32) for _ in range(2))
    scan = python_kernels.scan24
    through, direct = (time_host(functools.partial(own, x, y)) for own in (scan, scan.specialize(x, y)))
    print(f"\nA launch takes {through:.1f} µs of the host's time, and that of its swz.Kernel {direct:.1f}.")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""The GPU's time for swz.permute beside PyTorch's, and which of the two made the copy.

The views in hard_views.jsonl are small, stepped or of odd shapes. Kernels that were not made for them once took up to
nine times as long as PyTorch. The random views test the rules by which swz.permute chooses.
"""

import argparse
import functools
import json
import math
import random
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import gpu
import swz
import torch
from markdown_table import table

TYPES = ["uint8", "float16", "bfloat16", "float32", "float64"]


class Case(NamedTuple):
    dtype: str
    shape: list[int]
    strides: list[int]
    offset: int
    dims: list[int]

    def make_view(self) -> torch.Tensor:
        dtype = getattr(torch, self.dtype)
        last = self.offset + sum((size - 1) * step for size, step in zip(self.shape, self.strides, strict=True))
        # With 7 bits in each byte, few floats are NaN.
        data = torch.randint(0, 120, ((last + 1) * dtype.itemsize,), dtype=torch.uint8, device="cuda")
        return data.view(dtype).as_strided(self.shape, self.strides, self.offset)


def make_random_case(rng: random.Random) -> Case:
    """4 to 64 million elements. Half of the views are sliced, stepped or broadcast."""
    rank = rng.randint(2, 6)
    shape = [rng.choice([2, 3, 4, 7, 8, 12, 17, 32, 49, 64, 128, 197]) for _ in range(rank)]
    while math.prod(shape) > 2**22:
        shape[shape.index(max(shape))] //= 2
    shape[rng.randrange(rank)] *= math.ceil(2 ** rng.uniform(22, 26) / math.prod(shape))
    base, steps, offset, kind = list(shape), [1] * rank, 0, rng.randrange(6)
    if kind == 0:
        base[-1] += (offset := rng.choice([1, 8, 64]) if shape[-1] > 16 else 1)
    elif kind == 1:
        steps[dim := rng.choice([rank - 1, rng.randrange(rank)])] = rng.randint(2, 4)
        base[dim] *= steps[dim]
    elif kind == 2:
        steps[dim := rng.randrange(rank)] = 0
        base[dim] = 1
    strides = [math.prod(base[dim + 1 :]) * steps[dim] for dim in range(rank)]
    return Case(rng.choice(TYPES), shape, strides, offset, rng.sample(range(rank), rank))


def compile_kernel(case: Case) -> None:
    swz.permute(case.make_view(), case.dims, kernel="always")


def measure(case: Case) -> tuple[str, dict[str, float]]:
    x, before = case.make_view(), swz.count_permute_launches()
    wanted = x.permute(case.dims).contiguous()
    chosen = swz.permute(x, case.dims, kernel="wait")
    ran = "swz" if swz.count_permute_launches() > before else "PyTorch"
    if not torch.equal(chosen, wanted) or not torch.equal(swz.permute(x, case.dims, kernel="always"), wanted):
        raise SystemExit(f"swz.permute is wrong on {case}")
    actions: dict[str, Any] = {
        "PyTorch": lambda: x.permute(case.dims).clone(memory_format=torch.contiguous_format),
        "auto": functools.partial(swz.permute, x, case.dims),
        "always": functools.partial(swz.permute, x, case.dims, kernel="always"),
    }
    return ran, gpu.race_in_graphs(actions, launches=5 if x.numel() > 2**20 else 50)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--random", type=int, metavar="COUNT", help="random views in place of the listed ones")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.random:
        rng = random.Random(arguments.seed)
        cases = [make_random_case(rng) for _ in range(arguments.random)]
    else:
        lines = Path(__file__).with_name("hard_views.jsonl").read_text().splitlines()
        cases = [Case(**json.loads(line)) for line in lines]
    with ThreadPoolExecutor(12) as threads:
        list(threads.map(compile_kernel, cases))

    rows, speeds = [], []
    for case in cases:
        ran, times = measure(case)
        torch.cuda.empty_cache()
        speeds.append([times["PyTorch"] / times[name] for name in ("auto", "always")])
        view = [case.dtype, "x".join(map(str, case.shape)), case.strides, case.dims]
        rows.append([*view, f"{1e3 * times['PyTorch']:.1f}", ran, *(f"{speed:.2f}" for speed in speeds[-1])])
    for title, summary in (("Geometric mean", statistics.geometric_mean), ("Least", min)):
        rows.append([title, *[""] * 5, *(f"{summary(column):.2f}" for column in zip(*speeds, strict=True))])
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}. Speeds are over PyTorch's.\n")
    header = ["Type", "Shape", "Strides", "dims", "PyTorch, µs", "Kernel", "Speed", 'With kernel="always"']
    print(table(header, rows))


if __name__ == "__main__":
    main()

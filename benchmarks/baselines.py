"""Kernels with their hand-tuned baselines, and a fair race between forms of one kernel on the GPU."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gpu
import swz
import torch
from example_kernels import EXAMPLES
from swz_tools import ROOT

BASELINE_SUFFIXES = ("_padded", "_hand")
TYPES = {**gpu.TORCH_TYPES, "i16": torch.int16, "i32": torch.int32, "i64": torch.int64}

Code = swz.Kernel


@dataclass
class Kernel:
    name: str
    plain: str
    baseline: str | None
    # For a kernel whose IR does not give the grid.
    grid: Sequence[int] | None = None

    @property
    def flags(self) -> list[str]:
        return [f"--grid={','.join(map(str, self.grid))}"] if self.grid else []


def list_kernels(folders: Sequence[Path]) -> list[Kernel]:
    """The kernels in `folders`, or else the examples and those in benchmarks/kernels.

    NAME_padded.mlir or NAME_hand.mlir is the hand-tuned baseline of NAME.mlir.
    """
    examples = [] if folders else EXAMPLES
    kernels = [Kernel(example.name, example.plain, example.padded, [*example.grid, 1]) for example in examples]
    for folder in folders or [ROOT / "benchmarks/kernels"]:
        for path in sorted(folder.glob("*.mlir")):
            paths = [path.with_stem(path.stem + suffix) for suffix in BASELINE_SUFFIXES]
            if not path.stem.endswith(BASELINE_SUFFIXES):
                baseline = next((each.read_text() for each in paths if each.exists()), None)
                kernels.append(Kernel(path.stem, path.read_text(), baseline))
    return kernels


def assemble(source: str, max_padding_bytes: int | None = None) -> Code:
    """With `max_padding_bytes`, swz chooses the layouts."""
    code = swz.compile(source, max_padding_bytes=max_padding_bytes)
    code.load()
    return code


def make_array(argument: Mapping[str, Any]) -> torch.Tensor:
    """Small integers, whose sums are exact in any order; but bytes take every value."""
    low, high = (-128, 128) if argument["type"] == "i8" else (-8, 9)
    return torch.randint(low, high, argument["shape"], dtype=torch.int8, device="cuda").to(TYPES[argument["type"]])


def race(kernel: Kernel, forms: Mapping[str, Code], ballast: Mapping[str, int] = {}) -> dict[str, float | None]:
    """The milliseconds of each form, or None if it writes other bits than the first.

    `ballast` has the dynamic shared bytes of forms that are to take more than they need.
    """
    torch.manual_seed(0)
    arguments = next(iter(forms.values())).manifest["kernels"][0]["arguments"]
    starts = [make_array(argument) for argument in arguments]
    arrays = [start.clone() for start in starts]
    launchers, expected = {}, None
    for name, code in forms.items():
        for array, start in zip(arrays, starts, strict=True):
            array.copy_(start)
        grid = code.manifest["kernels"][0]["grid"] or kernel.grid
        launcher = functools.partial(code, *arrays, grid=grid, dynamic_shared_bytes=ballast.get(name))
        launcher()
        results = [array.view(torch.uint8) for array in arrays]
        expected = expected or [result.clone() for result in results]
        if all(map(torch.equal, results, expected)):
            launchers[name] = launcher
    times = gpu.race(launchers, rounds=11)
    return {name: times.get(name) for name in forms}

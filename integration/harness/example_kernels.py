"""The kernels in examples/kernels: how to launch them, and what they compute."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from swz_tools import ROOT, Array


@dataclass
class Example:
    name: str
    grid: tuple[int, int]
    # The elements that padding adds to each row of the tile.
    padding: int
    shapes: list[tuple[int, int]]
    dtype: str
    # What the first block computes: the top left corner of the output.
    corner: Callable[..., Array]

    @property
    def plain(self) -> str:
        return (ROOT / "examples/kernels" / f"{self.name}.mlir").read_text()

    @property
    def padded(self) -> str:
        def pad(match: re.Match[str]) -> str:
            return f"{match[0]}strided<[{int(match[1]) + self.padding}, 1]>, "

        return re.sub(r"!tile = memref<\d+x(\d+)x\w+, ", pad, self.plain)

    def inputs(self) -> list[Array]:
        """Small integers, whose sums are exact in any order."""
        rng = np.random.default_rng(0)
        return [rng.integers(-8, 9, shape, dtype="i1").astype(self.dtype) for shape in self.shapes]


def hadamard(data: Array) -> Array:
    signs = np.array([[(-1) ** (i & j).bit_count() for j in range(1024)] for i in range(1024)])
    result: Array = data[:1, [int(f"{n:010b}"[::-1], 2) for n in range(1024)]] @ signs
    return result


def cross(data: Array) -> Array:
    total: Array = np.sum([data[r : r + 32, c : c + 32] for r, c in [(4, 4), (0, 4), (8, 4), (4, 0), (4, 8)]], axis=0)
    return total.T


EXAMPLES = [
    Example("sgemm", (32, 32), 4, [(4096, 4096)] * 2, "f4", lambda a, b: a[:128] @ b[:, :128]),
    Example("scan", (32768, 1), 1, [(32768, 1024)], "i4", lambda x: np.cumsum(x[:1], axis=1) - x[:1]),
    Example("butterfly", (32768, 1), 1, [(32768, 1024)], "f4", hadamard),
    Example("stencil", (128, 128), 1, [(4104, 4104)], "f4", cross),
]

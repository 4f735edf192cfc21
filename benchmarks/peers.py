"""The transposes that swz is measured against: PyTorch, cuBLAS and tuned Triton."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import cupy
import numpy as np
import torch
import triton
import triton.language as tl
from cases import BYTES, SMALL, Case
from gpu import TORCH_TYPES, Action

# How many of Triton's settings are timed more than once.
FINALISTS = 8


class Config(NamedTuple):
    height: int
    width: int
    warps: int
    # Whether blocks walk down the columns.
    down: bool
    # Whether the shape is a compile-time constant, as it is for swz.
    fixed: bool


@triton.jit  # type: ignore[untyped-decorator]
def place(
    rows: tl.tensor, cols: tl.tensor, height: tl.constexpr, width: tl.constexpr, down: tl.constexpr, large: tl.constexpr
) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """The start of this block's matrix, and the rows and columns of its tile."""
    block = tl.program_id(0)
    if large:
        block = block.to(tl.int64)
    high, wide = (rows + height - 1) // height, (cols + width - 1) // width
    tile = block % (high * wide)
    row = (tile % high if down else tile // wide) * height + tl.arange(0, height)
    col = (tile // high if down else tile % wide) * width + tl.arange(0, width)
    return block // (high * wide) * rows * cols, row, col


@triton.jit  # type: ignore[untyped-decorator]
def fixed_shape(
    source: tl.tensor,
    target: tl.tensor,
    rows: tl.constexpr,
    cols: tl.constexpr,
    height: tl.constexpr,
    width: tl.constexpr,
    down: tl.constexpr,
    large: tl.constexpr,
) -> None:
    start, row, col = place(rows, cols, height, width, down, large)
    row, col = row[:, None], col[None, :]
    inside = (row < rows) & (col < cols)
    tl.store(target + start + col * rows + row, tl.load(source + start + row * cols + col, inside), inside)


@triton.jit  # type: ignore[untyped-decorator]
def any_shape(
    source: tl.tensor,
    target: tl.tensor,
    rows: tl.tensor,
    cols: tl.tensor,
    height: tl.constexpr,
    width: tl.constexpr,
    down: tl.constexpr,
    large: tl.constexpr,
) -> None:
    """Triton gives this form other layouts, which are faster on some odd shapes."""
    start, row, col = place(rows, cols, height, width, down, large)
    tile = tl.load(source + start + row[:, None] * cols + col[None, :], (row[:, None] < rows) & (col[None, :] < cols))
    inside = (col[:, None] < cols) & (row[None, :] < rows)
    tl.store(target + start + col[:, None] * rows + row[None, :], tl.trans(tile), inside)


def configs(case: Case) -> list[Config]:
    size, short = BYTES[case.type], triton.next_power_of_2(min(case.rows, case.cols))
    found: list[tuple[int, int, int, bool]] = []
    if short >= 64:
        tiles = [(32, 32, 4), (64, 64, 4), (64, 64, 8), (128, 64, 8), (64, 128, 8), (128, 128, 8), (256, 128, 8)]
        tiles += [(256, 32, 8), (128, 64, 16), (256, 64, 16), (128, 128, 16), (256, 128, 16), (256, 256, 16)]
        found += [
            (h, w, n, down)
            for h, w, n in tiles
            if (1024 if case in SMALL else 4096) <= h * w * size <= 65536
            for down in (True, False)
        ]
    if short <= 256:
        for tile_bytes, warps in [(4096, 4), (8192, 4), (16384, 4), (16384, 8), (32768, 8)]:
            long = max(tile_bytes // size // short, 8)
            found.append((short, long, warps, True) if case.rows < case.cols else (long, short, warps, True))
    return [Config(*tile, fixed) for tile in found for fixed in (True, False)]


def triton_call(case: Case, config: Config) -> tuple[triton.JITFunction, tuple[int], dict[str, int]]:
    height, width, warps, down, fixed = config
    blocks = (case.batch or 1) * triton.cdiv(case.rows, height) * triton.cdiv(case.cols, width)
    constants = {"rows": case.rows, "cols": case.cols, "height": height, "width": width, "down": down}
    kernel = fixed_shape if fixed else any_shape
    return kernel, (blocks,), {**constants, "large": blocks * height * width >= 2**31, "num_warps": warps}


def compile_triton(case: Case, config: Config) -> None:
    """Fills Triton's cache, so that many processes can share the compiling."""
    kernel, grid, constants = triton_call(case, config)
    kernel.warmup(TORCH_TYPES[case.type], TORCH_TYPES[case.type], grid=grid, **constants)


def geam(case: Case, source: torch.Tensor, target: torch.Tensor) -> Action:
    function = cupy.cuda.cublas.sgeam if case.type == "f32" else cupy.cuda.cublas.dgeam
    scales = np.array([1, 0], dtype="f4" if case.type == "f32" else "f8")
    handle, a, c, m, n = (
        cupy.cuda.device.get_cublas_handle(),
        source.data_ptr(),
        target.data_ptr(),
        case.rows,
        case.cols,
    )
    return lambda: function(handle, 1, 0, m, n, scales.ctypes.data, a, n, scales[1:].ctypes.data, c, m, c, m)


def peers(
    case: Case, source: torch.Tensor, target: torch.Tensor, race: Callable[..., dict[str, float]]
) -> dict[str, Action]:
    tritons: dict[str, Action] = {}
    for config in configs(case):
        kernel, grid, constants = triton_call(case, config)
        tritons[str(config)] = functools.partial(kernel[grid], source, target, **constants)
    times = race(tritons, rounds=1)
    times = race({name: tritons[name] for name in sorted(times, key=times.__getitem__)[:FINALISTS]}, rounds=3)
    found = {"PyTorch": lambda: target.copy_(source.mT), "Triton": tritons[min(times, key=times.__getitem__)]}
    # cuBLAS's handle stays on the default stream, which a graph cannot capture.
    has_geam = case.type in ("f32", "f64") and not case.batch and case not in SMALL
    return {**found, "cuBLAS": geam(case, source, target)} if has_geam else found

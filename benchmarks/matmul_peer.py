"""The `mma.sync` matrix product that swz's is measured against: Triton's, tuned, with wgmma turned off."""

import os
from typing import NamedTuple

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

Size = tuple[int, int, int]


class Config(NamedTuple):
    height: int
    width: int
    depth: int
    warps: int
    stages: int


CONFIGS = [
    Config(*numbers)
    for numbers in [
        (128, 256, 64, 8, 3),
        (128, 256, 64, 8, 4),
        (256, 128, 64, 8, 4),
        (128, 256, 32, 8, 5),
        (128, 128, 64, 4, 3),
        (128, 128, 32, 4, 4),
        (128, 128, 64, 8, 3),
        (128, 128, 64, 8, 5),
        (128, 64, 64, 4, 4),
        (64, 128, 64, 4, 3),
        (64, 128, 128, 8, 4),
        (64, 64, 64, 4, 4),
        (64, 64, 128, 4, 4),
        (64, 32, 64, 4, 6),
        (64, 32, 128, 4, 5),
        (32, 64, 128, 4, 5),
        (32, 32, 128, 4, 5),
        (32, 32, 256, 4, 4),
        (16, 32, 256, 2, 4),
    ]
]


@triton.jit  # type: ignore[untyped-decorator]
def matmul(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: tl.constexpr,
    n: tl.constexpr,
    k: tl.constexpr,
    height: tl.constexpr,
    width: tl.constexpr,
    depth: tl.constexpr,
) -> None:
    """The shape is a compile-time constant, as it is for swz, and no access is masked."""
    block = tl.program_id(0)
    row, col = tl.swizzle2d(block // (n // width), block % (n // width), m // height, n // width, 8)
    rows, cols = row * height + tl.arange(0, height)[:, None], col * width + tl.arange(0, width)[None, :]
    a += rows * k + tl.arange(0, depth)[None, :]
    b += tl.arange(0, depth)[:, None] * n + cols
    sums = tl.zeros((height, width), tl.float32)
    for _ in range(k // depth):
        sums = tl.dot(tl.load(a), tl.load(b), sums)
        a += depth
        b += depth * n
    tl.store(c + rows * n + cols, sums.to(c.dtype.element_ty))


def list_configs(size: Size, multiprocessors: int) -> list[Config]:
    """The settings whose tile is near one multiprocessor's share of the result, or near the largest tile."""
    share = min(max(size[0] * size[1] / multiprocessors, 32 * 32), 128 * 256)
    return [
        config
        for config in CONFIGS
        if share / 4 <= config.height * config.width <= share * 2.5
        and all(extent % side == 0 for extent, side in zip(size, config[:3], strict=True))
    ]


def build(size: Size, config: Config, capability: int) -> triton.compiler.CompiledKernel:
    """Compiles for f16, with no GPU."""
    os.environ["DISABLE_MMA_V3"] = "1"
    constants = dict(zip(matmul.arg_names[3:], (*size, *config[:3]), strict=True))
    signature = dict.fromkeys("abc", "*fp16") | dict.fromkeys(constants, "constexpr")
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(3)}
    kernel = triton.compile(
        triton.compiler.ASTSource(matmul, signature, constants, aligned),
        GPUTarget("cuda", capability, 32),
        {"num_warps": config.warps, "num_stages": config.stages},
    )
    if "wgmma" in kernel.asm["ptx"] or "mma.sync" not in kernel.asm["ptx"]:
        raise SystemExit(f"Triton's kernel for {config} does not use mma.sync")
    return kernel


def fill_cache(size: Size, config: Config, capability: int) -> None:
    """Compiles into Triton's cache, so that many processes can share the work."""
    build(size, config, capability)

# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators
"""Ordinary Triton kernels. `triton_kernels.py FOLDER ARCH` writes the PTX and the launch of each, without a GPU."""

import json
import sys
from pathlib import Path
from typing import Any

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def matmul(a_ptr, b_ptr, c_ptr, m, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    rows = tl.program_id(0) // tl.cdiv(n, BN) * BM + tl.arange(0, BM)
    cols = tl.program_id(0) % tl.cdiv(n, BN) * BN + tl.arange(0, BN)
    depth = tl.arange(0, BK)
    a_ptrs = a_ptr + (rows % m)[:, None] * k + depth[None, :]
    b_ptrs = b_ptr + depth[:, None] * n + (cols % n)[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for step in range(tl.cdiv(k, BK)):
        a = tl.load(a_ptrs, depth[None, :] < k - step * BK, 0.0)
        b = tl.load(b_ptrs, depth[:, None] < k - step * BK, 0.0)
        total = tl.dot(a, b, total)
        a_ptrs += BK
        b_ptrs += BK * n
    inside = (rows[:, None] < m) & (cols[None, :] < n)
    tl.store(c_ptr + rows[:, None] * n + cols[None, :], total.to(c_ptr.dtype.element_ty), inside)


@triton.jit
def matmul_tma(a_ptr, b_ptr, c_ptr, n, B: tl.constexpr):
    a = tl.make_tensor_descriptor(a_ptr, [n, n], [n, 1], [B, B])
    b = tl.make_tensor_descriptor(b_ptr, [n, n], [n, 1], [B, B])
    c = tl.make_tensor_descriptor(c_ptr, [n, n], [n, 1], [B, B])
    row, col = tl.program_id(0) * B, tl.program_id(1) * B
    total = tl.zeros((B, B), tl.float32)
    for k in range(0, n, B):
        total = tl.dot(a.load([row, k]), b.load([k, col]), total)
    c.store([row, col], total.to(tl.float16))


@triton.jit
def attention(q_ptr, k_ptr, v_ptr, out_ptr, length, BM: tl.constexpr, BN: tl.constexpr, D: tl.constexpr):
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    dims = tl.arange(0, D)
    q = tl.load(q_ptr + rows[:, None] * D + dims[None, :])
    largest = tl.full((BM,), -float("inf"), tl.float32)
    weight = tl.zeros((BM,), tl.float32)
    total = tl.zeros((BM, D), tl.float32)
    for start in range(0, length, BN):
        cols = start + tl.arange(0, BN)
        k = tl.load(k_ptr + cols[:, None] * D + dims[None, :])
        scores = tl.dot(q, tl.trans(k)) * 0.125
        updated = tl.maximum(largest, tl.max(scores, 1))
        p = tl.exp(scores - updated[:, None])
        decay = tl.exp(largest - updated)
        weight = weight * decay + tl.sum(p, 1)
        v = tl.load(v_ptr + cols[:, None] * D + dims[None, :])
        total = tl.dot(p.to(tl.float16), v, total * decay[:, None])
        largest = updated
    tl.store(out_ptr + rows[:, None] * D + dims[None, :], (total / weight[:, None]).to(tl.float16))


@triton.jit
def layer_norm(x_ptr, weight_ptr, out_ptr, n, B: tl.constexpr):
    cols = tl.arange(0, B)
    x = tl.load(x_ptr + tl.program_id(0) * n + cols, cols < n, 0.0).to(tl.float32)
    mean = tl.sum(x) / n
    centered = tl.where(cols < n, x - mean, 0.0)
    variance = tl.sum(centered * centered) / n
    y = centered * tl.rsqrt(variance + 1e-5) * tl.load(weight_ptr + cols, cols < n)
    tl.store(out_ptr + tl.program_id(0) * n + cols, y, cols < n)


@triton.jit
def cumsum(x_ptr, out_ptr, n, ROWS: tl.constexpr, COLS: tl.constexpr):
    at = tl.arange(0, ROWS)[:, None] * n + tl.arange(0, COLS)[None, :]
    down = tl.cumsum(tl.load(x_ptr + at), 0)
    across = tl.cumsum(down, 1)
    tl.store(out_ptr + at, across)


@triton.jit
def transpose(x_ptr, out_ptr, m, n, BM: tl.constexpr, BN: tl.constexpr):
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    cols = tl.program_id(1) * BN + tl.arange(0, BN)
    tile = tl.load(x_ptr + rows[:, None] * n + cols[None, :], (rows[:, None] < m) & (cols[None, :] < n))
    tl.store(out_ptr + cols[:, None] * m + rows[None, :], tl.trans(tile), (cols[:, None] < n) & (rows[None, :] < m))


@triton.jit
def argmax(x_ptr, out_ptr, n, ROWS: tl.constexpr, COLS: tl.constexpr):
    cols = tl.program_id(0) * COLS + tl.arange(0, COLS)
    x = tl.load(x_ptr + tl.arange(0, ROWS)[:, None] * n + cols[None, :])
    best = tl.argmax(x, 0)
    tl.store(out_ptr + cols, best)


@triton.jit
def sort(x_ptr, out_ptr, B: tl.constexpr):
    at = tl.program_id(0) * B + tl.arange(0, B)
    ordered = tl.sort(tl.load(x_ptr + at))
    tl.store(out_ptr + at, ordered)


@triton.jit
def histogram(x_ptr, out_ptr, B: tl.constexpr, BINS: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, B)) & (BINS - 1)
    counts = tl.histogram(x, BINS)
    tl.store(out_ptr + tl.arange(0, BINS), counts)


# The kernel, the element of its pointers, its warps, and its other arguments in order.
LAUNCHES: dict[str, tuple[Any, str, int, list[int]]] = {
    "matmul_wgmma": (matmul, "fp16", 8, [256, 256, 320, 128, 128, 64]),
    "matmul_mma": (matmul, "fp16", 4, [256, 256, 256, 32, 64, 32]),
    "matmul_tf32": (matmul, "fp32", 4, [128, 128, 144, 32, 32, 32]),
    "matmul_tma": (matmul_tma, "fp16", 4, [256, 64]),
    "attention": (attention, "fp16", 4, [256, 64, 64, 64]),
    "attention_small": (attention, "fp16", 4, [128, 16, 32, 64]),
    "layer_norm": (layer_norm, "fp16", 8, [3000, 4096]),
    "cumsum": (cumsum, "fp32", 4, [256, 32, 64]),
    "transpose_half": (transpose, "fp16", 4, [256, 256, 64, 128]),
    "transpose_bytes": (transpose, "i8", 4, [256, 256, 64, 64]),
    "argmax": (argmax, "fp32", 4, [256, 64, 32]),
    "sort": (sort, "fp32", 4, [512]),
    "histogram": (histogram, "i32", 4, [1024, 64]),
}
DATA = {"fp16": "f16", "fp32": "f32"}


def main(folder: Path, arch: str) -> None:
    target = GPUTarget("cuda", int(arch.removeprefix("sm_").removesuffix("a")), 32)
    for name, (kernel, element, warps, values) in LAUNCHES.items():
        pointers = [argument for argument in kernel.arg_names if argument.endswith("_ptr")]
        given = dict(zip(kernel.arg_names[len(pointers) :], values, strict=True))
        constants = {argument: value for argument, value in given.items() if argument.isupper()}
        signature = dict.fromkeys(pointers, f"*{element}")
        signature |= {argument: "constexpr" if argument in constants else "i32" for argument in given}
        args = {kernel.arg_names.index(argument): given[argument] for argument in given if argument not in constants}
        # What Triton's launcher would find out about the arguments.
        aligned = [*range(len(pointers)), *(index for index, value in args.items() if value % 16 == 0)]
        hints = {(index,): [["tt.divisibility", 16]] for index in aligned}
        source = triton.compiler.ASTSource(kernel, signature, constants, hints)
        compiled = triton.compile(source, target, {"num_warps": warps})
        launch = {"origin": "triton", "block": [32 * compiled.metadata.num_warps, 1, 1], "args": args}
        launch |= {"shared": compiled.metadata.shared, "data": DATA.get(element, "bits")}
        (folder / f"triton_{name}.ptx").write_text(compiled.asm["ptx"])
        (folder / f"triton_{name}.json").write_text(json.dumps(launch))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])

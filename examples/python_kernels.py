"""Kernels of benchmarks/kernels, written in Python. Each has the name, the arguments and the results of its MLIR."""

from typing import Any

import numpy as np
import swz


def block_for_each_row(x: Any, *_: Any) -> Any:
    return x.shape[0]


@swz.kernel(block=256, grid=block_for_each_row)
def conv(x: Any, w: Any, out: Any) -> None:
    """A 5x5 convolution of 32x32 tiles with their halos. A thread makes two outputs down a column, twice."""
    t, b = swz.thread_idx.x, swz.block_idx.x
    tile = swz.shared((36, 36), np.float32)
    for k in range(t, tile.size, 256):
        tile[divmod(k, 36)] = x[b][divmod(k, 36)]
    swz.barrier()
    col, top = t % 16 + t // 128 * 16, t // 16 % 8 * 2
    for row in (top, top + 16):
        sums = [0.0, 0.0]
        for i in swz.unrolled(6):
            for j in swz.unrolled(5):
                pixel = tile[row + i, col + j]
                for k in (0, 1):
                    if 0 <= i - k < 5:
                        sums[k] = swz.fma(pixel, w[i - k, j], sums[k])
        out[b, row, col], out[b, row + 1, col] = sums


@swz.kernel(block=128, grid=block_for_each_row)
def scan24(x: Any, out: Any) -> None:
    """An inclusive scan of each row of 3072: a thread scans 24 neighbours, and shuffles scan the threads' totals."""
    t, b = swz.thread_idx.x, swz.block_idx.x
    warp, lane = divmod(t, 32)
    items, sums = swz.shared(3072, x.dtype), swz.shared(4, x.dtype)
    for k in swz.unrolled(0, 3072, 128):
        items[t + k] = x[b, t + k]
    swz.barrier()
    own = [items[24 * t + k] for k in range(24)]
    for k in swz.unrolled(1, 24):
        own[k] += own[k - 1]
    total = own[-1]
    for distance in (1, 2, 4, 8, 16):
        before = swz.shuffle(total, up=distance)
        if lane >= distance:
            total += before
    if lane == 31:
        sums[warp] = total
    swz.barrier()
    start = total - own[-1] + sum(np.where(warp > k, sums[k], 0) for k in range(3))
    for k in swz.unrolled(24):
        items[24 * t + k] = own[k] + start
    swz.barrier()
    for k in swz.unrolled(0, 3072, 128):
        out[b, t + k] = items[t + k]


@swz.kernel(block=128, grid=block_for_each_row)
def merge_path(x: Any, out: Any) -> None:
    """Sorts each row of 1024 keys. At each level, a thread searches for its part of two runs, and merges eight keys."""
    # An unsigned index needs no test for whether it counts from the end.
    first, keys = np.uint32(8 * swz.thread_idx.x), swz.shared(1024, x.dtype)
    own = list(swz.load(x, (swz.block_idx.x, first), 8))
    for j in (0, 2, 4, 6, 1, 3, 5) * 4:
        own[j : j + 2] = min(own[j : j + 2]), max(own[j : j + 2])
    for level in range(7):
        for j in swz.unrolled(8):
            keys[first + j] = own[j]
        swz.barrier()
        run = np.uint32(8 << level)
        rank = first & (2 * run - 1)
        left, right = first - rank, first - rank + run
        low, high = max(rank, run) - run, min(rank, run)
        while low < high:
            mid = (low + high) // 2
            is_left = keys[left + mid] <= keys[right + rank - 1 - mid]
            low, high = (mid + 1, high) if is_left else (low, mid)
        i, k = left + low, right + rank - low
        a, b = keys[i], keys[min(k, 1023)]
        for j in swz.unrolled(8):
            is_left = k >= right + run or (i < right and a <= b)
            own[j], after = (a, i + 1) if is_left else (b, k + 1)
            key = keys[min(after, 1023)]
            i, a, k, b = (after, key, k, b) if is_left else (i, a, after, key)
        swz.barrier()
    swz.store(out, (swz.block_idx.x, first), own)


@swz.kernel(block=256, grid=block_for_each_row)
def stockham(x: Any, twiddles: Any, out: Any) -> None:
    """Four 1024-point radix-4 transforms in a row, on complex pairs."""
    t, row = swz.thread_idx.x, swz.block_idx.x
    data, table = swz.shared((2, 1024, 2), np.float32), swz.shared((1024, 2), np.float32)
    for r in range(4):
        swz.store(data, (0, t + 256 * r, 0), swz.load(x, (row, t + 256 * r, 0), 2))
        swz.store(table, (t + 256 * r, 0), swz.load(twiddles, (t + 256 * r, 0), 2))
    swz.barrier()

    def rotate(z: Any, w: Any) -> Any:
        return swz.vector([swz.fma(z[0], w[0], 0 - z[1] * w[1]), swz.fma(z[0], w[1], z[1] * w[0])])

    for repeat in range(4):
        for stage in swz.unrolled(5):
            side, span = (repeat + stage) & 1, 4**stage
            k = t % span
            a, *rest = (swz.load(data, (side, t + 256 * r, 0), 2) for r in range(4))
            b, c, d = (rotate(z, swz.load(table, (256 // span * k * r, 0), 2)) for r, z in enumerate(rest, 1))
            odd = swz.vector([b[1] - d[1], d[0] - b[0]])
            for r, z in enumerate([a + c + (b + d), a - c + odd, a + c - (b + d), a - c - odd]):
                swz.store(data, (side ^ 1, (t - k) * 4 + k + r * span, 0), z)
            swz.barrier()
    for r in range(4):
        swz.store(out, (row, t + 256 * r, 0), swz.load(data, (0, t + 256 * r, 0), 2))


@swz.kernel(block=256, grid=lambda a, b, c: (len(b) // 128, len(a) // 128))
def imma_pool(a: Any, b: Any, c: Any) -> None:
    """`c = a @ b.T >> 8` for int8, with two stages of tiles. The result's tile reuses their bytes."""
    warp, lane = divmod(swz.thread_idx.x, 32)
    row, col = warp // 4 * 64, warp % 4 * 32
    top, left, steps = 128 * swz.block_idx.y, 128 * swz.block_idx.x, a.shape[1] // 64
    a_tiles, b_tiles = swz.shared((2, 128, 64), np.int8), swz.shared((2, 128, 64), np.int8)
    c_tile = swz.shared((128, 128), np.int16)

    def fetch(step: Any, stage: Any) -> None:
        swz.copy(a[top : top + 128, 64 * step : 64 * step + 64], a_tiles[stage], asynchronous=True)
        swz.copy(b[left : left + 128, 64 * step : 64 * step + 64], b_tiles[stage], asynchronous=True)

    sums = [[swz.vector([[0, 0], [0, 0]], np.int32)] * 4 for _ in range(4)]
    fetch(0, 0)
    swz.wait_copies()
    swz.barrier()
    for step in range(steps):
        fetch(min(step + 1, steps - 1), (step + 1) % 2)
        for k in (0, 32):
            rows = [
                swz.ldmatrix(a_tiles[step % 2], (row + lane % 16 + i, k + lane // 16 * 16)) for i in (0, 16, 32, 48)
            ]
            own = col + lane // 16 * 8 + lane % 8
            cols = [swz.ldmatrix(b_tiles[step % 2], (own + j, k + lane // 8 % 2 * 16)) for j in (0, 16)]
            for i in swz.unrolled(4):
                for j in swz.unrolled(4):
                    sums[i][j] = swz.mma(rows[i], cols[j // 2][j % 2 * 2 : j % 2 * 2 + 2], sums[i][j])
        swz.wait_copies()
        swz.barrier()
    for i in swz.unrolled(4):
        for j in swz.unrolled(4):
            for half, pair in enumerate(sums[i][j]):
                swz.store(c_tile, (row + 16 * i + 8 * half + lane // 4, col + 8 * j + lane % 4 * 2), pair >> 8)
    swz.barrier()
    swz.copy(c_tile, c[top : top + 128, left : left + 128])

"""Launches kernels of PyTorch and of Triton, the latter at once and from a CUDA graph."""

import torch
import triton
import triton.language as tl


@triton.jit
def sums(x, out, stride, rows, ROWS: tl.constexpr):
    columns = tl.arange(0, 128)
    for start in range(0, rows, ROWS):
        tile = tl.load(x + (start + tl.arange(0, ROWS))[:, None] * 128 + columns[None, :] * stride)
        tl.store(out + start // ROWS * 128 + columns, tl.sum(tile, 0))


x, out = torch.zeros(4096, 128, device="cuda"), torch.zeros(4096, 128, device="cuda")
x.softmax(0).sum()
sums[(1,)](x, out, 1, 1024, 32)
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    sums[(1,)](x, out, 1, 2048, 32)
graph.replay()
torch.cuda.synchronize()

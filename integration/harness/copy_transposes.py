"""Transposes that are written with swz.copy, for the tests and the benchmarks."""

import numpy as np
from swz_tools import DTYPES

SHARED = "#gpu.address_space<workgroup>"


def two_copies(element: str, shape: tuple[int, int], tile: tuple[int, int], threads: int) -> str:
    """A copy into a tile, a barrier, and a copy into a transposed view. Blocks go down the columns."""
    (rows, cols), (height, width) = shape, tile
    is_ragged = rows % height or cols % width
    (h, w), (h_size, w_size) = (("?", "?"), ("%h", "%w")) if is_ragged else (tile, tile)
    return f"""!in = memref<{rows}x{cols}x{element}>
!out = memref<{cols}x{rows}x{element}>
!tile = memref<{height}x{width}x{element}, {SHARED}>
!part = memref<{h}x{w}x{element}, strided<[{width}, 1]>, {SHARED}>
!from = memref<{h}x{w}x{element}, strided<[{cols}, 1], offset: ?>>
!to = memref<{w}x{h}x{element}, strided<[{rows}, 1], offset: ?>>
!transposed = memref<{h}x{w}x{element}, strided<[1, {rows}], offset: ?>>
gpu.module @kernels {{
  gpu.func @transpose(%in: !in {{llvm.noalias, llvm.align = 16}}, %out: !out {{llvm.noalias, llvm.align = 16}})
      workgroup(%tile: !tile) kernel
      attributes {{known_block_size = array<i32: {threads}, 1, 1>,
                  known_grid_size = array<i32: {-(-rows // height)}, {-(-cols // width)}, 1>}} {{
    %bx = gpu.block_id x
    %by = gpu.block_id y
    %row = affine.apply affine_map<(b) -> (b * {height})>(%bx)
    %col = affine.apply affine_map<(b) -> (b * {width})>(%by)
    %h = affine.min affine_map<(r) -> ({height}, {rows} - r)>(%row)
    %w = affine.min affine_map<(c) -> ({width}, {cols} - c)>(%col)
    %part = memref.subview %tile[0, 0] [{h_size}, {w_size}] [1, 1] : !tile to !part
    %from = memref.subview %in[%row, %col] [{h_size}, {w_size}] [1, 1] : !in to !from
    %to = memref.subview %out[%col, %row] [{w_size}, {h_size}] [1, 1] : !out to !to
    %transposed = memref.transpose %to (i, j) -> (j, i) : !to to !transposed
    swz.copy %from, %part : !from to !part
    gpu.barrier
    swz.copy %part, %transposed : !part to !transposed
    gpu.return
  }}
}}"""


def through_tma(element: str, side: int, mode: int, uses_copy: bool = True) -> str:
    """TMA fills a tile of 128-byte rows, in the mode of `mode` bytes, and the threads read its columns.

    Without `uses_copy`, each warp reads every fourth column in a loop.
    """
    size, threads = np.dtype(DTYPES[element]).itemsize, 128
    width = 128 // size
    height = max(width, 64)
    swizzle = f"vec = {16 // size}, perPhase = {128 // mode}, maxPhase = {mode // 16}"
    at = "[%i + %t mod 32, %j + %t floordiv 32]"
    loop = f"""affine.for %j = 0 to {width} step {threads // 32} {{
      affine.for %i = 0 to {height} step 32 {{
        %v = affine.load %tile{at} : !tile
        affine.store %v, %transposed{at} : !transposed
      }}
    }}"""
    return f"""!array = memref<{side}x{side}x{element}>
!tile = memref<{height}x{width}x{element}, #swz.shared<{{{swizzle}, order = [1, 0], hasLeadingOffset = true}}>, {SHARED}>
!map = !nvgpu.tensormap.descriptor<tensor = memref<{height}x{mode // size}x{element}, {SHARED}>,
    swizzle = swizzle_{mode}b, l2promo = none, oob = zero, interleave = none>
!barrier = !nvgpu.mbarrier.group<memorySpace = {SHARED}>
!to = memref<{width}x{height}x{element}, strided<[{side}, 1], offset: ?>>
!transposed = memref<{height}x{width}x{element}, strided<[1, {side}], offset: ?>>
gpu.module @kernels {{
  gpu.func @transpose(%in: !map {{swz.tensor = !array}}, %out: !array {{llvm.noalias, llvm.align = 16}})
      workgroup(%tile: !tile) kernel
      attributes {{known_block_size = array<i32: {threads}, 1, 1>,
                  known_grid_size = array<i32: {side // height}, {side // width}, 1>}} {{
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %bytes = arith.constant {height * 128} : index
    %ticks = arith.constant 10000000 : index
    %phase = arith.constant false
    %t = gpu.thread_id x
    %bx = gpu.block_id x
    %by = gpu.block_id y
    %row = affine.apply affine_map<(b) -> (b * {height})>(%bx)
    %col = affine.apply affine_map<(b) -> (b * {width})>(%by)
    %landed = nvgpu.mbarrier.create -> !barrier
    %is_first = arith.cmpi eq, %t, %c0 : index
    scf.if %is_first {{
      nvgpu.mbarrier.init %landed[%c0], %c1 : !barrier
      nvvm.fence.proxy {{kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}}
      nvgpu.mbarrier.arrive.expect_tx %landed[%c0], %bytes : !barrier
      swz.tma_load %in[%col, %row], %landed[%c0] to %tile : !map, !barrier -> !tile
    }}
    gpu.barrier
    nvgpu.mbarrier.try_wait.parity %landed[%c0], %phase, %ticks : !barrier
    %to = memref.subview %out[%col, %row] [{width}, {height}] [1, 1] : !array to !to
    %transposed = memref.transpose %to (i, j) -> (j, i) : !to to !transposed
    {"swz.copy %tile, %transposed : !tile to !transposed" if uses_copy else loop}
    gpu.return
  }}
}}"""

//===- TmaMethod.cpp - Transposes whose tiles are copied by TMA -----------===//

#include "Kernels/Permute/Methods.h"
#include "Layout/Hardware.h"
#include "swz/Layout/Failure.h"

namespace mlir::swz::permute {

Generated emitTma(const MatrixTiling &tiling) {
  const PermuteProblem &problem = tiling.problem;
  int64_t panel = kBankRowBytes / problem.sourceBytes;
  if (llvm::Error error = tiling.checkAlignment(panel))
    return error;
  // Two tiles have to fit in shared memory.
  constexpr int64_t kMaxTileBytes = 1 << 16;
  int64_t tileBytes = tiling.tileRows * tiling.tileCols * problem.sourceBytes;
  if (tiling.tileRows > kMaxBoxSide || tiling.tileCols > kMaxBoxSide ||
      tileBytes > kMaxTileBytes)
    return fail("a TMA tile has at most 256 rows and columns, and 64 KiB");
  if (!llvm::isInt<32>(std::max({tiling.matrices, tiling.rows, tiling.cols})))
    return fail("TMA takes extents below 2^31");
  TileGrid grid = tiling.getGrid();
  if (llvm::Error error = grid.verify())
    return error;

  Type element = problem.source;
  KernelBuilder b(element.getContext(), problem.name, grid.size(),
                  {tiling.threads, 1});
  auto ofOne = [&](int64_t rows, int64_t cols) {
    return tiling.batched<int64_t>(1, rows, cols);
  };
  Value input = b.addTensorMap(
      "input", tiling.batched(tiling.matrices, tiling.rows, tiling.cols),
      ofOne(tiling.tileRows, panel), element);
  Value output = b.addTensorMap(
      "output", tiling.batched(tiling.matrices, tiling.cols, tiling.rows),
      ofOne(tiling.tileCols, panel), element);
  SharedParams encoding = getHardwareSwizzle(kBankRowBytes, problem.sourceBytes,
                                             tiling.hasBatch ? 3 : 2);
  Value source = b.viewPool(
      "source", 0, ofOne(tiling.tileRows, tiling.tileCols), element, encoding);
  Value target =
      b.viewPool("target", tileBytes, ofOne(tiling.tileCols, tiling.tileRows),
                 element, encoding);
  Value landed = b.createBarriers("landed", 1);
  Int thread = b.name("thread", b.getThreadId(b.getI32Type()));
  TileGrid::Tile at =
      grid.locate(b.name("block", b.getBlockId(b.getI32Type())));
  Int top = b.name("top", at.row * tiling.tileRows);
  Int left = b.name("left", at.col * tiling.tileCols);
  // The hardware skips whatever lies past the edge.
  auto fastestFirst = [&](const Int &row, const Int &col) {
    return llvm::to_vector(llvm::reverse(tiling.batched(at.matrix, row, col)));
  };
  Int isLeader = b.name("is_leader", equal(thread, 0));
  Value zero = b.getIndex(0);

  b.when(isLeader, [&] {
    nvgpu::MBarrierInitOp::create(b, landed, b.getIndex(1), zero, Value());
    b.fenceAsyncProxy();
    nvgpu::MBarrierArriveExpectTxOp::create(b, landed, b.getIndex(tileBytes),
                                            zero, Value());
    TmaLoadOp::create(b, source, input, landed, zero,
                      b.getIndices(fastestFirst(top, left)));
  });
  b.barrier();
  b.waitForPhase(landed, 0, 0);
  SmallVector<Int, 3> corner = tiling.batched<Int>(0, 0, 0);
  Value from = b.slice(source, corner, {tiling.tileRows, tiling.tileCols});
  Value to = b.slice(target, corner, {tiling.tileCols, tiling.tileRows});
  b.copy(from, b.transpose(to));
  b.fenceAsyncProxy();
  b.barrier();
  b.when(isLeader,
         [&] { b.storeByTma(target, output, fastestFirst(left, top)); });
  return b.finish();
}

} // namespace mlir::swz::permute

//===- Matrices.cpp - The methods for a batch of matrices -----------------===//

#include "Kernels/Permute/Methods.h"

#include "IR/MemRefs.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "swz/Layout/BankModel.h"
#include "swz/Layout/Failure.h"

using llvm::Error;

namespace mlir::swz::permute {

static std::vector<int64_t> getDefaultTile(const PermuteProblem &problem) {
  if (problem.isTextbook())
    return {kWarpLanes, kWarpLanes};
  // By default a side is 256 bytes long. TMA needs two tiles in shared memory,
  // so there a side of 1-byte or 2-byte elements is 128 bytes long.
  int64_t bytes = problem.sourceBytes, side = 2 * kLineBytes / bytes;
  if (problem.method == PermuteMethod::Tma)
    return std::vector(2, bytes <= 2 ? side / 2 : side);
  // Unaligned rows of the output add a halo of one sector.
  int64_t sector = kSectorBytes / bytes;
  return {problem.axes[0].extent.factor % sector ? side - sector : side, side};
}

Error fixMatrixTile(PermuteProblem &problem) {
  if (!problem.isTranspose())
    return fail("this method takes only a batch of dense, static matrices, and "
                "no conversion");
  std::vector<int64_t> &tile = problem.tile;
  if (tile.empty()) {
    tile = getDefaultTile(problem);
    tile.insert(tile.begin(), problem.axes.size() - 2, 1);
  }
  auto isValid = [](int64_t side) { return side > 0 && side <= kMaxTileSide; };
  if (tile.size() != problem.axes.size() || !llvm::all_of(tile, isValid) ||
      (tile.size() > 2 && tile.front() != 1))
    return fail("this method needs a tile of one matrix, with 1 to {0} rows "
                "and columns",
                kMaxTileSide);

  constexpr int64_t kTextbookThreads = 256;
  int64_t chunk = kMaxAccessBytes / problem.sourceBytes;
  int64_t squares = tile.end()[-2] / chunk * (tile.back() / chunk);
  if (!problem.threads && problem.method == PermuteMethod::Tma)
    problem.threads = std::clamp<int64_t>(llvm::bit_floor<uint64_t>(squares),
                                          kWarpLanes, kMaxBlockThreads);
  if (!problem.threads && problem.isTextbook())
    problem.threads = kTextbookThreads;
  if (!problem.bandHeight && problem.isTextbook())
    problem.bandHeight = 1;
  return Error::success();
}

MatrixTiling::MatrixTiling(const PermuteProblem &problem)
    : problem(problem),
      matrices(problem.axes.size() > 2 ? problem.axes[2].extent.factor : 1),
      rows(problem.axes[0].extent.factor), cols(problem.axes[1].extent.factor),
      hasBatch(matrices > 1 ||
               (problem.keepsMatrices && problem.shape.size() > 2)),
      threads(problem.threads), bandHeight(problem.bandHeight),
      chunk(kMaxAccessBytes / problem.sourceBytes),
      sector(kSectorBytes / problem.sourceBytes) {
  if (problem.tile.empty())
    return;
  tileRows = problem.tile.end()[-2];
  tileCols = problem.tile.back();
}

MatrixTiling::MatrixTiling(const PermuteGeometry &g)
    : MatrixTiling(*g.problem) {
  threads = g.threads;
  bandHeight = g.getBandHeight();
  // The plan's tile is clipped to the matrix. A fixed tile, or one that the
  // user gave for a transpose, keeps its full size instead.
  if (problem.hasFixedTile() ||
      (problem.keepsMatrices && !problem.tile.empty()))
    return;
  tileRows = roundUp(g.tile[0], chunk);
  tileCols = roundUp(g.tile[1], chunk);
}

TileGrid MatrixTiling::getGrid() const {
  return {matrices, ceilDiv(rows, tileRows), ceilDiv(cols, tileCols),
          bandHeight};
}

Error MatrixTiling::checkAlignment(int64_t tileStep) const {
  bool isTma = problem.method == PermuteMethod::Tma;
  if ((isTma && rows % chunk) || cols % chunk)
    return fail("this kernel needs {0} that are multiples of {1} (16 bytes); "
                "the default kernel takes any shape",
                isTma ? "rows and cols" : "cols", chunk);
  if (tileRows % tileStep || tileCols % tileStep)
    return fail("this kernel needs a tile whose sides are multiples of {0}",
                tileStep);
  return Error::success();
}

std::pair<Value, Value> MatrixTiling::addArrays(KernelBuilder &b) const {
  auto view = [&](Value array, ArrayRef<int64_t> shape) {
    auto type = MemRefType::get(shape, problem.source);
    if (array.getType() == type)
      return array;
    Value merged = memref::ReinterpretCastOp::create(
        b, type, b.castElements(array, problem.source), 0, shape,
        computeStrides(shape));
    return b.name("matrices", merged);
  };
  Value input = b.addArray("input", problem.inputType);
  Value output = b.addArray("output", problem.outputType);
  return {view(input, batched(matrices, rows, cols)),
          view(output, batched(matrices, cols, rows))};
}

} // namespace mlir::swz::permute

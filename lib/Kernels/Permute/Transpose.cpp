//===- Transpose.cpp - A transpose as a permutation -----------------------===//

#include "swz/Kernels/Transpose.h"

#include "IR/MemRefs.h"
#include "Kernels/Permute/Methods.h"
#include "Kernels/Permute/Planner.h"
#include "swz/Layout/BankModel.h"
#include "swz/Layout/Failure.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

using namespace permute;

static Error checkOptions(const TransposeOptions &options) {
  Type type = options.elementType;
  if (!type || !type.isIntOrFloat() || !packsLikeMemory(type) ||
      getElementBytes(type) > 8)
    return fail(
        "the element type must be an integer or a float of 1, 2, 4 or 8 bytes");
  int64_t matrices = options.batch.value_or(1);
  if (options.rows < 1 || options.cols < 1 || matrices < 1)
    return fail("rows, cols and batch must be at least 1");
  constexpr int64_t kMaxElements = int64_t{1} << 40;
  if (kMaxElements / options.rows / options.cols < matrices)
    return fail("the input has more than 2^40 elements");
  if (!options.tileRows != !options.tileCols || options.tileRows < 0 ||
      options.tileCols < 0 || options.tileRows > kMaxTileSide ||
      options.tileCols > kMaxTileSide)
    return fail("a tile has 1 to {0} rows and columns", kMaxTileSide);
  if (!llvm::is_contained({0, 1, 2, 4, 8, 16}, options.storeBytes))
    return fail("a thread stores 1, 2, 4, 8 or 16 bytes at a time");
  bool isTuned = options.variant == TransposeVariant::Tuned;
  if (!isTuned &&
      (options.method != TransposeMethod::Auto || options.storeBytes))
    return fail("only the tuned variant has a method and a store width");
  if (options.method == TransposeMethod::Blocks && options.storeBytes &&
      options.storeBytes != kMaxAccessBytes)
    return fail("the method 'blocks' always stores {0} bytes at a time",
                kMaxAccessBytes);
  if (!options.layout.empty() && !isTuned &&
      options.variant != TransposeVariant::Swizzled)
    return fail("only the tuned and swizzled variants take a layout");
  if (!options.layout.empty() && options.method == TransposeMethod::Direct)
    return fail("the method 'direct' has no shared tile to take a layout");
  return Error::success();
}

/// Whether `Blocks` can take `options` as they are. A store width asks for
/// another method.
static bool allowsBlocks(const TransposeOptions &options) {
  int64_t bytes = getElementBytes(options.elementType);
  auto isAligned = [&](int64_t side) {
    return side * bytes % kMaxAccessBytes == 0;
  };
  return !options.storeBytes && isAligned(options.cols) &&
         isAligned(options.tileRows) && isAligned(options.tileCols) &&
         (options.tileRows * bytes + kSectorBytes) * options.tileCols <=
             kMaxSharedBytes;
}

static PermuteMethod getMethod(const TransposeOptions &options) {
  using Method = PermuteMethod;
  // Both tables are in the order of the enums.
  constexpr std::array kVariants{Method::Auto,       Method::Naive,
                                 Method::Conflicted, Method::Padded,
                                 Method::Swizzled,   Method::Tma};
  constexpr std::array kMethods{Method::Auto, Method::Blocks, Method::Staged,
                                Method::Direct};
  if (options.variant != TransposeVariant::Tuned)
    return kVariants[llvm::to_underlying(options.variant)];
  // The user's layout fits the tile of only one method, so the planner must not
  // choose the method.
  if (options.method == TransposeMethod::Auto && !options.layout.empty())
    return allowsBlocks(options) ? Method::Blocks : Method::Staged;
  return kMethods[llvm::to_underlying(options.method)];
}

static PermuteOptions getPermutation(const TransposeOptions &options) {
  int64_t rows = options.rows, cols = options.cols;
  PermuteOptions permutation{{rows, cols}, {1, 0}, options.elementType};
  if (options.batch) {
    permutation.shape = {*options.batch, rows, cols};
    permutation.perm = {0, 2, 1};
  }
  permutation.name = "transpose";
  permutation.method = getMethod(options);
  permutation.threads = options.threads;
  permutation.bandHeight = options.bandHeight;
  permutation.gpu = options.gpu;
  permutation.layout = options.layout;
  if (options.storeBytes)
    permutation.storeBytes =
        std::max(options.storeBytes, getElementBytes(options.elementType));
  if (!options.tileRows)
    return permutation;
  permutation.tile = {options.tileRows, options.tileCols};
  // For `Direct` and `Staged`, a tile that is larger than a matrix covers
  // several matrices.
  bool coversMatrix = permutation.method < PermuteMethod::Blocks &&
                      options.tileRows >= rows && options.tileCols >= cols;
  int64_t matrices = options.tileRows * options.tileCols / (rows * cols);
  if (options.batch > 1)
    permutation.tile.insert(permutation.tile.begin(),
                            coversMatrix ? matrices : 1);
  return permutation;
}

static Expected<PermuteProblem> getProblem(const TransposeOptions &options) {
  if (Error error = checkOptions(options))
    return error;
  Expected<PermuteProblem> problem =
      PermuteProblem::get(getPermutation(options), /*keepsMatrices=*/true);
  if (!problem || problem->isTextbook())
    return problem;
  problem->allowsBlocks = allowsBlocks(options);
  // The planner checks these too, but its messages do not name rows and cols.
  if (MatrixTiling tiling(*problem); problem->method >= PermuteMethod::Blocks)
    if (Error error = tiling.checkAlignment(tiling.chunk))
      return error;
  SmallVector<int64_t> clipped;
  for (auto [side, extent] :
       llvm::zip(llvm::reverse(problem->tile), llvm::reverse(problem->shape)))
    clipped.push_back(std::min(side, extent));
  if (Error error = problem->checkTileBytes(clipped))
    return error;
  return problem;
}

Generated generateTranspose(const TransposeOptions &options) {
  Expected<PermuteProblem> problem = getProblem(options);
  return problem ? generate(*problem) : problem.takeError();
}

Expected<std::vector<TransposeOptions>>
planTranspose(const TransposeOptions &problem, size_t count) {
  TransposeOptions shape{problem.rows, problem.cols, problem.batch,
                         problem.elementType};
  shape.gpu = problem.gpu;
  Expected<PermuteProblem> permutation = getProblem(shape);
  if (!permutation)
    return permutation.takeError();
  Expected<std::vector<CostedPlan>> plans =
      findPlans(*permutation, std::max<size_t>(count, 1));
  if (!plans)
    return plans.takeError();
  std::vector<TransposeOptions> all;
  for (const CostedPlan &plan : *plans) {
    const PermuteGeometry &g = plan.geometry;
    TransposeOptions &options = all.emplace_back(shape);
    bool isBlocks = g.method == PermuteMethod::Blocks;
    int64_t step = isBlocks ? g.loadWidth : 1;
    options.method = TransposeMethod::Blocks;
    if (!isBlocks) {
      options.method =
          g.isStaged() ? TransposeMethod::Gather : TransposeMethod::Direct;
      options.storeBytes = g.storeWidth * permutation->targetBytes;
    }
    options.tileRows =
        roundUp(g.tile[0], step) * (g.tile.size() > 2 ? g.tile[2] : 1);
    options.tileCols = roundUp(g.tile[1], step);
    options.threads = g.threads;
    options.bandHeight = g.getBandHeight();
  }
  return all;
}

} // namespace mlir::swz

//===- TransposeRules.cpp - Choosing a transpose for a shape --------------===//
//
// The rules look only at alignment and at how long rows and columns are. Their
// constants were tuned on an H100 with `swz tune transpose`.
//
//===----------------------------------------------------------------------===//

#include "IR/MemRefs.h"
#include "Kernels/Transposes.h"
#include "Layout/Failure.h"

using llvm::Error;

namespace mlir::swz {

static constexpr int64_t kLineBytes = 128, kSectorBytes = 32;

static void setIfZero(int64_t &field, int64_t value) {
  if (!field)
    field = value;
}

static Error checkRanges(const TransposeOptions &options) {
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
  constexpr int64_t kMaxTile = 1 << 17;
  if (!options.tileRows != !options.tileCols || options.tileRows < 0 ||
      options.tileCols < 0 || options.tileRows > kMaxTile ||
      options.tileCols > kMaxTile)
    return fail("a tile has 1 to {0} rows and columns", kMaxTile);
  if (options.threads < 0 || options.threads > 1024 ||
      options.threads % kWarpLanes)
    return fail("threads must be a multiple of 32, up to 1024");
  if (options.bandHeight < 0)
    return fail("a band is at least one tile high");
  if (!llvm::is_contained({0, 4, 8, 16}, options.storeBytes))
    return fail("a thread stores 4, 8 or 16 bytes at a time");
  bool isTuned = options.variant == TransposeVariant::Tuned;
  if (!isTuned &&
      (options.method != TransposeMethod::Auto || options.storeBytes))
    return fail("only the tuned variant has a method and a store width");
  if (!options.layout.empty() && !isTuned &&
      options.variant != TransposeVariant::Swizzled)
    return fail("only the tuned and swizzled variants take a layout");
  return Error::success();
}

static void chooseBlocks(TransposeShape &shape) {
  int64_t side = shape.elementBytes == 8   ? 32
                 : shape.elementBytes == 4 ? 64
                                           : 128;
  setIfZero(shape.tileRows, side);
  setIfZero(shape.tileCols, side);
  int64_t blocks =
      shape.tileRows / shape.chunk * (shape.tileCols / shape.chunk);
  setIfZero(shape.threads,
            std::clamp<int64_t>(llvm::bit_floor<uint64_t>(blocks), 32, 256));
}

/// The smallest multiple of `step` that covers `size` in as few tiles as
/// `limit`.
static int64_t balance(int64_t size, int64_t limit, int64_t step) {
  return roundUp(ceilDiv(size, ceilDiv(size, limit)), step);
}

static void chooseGather(TransposeShape &shape) {
  int64_t bytes = shape.elementBytes, line = kLineBytes / bytes;
  int64_t budget = (bytes == 1 ? 32768 : 16384) / bytes;
  setIfZero(shape.storeBytes, 16);
  setIfZero(shape.threads, 256);
  if (shape.tileRows)
    return;
  shape.tileRows = shape.rows;
  shape.tileCols = shape.cols;
  if (shape.rows * shape.cols <= budget) {
    shape.tileRows *= budget / (shape.rows * shape.cols);
    return;
  }
  // A short side goes into the tile whole, which makes that array contiguous.
  int64_t shortSide = std::min(shape.rows, shape.cols);
  if (shortSide * line <= budget * 5 / 4) {
    int64_t &longSide =
        shape.cols <= shape.rows ? shape.tileRows : shape.tileCols;
    longSide = balance(
        longSide, std::max(budget / shortSide / line, int64_t{1}) * line, line);
    return;
  }
  shape.tileRows = bytes == 8 ? 64 : bytes == 4 ? 128 : 256;
  shape.tileCols = balance(shape.cols,
                           bytes == 1   ? line
                           : bytes == 2 ? line
                                        : 2 * line,
                           shape.chunk);
  if (shape.rows > shape.tileRows)
    shape.tileRows =
        balance(shape.rows + getGatherHalo(shape), shape.tileRows, line);
}

/// Whether whole blocks fit, and tiles of them are mostly full.
static bool suitsBlocks(const TransposeShape &shape) {
  if (shape.rows * shape.elementBytes % kSectorBytes ||
      shape.cols % shape.chunk || shape.storeBytes)
    return false;
  TransposeShape tiled = shape;
  chooseBlocks(tiled);
  return 4 * roundUp(shape.rows, tiled.tileRows) *
             roundUp(shape.cols, tiled.tileCols) <=
         5 * shape.rows * shape.cols;
}

llvm::Expected<TransposeOptions>
completeTransposeOptions(TransposeOptions options) {
  if (Error error = checkRanges(options))
    return error;
  TransposeShape shape(std::move(options));
  if (shape.variant == TransposeVariant::Tuned) {
    if (shape.method == TransposeMethod::Auto)
      shape.method = suitsBlocks(shape) ? TransposeMethod::Blocks
                                        : TransposeMethod::Gather;
    if (shape.method == TransposeMethod::Blocks)
      chooseBlocks(shape);
    else
      chooseGather(shape);
  } else if (shape.variant == TransposeVariant::Tma) {
    int64_t side = std::max<int64_t>(kLineBytes / shape.elementBytes,
                                     256 / shape.elementBytes /
                                         (shape.elementBytes > 2 ? 1 : 2));
    setIfZero(shape.tileRows, side);
    setIfZero(shape.tileCols, side);
    chooseBlocks(shape);
  } else {
    setIfZero(shape.tileRows, 32);
    setIfZero(shape.tileCols, 32);
    setIfZero(shape.threads, 256);
    setIfZero(shape.bandHeight, 1);
  }
  setIfZero(shape.bandHeight, TransposeOptions::kWholeColumns);
  return static_cast<const TransposeOptions &>(shape);
}

} // namespace mlir::swz

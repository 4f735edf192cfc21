//===- TransposeRules.cpp - Choosing a transpose for a shape --------------===//
//
// The rules look only at alignment and at how long rows and columns are. Their
// constants were tuned on an H200 with `swz tune transpose`.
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

/// The smallest multiple of `step` that covers `size` in as few tiles as
/// `limit`.
static int64_t balance(int64_t size, int64_t limit, int64_t step) {
  return roundUp(ceilDiv(size, ceilDiv(size, limit)), step);
}

/// DRAM does best with at least 256 bytes of a row at a time, on both sides.
static int64_t getBlockSide(const TransposeShape &shape) {
  return 2 * kLineBytes / shape.elementBytes;
}

static void chooseBlocks(TransposeShape &shape, int64_t side) {
  setIfZero(shape.tileRows, side);
  setIfZero(shape.tileCols, side);
  // Threads beyond those that load a block still help to store. A block of
  // bytes takes so many registers that fewer threads do better.
  int64_t threads =
      shape.tileRows / shape.chunk * (shape.tileCols / shape.chunk);
  if (shape.elementBytes == 1)
    threads = std::min<int64_t>(threads, 128);
  else if (shape.elementBytes < 8 && shape.variant == TransposeVariant::Tuned)
    threads *= 2;
  setIfZero(shape.threads,
            std::clamp<int64_t>(llvm::bit_floor<uint64_t>(threads), 32, 1024));
}

static void chooseGatherTile(TransposeShape &shape) {
  int64_t bytes = shape.elementBytes, rows = shape.rows, cols = shape.cols;
  int64_t line = kLineBytes / bytes, small = 8192 / bytes,
          large = 40960 / bytes;
  // A short side goes into the tile whole, which makes that array contiguous.
  auto getLongSide = [&](int64_t size, int64_t shortSide, int64_t fewestLines) {
    int64_t lines = std::max<int64_t>(
        llvm::bit_floor<uint64_t>(small / shortSide / line), fewestLines);
    return balance(size, lines * line, line);
  };
  shape.tileRows = rows;
  shape.tileCols = cols;
  if (rows * cols <= 2 * small) {
    shape.tileRows *= std::max<int64_t>(small / (rows * cols), 1);
  } else if (cols <= rows && cols * line <= large) {
    shape.tileRows = getLongSide(rows, cols, 1);
  } else if (rows <= (bytes == 1 ? 256 : 128)) {
    shape.tileCols = getLongSide(cols, rows, rows <= 128 ? 2 : 1);
  } else {
    // Stores are whole sectors anyway, so the bytes go to long input rows.
    shape.tileRows = bytes == 8 ? 2 * line : line;
    shape.tileCols = balance(cols, (bytes <= 2 ? 2 : 4) * line, shape.chunk);
  }
}

static void chooseGather(TransposeShape &shape) {
  if (!shape.tileRows)
    chooseGatherTile(shape);
  // Two or three loads for each thread. Past five, ptxas no longer keeps them
  // all in flight, and the speed drops by a quarter.
  int64_t bytes = shape.elementBytes;
  setIfZero(shape.threads,
            std::clamp<int64_t>(llvm::PowerOf2Ceil(shape.tileRows *
                                                   shape.tileCols * bytes / 48),
                                128, 1024));
  if (bytes == 1)
    setIfZero(shape.storeBytes,
              shape.tileRows >= shape.rows || shape.tileCols >= shape.cols ? 16
                                                                           : 4);
  setIfZero(shape.storeBytes, bytes == 8 ? 16 : 8);
}

/// Whether whole blocks fit, and tiles of them are nine tenths full.
static bool suitsBlocks(const TransposeShape &shape) {
  int64_t side = getBlockSide(shape);
  return shape.rows * shape.elementBytes % kSectorBytes == 0 &&
         shape.cols % shape.chunk == 0 && !shape.storeBytes &&
         9 * roundUp(shape.rows, side) * roundUp(shape.cols, side) <=
             10 * shape.rows * shape.cols;
}

/// Walking down the columns writes the output in order. A tall matrix has to
/// turn back while the lines that it shares with the next column are cached.
static int64_t getBandHeight(const TransposeShape &shape) {
  bool isTall =
      ceilDiv(shape.rows, shape.tileRows) > 512 && shape.tileCols < shape.cols;
  return isTall ? 128 : TransposeOptions::kWholeColumns;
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
      chooseBlocks(shape, getBlockSide(shape));
    else
      chooseGather(shape);
  } else if (shape.variant == TransposeVariant::Tma) {
    // Two tiles share the memory.
    chooseBlocks(shape,
                 getBlockSide(shape) / (shape.elementBytes <= 2 ? 2 : 1));
  } else {
    setIfZero(shape.tileRows, 32);
    setIfZero(shape.tileCols, 32);
    setIfZero(shape.threads, 256);
    setIfZero(shape.bandHeight, 1);
  }
  setIfZero(shape.bandHeight, getBandHeight(shape));
  return static_cast<const TransposeOptions &>(shape);
}

} // namespace mlir::swz

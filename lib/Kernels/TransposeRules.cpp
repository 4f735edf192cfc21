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
  // bytes takes so many registers that there is no room for them.
  int64_t threads =
      shape.tileRows / shape.chunk * (shape.tileCols / shape.chunk);
  if (shape.elementBytes > 1 && shape.elementBytes < 8 &&
      shape.variant == TransposeVariant::Tuned)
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
    shape.tileRows = getLongSide(rows, cols, bytes > 1 && cols <= 128 ? 2 : 1);
  } else if (rows <= (bytes == 1 ? 256 : 160)) {
    shape.tileCols = getLongSide(cols, rows, rows <= 160 ? 2 : 1);
  } else {
    // Stores are whole sectors anyway, so the bytes go to long input rows.
    // Bytes under an even pitch need a swizzle, and with it more registers than
    // a block of 1024 threads should have.
    int64_t lines = bytes > 1 ? 4 : cols % 2 ? 2 : 1;
    shape.tileRows = bytes >= 4 ? 2 * line : line;
    shape.tileCols = balance(cols, lines * line, shape.chunk);
  }
}

static void chooseGather(TransposeShape &shape) {
  if (!shape.tileRows)
    chooseGatherTile(shape);
  // Two or three loads for each thread. Past five, ptxas no longer keeps them
  // all in flight, and the speed drops by a quarter.
  int64_t bytes = shape.elementBytes;
  setIfZero(
      shape.threads,
      std::clamp<int64_t>(llvm::PowerOf2Ceil(shape.tileRows * shape.tileCols *
                                             bytes / (bytes == 1 ? 48 : 32)),
                          128, 1024));
  // Narrow stores spread the lanes of a gather of bytes over more banks.
  if (bytes == 1 && shape.tileRows >= shape.rows)
    setIfZero(shape.storeBytes, 16);
  if (bytes == 1 && shape.tileCols >= shape.cols)
    setIfZero(shape.storeBytes, shape.cols % kSectorBytes ? 16 : 4);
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

/// Walking down the columns writes the output in order, and is best for most
/// shapes. In a tall matrix, a block's neighbours to the side would come too
/// late to share its cache lines and DRAM pages.
static int64_t getBandHeight(const TransposeShape &shape) {
  int64_t down = ceilDiv(shape.rows, shape.tileRows),
          across = ceilDiv(shape.cols, shape.tileCols);
  if (across > 1 && across <= 32 && down > 256)
    return 1;
  return across > 1 && down > 512 ? 128 : TransposeOptions::kWholeColumns;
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

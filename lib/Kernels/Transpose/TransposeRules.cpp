//===- TransposeRules.cpp - Choosing a transpose for a shape --------------===//
//
// The rules look only at alignment and at how long rows and columns are. Their
// constants were tuned on an H100 and an H200. The H200 has faster memory for
// the same arithmetic, so it is the one that shows the cost of an instruction.
//
//===----------------------------------------------------------------------===//

#include "IR/MemRefs.h"
#include "Kernels/Transpose/Methods.h"
#include "Support/Failure.h"

using llvm::Error;

namespace mlir::swz {

/// A tile of `gather` takes all rows up to this many, and for elements that
/// would be slow to gather under a halo, up to the second number.
static constexpr int64_t kShortRows = 160, kShortRowsOfNarrowElements = 256;

/// Up to this many, it takes all columns.
static constexpr int64_t kShortCols = 320;

/// Up to this many columns, a tile needs two cache lines of each output row to
/// have enough work.
static constexpr int64_t kVeryShortCols = 128;

/// The size of a tile that spans a short side. Smaller ones leave too few loads
/// in flight, and larger ones too few blocks on a multiprocessor.
static constexpr int64_t kFlatTileBytes = 8192;

/// The input that a thread of `gather` loads: two chunks, or three of bytes.
static constexpr int64_t kBytesPerThread = 32, kBytesPerThreadOfBytes = 48;
static constexpr int64_t kFewestGatherThreads = 128;

/// `blocks` wastes the part of a tile that lies past the edge, so tiles must be
/// this full. Large matrices of halves are slow to gather, and tolerate more.
static constexpr int64_t kFullPercent = 90, kFullPercentOfHalves = 75;

/// In tiles: a matrix this narrow and this tall is walked along its rows, and a
/// very tall one in bands, whose input stays in the L2 cache.
static constexpr int64_t kNarrowGrid = 32, kTallGrid = 256;
static constexpr int64_t kVeryTallGrid = 512, kBandHeight = 128;

/// The tile and the block of the textbook kernels.
static constexpr int64_t kTextbookSide = 32, kTextbookThreads = 256;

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
  if (options.threads < 0 || options.threads > kMaxBlockThreads ||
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
            std::clamp<int64_t>(llvm::bit_floor<uint64_t>(threads), kWarpLanes,
                                kMaxBlockThreads));
}

/// The same when rows of the output are unaligned. With its halo, the tile is a
/// power of two high, which keeps it free of conflicts.
static void chooseBlocksWithHalo(TransposeShape &shape) {
  int64_t side = getBlockSide(shape), halo = shape.sector;
  // The tile is twice as large, unless it is of bytes, which take too many
  // registers. It grows sideways if its neighbours there share its cache lines.
  bool isWide = shape.elementBytes > 1 && shape.cols >= 2 * side &&
                shape.cols * shape.elementBytes % kLineBytes;
  bool isTall = shape.elementBytes > 1 ? !isWide : 2 * shape.cols <= side;
  int64_t width = (isWide ? 2 : 1) * side;
  setIfZero(shape.tileCols, shape.cols <= width
                                ? shape.cols
                                : balance(shape.cols, width, halo));
  setIfZero(shape.tileRows, (isTall ? 2 : 1) * side - halo);
  int64_t blocks =
      (shape.tileRows + halo) / shape.chunk * (shape.tileCols / shape.chunk);
  setIfZero(shape.threads, std::clamp<int64_t>(roundUp(blocks, kWarpLanes),
                                               kWarpLanes, kMaxBlockThreads));
}

static int64_t getShortRows(const TransposeShape &shape) {
  return shape.elementBytes == 1 ||
                 (shape.elementBytes == 2 && !shape.hasWholeSectors())
             ? kShortRowsOfNarrowElements
             : kShortRows;
}

static void chooseGatherTile(TransposeShape &shape) {
  int64_t bytes = shape.elementBytes, rows = shape.rows, cols = shape.cols;
  int64_t line = kLineBytes / bytes, small = kFlatTileBytes / bytes;
  // A short side goes into the tile whole, which makes that array contiguous.
  auto getLongSide = [&](int64_t size, int64_t wanted, int64_t fewestLines) {
    int64_t lines = std::max<int64_t>(llvm::bit_floor<uint64_t>(wanted / line),
                                      fewestLines);
    return balance(size, lines * line, line);
  };
  shape.tileRows = rows;
  shape.tileCols = cols;
  if (rows * cols <= 2 * small) {
    shape.tileRows *= std::max<int64_t>(small / (rows * cols), 1);
  } else if (cols <= rows && cols <= kShortCols) {
    shape.tileRows = bytes == 1 ? getLongSide(rows, small / cols, 1)
                                : getLongSide(rows, small / 2 / cols,
                                              cols <= kVeryShortCols ? 2 : 1);
  } else if (rows <= getShortRows(shape)) {
    shape.tileCols = getLongSide(cols, (bytes == 1 ? 2 : 1) * small / rows,
                                 rows <= kShortRows ? 2 : 1);
  } else {
    // Stores are whole sectors anyway, so the bytes go to long input rows.
    shape.tileRows = bytes >= 4 ? 2 * line : line;
    shape.tileCols = balance(cols, (bytes > 1 ? 4 : 2) * line, shape.chunk);
  }
}

/// Lanes gather from rows that are a store apart. For narrow elements, the
/// pitch decides which width spreads them over the banks.
static int64_t getStoreBytes(const TransposeShape &shape) {
  int64_t rows = shape.rows, cols = shape.cols, chunk = shape.chunk;
  if (shape.elementBytes > 1)
    return shape.elementBytes == 8 ||
                   (shape.elementBytes == 2 && cols % chunk == 0)
               ? 16
               : 8;
  // Rows of bytes that start inside a word spread over the banks by themselves,
  // as long as lanes stay one word apart.
  bool startsInsideWords = cols % kBankBytes;
  if (shape.tileRows >= rows)
    return rows > kShortRows && startsInsideWords ? 4 : 16;
  if (shape.tileCols >= cols)
    return startsInsideWords || (rows % chunk && cols % chunk == 0) ? 4 : 16;
  if (cols % 2)
    return 4;
  return rows % chunk ? 8 : 16;
}

static void chooseGather(TransposeShape &shape) {
  if (!shape.tileRows)
    chooseGatherTile(shape);
  // About two loads for each thread, and up to four where a thread has much
  // arithmetic to share among them. Past five, ptxas no longer keeps them all
  // in flight, and the speed drops by a quarter.
  uint64_t bytes = shape.tileRows * shape.tileCols * shape.elementBytes;
  uint64_t threads =
      shape.elementBytes <= 2 && shape.tileRows >= shape.rows
          ? llvm::bit_floor(bytes / kBytesPerThread)
          : llvm::PowerOf2Ceil(bytes / (shape.elementBytes == 1
                                            ? kBytesPerThreadOfBytes
                                            : kBytesPerThread));
  setIfZero(shape.threads, std::clamp<int64_t>(threads, kFewestGatherThreads,
                                               kMaxBlockThreads));
  setIfZero(shape.storeBytes, getStoreBytes(shape));
}

static bool suitsBlocks(const TransposeShape &shape) {
  if (shape.cols % shape.chunk || shape.storeBytes ||
      shape.tileRows % shape.chunk || shape.tileCols % shape.chunk)
    return false;
  int64_t side = getBlockSide(shape), rows = shape.rows, cols = shape.cols;
  if (shape.hasWholeSectors()) {
    int64_t fewestPercent =
        shape.elementBytes == 2 && std::min(rows, cols) > kShortCols
            ? kFullPercentOfHalves
            : kFullPercent;
    return fewestPercent * roundUp(rows, side) * roundUp(cols, side) <=
           100 * rows * cols;
  }
  // Gathering under this pitch takes a swizzle for every element, which narrow
  // ones cannot afford. A run that is aligned in the tile needs it only once.
  if (shape.elementBytes > 2 || rows <= getShortRows(shape))
    return false;
  if (shape.elementBytes == 2)
    return cols >= side;
  return rows % shape.chunk ? cols > shape.chunk : cols > kShortCols;
}

/// Walking down the columns writes the output in order, and is best for most
/// shapes. In a tall matrix, a block's neighbours to the side would come too
/// late to share its cache lines and DRAM pages.
static int64_t getBandHeight(const TransposeShape &shape) {
  int64_t down = ceilDiv(shape.rows, shape.tileRows),
          across = ceilDiv(shape.cols, shape.tileCols);
  if (across > 1 && across <= kNarrowGrid && down > kTallGrid)
    return 1;
  return across > 1 && down > kVeryTallGrid ? kBandHeight
                                            : TransposeOptions::kWholeColumns;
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
    if (shape.method == TransposeMethod::Gather)
      chooseGather(shape);
    else if (shape.hasWholeSectors())
      chooseBlocks(shape, getBlockSide(shape));
    else
      chooseBlocksWithHalo(shape);
  } else if (shape.variant == TransposeVariant::Tma) {
    // Two tiles share the memory.
    chooseBlocks(shape,
                 getBlockSide(shape) / (shape.elementBytes <= 2 ? 2 : 1));
  } else {
    setIfZero(shape.tileRows, kTextbookSide);
    setIfZero(shape.tileCols, kTextbookSide);
    setIfZero(shape.threads, kTextbookThreads);
    setIfZero(shape.bandHeight, 1);
  }
  setIfZero(shape.bandHeight, getBandHeight(shape));
  return static_cast<const TransposeOptions &>(shape);
}

} // namespace mlir::swz

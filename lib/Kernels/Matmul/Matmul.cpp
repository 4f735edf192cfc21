//===- Matmul.cpp - Choosing a matrix product for a shape -----------------===//

#include "Kernels/Matmul/Variants.h"
#include "Kernels/TileGrid.h"
#include "Layout/Hardware.h"
#include "swz/Layout/Failure.h"

namespace mlir::swz {

std::pair<Int, Int> getOutputCorner(KernelBuilder &b,
                                    const MatmulOptions &options) {
  // Blocks that run together share rows of A and columns of B in the L2 cache.
  constexpr int64_t kBandHeight = 16;
  TileGrid grid{1, options.m / options.tileM, options.n / options.tileN,
                kBandHeight};
  TileGrid::Tile at =
      grid.locate(b.name("block", b.getBlockId(b.getI32Type())));
  Int top = b.name("top", at.row * options.tileM);
  return {top, b.name("left", at.col * options.tileN)};
}

/// The size of an element of A or B.
static constexpr int64_t kOperandBytes = 2;

/// The cycles that the busiest multiprocessor of an H100 needs for each slice
/// of K with `mma.sync`: those of its tensor cores, plus the wavefronts of
/// shared memory. A larger tile has fewer wavefronts for each product, but
/// divides less evenly among the multiprocessors. `benchmarks/matmul.py
/// --tiles` times the choice that follows beside the other tiles.
static int64_t estimateSliceCycles(const MatmulOptions &options, int64_t tileM,
                                   int64_t tileN) {
  constexpr int64_t kProductsPerCycle = 2048;
  WarpPatch patch(tileM, tileN);
  int64_t stored = tileM + tileN,
          loaded = patch.warps * (patch.rows + patch.cols);
  int64_t cycles = tileM * tileN * kMmaSide / kProductsPerCycle +
                   (stored + loaded) * kMmaSide * kOperandBytes / kBankRowBytes;
  int64_t blocks = options.m / tileM * (options.n / tileN);
  return ceilDiv(blocks, Gpu::getH100().multiprocessors) * cycles;
}

namespace {

/// One of M, N and K, and the tile's side along it.
struct MatmulSide {
  StringRef name;
  int64_t size;
  int64_t &tile;
  /// The size is a multiple of `step`. The other three bound the tile's side:
  /// only a user can choose one above `preferred`.
  int64_t step, smallest, preferred, largest;

  /// The given side, or else those that the generator may choose, longest
  /// first.
  SmallVector<int64_t> listTiles() const {
    if (tile)
      return {tile};
    SmallVector<int64_t> tiles;
    for (int64_t side = preferred; side >= smallest; side /= 2)
      if (size % side == 0)
        tiles.push_back(side);
    return tiles;
  }
};

} // namespace

static void completeMmaSyncOptions(MatmulOptions &options,
                                   ArrayRef<MatmulSide> sides) {
  SmallVector<int64_t> heights = sides[0].listTiles(),
                       widths = sides[1].listTiles();
  int64_t least = INT64_MAX;
  for (int64_t height : heights)
    for (int64_t width : widths)
      if (int64_t cycles = estimateSliceCycles(options, height, width);
          cycles < least) {
        least = cycles;
        options.tileM = height;
        options.tileN = width;
      }

  // The stages get 96 KiB, which a block can have on every GPU from sm_80 on.
  // Two such blocks fit on an H100's multiprocessor. If it has more to run,
  // they get 72 KiB, so that three fit.
  constexpr int64_t kBytesForTwo = 96 << 10, kBytesForThree = 72 << 10;
  int64_t blocks = options.m / options.tileM * (options.n / options.tileN);
  int64_t bytes = blocks > 2 * Gpu::getH100().multiprocessors ? kBytesForThree
                                                              : kBytesForTwo;
  int64_t depth = bytes / kOperandBytes / (options.tileM + options.tileN);
  // Deep stages save barriers. Three stages are enough to hide global memory's
  // latency under a large tile, and a fourth is added if it fits.
  constexpr int64_t kFewestStages = 3, kAlwaysDepth = 64;
  int64_t deepest =
      std::max(depth / std::max(options.stages, kFewestStages), kAlwaysDepth);
  if (!options.tileK)
    options.tileK = static_cast<int64_t>(llvm::MinAlign(
        sides[2].listTiles().front(), llvm::bit_floor<uint64_t>(deepest)));
  if (!options.stages)
    options.stages =
        std::clamp(depth / options.tileK, kFewestStages, kFewestStages + 1);
}

llvm::Expected<OwningOpRef<ModuleOp>>
generateMatmul(const MatmulOptions &given) {
  MatmulOptions options = given;
  if (!isa_and_present<Float16Type, BFloat16Type>(options.elementType))
    return fail("the element type must be f16 or bf16");
  if (!options.resultType)
    options.resultType = options.elementType;
  if (options.resultType != options.elementType && !options.resultType.isF32())
    return fail("the result type must be the element type or f32");

  bool isWgmma = options.variant == MatmulVariant::Wgmma;
  using Sides = std::array<MatmulSide, 3>;
  Sides sides =
      isWgmma ? Sides{{{"m", options.m, options.tileM, 64, 64, 128, 128},
                       {"n", options.n, options.tileN, 64, 64, 256, 256},
                       {"k", options.k, options.tileK, 64, 64, 64, 128}}}
              : Sides{{{"m", options.m, options.tileM, 64, 16, 128, 256},
                       {"n", options.n, options.tileN, 64, 32, 128, 256},
                       {"k", options.k, options.tileK, 32, 32, 256, 256}}};
  for (const MatmulSide &side : sides) {
    constexpr int64_t kMaxSize = 1 << 20;
    if (side.size < 1 || side.size > kMaxSize || side.size % side.step)
      return fail("{0} must be a multiple of {1}, up to {2}, but is {3}",
                  side.name, side.step, kMaxSize, side.size);
    if (!side.tile)
      continue;
    if (side.tile < side.smallest || side.tile > side.largest ||
        !llvm::isPowerOf2_64(side.tile) || side.size % side.tile)
      return fail("the tile's {0} must be a power of two from {1} to {2} that "
                  "divides {3}, but is {4}",
                  side.name, side.smallest, side.largest, side.size, side.tile);
  }
  if (options.tileM * options.tileN > int64_t{128} * 256)
    return fail("the accumulators of a tile larger than 128x256 do not fit in "
                "registers");
  if (options.stages && (options.stages < 2 || options.stages > 8))
    return fail("there can be 2 to 8 stages");
  if (options.tileM && options.tileN &&
      !llvm::isInt<32>(options.m / options.tileM * (options.n / options.tileN)))
    return fail("a grid has at most 2^31 - 1 blocks; use a larger tile");

  if (!isWgmma) {
    completeMmaSyncOptions(options, sides);
    return generateMmaSyncMatmul(options);
  }
  for (const MatmulSide &side : sides)
    side.tile = side.listTiles().front();
  if (!options.stages)
    options.stages = 4;
  return generateWgmmaMatmul(options);
}

} // namespace mlir::swz

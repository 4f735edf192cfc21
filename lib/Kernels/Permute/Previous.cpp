//===- Previous.cpp - The planner with fitted constants -------------------===//
//
// It makes the default plans until the table of weights has been judged.
//
//===----------------------------------------------------------------------===//

#include "Kernels/KernelBuilder.h"
#include "Kernels/Permute/Offsets.h"
#include "Kernels/Permute/Tiles.h"
#include "Layout/Hardware.h"
#include "Search/Counting.h"
#include "Search/LayoutSearch.h"
#include "swz/Layout/BankModel.h"
#include "swz/Layout/Failure.h"

#include <cmath>

using llvm::Error;

namespace mlir::swz::permute::previous {

/// The most that the L2 cache fetches at once.
inline constexpr double kFetchBytes = 256;

/// How the blocks go through the input or the output. All fields are in bytes.
struct Stream {
  double total = 0;
  /// The average length of a run, and the alignment of each run's address.
  double run = 0, alignment = 0;
  /// The part of a run that a warp moves with one instruction.
  double piece = 0;
  /// The contiguous length that the tiles in flight at one time cover together.
  double window = 0;
  /// The traffic between a tile and the later tile that continues its runs.
  double distance = 0;

  /// The fraction of runs that do not start at a multiple of `unit` bytes.
  double getMisfit(double unit) const {
    return std::max(1 - alignment / unit, 0.0);
  }
  /// Like `getMisfit`, for the first whole sector of each run.
  double getSectorMisfit(double unit) const {
    return std::min(getMisfit(unit), 1 - kSectorBytes / unit);
  }
};

struct Workload {
  explicit Workload(const PermuteGeometry &g);

  double blocks = 1, warps = 0;
  int64_t sharedBytes = 0;
  Stream in, out;
  /// The fractions of output runs, and of warps' stores, that end inside a
  /// sector.
  double splitRuns = 0, splitPieces = 0;
  /// Whether threads transpose what they load from global memory, unstaged.
  bool transposesLoads = false;
  /// Whether the ends of output runs are stored element by element.
  bool hasEnds = false;
  /// For the method `Blocks`, the fraction of a cache line that the loads of
  /// one row of the tile leave unused.
  double shortLoads = 0;
  /// Whether both arrays fit in the L2 cache, and whether the cache should
  /// fetch more of the input than a load asks for.
  bool isCached = false, prefetches = false;
  /// Counts for one thread. `roundTrips` is how often it waits for global
  /// memory.
  double instructions = 0, stagedLoads = 0, gathers = 0, stores = 0;
  int64_t registers = 0, roundTrips = 1;
  /// Whether ptxas has to be limited to `registers`.
  bool limitsRegisters = false;
  /// Counts for one warp: the cache lines that it accesses in global memory,
  /// and its wavefronts in shared memory if there are no conflicts.
  double lines = 0, wavefronts = 0;
};

/// The tiles along `axis`, with a typical extent if that is dynamic.
double countTilesBefore(const PermuteGeometry &g, unsigned axis);

/// The estimated time of a plan.
struct PermuteCost {
  Workload work;
  /// The ratio of the wavefronts in shared memory to the ideal number.
  double conflicts = 1;
  /// In microseconds: the time to move the bytes, to execute the blocks, and to
  /// launch. The first two overlap, unless the arrays fit in the L2 cache.
  double memory = 0, blocks = 0, launch = 0, total = 0;
};

PermuteCost estimateBefore(const PermuteGeometry &g, double conflicts = 1);

struct CostedPlan {
  PermuteGeometry geometry;
  PermuteCost cost;
};

/// Picks `lanesAlong`, the padding and the swizzle of a staged `plan`. The
/// search for a swizzle is skipped if the plan cannot take less time than
/// `rival` microseconds.
void chooseSharedLayoutBefore(CostedPlan &plan, double rival);

/// Checks the method, the threads and the store width that the user has given.
llvm::Error checkSettings(const PermuteProblem &problem);

/// Up to `count` plans for a `problem` that has elements and passes
/// `checkSettings`, best first.
llvm::Expected<std::vector<CostedPlan>>
findPlansBefore(const PermuteProblem &problem, size_t count);

/// The loads, the stores, the shared tile and the cost of `plan`, for a user.
std::string explain(const CostedPlan &plan);

/// Roughly the bytes of all tiles that a GPU works on at once.
static constexpr double kWindowBytes = 8 << 20;

/// The share of the L2 cache that the two arrays can fill and still stay there.
static constexpr double kCacheShare = 0.64;

/// In instructions: a quotient and a remainder by a power of two, by another
/// constant, and by a run-time number.
static constexpr double kBitField = 2, kMagicDivision = 4, kDivision = 22;

/// ptxas aims for this many registers, and keeps about five vectors of loads in
/// flight with them.
static constexpr int64_t kRegisters = 32, kLoadedBytes = 80;

static double toReal(int64_t number) { return static_cast<double>(number); }

double countTilesBefore(const PermuteGeometry &g, unsigned axis) {
  const Size &extent = g.problem->axes[axis].extent;
  double side = toReal(g.tile[axis]), tiles = extent.getTypical() / side;
  if (extent.isStatic())
    return std::ceil(tiles);
  // On average the last tile is half empty. Charge that waste as if the dynamic
  // extent were `kShortExtent`.
  constexpr double kShortExtent = 100;
  auto factor = toReal(extent.factor);
  return tiles *
         (1 + std::max(side - factor, 0.0) / (2 * kShortExtent * factor));
}

/// Finds the tile that continues a tile's runs in `side`. Returns the axis
/// along which it lies, and its distance in tiles.
static std::optional<std::pair<unsigned, double>>
findNeighbour(const PermuteGeometry &g, const TileSide &side) {
  if (!side.run.empty() && countTilesBefore(g, side.run.back()) > 1)
    return std::pair(side.run.back(), 1);
  for (auto [number, axis] : llvm::enumerate(g.problem->axes)) {
    if (axis.inStride == side.length && countTilesBefore(g, number) > 1)
      return std::pair(number, 1);
    for (const Carry &carry : axis.carries)
      if (carry.inStride == side.length)
        return std::pair(number, std::ceil(carry.period.getTypical() /
                                           toReal(g.tile[number])));
  }
  return std::nullopt;
}

static Stream describeStream(const PermuteGeometry &g, const TileSide &side,
                             double blocks) {
  const PermuteProblem &problem = *g.problem;
  bool isInput = &side == &g.in;
  double bytes = toReal(isInput ? problem.sourceBytes : problem.targetBytes);
  Stream stream{problem.elements.getTypical() * bytes, bytes,
                toReal(side.alignment) * bytes};
  auto getSide = [&](unsigned axis) {
    return problem.axes[axis].extent.getTypical() / countTilesBefore(g, axis);
  };
  for (unsigned axis : side.run)
    stream.run *= getSide(axis);

  auto neighbour = findNeighbour(g, side);
  stream.distance =
      stream.total / blocks * (neighbour ? neighbour->second : blocks);
  SmallVector<double> reach(g.tile.size(), 1);
  double left = kWindowBytes * blocks / stream.total;
  for (unsigned axis : g.order) {
    double steps = countTilesBefore(g, axis);
    reach[axis] = std::clamp<double>(left, 1, steps);
    left /= steps;
    if (neighbour && neighbour->first == axis)
      neighbour.reset();
    if (neighbour)
      stream.distance *= steps;
  }

  stream.window = bytes;
  Size next = 1;
  for (unsigned index = 0; index < reach.size(); ++index) {
    unsigned number = isInput ? problem.inputOrder[index] : index;
    const Axis &axis = problem.axes[number];
    if (isInput && (!(axis.inStride == next) || !axis.carries.empty()))
      break;
    stream.window *= getSide(number) * reach[number];
    if (reach[number] < countTilesBefore(g, number) - 0.5)
      break;
    next = next * axis.extent;
  }
  return stream;
}

/// The instructions that split a number into `digits`, and scale them.
static double getSplitCost(ArrayRef<TileDigit> digits) {
  double cost = 0;
  for (const TileDigit &digit : digits)
    cost += 2 + (&digit == &digits.back()           ? 0
                 : llvm::isPowerOf2_64(digit.radix) ? kBitField
                                                    : kMagicDivision);
  return cost;
}

/// The instructions with which a thread addresses and moves its vectors of
/// `side`, not counting gathers.
static double getWalkCost(const PermuteGeometry &g, const TileSide &side) {
  double checks =
      toReal(llvm::count_if(llvm::concat<const unsigned>(side.run, side.rows),
                            [&](unsigned axis) { return g.hasEdge(axis); }));
  constexpr double kAccess = 3;
  return getSplitCost(side.threadDigits) +
         toReal(side.steps) * (kAccess + checks);
}

/// The instructions that the swizzle adds to each gather.
static double getSwizzleCost(const PermuteGeometry &g) {
  if (!g.encoding)
    return 0;
  // The swizzle is one XOR only if adding a unit's distance never carries.
  if (g.isRegular && g.in.isAligned() &&
      llvm::isPowerOf2_64(
          g.getSourceStride(g.runDigits.front().axis).value_or(0)))
    return 2;
  constexpr double kWholeSwizzle = 7, kFurtherShift = 3;
  size_t shifts = std::max<size_t>(g.encoding->getTerms().size(), 1);
  return kWholeSwizzle + kFurtherShift * static_cast<double>(shifts - 1);
}

/// The instructions of one thread in an average block. With `slowest`, those in
/// the slowest block, which is what a small input waits for.
static double countInstructions(const PermuteGeometry &g, bool slowest) {
  const PermuteProblem &problem = *g.problem;
  constexpr double kPrologue = 12;
  double count = kPrologue + getWalkCost(g, g.out);
  for (auto [number, axis] : llvm::enumerate(problem.axes))
    if (countTilesBefore(g, number) > 1)
      count += 2 + (axis.extent.isStatic() ? kMagicDivision : kDivision);
  if (g.isStaged())
    count += getWalkCost(g, g.in) + toReal(g.in.steps);

  double steps = toReal(g.out.steps), units = toReal(g.out.width / g.unit);
  // Gathered pieces that are narrower than a word must be packed into
  // registers.
  double packing =
      units > 1 && g.unit * problem.sourceBytes < kBankBytes ? 0.75 : 0;
  count += steps * units *
               (1 + packing * toReal(g.transposedRows) + getSwizzleCost(g)) +
           steps * toReal(g.transposedRows - 1) * 3;
  if (problem.source != problem.target)
    count += steps * toReal(g.out.width);
  int64_t alongRun = 1, rests = 1;
  for (const TileDigit &digit : g.out.stepDigits)
    if (digit.axis == g.getVectorAxis()) {
      alongRun *= digit.radix;
      if (digit.scale * g.out.width % g.getPeriod())
        rests *= digit.radix;
    }
  int64_t phases = std::max<int64_t>(
      std::min(g.out.steps / alongRun, g.out.cut / g.out.alignment), 1);
  double carries = 3 * toReal(problem.axes[g.out.run.back()].carries.size());
  double locating =
      getSplitCost(g.runDigits) - 1 + (g.hasSourceCarries() ? carries : 0);
  count += carries * (2 + 3 * toReal(g.in.steps));
  count += toReal(phases) *
           (6 + toReal(rests) * locating * (g.isRegular ? 1 : units));
  if (g.ends.steps)
    count +=
        (g.hasHalo && !slowest
             ? std::min(1.0, 2 / countTilesBefore(g, g.out.run.back()))
             : 1) *
        (16 + locating + getWalkCost(g, g.ends) + 6 * toReal(g.ends.steps));
  constexpr double kLastElements = 50;
  return count + (g.overhangs && slowest ? kLastElements : 0);
}

/// The cache lines that a warp touches if each lane moves `laneBytes`, and
/// contiguous bytes come in runs of `run`.
static double countLines(int64_t laneBytes, double run = kLineBytes) {
  return std::clamp<double>(toReal(kWarpLanes * laneBytes) /
                                std::min<double>(run, kLineBytes),
                            1, kWarpLanes);
}

/// Fills in `work` for the method `Blocks`, in which each thread that loads
/// holds a square of elements in its registers.
static void describeBlocks(Workload &work, const PermuteGeometry &g) {
  constexpr double kPrologue = 45;
  constexpr int64_t kOtherRegisters = 24, kWords = 4;
  double chunk = toReal(g.loadWidth);
  double vectors = toReal(g.countSquares()) * chunk / toReal(g.threads);
  // Narrow elements need `prmt` instructions to be transposed, and to be
  // shifted into aligned vectors.
  double shuffles = chunk > kWords ? kWords * std::log2(chunk / kWords) : 0;
  work.instructions =
      kPrologue + vectors * (2 * shuffles + (g.out.isAligned() ? 8 : 24));
  work.stagedLoads = vectors;
  // Elements of a word or more are transposed at no cost.
  if (chunk <= kWords)
    work.gathers = vectors;
  if (g.out.isAligned() && work.isCached && chunk <= kWords) {
    // With so few registers, all blocks of a cached input can be resident.
    work.registers = kRegisters;
    work.limitsRegisters = true;
  } else if (!g.out.isAligned() && g.problem->sourceBytes == 1) {
    // For unaligned rows of 1-byte elements, ptxas may otherwise use so few
    // registers that the occupancy is too high.
    constexpr int64_t kByteRegisters = 96;
    work.registers = kByteRegisters;
    work.limitsRegisters = true;
  } else {
    work.registers = kOtherRegisters + kWords * g.loadWidth;
  }
  work.roundTrips = ceilDiv(g.countSquares(), g.threads);
  work.sharedBytes = g.box[0] * g.box[1] * g.problem->sourceBytes;
  work.in.piece = toReal(g.tile[1] * g.problem->sourceBytes);
  work.shortLoads = std::max(1 - work.in.piece / kLineBytes, 0.0);
  work.out.piece = std::min(work.out.run, toReal(kWarpLanes * kMaxAccessBytes));
  work.lines = vectors * (countLines(kMaxAccessBytes, work.in.piece) +
                          countLines(kMaxAccessBytes, work.out.piece));
  work.wavefronts =
      vectors * (g.out.isAligned() ? 2 : 3) * countLines(kMaxAccessBytes);
}

/// Whether a larger fetch brings bytes that another block will soon ask for.
static bool gainsByPrefetch(const Stream &in) {
  return in.alignment < kFetchBytes && in.window >= 8 * kFetchBytes &&
         in.distance < kWindowBytes / 2;
}

Workload::Workload(const PermuteGeometry &g)
    : warps(toReal(g.threads) / kWarpLanes),
      transposesLoads(!g.isStaged() && g.transposedRows > 1),
      hasEnds(g.ends.steps > 0) {
  const PermuteProblem &problem = *g.problem;
  for (unsigned axis = 0; axis < g.tile.size(); ++axis)
    blocks *= countTilesBefore(g, axis);
  in = describeStream(g, g.in, blocks);
  out = describeStream(g, g.out, blocks);
  isCached =
      problem.elements.isStatic() &&
      in.total + out.total <= kCacheShare * toReal(Gpu::getH100().cacheBytes);
  prefetches = !isCached && gainsByPrefetch(in);
  splitRuns = out.getMisfit(kSectorBytes) /
              (g.hasHalo ? countTilesBefore(g, g.out.run.back()) : 1);
  int64_t units = g.out.steps * (g.out.width / g.unit);
  gathers = toReal(units);
  stores = toReal(g.out.steps * g.transposedRows);
  if (g.method == PermuteMethod::Blocks) {
    describeBlocks(*this, g);
    return;
  }
  if (!g.hasHalo && !g.snaps)
    splitPieces = out.getMisfit(kSectorBytes);
  instructions = countInstructions(g, isCached);
  int64_t heldWords =
      g.transposedRows * g.out.width * problem.sourceBytes / kBankBytes;
  registers = std::max(kRegisters, kRegisters / 2 + heldWords);
  // Limit the registers in two cases. With a few more, only one large block
  // would fit on a multiprocessor, which is twice as slow. And the blocks for
  // an input that fits in the L2 cache might need a second wave.
  constexpr int64_t kLargeBlock = 768;
  limitsRegisters = registers == kRegisters &&
                    (g.threads > kLargeBlock ||
                     (isCached && g.isStaged() && g.transposedRows > 1 &&
                      problem.source == problem.target));
  // If all steps gather bytes from the same swizzled offsets, ptxas loads every
  // byte before it packs the first, and so uses too many registers.
  constexpr int64_t kSwizzledByteRegisters = 40;
  if (g.encoding && g.hasHalo && problem.sourceBytes == 1 &&
      g.in.alignment >= kMaxAccessBytes && !limitsRegisters) {
    registers = kSwizzledByteRegisters;
    limitsRegisters = true;
  }
  sharedBytes = g.sharedElements * problem.sourceBytes;

  int64_t bytes = problem.sourceBytes, gathered = g.getGatherWidth() * bytes;
  int64_t along = std::clamp<int64_t>(
      g.lanesAlong ? g.lanesAlong : g.out.vectors, 1, kWarpLanes);
  int64_t stored = g.out.width * problem.targetBytes;
  out.piece = std::min(out.run, toReal(along * stored));
  int64_t piece = kWarpLanes * g.in.width * bytes;
  if (!g.isStaged())
    piece = problem.axes.front().inStride == 1
                ? std::min(g.tile[0], along * g.out.width) * bytes
                : kWarpLanes / along * gathered;
  in.piece = std::min(in.run, toReal(piece));

  roundTrips =
      g.isStaged()
          ? ceilDiv(g.in.steps * std::max(g.in.width * bytes, kBankBytes),
                    kLoadedBytes)
          : ceilDiv(units * std::max(gathered, kBankBytes), kLoadedBytes);
  roundTrips = std::max<int64_t>(roundTrips, 1);
  lines = stores * countLines(stored, out.run);
  if (!g.isStaged()) {
    lines += gathers *
             countLines(g.transposedRows > 1 ? gathered : g.out.width * bytes,
                        in.piece);
    return;
  }
  stagedLoads = toReal(g.in.steps);
  lines += stagedLoads * countLines(g.in.width * bytes, in.run);
  wavefronts = stagedLoads * countLines(g.in.width * bytes) +
               gathers * countLines(gathered);
}

static constexpr double kCyclesPerMicrosecond = 1700;
static constexpr double kMegabyte = 1e6;

namespace {

/// The part of a workload that one multiprocessor runs.
struct Share {
  Share(const Workload &work, double conflicts, const Gpu &gpu);

  /// Its number of blocks: on average, and on the busiest multiprocessor.
  double average, blocks;
  /// How many blocks are resident at once, and the waves in which they run.
  double resident, waves;
  double warps;
  /// `excess` is the wavefronts that conflicts add for one warp, and
  /// `blockWavefronts` all wavefronts of one block.
  double excess, blockWavefronts;
};

} // namespace

static double countResident(const Workload &work, Gpu gpu) {
  // The constants were fitted without rounding up a block's shared memory.
  gpu.sharedGranule = 1;
  return static_cast<double>(gpu.countResidentBlocks(
      std::lround(work.warps * kWarpLanes), work.sharedBytes, work.registers));
}

Share::Share(const Workload &work, double conflicts, const Gpu &gpu)
    : average(work.blocks / static_cast<double>(gpu.multiprocessors)),
      blocks(std::ceil(average)), resident(countResident(work, gpu)),
      waves(std::max(blocks / resident, 1.0)), warps(blocks * work.warps),
      excess(work.wavefronts * (conflicts - 1)),
      blockWavefronts(work.warps * (work.lines + work.wavefronts + excess)) {}

/// The chance that the L2 cache evicts a sector before the next tile needs it.
static double getEviction(const Stream &stream) {
  constexpr double kHalfLifeBytes = 24 * kMegabyte;
  return stream.distance / (stream.distance + kHalfLifeBytes);
}

/// The overhead of reading from DRAM, as a fraction of the input's size.
static double getReadWaste(const Workload &work) {
  // Penalties in bytes: for any run, for a run that starts inside an L2 fetch,
  // and for reading twice the pair of sectors that two runs share.
  constexpr double kRun = 9.6, kMisfit = 11, kReread = 80;
  constexpr double kShortLoads = 0.16, kTransposedLoads = 0.077;
  const Stream &in = work.in;
  double perRun = kRun +
                  (work.prefetches ? 0 : kMisfit * in.getMisfit(kFetchBytes)) +
                  kReread * in.getMisfit(2 * kSectorBytes) * getEviction(in);
  return perRun / in.run + kShortLoads * work.shortLoads +
         (work.transposesLoads ? kTransposedLoads : 0);
}

/// The overhead of writing to DRAM, as a fraction of the output's size.
static double getWriteWaste(const Workload &work) {
  // Penalties in bytes: for a run that starts inside an L2 fetch, and inside a
  // sector. Both cost more if the data is evicted to DRAM before the
  // neighbouring tile has written the rest.
  constexpr double kMisfit = 3.6, kLateMisfit = 75, kSplit = 54,
                   kLateSplit = 850;
  // Penalties in bytes for each store of a warp, and for one that ends inside a
  // sector.
  constexpr double kPiece = 4.8, kSplitPiece = 7;
  // DRAM is faster if more of a page is written at about the same time.
  constexpr double kScatter = 2;
  const Stream &out = work.out;
  double late = getEviction(out);
  double perRun =
      out.getSectorMisfit(kFetchBytes) * (kMisfit + kLateMisfit * late) +
      work.splitRuns * (kSplit + kLateSplit * late);
  return perRun / out.run +
         (kPiece + kSplitPiece * work.splitPieces) / out.piece +
         kScatter / std::sqrt(out.window);
}

/// Estimates a kernel whose arrays exceed the L2 cache. Its memory traffic and
/// its computation overlap, so the larger of the two counts most.
static void estimateInDram(PermuteCost &cost, const Gpu &gpu) {
  const Workload &work = cost.work;
  Share share(work, cost.conflicts, gpu);

  // Two penalties. Crowding: at a high occupancy, simultaneous DRAM accesses
  // are further apart. Solitude: with one resident block, loads and stores do
  // not overlap.
  constexpr double kPerMegabyte = 0.323, kCrowdingPerByte = 4.1e-7,
                   kSolitude = 0.013;
  double bytes = work.in.total * (1 + getReadWaste(work)) +
                 work.out.total * (1 + getWriteWaste(work));
  cost.memory =
      kPerMegabyte * bytes / kMegabyte *
      (1 + kCrowdingPerByte * share.resident * work.in.total / work.blocks +
       kSolitude / (share.resident * share.resident));

  // Shared memory is carved out of the L1 cache. If it takes too much, the
  // cache has too little space for the loads in flight.
  constexpr double kLargeCarveOut = 196 << 10, kStarved = 1.25;
  if (share.resident *
          static_cast<double>(work.sharedBytes + gpu.reservedSharedBytes) >
      kLargeCarveOut)
    cost.memory *= kStarved;

  // A load that a barrier waits for is as costly as this many instructions.
  constexpr double kStagedLoad = 11;
  double instructions = work.instructions + kStagedLoad * work.stagedLoads;
  // The cycles for which an instruction, a wavefront and a conflict each hold
  // up all other warps.
  constexpr double kInstruction = 0.06, kWavefront = 0.16, kConflict = 0.57;
  double busy =
      share.warps / kCyclesPerMicrosecond *
      (kInstruction * instructions +
       kWavefront * (work.lines + work.wavefronts) + kConflict * share.excess);
  // A block lasts for one round trip to memory, plus its own work.
  constexpr double kRoundTrip = 0.75, kCyclesPerInstruction = 5;
  double life = kRoundTrip +
                (kCyclesPerInstruction * instructions + share.blockWavefronts) /
                    kCyclesPerMicrosecond;
  constexpr double kBlockStart = 0.047, kLaunch = 1.5;
  cost.blocks = std::hypot(busy, share.waves * life,
                           kBlockStart * work.blocks /
                               static_cast<double>(gpu.multiprocessors));
  cost.launch = kLaunch;
  cost.total = cost.launch +
               std::cbrt(std::pow(cost.memory, 3) + std::pow(cost.blocks, 3));
}

/// Estimates a kernel whose arrays fit in the L2 cache. It is too short for its
/// memory traffic and its computation to overlap, so their times add up.
static void estimateInCache(PermuteCost &cost, const Gpu &gpu) {
  const Workload &work = cost.work;
  Share share(work, cost.conflicts, gpu);

  // Penalties in bytes: for a run that starts inside a cache line, and inside a
  // sector.
  constexpr double kMisfit = 21, kSplit = 160;
  constexpr double kPerMegabyte = 0.107, kTransposedLoads = 0.63;
  const Stream &in = work.in, &out = work.out;
  double read = kMisfit * in.getMisfit(kLineBytes) / in.run +
                (work.transposesLoads ? kTransposedLoads : 0);
  double written =
      (kMisfit * out.getSectorMisfit(kLineBytes) + kSplit * work.splitRuns) /
      out.run;
  cost.memory = kPerMegabyte *
                (in.total * (1 + read) + out.total * (1 + written)) / kMegabyte;

  // Costs in cycles. The first three limit throughput, so they count for every
  // warp. The last two are latencies.
  constexpr double kLine = 0.16, kWavefront = 0.33, kGather = 0.25;
  constexpr double kInstruction = 0.34, kOwnWavefront = 1.3;
  double cycles =
      share.warps * (kLine * work.lines + kWavefront * work.wavefronts +
                     kGather * work.gathers) +
      kInstruction * work.instructions +
      kOwnWavefront * share.blockWavefronts * share.waves;
  // Costs in microseconds of waking the multiprocessors, and of starting
  // blocks, warps and a second wave.
  constexpr double kWaking = 0.067, kBlockStart = 0.0039, kWarpStart = 0.019,
                   kSecondWave = 0.053;
  double starting =
      kWaking * std::min(share.average, 1.0) + kBlockStart * share.average +
      kWarpStart * std::sqrt(share.warps) + (share.waves > 1 ? kSecondWave : 0);
  // Costs in microseconds of one thread's loads and stores. Its first
  // `kFreeLoads` loads overlap, and so are free.
  constexpr double kLoad = 0.024, kFreeLoads = 4, kStore = 0.004, kEnds = 0.086;
  double steps = kLoad * std::max(work.stagedLoads - kFreeLoads, 0.0) +
                 kStore * work.stores + (work.hasEnds ? kEnds : 0);
  cost.blocks = cycles / kCyclesPerMicrosecond + starting + steps;
  constexpr double kLaunch = 1;
  cost.launch = kLaunch;
  cost.total = cost.launch + cost.memory + cost.blocks;
}

/// The fraction by which to raise or lower the estimate, so that the safer of
/// two plans with nearly equal times wins.
static double getRisk(const PermuteGeometry &g, const PermuteCost &cost) {
  constexpr double kConflicts = 0.003, kCachedConflicts = 0.01;
  double risk = cost.conflicts <= 1  ? 0
                : cost.work.isCached ? kCachedConflicts
                                     : kConflicts;
  // Prefer kernels whose accesses are all 16 bytes wide: they are fast on every
  // GPU.
  constexpr double kWholeVectors = -0.015;
  if (g.method == PermuteMethod::Blocks && cost.work.splitRuns == 0 &&
      !cost.work.isCached)
    risk += kWholeVectors;
  // Prefer small tiles along a dynamic axis, which may be short at run time.
  constexpr double kPerDoubling = 0.005;
  for (auto [axis, side] : llvm::zip(g.problem->axes, g.tile))
    if (!axis.extent.isStatic() && side > axis.extent.factor)
      risk += kPerDoubling * (std::log2(side) - std::log2(axis.extent.factor));
  return risk;
}

PermuteCost estimateBefore(const PermuteGeometry &g, double conflicts) {
  PermuteCost cost{Workload(g), conflicts};
  (cost.work.isCached ? estimateInCache : estimateInDram)(cost, Gpu::getH100());
  cost.total *= 1 + getRisk(g, cost);
  return cost;
}

/// Adds the requests to shared memory that a few warps make for `side`.
static void addRequests(SearchProblem &problem, const BlockTile &tile,
                        const TileSide &side) {
  constexpr int64_t kSampledWarps = 3;
  const PermuteGeometry &g = tile.g;
  bool isInput = &side == &g.in;
  int64_t units = isInput ? 1 : side.width / g.unit;
  // If `isRegular`, all units of a vector have the same conflicts under a
  // padding, and nearly so under a swizzle. So two of them are enough.
  int64_t sampled = g.isRegular ? std::min<int64_t>(units, 2) : units;
  int64_t warps = llvm::divideCeilSigned(side.activeThreads, kWarpLanes);
  for (int64_t sample = 0; sample < kSampledWarps && side.steps; ++sample) {
    std::vector<WarpRequest> requests(
        sampled,
        {isInput ? AccessKind::Store : AccessKind::Load,
         (isInput ? side.width : g.getGatherWidth()) * problem.elementBytes});
    for (unsigned lane = 0; lane < kWarpLanes; ++lane) {
      ThreadWalk walk(tile, side, sample % warps * kWarpLanes + lane);
      ThreadWalk::Vector vector = walk.get(sample % side.steps);
      if (!vector.exists().is(1))
        continue;
      for (auto [index, request] : llvm::enumerate(requests)) {
        request.mask |= 1U << lane;
        request.offsets[lane] =
            vector
                .sourceOffsets[index * (units - 1) /
                               std::max<int64_t>(sampled - 1, 1)]
                .getConstant()
                .value_or(0) *
            problem.elementBytes;
      }
    }
    for (const WarpRequest &request : requests)
      if (request.mask)
        problem.patterns.push_back(
            {request, static_cast<double>(side.steps * units) /
                          static_cast<double>(sampled)});
  }
}

/// The requests of the first block, with a typical extent for each dynamic one.
static SearchProblem getRequests(const PermuteGeometry &g) {
  BlockTile tile(g, 0, [](const Size &size) {
    constexpr int64_t kTypicalExtent = 1024;
    return Int(size.factor) * (size.isStatic() ? 1 : kTypicalExtent);
  });
  SearchProblem problem{{g.sharedElements}, g.problem->sourceBytes, g.in.width};
  addRequests(problem, tile, g.in);
  addRequests(problem, tile, g.out);
  return problem;
}

void chooseSharedLayoutBefore(CostedPlan &plan, double rival) {
  const PermuteProblem &problem = *plan.geometry.problem;
  const PermuteGeometry given = plan.geometry;
  plan.cost.total = INFINITY;
  auto isBetter = [&](const PermuteCost &cost) {
    return cost.total < plan.cost.total;
  };
  auto estimateWith = [](const PermuteGeometry &g, double wavefronts,
                         double ideal) {
    return estimateBefore(g, std::max(wavefronts / std::max(ideal, 1.0), 1.0));
  };

  // With each of these values of `lanesAlong`, a warp writes whole cache lines.
  int64_t line = kBankRowBytes / (given.storeWidth * problem.targetBytes);
  SmallVector<PlanSettings, 3> shapes;
  for (int64_t lanes : {int64_t{0}, 2 * line, line})
    if (!lanes || (lanes < std::min<int64_t>(given.out.vectors, kWarpLanes) &&
                   !given.out.rows.empty()))
      shapes.emplace_back(given).lanesAlong = lanes;

  constexpr int64_t kPaddings = 4;
  for (PlanSettings settings : shapes)
    for (; settings.padding < (given.in.rows.empty() ? 1 : kPaddings);
         ++settings.padding) {
      PermuteGeometry g(problem, settings);
      if (g.padding &&
          g.sharedElements * problem.sourceBytes > kMaxStaticSharedBytes)
        break;
      SearchProblem requests = getRequests(g);
      double ideal = countIdealWavefronts(requests);
      double wavefronts =
          countWavefronts(requests, [](int64_t offset) { return offset; });
      if (PermuteCost cost = estimateWith(g, wavefronts, ideal); isBetter(cost))
        plan = {g, cost};
      if (wavefronts <= ideal)
        break;
    }

  // The search for a swizzle is slow, so it runs only where a conflict-free
  // layout would make this plan the best.
  for (const PlanSettings &settings : shapes) {
    PermuteGeometry g(problem, settings);
    g.encoding = XorMap();
    if (PermuteCost least = estimateBefore(g);
        !isBetter(least) || least.total > rival)
      continue;
    SearchProblem requests = getRequests(g);
    SearchSpace space{{{0}}};
    space.toBeat = plan.cost.total;
    // Kernels are generated just in time, so the solver gets a small budget.
    space.solverWork = kSolverWork / 32;
    Proposals found =
        searchLayouts(requests, space, [&](const Proposal &proposal) {
          g.encoding = proposal.layout.getXorMap();
          return estimateWith(g, proposal.wavefronts, proposal.ideal).total;
        });
    for (const Proposal &proposal : found.layouts)
      if (!proposal.layout.getExtraElements() &&
          proposal.cost < plan.cost.total) {
        g.encoding = proposal.layout.getXorMap();
        plan = {g, estimateWith(g, proposal.wavefronts, proposal.ideal)};
        break;
      }
  }
}

using Method = PermuteMethod;
using Plans = std::vector<CostedPlan>;

/// Limits on a thread's steps, which are unrolled. The second is for a tile
/// that the user gives.
static constexpr int64_t kMaxSteps = 32, kMaxGivenSteps = 2048;

/// How many tiles go on to the second round, and staged plans to the third.
static constexpr size_t kGoodTiles = 48, kLayouts = 20;

static int64_t getWidestLoad(const PermuteProblem &problem) {
  return std::min(problem.alignment, kMaxAccessBytes) / problem.sourceBytes;
}

static int64_t getWidestStore(const PermuteProblem &problem) {
  return std::min(problem.outputAlignment, kMaxAccessBytes) /
         problem.targetBytes;
}

/// Sorts `plans` by cost. Plans of equal cost keep their order.
static void sortByCost(Plans &plans) {
  std::vector<std::pair<double, size_t>> keys;
  for (auto [index, plan] : llvm::enumerate(plans))
    keys.emplace_back(plan.cost.total, index);
  llvm::sort(keys);
  Plans sorted;
  sorted.reserve(plans.size());
  for (size_t index : llvm::make_second_range(keys))
    sorted.push_back(std::move(plans[index]));
  plans = std::move(sorted);
}

/// Picks the order in which blocks take tiles: the output's, the input's, or
/// one that starts with an axis of each.
static void chooseOrder(CostedPlan &plan) {
  PermuteGeometry g = plan.geometry;
  auto isCut = [&](unsigned axis) { return countTilesBefore(g, axis) > 1; };
  auto out = llvm::filter_to_vector(llvm::seq<unsigned>(g.tile.size()), isCut);
  auto in = llvm::filter_to_vector(g.problem->inputOrder, isCut);
  if (g.problem->bandHeight || in == out)
    return;
  auto consider = [&](ArrayRef<unsigned> first) {
    SetVector<unsigned> order(first.begin(), first.end());
    order.insert_range(llvm::seq<unsigned>(g.tile.size()));
    g.order.assign(order.begin(), order.end());
    if (PermuteCost cost = estimateBefore(g); cost.total < plan.cost.total)
      plan = {g, cost};
  };
  consider(in);
  if (out.size() > 2) {
    consider({out[0], in[0]});
    consider({in[0], out[0]});
  }
}

/// A plan for `tile` with typical settings, by which tiles can be compared.
static CostedPlan guessPlan(const PermuteProblem &problem, const Sides &tile,
                            Method method) {
  constexpr int64_t kBytesPerThread = 32, kNarrowStore = 4;
  int64_t threads = std::clamp<int64_t>(
      roundUp(llvm::product_of(tile) * problem.sourceBytes / kBytesPerThread,
              kWarpLanes),
      kWarpLanes, kMaxBlockThreads);
  PlanSettings settings{tile, method, threads, getWidestLoad(problem),
                        getWidestStore(problem)};
  // For a transpose, a band height of 1 means the order of the input.
  if (problem.bandHeight == 1)
    settings.order = problem.inputOrder;
  else
    settings.band = problem.bandHeight;
  PermuteGeometry g(problem, settings);
  if (!g.isRegular || !g.out.isAligned())
    settings.storeWidth = std::min(settings.storeWidth, kNarrowStore);
  settings.hasHalo = g.canHaveHalo();
  if (method == Method::Direct)
    settings.transposedRows = std::min(g.getMaxTransposedRows(), kNarrowStore);
  if (method == Method::Blocks)
    settings.storeWidth = settings.loadWidth;
  g = {problem, settings};
  return {g, estimateBefore(g)};
}

static bool isFeasible(const PermuteGeometry &g, const Workload &work) {
  const PermuteProblem &problem = *g.problem;
  if (work.blocks > INT32_MAX && problem.elements.isStatic())
    return false;
  int64_t steps = g.method == Method::Blocks
                      ? 0
                      : std::max({g.in.steps, g.out.steps, g.ends.steps});
  if (!problem.tile.empty())
    return steps <= kMaxGivenSteps && work.sharedBytes <= kMaxSharedBytes;
  // Every GPU gives a block this much shared memory, and this many registers.
  constexpr int64_t kSharedBytes = 64 << 10, kRegisters = 64 << 10;
  if (g.method == Method::Blocks)
    return work.sharedBytes <= kSharedBytes &&
           (problem.threads || work.registers * g.threads <= kRegisters);
  return steps <= kMaxSteps && work.roundTrips == 1 &&
         work.sharedBytes <= kMaxStaticSharedBytes;
}

static SmallVector<int64_t> listBlockSizes(const PermuteGeometry &g) {
  if (g.problem->threads)
    return {g.problem->threads};
  // Among these sizes, 672 is the largest of which three blocks fit on a
  // multiprocessor.
  if (g.method != Method::Blocks)
    return {64, 128, 256, 384, 512, 672, 1024};
  // A thread for each square, or two. For aligned rows of 1-byte elements, the
  // second is not worth the registers that it takes.
  int64_t loaders = roundUp(g.countSquares(), kWarpLanes);
  SmallVector<int64_t> sizes{std::min(loaders, kMaxBlockThreads)};
  if (g.problem->sourceBytes > 1 || !g.out.isAligned())
    sizes.push_back(std::min(2 * loaders, kMaxBlockThreads));
  return sizes;
}

/// The ways to load and store the tile of `guess`, with stores of `width`.
static std::vector<PlanSettings> listSettings(const PermuteGeometry &guess,
                                              int64_t width) {
  const PermuteProblem &problem = *guess.problem;
  if (guess.method == Method::Blocks)
    return {guess};
  std::set<int64_t> loadWidths{guess.loadWidth};
  if (guess.isStaged())
    loadWidths.insert(std::min(guess.loadWidth, guess.in.alignment));
  std::vector<PlanSettings> all;
  for (int64_t loadWidth : loadWidths) {
    PlanSettings plain = guess;
    plain.loadWidth = loadWidth;
    plain.storeWidth = width;
    plain.hasHalo = false;
    plain.transposedRows = 1;
    PermuteGeometry g(problem, plain);
    for (int64_t rows = 1; rows <= g.getMaxTransposedRows(); rows *= 2)
      all.emplace_back(plain).transposedRows = rows;
    if (g.canHaveHalo())
      all.emplace_back(plain).hasHalo = true;
    if (g.out.alignment * problem.targetBytes < kSectorBytes)
      all.emplace_back(plain).snaps = true;
  }
  return all;
}

static SmallVector<int64_t> listStoreWidths(const PermuteGeometry &guess) {
  const PermuteProblem &problem = *guess.problem;
  if (problem.storeBytes)
    return {problem.storeBytes / problem.targetBytes};
  int64_t widest = getWidestStore(problem);
  SmallVector<int64_t> widths{widest};
  while (guess.method != Method::Blocks && widths.back() > 1 &&
         widths.back() > std::min(guess.out.alignment, widest / 2))
    widths.push_back(widths.back() / 2);
  return widths;
}

/// Calls `visit` with each feasible plan that stores `width` at a time.
static void forEachPlan(const PermuteGeometry &guess, int64_t width,
                        function_ref<void(CostedPlan)> visit) {
  const PermuteProblem &problem = *guess.problem;
  for (PlanSettings &settings : listSettings(guess, width)) {
    int64_t previous = 0;
    for (int64_t threads : listBlockSizes(guess)) {
      settings.threads = threads;
      PermuteGeometry g(problem, settings);
      // Warps that would have nothing to do are not launched.
      settings.threads =
          roundUp(std::max({g.in.activeThreads, g.out.activeThreads,
                            g.ends.activeThreads}),
                  kWarpLanes);
      if (!problem.threads && g.method != Method::Blocks &&
          settings.threads < threads)
        g = {problem, settings};
      if (std::exchange(previous, g.threads) == g.threads)
        continue;
      if (PermuteCost cost = estimateBefore(g); isFeasible(g, cost.work))
        visit({std::move(g), cost});
    }
  }
}

/// Why `method` cannot solve `problem`, or an empty string if it can.
static StringRef findObstacle(const PermuteProblem &problem, Method method) {
  if (method == Method::Staged &&
      !(problem.axes[problem.inputOrder.front()].inStride == 1))
    return "only an input with an axis of stride 1 can be staged";
  if (method != Method::Blocks && method != Method::Tma)
    return "";
  int64_t chunk = kMaxAccessBytes / problem.sourceBytes;
  if (!problem.isTranspose() || problem.axes[1].extent.factor % chunk ||
      getWidestLoad(problem) < chunk || getWidestStore(problem) < chunk)
    return "the method 'blocks' takes only a batch of dense, static matrices, "
           "aligned to 16 bytes and with input rows of a multiple of that, "
           "and no conversion";
  if (problem.storeBytes && problem.storeBytes < kMaxAccessBytes)
    return "the method 'blocks' stores 16 bytes at a time";
  for (auto [axis, side] :
       llvm::zip(problem.inputOrder, llvm::reverse(problem.tile)))
    if (axis < 2
            ? !side || (side % chunk && side < problem.axes[axis].extent.factor)
            : side != 1)
      return "the method 'blocks' needs a tile of one matrix, whose sides are "
             "multiples of 16 bytes";
  return "";
}

/// A cached input limits a thread to 32 registers. With a whole square of
/// 4-byte elements in them, ptxas waits for the first load before it issues the
/// last. So each thread of the `Blocks` plan `g` then gets half a square.
/// `benchmarks/transpose.py --small` has such inputs.
static void halveCachedSquares(PermuteGeometry &g, const Workload &work) {
  if (!g.problem->threads && g.problem->sourceBytes == kBankBytes &&
      work.limitsRegisters)
    g.threads = listBlockSizes(g).back();
}

/// A guess for each tile and method, best first.
static llvm::Expected<Plans> guessPlans(const PermuteProblem &problem) {
  std::set<Tile> tiles;
  if (problem.tile.empty()) {
    for (const Tile &tile : listTiles(problem))
      if (llvm::all_of(
              problem.join(tile.first, tile.count).axes[tile.first].carries,
              [](const Carry &carry) { return carry.period.isStatic(); }))
        tiles.insert(tile);
  } else {
    llvm::Expected<Tile> tile = readTile(problem);
    if (!tile)
      return tile.takeError();
    tiles.insert(*tile);
  }
  Plans guesses;
  for (Method method : {Method::Blocks, Method::Direct, Method::Staged}) {
    if (!problem.allows(method) || !findObstacle(problem, method).empty())
      continue;
    for (const Tile &tile : method == Method::Blocks && problem.tile.empty()
                                ? listBlockTiles(problem)
                                : tiles)
      guesses.push_back(
          guessPlan(problem.join(tile.first, tile.count), tile.sides, method));
  }
  sortByCost(guesses);
  // Only the best guesses try other orders of blocks. Few of the rest would
  // come near the top in any order.
  for (CostedPlan &guess : MutableArrayRef(guesses).take_front(4 * kGoodTiles))
    chooseOrder(guess);
  sortByCost(guesses);
  return guesses;
}

llvm::Expected<Plans> findPlansBefore(const PermuteProblem &problem,
                                      size_t count) {
  llvm::Expected<Plans> guesses = guessPlans(problem);
  if (!guesses)
    return guesses.takeError();

  // Conflicts depend most on the width of a store, so each tile's best plan for
  // each width is kept.
  Plans plans;
  size_t tiles = 0;
  for (const CostedPlan &guess : *guesses) {
    size_t before = plans.size();
    for (int64_t width : listStoreWidths(guess.geometry)) {
      size_t own = plans.size();
      forEachPlan(guess.geometry, width, [&](CostedPlan plan) {
        if (plans.size() == own)
          plans.push_back(std::move(plan));
        else if (plan.cost.total < plans.back().cost.total)
          plans.back() = std::move(plan);
      });
    }
    if (plans.size() > before && ++tiles >= std::max(kGoodTiles, count))
      break;
  }
  if (plans.empty())
    return fail("no such kernel fits the limits: {0} bytes of shared memory "
                "for a block, {1} loads or stores for a thread, and 2^31 - 1 "
                "blocks; change the tile or the threads",
                kMaxSharedBytes, kMaxGivenSteps);

  // Counting conflicts is slow, so it is done only for the best few staged
  // plans. The other staged plans are dropped: without their conflicts, their
  // estimates are too low.
  sortByCost(plans);
  Plans finalists;
  size_t layouts = 0;
  for (CostedPlan &plan : plans) {
    double rival =
        finalists.size() < count ? INFINITY : finalists.back().cost.total;
    if (plan.cost.total >= rival)
      break;
    if (plan.geometry.method == Method::Staged) {
      if (++layouts > std::max(count, kLayouts))
        continue;
      chooseSharedLayoutBefore(plan, rival);
    }
    if (plan.geometry.method == Method::Blocks)
      halveCachedSquares(plan.geometry, plan.cost.work);
    finalists.push_back(std::move(plan));
    sortByCost(finalists);
    if (finalists.size() > count)
      finalists.pop_back();
  }
  return finalists;
}

llvm::Expected<std::vector<PermuteGeometry>>
findGeometries(const PermuteProblem &problem, size_t count) {
  llvm::Expected<Plans> plans = findPlansBefore(problem, count);
  if (!plans)
    return plans.takeError();
  std::vector<PermuteGeometry> all;
  for (auto &[g, cost] : *plans) {
    g.registers = cost.work.limitsRegisters ? cost.work.registers : 0;
    all.push_back(g);
  }
  return all;
}

} // namespace mlir::swz::permute::previous

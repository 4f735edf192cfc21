//===- Workload.cpp - What a plan asks of the GPU -------------------------===//
//
// The numbers of instructions here were read off the SASS for sm_90. None of
// them is fitted.
//
//===----------------------------------------------------------------------===//

#include "Kernels/Permute/Workload.h"

#include "Kernels/KernelBuilder.h"
#include "Layout/Hardware.h"
#include "swz/Layout/BankModel.h"

#include <cmath>

namespace mlir::swz::permute {

/// Roughly the bytes of all tiles that a GPU works on at once.
static constexpr double kWindowBytes = 8 << 20;

/// The most that the L2 cache fetches at once.
static constexpr double kFetchBytes = 256;

/// In instructions: a quotient and a remainder by a constant, and by a run-time
/// number.
static constexpr double kMagicDivision = 4, kDivision = 22;

/// The registers for addresses and predicates, and the number that ptxas aims
/// for if it has no limit.
static constexpr int64_t kOtherRegisters = 16, kUsualRegisters = 32;

static double toReal(int64_t number) { return static_cast<double>(number); }

/// The ratio of whole tiles to `extent`, if the last tile is half empty.
static double getPadding(double extent, double side, double step) {
  return std::max(1 + std::max(side - step, 0.0) / (2 * extent), side / extent);
}

double countTiles(const PermuteGeometry &g, unsigned axis) {
  const Size &extent = g.problem->axes[axis].extent;
  double side = toReal(g.tile[axis]), typical = g.problem->getTypical(extent);
  if (extent.isStatic())
    return std::ceil(typical / side);
  return std::max(
      typical / side * getPadding(typical, side, toReal(extent.factor)), 1.5);
}

/// Finds the tile that continues a tile's runs in `side`. Returns the axis
/// along which it lies, and its distance in tiles.
static std::optional<std::pair<unsigned, double>>
findNeighbour(const PermuteGeometry &g, const TileSide &side) {
  if (!side.run.empty() && countTiles(g, side.run.back()) > 1)
    return std::pair(side.run.back(), 1);
  for (auto [number, axis] : llvm::enumerate(g.problem->axes)) {
    if (axis.inStride == side.length && countTiles(g, number) > 1)
      return std::pair(number, 1);
    for (const Carry &carry : axis.carries)
      if (carry.inStride == side.length)
        return std::pair(number, std::ceil(g.problem->getTypical(carry.period) /
                                           toReal(g.tile[number])));
  }
  return std::nullopt;
}

static Stream describeStream(const PermuteGeometry &g, const TileSide &side,
                             double blocks) {
  const PermuteProblem &problem = *g.problem;
  bool isInput = &side == &g.in;
  double bytes = toReal(isInput ? problem.sourceBytes : problem.targetBytes);
  double fetched = isInput ? toReal(problem.getFetchedBytes()) : bytes;
  Stream stream{g.problem->getTypical(problem.elements) * fetched, fetched,
                std::max(toReal(side.alignment) * bytes, fetched)};
  auto getSide = [&](unsigned axis) {
    return g.problem->getTypical(problem.axes[axis].extent) /
           countTiles(g, axis);
  };
  for (unsigned axis : side.run)
    stream.run *= getSide(axis);

  auto neighbour = findNeighbour(g, side);
  stream.distance =
      stream.total / blocks * (neighbour ? neighbour->second : blocks);
  SmallVector<double> reach(g.tile.size(), 1);
  double left = kWindowBytes * blocks / stream.total;
  for (unsigned axis : g.order) {
    double steps = countTiles(g, axis);
    reach[axis] = std::clamp<double>(left, 1, steps);
    left /= steps;
    if (neighbour && neighbour->first == axis)
      neighbour.reset();
    if (neighbour)
      stream.distance *= steps;
  }

  stream.window = fetched;
  Size next = isInput ? problem.step : 1;
  for (unsigned index = 0; index < reach.size(); ++index) {
    unsigned number = isInput ? problem.inputOrder[index] : index;
    const Axis &axis = problem.axes[number];
    if (isInput && (!(axis.inStride == next) || !axis.carries.empty()))
      break;
    stream.window *= getSide(number) * reach[number];
    if (reach[number] < countTiles(g, number) - 0.5)
      break;
    next = next * axis.extent;
  }
  return stream;
}

/// How many different misalignments the runs of a thread's steps have.
static double countPhases(const PermuteGeometry &g, const TileSide &side) {
  if (side.isAligned())
    return 1;
  int64_t phases = 1;
  bool isStatic = true;
  for (const TileDigit &digit : side.stepDigits) {
    if (digit.axis == g.getVectorAxis())
      continue;
    const Axis &axis = g.problem->axes[digit.axis];
    const Size &stride = &side == &g.in ? axis.inStride : axis.outStride;
    bool isKnown = stride.isStatic() && axis.carries.empty();
    int64_t cycle = side.cut / static_cast<int64_t>(llvm::MinAlign(
                                   side.cut, digit.scale * stride.factor));
    phases *= isKnown ? std::min(digit.radix, cycle) : digit.radix;
    isStatic &= isKnown;
  }
  return toReal(isStatic ? std::min(phases, side.cut / side.alignment)
                         : phases);
}

/// The instructions with which a thread addresses and moves its vectors of
/// `side`, not counting gathers.
static double countWalk(const PermuteGeometry &g, const TileSide &side) {
  constexpr double kAccess = 3, kPhase = 4, kWideOffset = 3;
  double access = kAccess + (g.problem->elements.isStatic() ? 0 : kWideOffset);
  for (unsigned axis : llvm::concat<const unsigned>(side.run, side.rows))
    access += g.hasEdge(axis);
  return (kMagicDivision + 2) * static_cast<double>(side.threadDigits.size()) +
         kPhase * countPhases(g, side) + access * toReal(side.steps);
}

/// The instructions that find the offsets of `units` units of a stored vector,
/// as in `BlockTile::getDistances`.
static double countLocating(const PermuteGeometry &g, int64_t units) {
  constexpr double kWrap = 4, kComparison = 3;
  SmallVector<Size> periods;
  Size period = 1;
  for (const TileDigit &digit : ArrayRef(g.runDigits).drop_back())
    periods.push_back(period = period * digit.radix);
  if (g.hasSourceCarries())
    for (const Carry &carry : g.problem->axes[g.out.run.back()].carries)
      periods.push_back(period * carry.period);
  double count = 1 + kWrap * static_cast<double>(periods.size());
  bool isShared = false;
  for (const Size &own : periods) {
    bool isLong = own.factor >= (units - 1) * g.unit;
    int64_t comparisons =
        isShared ? 1 : std::min(units, own.isStatic() ? own.factor : units);
    count += units > 1 ? kComparison * toReal(comparisons) : 0;
    isShared |= isLong;
  }
  return count;
}

/// The instructions that the swizzle adds to each gather.
static double countSwizzling(const PermuteGeometry &g) {
  if (!g.encoding)
    return 0;
  // The swizzle is one XOR only if adding a unit's distance never carries.
  if (g.isRegular && g.in.isAligned() &&
      llvm::isPowerOf2_64(
          g.getSourceStride(g.runDigits.front().axis).value_or(0)))
    return 1;
  constexpr double kShiftAndXor = 2;
  size_t shifts = std::max<size_t>(g.encoding->getTerms().size(), 1);
  return 1 + kShiftAndXor * static_cast<double>(shifts);
}

/// The instructions with which a thread finds offsets along output runs, and
/// along a joined axis.
static double countIndexing(const PermuteGeometry &g) {
  int64_t units = g.out.width / g.unit;
  double vectors = countPhases(g, g.out);
  for (const TileDigit &digit : g.out.stepDigits)
    if (digit.axis == g.getVectorAxis() &&
        digit.scale * g.out.width % g.getPeriod())
      vectors *= toReal(digit.radix);
  double count = vectors * countLocating(g, g.isRegular ? 1 : units) +
                 toReal(g.out.steps * units) * countSwizzling(g);
  for (const Carry &carry : g.problem->axes[g.out.run.back()].carries)
    count += (carry.period.isStatic() ? 2 * kMagicDivision : 3 * kDivision) +
             (kMagicDivision + 1) * toReal(g.in.steps);
  return count;
}

/// The instructions of one thread that move whole vectors.
static double countMoving(const PermuteGeometry &g) {
  const PermuteProblem &problem = *g.problem;
  constexpr double kPrologue = 12;
  double count = kPrologue + countWalk(g, g.out);
  for (auto [number, axis] : llvm::enumerate(problem.axes))
    if (countTiles(g, number) > 1)
      count += 2 + (axis.extent.isStatic() ? kMagicDivision : 2 * kDivision);
  // A `prmt` packs or unpacks elements that are narrower than a word.
  double packing = 1 - toReal(std::min(problem.sourceBytes, kBankBytes)) /
                           toReal(kBankBytes);
  if (g.isStaged())
    count += countWalk(g, g.in) +
             toReal(g.in.steps) *
                 (g.scatters ? toReal(g.in.width) * (1 + packing) : 1);
  double steps = toReal(g.out.steps), units = toReal(g.out.width / g.unit);
  double rows = toReal(g.transposedRows);
  if (g.unit * problem.sourceBytes >= kBankBytes)
    packing = 0;
  count += steps * (units * (1 + packing * rows) + 3 * (rows - 1));
  if (problem.source != problem.target)
    count += steps * rows * toReal(g.out.width);
  return count;
}

/// The instructions with which a thread stores the ends of runs.
static double countEnds(const PermuteGeometry &g) {
  constexpr double kPrologue = 8;
  double count = 0;
  for (const TileSide *ends : {&g.heads, &g.tails})
    if (ends->steps)
      count += kPrologue + countLocating(g, 1) + countWalk(g, *ends) +
               2 * toReal(ends->steps);
  return count;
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
  constexpr double kPrologue = 45, kWords = 4;
  double chunk = toReal(g.loadWidth);
  double vectors = toReal(g.countSquares()) * chunk / toReal(g.threads);
  // Narrow elements need `prmt` instructions to be transposed, and to be
  // shifted into aligned vectors.
  double shuffles = chunk > kWords ? kWords * std::log2(chunk / kWords) : 0;
  work.instructions =
      kPrologue + vectors * (shuffles + (g.out.isAligned() ? 8 : 24));
  work.loads = work.gathers = work.stores = vectors;
  work.registers =
      kOtherRegisters + std::lround(kWords * std::min(vectors, chunk));
  work.sharedBytes = g.box[0] * g.box[1] * g.problem->sourceBytes;
  work.in.piece = toReal(g.tile[1] * g.problem->sourceBytes);
  work.out.piece = std::min(work.out.run, toReal(kWarpLanes * kMaxAccessBytes));
  work.lines = vectors * (countLines(kMaxAccessBytes, work.in.piece) +
                          countLines(kMaxAccessBytes, work.out.piece));
  work.wavefronts =
      vectors * (g.out.isAligned() ? 2 : 3) * countLines(kMaxAccessBytes);
}

/// Fills in the loads of `work` for the method `Direct`. `along` lanes store to
/// one run.
static void describeDirect(Workload &work, const PermuteGeometry &g,
                           int64_t along) {
  const PermuteProblem &problem = *g.problem;
  int64_t gathered = g.getGatherWidth() * problem.sourceBytes;
  int64_t fetched = problem.getFetchedBytes();
  int64_t laneBytes = g.getGatherWidth() * fetched;
  int64_t piece = kWarpLanes / along * laneBytes;
  if (problem.inputOrder.front() == 0) {
    laneBytes = g.out.width * fetched;
    piece = std::min(g.tile[0], along * g.out.width) * fetched;
  }
  work.in.piece = std::min(work.in.run, toReal(piece));
  work.loads = work.gathers;
  work.lines += work.loads * countLines(laneBytes, work.in.piece);
  work.registers =
      kOtherRegisters + std::lround(work.loads) * ceilDiv(gathered, kBankBytes);
}

/// Fills in the loads and the shared tile of `work` for the method `Staged`.
static void describeStaged(Workload &work, const PermuteGeometry &g) {
  int64_t bytes = g.problem->sourceBytes, loaded = g.in.width * bytes;
  int64_t along = g.scatters && g.lanesAlong ? g.lanesAlong : kWarpLanes;
  work.sharedBytes = g.sharedElements * bytes;
  work.in.piece = std::min(work.in.run, toReal(along * loaded));
  work.loads = toReal(g.in.steps);
  work.lines += work.loads * countLines(loaded, work.in.piece);
  work.wavefronts =
      work.gathers * countLines(g.getGatherWidth() * bytes) +
      work.loads * (g.scatters ? toReal(g.in.width) * countLines(bytes)
                               : countLines(loaded));
  if (g.scatters)
    work.gathers += work.loads * toReal(g.in.width);
  work.registers =
      kOtherRegisters +
      std::max(g.in.steps * ceilDiv(loaded, kBankBytes),
               g.transposedRows * g.out.width * bytes / kBankBytes);
}

Workload::Workload(const PermuteGeometry &g) {
  for (unsigned axis = 0; axis < g.tile.size(); ++axis)
    blocks *= countTiles(g, axis);
  in = describeStream(g, g.in, blocks);
  out = describeStream(g, g.out, blocks);
  if (g.method == PermuteMethod::Blocks) {
    describeBlocks(*this, g);
    return;
  }
  indexing = countIndexing(g);
  // With a halo, one tile along a run has its head, and one its tail. A short
  // kernel waits for those.
  unsigned last = g.out.run.back();
  double share =
      g.hasHalo && !g.problem->isCached() ? 1 / countTiles(g, last) : 1;
  double ends = countEnds(g);
  instructions = indexing + countMoving(g) + share * ends;
  double fewest =
      g.problem->getShort(g.problem->axes[last].extent) / toReal(g.tile[last]);
  if (!g.problem->axes[last].extent.isStatic())
    shortEnds = ends * std::max(std::min(1.0, 1 / fewest) - share, 0.0);
  gathers = toReal(g.out.steps * (g.out.width / g.unit));
  stores = toReal(g.out.steps * g.transposedRows);
  int64_t along = std::clamp<int64_t>(
      g.lanesAlong && !g.scatters ? g.lanesAlong : g.out.vectors, 1,
      kWarpLanes);
  int64_t stored = g.out.width * g.problem->targetBytes;
  out.piece = std::min(out.run, toReal(along * stored));
  lines = stores * countLines(stored, out.piece);
  if (g.isStaged())
    describeStaged(*this, g);
  else
    describeDirect(*this, g, along);
}

/// A larger fetch pays if it brings bytes that another block will soon ask for.
bool Workload::prefetches(const PermuteProblem &problem) const {
  return !problem.isCached() && in.alignment < kFetchBytes &&
         in.window >= 8 * kFetchBytes && in.distance < kWindowBytes / 2;
}

int64_t countResident(const PermuteGeometry &g, const Workload &work,
                      int64_t registers) {
  // Each of the four schedulers has a quarter of the registers.
  constexpr int64_t kSchedulers = 4;
  Gpu gpu = Gpu::getH100();
  int64_t granule = kSchedulers * kWarpLanes * registers;
  gpu.registers = gpu.registers / granule * granule;
  return gpu.countResidentBlocks(g.threads, work.sharedBytes, registers);
}

/// The fraction of runs that do not start at a multiple of `unit` bytes.
static double getMisfit(const Stream &stream, double unit) {
  return std::max(1 - stream.alignment / unit, 0.0);
}

/// The chance that the L2 cache evicts a sector before the next tile needs it.
static double getEviction(const Stream &stream) {
  return stream.distance /
         (stream.distance + toReal(Gpu::getH100().cacheBytes) / 2);
}

/// The counts of global memory, in millions.
static void countMemory(Counts &counts, const Workload &work,
                        const PermuteGeometry &g, double resident) {
  constexpr double kMillion = 1e6;
  const Stream &in = work.in, &out = work.out;
  double read = in.total / kMillion, written = out.total / kMillion;
  counts.bytes = read + written;

  counts.inputRuns = read / in.run;
  if (!work.prefetches(*g.problem))
    counts.unalignedFetches = counts.inputRuns * getMisfit(in, kFetchBytes);
  counts.unalignedLines = counts.inputRuns * getMisfit(in, kLineBytes);
  // DRAM is read in pairs of sectors, and two runs can share a pair.
  counts.rereads =
      counts.inputRuns * getMisfit(in, 2 * kSectorBytes) * getEviction(in);
  counts.loadPieces = read / in.piece;
  if (!g.isStaged() && g.transposedRows > 1)
    counts.directTransposes = read;

  // A partly written fetch or sector costs more if it is evicted before the
  // neighbouring tile has written the rest.
  counts.outputRuns = written / out.run;
  counts.unalignedWrites =
      counts.outputRuns *
      std::min(getMisfit(out, kFetchBytes), 1 - kSectorBytes / kFetchBytes);
  counts.lateWrites = counts.unalignedWrites * getEviction(out);
  counts.splitSectors = counts.outputRuns * getMisfit(out, kSectorBytes) /
                        (g.hasHalo ? countTiles(g, g.out.run.back()) : 1);
  counts.lateSplitSectors = counts.splitSectors * getEviction(out);
  if (g.heads.steps && !g.hasHalo)
    counts.runsWithEnds = counts.outputRuns;
  counts.storePieces = written / out.piece;
  if (!g.hasHalo && !g.snaps)
    counts.splitPieces = counts.storePieces * getMisfit(out, kSectorBytes);

  // DRAM is faster if more of a page is accessed at about the same time. The
  // more tiles are resident, the further apart simultaneous accesses are.
  counts.scatteredReads = read / std::sqrt(in.window);
  counts.scatteredWrites = written / std::sqrt(out.window);
  counts.crowding = counts.bytes * resident * read / work.blocks;
  // With one resident block, loads and stores do not overlap. With few bytes or
  // few warps resident, too few loads are in flight.
  counts.solitude = counts.bytes / (resident * resident);
  counts.fewLoads = counts.bytes / (resident * read / work.blocks);
  counts.lowOccupancy =
      counts.bytes * (1 - resident * toReal(g.threads / kWarpLanes) /
                              toReal(Gpu::getH100().residentWarps));
  // Shared memory is carved out of the L1 cache. The largest carve-out leaves
  // too little for the loads in flight.
  constexpr double kSecondLargestCarveOut = 196 << 10;
  if (resident * toReal(work.sharedBytes + kFirstSharedAddress) >
      kSecondLargestCarveOut)
    counts.starvation = counts.bytes;
}

Counts Workload::count(const PermuteGeometry &g, double conflicts) const {
  int64_t allotted = g.registers
                         ? g.registers
                         : std::max(kUsualRegisters, roundUp(registers, 8));
  double resident = toReal(countResident(g, *this, allotted));
  Counts counts;
  countMemory(counts, *this, g, resident);

  // How many more tiles there are for each element, if dynamic axes are short.
  double padding = 1;
  for (auto [axis, side] : llvm::zip(g.problem->axes, g.tile))
    if (!axis.extent.isStatic())
      padding *= getPadding(g.problem->getShort(axis.extent), toReal(side),
                            toReal(axis.extent.factor));

  if (g.heads.steps)
    counts.shortRunsWithEnds =
        counts.bytes / toReal(g.problem->targetBytes) * std::log(padding);

  // The work of the busiest multiprocessor.
  counts.blocks = blocks / toReal(Gpu::getH100().multiprocessors);
  counts.imbalance =
      counts.bytes * (std::ceil(counts.blocks) / counts.blocks - 1);
  double warps = toReal(g.threads) / kWarpLanes;
  counts.warps = std::ceil(counts.blocks) * warps;
  counts.instructions = counts.warps * instructions;
  counts.indexing = counts.warps * indexing;
  counts.loads = counts.warps * loads;
  counts.gathers = counts.warps * gathers;
  counts.emptyInstructions =
      counts.instructions * (padding - 1) + counts.warps * padding * shortEnds;
  counts.lines = counts.warps * lines;
  counts.wavefronts = counts.warps * wavefronts;
  counts.conflicts = counts.wavefronts * (conflicts - 1);

  // Resident blocks run in waves. A wave lasts as long as one of its blocks.
  counts.waves = std::max(std::ceil(counts.blocks) / resident, 1.0);
  counts.waveInstructions = counts.waves * instructions;
  counts.waveWavefronts =
      counts.waves * warps * (lines + wavefronts * conflicts);
  counts.waveLoads = counts.waves * loads;
  counts.emptyWaves = counts.waves * (padding - 1);

  // What nothing overlaps: the launch, and the work of the last thread.
  counts.launch = 1;
  counts.threadInstructions = instructions;
  counts.threadLoads = loads;
  counts.threadStores = stores;
  counts.threadLines = lines;
  counts.blockLines = warps * lines;
  counts.ends = g.heads.steps > 0;
  counts.waking = std::min(counts.blocks, 1.0);
  counts.secondWave = counts.waves > 1;

  counts.squares = g.method == PermuteMethod::Blocks;
  counts.alignedSquares =
      g.method == PermuteMethod::Blocks && counts.splitSectors == 0;
  // No more than two such blocks are resident.
  counts.largeBlocks = g.threads > kMaxBlockThreads * 3 / 4;
  counts.staging = g.isStaged();
  counts.scattering = g.scatters;
  counts.swizzling = g.encoding && !g.encoding->getTerms().empty();
  // The four schedulers get different numbers of a block's warps.
  counts.unevenWarps = g.threads % (4 * kWarpLanes) > 0;
  counts.registerCap = g.registers > 0;
  counts.registerPressure =
      g.registers ? std::max(toReal(registers + 8 - g.registers) / 8, 0.0) : 0;
  counts.emptiness = std::log(padding);
  return counts;
}

} // namespace mlir::swz::permute

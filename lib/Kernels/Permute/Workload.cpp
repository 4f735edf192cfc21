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

/// In instructions: a quotient and a remainder by a constant, and by a run-time
/// number.
static constexpr double kMagicDivision = 4, kDivision = 22;

/// The registers for addresses and predicates.
static constexpr int64_t kOtherRegisters = 16;

double getPadding(double extent, double side, double step) {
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

} // namespace mlir::swz::permute

//===- Cost.cpp - The time that a permutation takes -----------------------===//

#include "Kernels/Permute/Planner.h"
#include "Kernels/Transpose/Methods.h"
#include "Layout/Hardware.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace mlir::swz {

// An H100.
static constexpr double kBytesPerMicrosecond = 3e6,
                        kCyclesPerMicrosecond = 1700;
static constexpr double kMultiprocessors = 132, kWarpsIssuedPerCycle = 4;
static constexpr double kResidentThreads = 2048, kResidentBlocks = 32;

/// Transposes reach 0.97 of a copy with runs of 256 bytes, as if each run had
/// this many more.
static constexpr double kRunPenaltyBytes = 8;

/// What a multiprocessor's tiles must hold to keep memory busy.
static constexpr double kBytesInFlight = 48 * 1024;

/// A kernel that waits for memory can use about this share of the issue slots.
static constexpr double kUsableIssue = 0.6;

/// From one instruction of a thread to its next, and the bytes that one
/// multiprocessor moves in a cycle.
static constexpr double kCyclesPerInstruction = 6, kBytesPerCycle = 40;

/// In instructions: a quotient and a remainder by a power of two, by another
/// constant, and by a run-time number.
static constexpr double kBitField = 2, kMagicDivision = 4, kDivision = 22;

double PermuteCost::getTotal() const {
  // The two overlap, but the less so the nearer they are.
  return std::cbrt(std::pow(memory, 3) + std::pow(work, 3)) + tail;
}

static double toReal(int64_t number) { return static_cast<double>(number); }

static double countTiles(const PermuteGeometry &g, unsigned axis) {
  return std::ceil(g.problem->axes[axis].extent.getTypical() /
                   toReal(g.tile[axis]));
}

/// The bytes in an average run of `side`.
static double getRunBytes(const PermuteGeometry &g, const TileSide &side,
                          int64_t bytes) {
  if (side.run.empty())
    return toReal(bytes);
  unsigned last = side.run.back();
  return toReal(side.length / g.tile[last] * bytes) *
         g.problem->axes[last].extent.getTypical() / countTiles(g, last);
}

/// The bytes that memory seems to move for each that is wanted.
static double getOverhead(const PermuteGeometry &g, const TileSide &side,
                          int64_t bytes) {
  double run = getRunBytes(g, side, bytes);
  // Sectors at the ends are shared with other runs. Reading one again may hit
  // in the cache, but each part is written by itself.
  double shared =
      toReal(std::max<int64_t>(kSectorBytes - side.alignment * bytes, 0));
  return (run + kRunPenaltyBytes + (&side == &g.in ? shared / 2 : shared)) /
         run;
}

static double getSplitCost(ArrayRef<TileDigit> digits) {
  double cost = 0;
  for (const TileDigit &digit : digits)
    cost += 2 + (&digit == &digits.back()           ? 0
                 : llvm::isPowerOf2_64(digit.radix) ? kBitField
                                                    : kMagicDivision);
  return cost;
}

/// The instructions of a thread's walk over `side`, but for its gathers.
static double getWalkCost(const PermuteGeometry &g, const TileSide &side) {
  double checks =
      toReal(llvm::count_if(llvm::concat<const unsigned>(side.run, side.rows),
                            [&](unsigned axis) { return g.hasEdge(axis); }));
  constexpr double kAccess = 3, kRealigning = 6;
  return getSplitCost(side.threadDigits) +
         toReal(side.steps) *
             (kAccess + checks + !side.isAligned() * kRealigning);
}

static double countInstructions(const PermuteGeometry &g) {
  const PermuteProblem &problem = *g.problem;
  constexpr double kPrologue = 12;
  double count = kPrologue + getWalkCost(g, g.out);
  for (auto [number, axis] : llvm::enumerate(problem.axes))
    if (countTiles(g, number) > 1)
      count += 2 + (axis.extent.isStatic() ? kMagicDivision : kDivision);
  if (g.isStaged)
    count += getWalkCost(g, g.in) + toReal(g.in.steps);

  double steps = toReal(g.out.steps), units = toReal(g.out.width / g.unit);
  // Units of under a word are packed.
  double packing =
      units > 1 && g.unit * problem.sourceBytes < kBankBytes ? 0.75 : 0;
  // A swizzle is one XOR for each unit only if their distances carry nowhere.
  constexpr double kWholeSwizzle = 3;
  bool addsBits = g.isRegular && g.in.isAligned() &&
                  llvm::isPowerOf2_64(
                      g.getSourceStride(g.runDigits.front().axis).value_or(0));
  double swizzling = !g.encoding ? 0 : addsBits ? 1 : kWholeSwizzle;
  count += steps * units * (1 + packing + swizzling);
  if (problem.source != problem.target)
    count += steps * toReal(g.out.width);
  // Aligned steps along other axes repeat their places in the run.
  double places = steps;
  for (const TileDigit &digit : g.out.stepDigits)
    if (g.out.isAligned() && digit.axis != g.getVectorAxis())
      places /= toReal(digit.radix);
  double locating = getSplitCost(g.runDigits) - 2;
  count += places * locating * (g.isRegular ? 1 : units);
  if (!g.isRegular)
    count += steps * units;
  if (!g.out.isAligned()) {
    constexpr double kEnd = 24;
    count +=
        std::ceil(toReal(2 * g.out.width * g.out.rowCount) /
                  toReal(g.threads)) *
        (kEnd + locating + kMagicDivision * toReal(int64_t(g.out.rows.size())));
  }
  return count;
}

/// Global accesses count too, with a wavefront for each cache line.
static double countWavefronts(const PermuteGeometry &g, double conflicts) {
  const PermuteProblem &problem = *g.problem;
  auto getLines = [](int64_t laneBytes, double runBytes) {
    return std::clamp<double>(kWarpLanes * toReal(laneBytes) /
                                  std::min<double>(runBytes, kLineBytes),
                              1, kWarpLanes);
  };
  int64_t bytes = problem.sourceBytes;
  double gathers = toReal(g.out.steps * (g.out.width / g.unit));
  double stores = toReal(g.out.steps) *
                  getLines(g.out.width * problem.targetBytes,
                           getRunBytes(g, g.out, problem.targetBytes));
  if (!g.isStaged) {
    int64_t kept = problem.axes.front().inStride == 1 ? g.tile[0] : 1;
    return stores +
           gathers * getLines(g.out.width * bytes, toReal(kept * bytes));
  }
  double loads = toReal(g.in.steps);
  return stores +
         loads * getLines(g.in.width * bytes, getRunBytes(g, g.in, bytes)) +
         conflicts * (loads * getLines(g.in.width * bytes, kLineBytes) +
                      gathers * getLines(g.unit * bytes, kLineBytes));
}

PermuteCost estimate(const PermuteGeometry &g, double conflicts) {
  const PermuteProblem &problem = *g.problem;
  PermuteCost cost{1, countInstructions(g), countWavefronts(g, conflicts)};
  for (unsigned axis = 0; axis < g.tile.size(); ++axis)
    cost.blocks *= countTiles(g, axis);

  double elements = problem.elements.getTypical();
  double read = elements * toReal(problem.sourceBytes),
         written = elements * toReal(problem.targetBytes);
  double resident = std::floor(std::min(
      {kResidentBlocks, kResidentThreads / toReal(g.threads),
       kMaxSharedBytes / toReal(g.sharedElements * problem.sourceBytes +
                                kFirstSharedAddress)}));
  double tileBytes = (read + written) / cost.blocks;
  // An input that fits on the GPU at once is all in flight anyway.
  double starving =
      std::min(2 * kBytesInFlight, (read + written) / kMultiprocessors) /
      (resident * tileBytes);
  cost.memory = (read * getOverhead(g, g.in, problem.sourceBytes) +
                 written * getOverhead(g, g.out, problem.targetBytes)) /
                kBytesPerMicrosecond * std::sqrt(std::max(starving, 1.0));

  double cycles =
      toReal(g.threads) / kWarpLanes *
      std::max(cost.instructions / kWarpsIssuedPerCycle, cost.wavefronts);
  cost.work = cost.blocks * cycles /
              (kUsableIssue * kMultiprocessors * kCyclesPerMicrosecond);
  cost.tail = (std::max(cycles, cost.instructions * kCyclesPerInstruction) +
               tileBytes / kBytesPerCycle) /
              kCyclesPerMicrosecond;
  return cost;
}

std::string explain(const CostedPlan &plan) {
  const auto &[g, cost] = plan;
  const PermuteProblem &problem = *g.problem;
  auto describe = [&](const TileSide &side, int64_t bytes, int64_t width) {
    return llvm::formatv("{0} of {1} bytes, {2}aligned, in vectors of {3}",
                         side.rowCount == 1
                             ? "1 run"
                             : std::to_string(side.rowCount) + " runs",
                         side.length * bytes,
                         side.alignment >= width ? "" : "not ", width * bytes)
        .str();
  };
  std::string text = llvm::formatv(
      "Loads: {0}\nStores: {1}\n",
      describe(g.in, problem.sourceBytes, g.isStaged ? g.in.width : g.unit),
      describe(g.out, problem.targetBytes, g.out.width));
  if (g.isStaged)
    text +=
        llvm::formatv("Shared memory: {0} bytes, {1}, read {2} at a time\n",
                      g.sharedElements * problem.sourceBytes,
                      g.encoding ? toString(*g.encoding) : "with no swizzle",
                      g.unit * problem.sourceBytes);
  return text +
         llvm::formatv("Work: {0:F0} blocks; {1:F0} instructions and {2:F0} "
                       "wavefronts for "
                       "each warp\nEstimate for an H100: {3:F1} us, from "
                       "{4:F1} for memory, "
                       "{5:F1} for that work, and {6:F1} for the last block\n",
                       cost.blocks, cost.instructions, cost.wavefronts,
                       cost.getTotal(), cost.memory, cost.work, cost.tail)
             .str();
}

} // namespace mlir::swz

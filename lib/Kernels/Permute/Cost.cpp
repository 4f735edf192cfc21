//===- Cost.cpp - The time that a permutation takes -----------------------===//
//
// Times are in microseconds on an H100. The constants were fitted so that the
// least estimate for an input is one of its fastest plans, there and on an
// H200. They are good for ranking plans, and are no data sheet.
//
//===----------------------------------------------------------------------===//

#include "Kernels/Permute/Planner.h"
#include "Layout/Hardware.h"
#include "swz/Layout/BankModel.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace mlir::swz {

static constexpr double kMultiprocessors = 132, kCyclesPerMicrosecond = 1700;
static constexpr double kMegabyte = 1e6;

namespace {

/// What one multiprocessor gets of a workload.
struct Share {
  Share(const Workload &work, double conflicts);

  /// Its blocks, those that it holds at once, and how often it fills up.
  double blocks, resident, waves;
  double warps;
  /// For one warp: the wavefronts of conflicts. For one block: all wavefronts.
  double excess, blockWavefronts;
};

} // namespace

Share::Share(const Workload &work, double conflicts)
    : blocks(std::ceil(work.blocks / kMultiprocessors)),
      warps(blocks * work.warps), excess(work.wavefronts * (conflicts - 1)),
      blockWavefronts(work.warps * (work.lines + work.wavefronts + excess)) {
  constexpr double kBlocks = 32, kWarps = 64, kRegistersPerLane = 2048;
  int64_t byBytes = (kMaxSharedBytes + kFirstSharedAddress) /
                    (work.sharedBytes + kFirstSharedAddress);
  double warpLimit =
      std::min(kWarps, kRegistersPerLane / static_cast<double>(work.registers));
  resident = std::clamp(std::min(std::floor(warpLimit / work.warps),
                                 static_cast<double>(byBytes)),
                        1.0, kBlocks);
  waves = std::max(blocks / resident, 1.0);
}

/// The chance that the L2 cache drops a sector before the next tile wants it.
static double getEviction(const Stream &stream) {
  constexpr double kHalfLifeBytes = 24 * kMegabyte;
  return stream.distance / (stream.distance + kHalfLifeBytes);
}

/// What reading from DRAM loses, as a share of the input.
static double getReadWaste(const Workload &work) {
  // In bytes: for any run, for one that starts inside a fetch, and for the pair
  // of sectors that it shares with its neighbour, if that is read twice.
  constexpr double kRun = 9.6, kMisfit = 11, kReread = 80;
  constexpr double kShortLoads = 0.16, kTurnedLoads = 0.077;
  const Stream &in = work.in;
  double perRun = kRun +
                  (work.prefetches ? 0 : kMisfit * in.getMisfit(kFetchBytes)) +
                  kReread * in.getMisfit(2 * kSectorBytes) * getEviction(in);
  return perRun / in.run + kShortLoads * work.shortLoads +
         (work.turnsLoads ? kTurnedLoads : 0);
}

/// The same for writing the output.
static double getWriteWaste(const Workload &work) {
  // In bytes: for a run that starts inside a fetch, and inside a sector. Both
  // cost more if they reach DRAM before the neighbour has written the rest.
  constexpr double kMisfit = 3.6, kLateMisfit = 75, kSplit = 54,
                   kLateSplit = 850;
  // For the store of a warp, and for one that ends inside a sector.
  constexpr double kPiece = 4.8, kSplitPiece = 7;
  // DRAM is the faster, the more of a page is written at about one time.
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

/// A long kernel overlaps its parts, so the largest of them counts most.
static void estimateInDram(PermuteCost &cost) {
  const Workload &work = cost.work;
  Share share(work, cost.conflicts);

  // The more that is under way, the further apart the accesses are that DRAM
  // sees together. But a lone block's loads and stores only take turns.
  constexpr double kPerMegabyte = 0.323, kCrowdingPerByte = 4.1e-7,
                   kSolitude = 0.013;
  double bytes = work.in.total * (1 + getReadWaste(work)) +
                 work.out.total * (1 + getWriteWaste(work));
  cost.memory =
      kPerMegabyte * bytes / kMegabyte *
      (1 + kCrowdingPerByte * share.resident * work.in.total / work.blocks +
       kSolitude / (share.resident * share.resident));

  // Shared memory is taken from the L1 cache, which holds the loads in flight.
  constexpr double kLargeCarveOut = 196 << 10, kStarved = 1.25;
  if (share.resident *
          static_cast<double>(work.sharedBytes + kFirstSharedAddress) >
      kLargeCarveOut)
    cost.memory *= kStarved;

  // A load that a barrier waits for is as bad as so many instructions.
  constexpr double kStagedLoad = 11;
  double instructions = work.instructions + kStagedLoad * work.stagedLoads;
  // The cycles for which each of these holds up all other warps.
  constexpr double kInstruction = 0.06, kWavefront = 0.16, kConflict = 0.57;
  double busy =
      share.warps / kCyclesPerMicrosecond *
      (kInstruction * instructions +
       kWavefront * (work.lines + work.wavefronts) + kConflict * share.excess);
  // A block lives for a trip to memory, and for its own work.
  constexpr double kTrip = 0.75, kCyclesPerInstruction = 5;
  double life =
      kTrip + (kCyclesPerInstruction * instructions + share.blockWavefronts) /
                  kCyclesPerMicrosecond;
  constexpr double kBlockStart = 0.047, kLaunch = 1.5;
  cost.blocks = std::hypot(busy, share.waves * life,
                           kBlockStart * work.blocks / kMultiprocessors);
  cost.launch = kLaunch;
  cost.total = cost.launch +
               std::cbrt(std::pow(cost.memory, 3) + std::pow(cost.blocks, 3));
}

/// A short kernel goes through its parts in turn.
static void estimateInCache(PermuteCost &cost) {
  const Workload &work = cost.work;
  Share share(work, cost.conflicts);

  // In bytes for each run: one that starts inside a line, and inside a sector.
  constexpr double kMisfit = 21, kSplit = 160;
  constexpr double kPerMegabyte = 0.107, kTurnedLoads = 0.63;
  const Stream &in = work.in, &out = work.out;
  double read = kMisfit * in.getMisfit(kLineBytes) / in.run +
                (work.turnsLoads ? kTurnedLoads : 0);
  double written =
      (kMisfit * out.getSectorMisfit(kLineBytes) + kSplit * work.splitRuns) /
      out.run;
  cost.memory = kPerMegabyte *
                (in.total * (1 + read) + out.total * (1 + written)) / kMegabyte;

  // In cycles: for what all warps do, and for what a wave waits for.
  constexpr double kLine = 0.16, kWavefront = 0.33, kGather = 0.25;
  constexpr double kInstruction = 0.34, kOwnWavefront = 1.3;
  double cycles =
      share.warps * (kLine * work.lines + kWavefront * work.wavefronts +
                     kGather * work.gathers) +
      kInstruction * work.instructions +
      kOwnWavefront * share.blockWavefronts * share.waves;
  // In microseconds: to wake all multiprocessors, and to start their work.
  constexpr double kWaking = 0.067, kBlockStart = 0.0039, kWarpStart = 0.019,
                   kSecondWave = 0.053;
  double each = work.blocks / kMultiprocessors;
  double starting = kWaking * std::min(each, 1.0) + kBlockStart * each +
                    kWarpStart * std::sqrt(share.warps) +
                    (share.waves > 1 ? kSecondWave : 0);
  // And for the steps of a thread, whose first few loads go at once.
  constexpr double kLoad = 0.024, kFreeLoads = 4, kStore = 0.004, kEnds = 0.086;
  double steps = kLoad * std::max(work.stagedLoads - kFreeLoads, 0.0) +
                 kStore * work.stores + (work.hasEnds ? kEnds : 0);
  cost.blocks = cycles / kCyclesPerMicrosecond + starting + steps;
  constexpr double kLaunch = 1;
  cost.launch = kLaunch;
  cost.total = cost.launch + cost.memory + cost.blocks;
}

/// The estimate cannot tell near plans apart, so the safer of them should win.
static double getRisk(const PermuteGeometry &g, const PermuteCost &cost) {
  constexpr double kConflicts = 0.003, kCachedConflicts = 0.01;
  double risk = cost.conflicts <= 1  ? 0
                : cost.work.isCached ? kCachedConflicts
                                     : kConflicts;
  // Whole vectors all the way are fast on every GPU.
  constexpr double kWholeVectors = -0.015;
  if (g.method == PermuteMethod::Blocks && cost.work.splitRuns == 0 &&
      !cost.work.isCached)
    risk += kWholeVectors;
  // A run-time extent may be too short for the tile.
  constexpr double kPerDoubling = 0.005;
  for (auto [axis, side] : llvm::zip(g.problem->axes, g.tile))
    if (!axis.extent.isStatic() && side > axis.extent.factor)
      risk += kPerDoubling * (std::log2(side) - std::log2(axis.extent.factor));
  return risk;
}

PermuteCost estimate(const PermuteGeometry &g, double conflicts) {
  PermuteCost cost{Workload(g), conflicts};
  (cost.work.isCached ? estimateInCache : estimateInDram)(cost);
  cost.total *= 1 + getRisk(g, cost);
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
      describe(g.in, problem.sourceBytes, g.isStaged() ? g.in.width : g.unit),
      describe(g.out, problem.targetBytes, g.out.width));
  if (g.method == PermuteMethod::Blocks)
    text += llvm::formatv(
        "Shared memory: {0} bytes, swizzled, turned in registers\n",
        cost.work.sharedBytes);
  else if (g.isStaged())
    text +=
        llvm::formatv("Shared memory: {0} bytes, {1}, read {2} at a time\n",
                      g.sharedElements * problem.sourceBytes,
                      g.encoding ? toString(*g.encoding) : "with no swizzle",
                      g.unit * problem.sourceBytes);
  const Workload &work = cost.work;
  text +=
      llvm::formatv("Work: {0:F0} blocks; {1:F0} instructions and {2:F0} "
                    "wavefronts for each warp\n"
                    "Estimate for an H100: {3:F1} us, from {4:F1} for memory, "
                    "{5:F1} for that work, and {6:F1} for the launch\n",
                    work.blocks, work.instructions,
                    work.lines + work.wavefronts * cost.conflicts, cost.total,
                    cost.memory, cost.blocks, cost.launch);
  return text;
}

} // namespace mlir::swz

//===- Counts.cpp - The counts that the cost weighs -----------------------===//

#include "Kernels/KernelBuilder.h"
#include "Kernels/Permute/Workload.h"
#include "Layout/Hardware.h"
#include "swz/Layout/BankModel.h"

#include <cmath>

namespace mlir::swz::permute {

/// The most that the L2 cache fetches at once.
static constexpr double kFetchBytes = 256;

/// The registers that ptxas aims for if it has no cap.
static constexpr int64_t kUsualRegisters = 32;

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
  // DRAM is read in pairs of sectors, and two runs can share a pair.
  counts.rereads =
      counts.inputRuns * getMisfit(in, 2 * kSectorBytes) * getEviction(in);
  counts.loadPieces = read / in.piece;

  // A partly written sector costs more if it is evicted before the
  // neighbouring tile has written the rest.
  double outputRuns = written / out.run;
  counts.unalignedWrites =
      outputRuns *
      std::min(getMisfit(out, kFetchBytes), 1 - kSectorBytes / kFetchBytes);
  counts.splitSectors = outputRuns * getMisfit(out, kSectorBytes) /
                        (g.hasHalo ? countTiles(g, g.out.run.back()) : 1);
  counts.lateSplitSectors = counts.splitSectors * getEviction(out);
  if (g.heads.steps && !g.hasHalo)
    counts.runsWithEnds = outputRuns;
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

  // The work of the busiest multiprocessor.
  counts.blocks = blocks / toReal(Gpu::getH100().multiprocessors);
  double warps = toReal(g.threads) / kWarpLanes;
  counts.warps = std::ceil(counts.blocks) * warps;
  counts.instructions = counts.warps * instructions;
  counts.indexing = counts.warps * indexing;
  counts.loads = counts.warps * loads;
  counts.gathers = counts.warps * gathers;
  counts.emptyInstructions =
      counts.instructions * (padding - 1) + counts.warps * padding * shortEnds;
  counts.wavefronts = counts.warps * wavefronts;
  counts.conflicts = counts.wavefronts * (conflicts - 1);

  // Resident blocks run in waves. A wave lasts as long as one of its blocks.
  counts.waves = std::max(std::ceil(counts.blocks) / resident, 1.0);
  counts.waveWavefronts =
      counts.waves * warps * (lines + wavefronts * conflicts);

  // What nothing overlaps: the launch, and the work of the last thread.
  counts.launch = 1;
  counts.threadInstructions = instructions;
  counts.threadLines = lines;
  counts.blockLines = warps * lines;
  counts.waking = std::min(counts.blocks, 1.0);

  counts.squares = g.method == PermuteMethod::Blocks;
  counts.alignedSquares =
      g.method == PermuteMethod::Blocks && counts.splitSectors == 0;
  // No more than two such blocks are resident.
  counts.largeBlocks = g.threads > kMaxBlockThreads * 3 / 4;
  counts.staging = g.isStaged();
  counts.swizzling = g.encoding && !g.encoding->getTerms().empty();
  // The four schedulers get different numbers of a block's warps.
  counts.unevenWarps = g.threads % (int64_t{4} * kWarpLanes) > 0;
  counts.registerCap = g.registers > 0;
  counts.registerPressure =
      g.registers ? std::max(toReal(registers + 8 - g.registers) / 8, 0.0) : 0;
  counts.emptiness = std::log(padding);
  return counts;
}

} // namespace mlir::swz::permute

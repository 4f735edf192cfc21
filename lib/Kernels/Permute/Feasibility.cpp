//===- Feasibility.cpp - Which plans are possible -------------------------===//

#include "Kernels/KernelBuilder.h"
#include "Kernels/Permute/Planner.h"
#include "Layout/Hardware.h"
#include "swz/Layout/BankModel.h"
#include "swz/Layout/Failure.h"

using llvm::Error;

namespace mlir::swz::permute {

/// Limits on a thread's steps and gathers, which are unrolled. The last is for
/// a tile that the user gives.
static constexpr int64_t kMaxSteps = 40, kMaxGathers = 160,
                         kMaxGivenSteps = 2048;

int64_t getWidestLoad(const PermuteProblem &problem) {
  return std::min(problem.alignment, kMaxAccessBytes) / problem.sourceBytes;
}

int64_t getWidestStore(const PermuteProblem &problem) {
  return std::min(problem.outputAlignment, kMaxAccessBytes) /
         problem.targetBytes;
}

bool fitsRegisters(const PermuteGeometry &g, int64_t registers) {
  // Registers are handed out in units of 8, to groups of four warps.
  return roundUp(g.threads, int64_t{4} * kWarpLanes) * roundUp(registers, 8) <=
         Gpu::getH100().registers;
}

bool isFeasible(const CostedPlan &plan) {
  const auto &[g, work, conflicts, cost] = plan;
  const PermuteProblem &problem = *g.problem;
  if (work.blocks > INT32_MAX && problem.elements.isStatic())
    return false;
  int64_t steps =
      g.method == PermuteMethod::Blocks
          ? 0
          : std::max({g.in.steps, g.out.steps, g.heads.steps, g.tails.steps});
  if (!problem.tile.empty())
    return steps <= kMaxGivenSteps && work.sharedBytes <= kMaxSharedBytes;
  if (!problem.threads && !fitsRegisters(g, work.registers))
    return false;
  // Every GPU gives a block this much shared memory.
  constexpr int64_t kSharedBytes = 64 << 10;
  if (g.method == PermuteMethod::Blocks)
    return work.sharedBytes <= kSharedBytes;
  constexpr int64_t kMostRegisters = 80;
  return steps <= kMaxSteps && work.gathers <= kMaxGathers &&
         work.registers <= kMostRegisters &&
         work.sharedBytes <= kMaxStaticSharedBytes;
}

Error failLimits() {
  return fail("no such kernel fits the limits: {0} bytes of shared memory "
              "for a block, {1} loads or stores for a thread, and 2^31 - 1 "
              "blocks; change the tile or the threads",
              kMaxSharedBytes, kMaxGivenSteps);
}

StringRef findObstacle(const PermuteProblem &problem, PermuteMethod method) {
  if (method == PermuteMethod::Staged &&
      !(problem.axes[problem.inputOrder.front()].inStride == problem.step))
    return "only an input with a static stride of 1 to 32 bytes can be staged";
  if (method != PermuteMethod::Blocks && method != PermuteMethod::Tma)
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

Error checkSettings(const PermuteProblem &problem) {
  if (problem.threads < 0 || problem.threads > kMaxBlockThreads ||
      problem.threads % kWarpLanes)
    return fail("threads must be a multiple of 32, up to 1024");
  int64_t bytes = problem.storeBytes;
  int64_t most = std::min(problem.outputAlignment, kMaxAccessBytes);
  if (bytes && (bytes < problem.targetBytes || bytes > most ||
                !llvm::isPowerOf2_64(bytes)))
    return fail("the store width must be a power of two from {0} to {1} bytes",
                problem.targetBytes, most);
  StringRef obstacle = findObstacle(problem, problem.method);
  if (!obstacle.empty())
    return fail("{0}", obstacle);
  bool isComplete = problem.method != PermuteMethod::Auto &&
                    !problem.tile.empty() && problem.threads && bytes;
  if (!problem.details.empty() && !isComplete)
    return fail("details need a method, a tile, threads and a store width");
  return Error::success();
}

} // namespace mlir::swz::permute

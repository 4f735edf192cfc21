//===- Versions.cpp - Plans that a test at run time picks among -----------===//

#include "Transforms/Copies/Versions.h"

#include "Layout/Hardware.h"
#include "Transforms/Copies/Planner.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::swz {

/// The registers that a thread may fill with loads. Within these limits, a
/// block gets a quarter of the multiprocessor's, so that others fit beside it.
/// A later version gets no more than the first uses.
static constexpr int64_t kMostRegisters = 64, kFewestRegisters = 16;

/// The steps for which testing each patch is no dearer than testing the tile.
static constexpr int64_t kFewSteps = 2;

/// Whether the accesses of `plan` to `side` need more than is proved.
static bool needsAlignmentTest(const CopyProblem &proved, const CopyPlan &plan,
                               size_t side) {
  const SidePlan &own = plan.sides[side];
  return !proved.sides[side].isShared && (own.width > 1 || plan.isAsync) &&
         !findRun(proved, proved.sides[side], plan.patch, own.width);
}

static bool needsAlignmentTest(const CopyProblem &proved,
                               const CopyPlan &plan) {
  return needsAlignmentTest(proved, plan, kSource) ||
         needsAlignmentTest(proved, plan, kTarget);
}

/// Whether the extent of `side` in `dim` may end inside a patch of `plan`.
static bool needsEdgeTest(const CopyProblem &proved, const CopyPlan &plan,
                          size_t side, size_t dim) {
  return proved.sides[side].divisors[dim] % plan.patch[dim] &&
         !(side == kSource && clipsVectors(proved, plan, dim));
}

static bool needsAnyTest(const CopyProblem &proved, const CopyPlan &plan) {
  return needsAlignmentTest(proved, plan) ||
         llvm::any_of(llvm::seq(plan.patch.size()), [&](size_t dim) {
           return needsEdgeTest(proved, plan, kSource, dim) ||
                  needsEdgeTest(proved, plan, kTarget, dim);
         });
}

/// Whether `copy` is ragged, but may turn out to have its whole extents.
static bool mayBeWhole(const CopyOperands &copy) {
  for (auto [from, to] :
       llvm::zip(copy.extents[kSource], copy.extents[kTarget]))
    if (from.bound < to.bound)
      return false;
  return copy.proved.sides[kSource].isRagged() ||
         copy.proved.sides[kTarget].isRagged();
}

SmallVector<CopyVersion, 1> planVersions(const CopyOperands &copy,
                                         const CopyOptions &options) {
  if (options.isPlain) {
    CopyProblem problem = copy.proved;
    problem.threads = 0;
    return {{problem, planCopyPlainly(problem)}};
  }
  int64_t registers = std::clamp(Gpu::getH100().registers / 4 /
                                     std::max<int64_t>(copy.proved.threads, 1),
                                 kFewestRegisters, kMostRegisters);
  auto plan = [&](CopyProblem problem, bool isWhole) {
    problem.registers = registers;
    if (isWhole) {
      problem.fills = false;
      for (CopySide &side : problem.sides)
        llvm::fill(side.divisors, 0);
    }
    return CopyVersion{
        problem, planCopy(problem, options.ignoresConflicts, options.rank)};
  };
  SmallVector<CopyVersion, 1> versions;
  auto add = [&](CopyVersion version) {
    const CopyPlan &own = version.plan;
    int64_t used =
        own.isAsync ? 0
                    : own.batch * own.countRegisters(copy.proved.elementBytes);
    if (versions.empty())
      registers = std::max(used, kFewestRegisters);
    versions.push_back(std::move(version));
  };

  // A whole tile needs no version of its own if its edge would cost little.
  // With cp.async, an edge of zeros costs no branch at all.
  CopyVersion hopeful = plan(copy.hoped, /*isWhole=*/false);
  bool splitsWhole = mayBeWhole(copy);
  if (hopeful.plan.isAsync && !copy.proved.sides[kTarget].isRagged())
    splitsWhole = false;
  if (splitsWhole) {
    CopyVersion whole = plan(copy.hoped, /*isWhole=*/true);
    if (whole.plan.patch != hopeful.plan.patch ||
        whole.plan.countSteps() > kFewSteps) {
      add(whole);
      hopeful = plan(copy.hoped, /*isWhole=*/false);
    }
  }
  bool isLast = !needsAnyTest(copy.proved, hopeful.plan);
  if (!isLast)
    add(hopeful);
  if (splitsWhole && !isLast && needsAlignmentTest(copy.proved, hopeful.plan))
    add(plan(copy.proved, /*isWhole=*/true));
  add(isLast ? hopeful : plan(copy.proved, /*isWhole=*/false));
  return versions;
}

static Int buildAlignmentTest(IntBuilder &b, const CopyOperands &copy,
                              size_t side, const SidePlan &own) {
  const CopySide &proved = copy.proved.sides[side];
  Value memref = copy.get(side);
  auto metadata = memref::ExtractStridedMetadataOp::create(b, memref);
  int64_t bytes = copy.proved.elementBytes;
  Int addresses = 0, holds = 1;
  if (proved.maxWidth < own.width)
    addresses =
        b.wrap(memref::ExtractAlignedPointerAsIndexOp::create(b, memref)) +
        b.wrap(metadata.getOffset()) * bytes;
  for (auto [dim, group] : llvm::enumerate(copy.groups)) {
    Int stride = b.wrap(metadata.getStrides()[group.back()]);
    if (!llvm::is_contained(own.run, dim) && proved.strides[dim] % own.width)
      addresses = addresses | stride * bytes;
    if (own.run.front() == static_cast<int64_t>(dim) && !proved.isContiguous)
      holds = equal(stride, 1);
  }
  return both(holds, equal(addresses & (own.width * bytes - 1), 0));
}

Int buildVersionTest(IntBuilder &b, const CopyOperands &copy,
                     const CopyValues &values, const CopyVersion &version,
                     std::string &words) {
  const auto &[problem, plan] = version;
  llvm::SetVector<StringRef> parts;
  Int holds = 1;
  for (size_t side : {kSource, kTarget}) {
    if (needsAlignmentTest(copy.proved, plan, side)) {
      holds = both(holds, buildAlignmentTest(b, copy, side, plan.sides[side]));
      parts.insert("the addresses are aligned");
    }
    // Without a fill value, the two sides have the same extents.
    if (side == kSource && !copy.proved.fills)
      continue;
    for (auto [dim, extent] : llvm::enumerate(values.extents[side])) {
      if (copy.proved.sides[side].divisors[dim] &&
          !problem.sides[side].divisors[dim]) {
        holds = both(holds, equal(extent, problem.extents[dim]));
        parts.insert("the tile is whole");
      } else if (needsEdgeTest(copy.proved, plan, side, dim)) {
        holds = both(holds, equal(extent % plan.patch[dim], 0));
        parts.insert("the edge cuts no patch");
      }
    }
  }
  words = llvm::join(parts, " and ");
  return holds;
}

} // namespace mlir::swz

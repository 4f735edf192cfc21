//===- Plan.cpp - How the threads of a block share a copy -----------------===//

#include "Transforms/Copies/Plan.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

namespace mlir::swz {

Coordinates CopySide::getOrder() const {
  auto order = llvm::to_vector<4>(llvm::seq<int64_t>(strides.size()));
  // A stride of 0 repeats an element, and goes last.
  auto getKey = [&](int64_t dim) {
    return std::tuple(static_cast<uint64_t>(strides[dim] - 1),
                      llvm::is_contained(reversed, dim), -dim);
  };
  llvm::sort(order,
             [&](int64_t a, int64_t b) { return getKey(a) < getKey(b); });
  return order;
}

bool CopySide::isRagged() const {
  return llvm::any_of(divisors, [](int64_t divisor) { return divisor; });
}

int64_t CopyPlan::countPatches() const {
  int64_t patches = 1;
  for (const Digit &digit : digits)
    patches *= digit.radix;
  return patches;
}

int64_t CopyPlan::countSteps() const {
  return llvm::divideCeilSigned(countPatches(), threads);
}

int64_t CopyPlan::countPieces(size_t side) const {
  return llvm::product_of(patch) / sides[side].width;
}

int64_t CopyPlan::countRegisters(int64_t elementBytes) const {
  return countPieces(kSource) *
         llvm::divideCeilSigned(sides[kSource].width * elementBytes,
                                kBankBytes);
}

int64_t CopyPlan::countIterations() const {
  int64_t batches = countPatches() / (threads * batch);
  return batches > 1 ? batches : 0;
}

llvm::SmallVector<Coordinates> CopyPlan::getElements(size_t side) const {
  Coordinates order = sides[side].run;
  for (int64_t dim : llvm::reverse(llvm::seq<int64_t>(patch.size())))
    if (!llvm::is_contained(order, dim))
      order.push_back(dim);
  llvm::SmallVector<Coordinates> elements(llvm::product_of(patch),
                                          Coordinates(patch.size()));
  for (auto [number, element] : llvm::enumerate(elements)) {
    auto rest = static_cast<int64_t>(number);
    for (int64_t dim : order) {
      element[dim] = rest % patch[dim];
      rest /= patch[dim];
    }
  }
  return elements;
}

bool CopyPlan::addsWithoutCarry(int64_t offset, bool isInLoop) const {
  int64_t weight = 1;
  for (size_t next = 1; next < digits.size(); ++next) {
    weight *= digits[next - 1].radix;
    // Every batch starts at least this far below a multiple of `weight`.
    int64_t slack = isInLoop ? std::gcd(weight, threads * batch) : weight;
    if (offset % weight && offset % weight + threads > slack)
      return false;
  }
  return true;
}

std::optional<Coordinates> findRun(const CopyProblem &problem,
                                   const CopySide &side,
                                   const Coordinates &patch, int64_t width) {
  if (!side.isContiguous || width > side.maxWidth)
    return std::nullopt;
  Coordinates run;
  int64_t length = 1;
  for (int64_t dim : side.getOrder()) {
    if (!run.empty() && length % width == 0) {
      if (side.strides[dim] % width)
        return std::nullopt;
      continue;
    }
    // The vectors go on into the next dimension only from a whole one.
    if (side.strides[dim] != length || llvm::is_contained(side.reversed, dim) ||
        (!run.empty() && (patch[run.back()] != problem.extents[run.back()] ||
                          side.divisors[run.back()])))
      return std::nullopt;
    run.push_back(dim);
    length *= patch[dim];
  }
  return length % width ? std::nullopt : std::optional(run);
}

bool clipsVectors(const CopyProblem &problem, const CopyPlan &plan,
                  size_t dim) {
  return plan.isAsync && problem.fillsZero &&
         plan.sides[kSource].run == Coordinates{static_cast<int64_t>(dim)};
}

static std::string describeAccesses(const CopyProblem &problem,
                                    const CopyPlan &plan, size_t side) {
  const SidePlan &own = plan.sides[side];
  std::string text =
      llvm::formatv("{0}-byte {1}", own.width * problem.elementBytes,
                    side == kSource ? "loads" : "stores");
  if (own.isMatrix)
    text = llvm::formatv("{0}matrix{1}", side == kSource ? "ld" : "st",
                         own.width > 1 ? ".trans" : "");
  if (own.stagger.orders > 1)
    text += llvm::formatv(" staggered {0} ways", own.stagger.orders);
  return text;
}

std::string describePlan(const CopyProblem &problem, const CopyPlan &plan) {
  const auto &[source, target] = plan.sides;
  bool transposes =
      source.width > 1 && target.width > 1 && source.run[0] != target.run[0];
  std::string moves =
      plan.isAsync ? llvm::formatv("{0}-byte cp.async",
                                   source.width * problem.elementBytes)
                         .str()
                   : describeAccesses(problem, plan, kSource) +
                         (transposes ? ", a transpose in registers," : "") +
                         " and " + describeAccesses(problem, plan, kTarget);
  std::string share =
      problem.threads
          ? llvm::formatv("{0} threads each move {1} x [{2}]", plan.threads,
                          plan.countSteps(), llvm::iterator_range(plan.patch))
                .str()
          : llvm::formatv("the threads loop over patches of [{0}]",
                          llvm::iterator_range(plan.patch))
                .str();
  return llvm::formatv(
      "{0} with {1}; {2:F0} wavefronts, ideal {3:F0}; {4:F0} sectors", share,
      moves, plan.sharedWavefronts,
      plan.sharedWavefronts - plan.excessWavefronts, plan.work.sectors);
}

} // namespace mlir::swz

//===- AutoSwizzle.cpp - The swz-auto-swizzle pass ------------------------===//

#include "Analysis/Legality.h"
#include "Conflicts/Format.h"
#include "Conflicts/TracedModule.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "Search/Cost.h"
#include "Search/Solvers.h"
#include "Transforms/AutoSwizzle/Apply.h"
#include "Transforms/AutoSwizzle/Candidates.h"
#include "swz/Transforms/Passes.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

#define GEN_PASS_DEF_AUTOSWIZZLEPASS
#include "swz/Transforms/Passes.h.inc"

namespace {

struct Decision {
  std::optional<Encoding> encoding;
  double wavefronts = 0;
  /// Elements to add to each row, in place of an encoding.
  int64_t padding = 0;
  std::string remark;
};

struct AutoSwizzlePass : impl::AutoSwizzlePassBase<AutoSwizzlePass> {
  using Base::Base;
  void runOnOperation() override;
  Decision decide(const Candidate &candidate, const BufferAnalysis &buffers,
                  TracedModule &traced);
};

} // namespace

static Decision leaveAlone(const Twine &reason) {
  return {{}, 0, 0, ("left alone: " + reason).str()};
}

/// Says which access to `roots` any swizzle would narrow, if there is one.
static std::optional<std::string>
findNarrowed(ArrayRef<Value> roots, int64_t chunk, TracedModule &traced) {
  AccessPlanner &planner = traced.getPlanner();
  for (Value root : roots)
    for (OpOperand *use : planner.getBuffers().getBuffer(root).uses) {
      std::optional<Access> access = describeAccess(*use);
      Operation *original =
          TracedModule::getOriginal(use->getOwner()->getLoc());
      if (!access || access->mask || isa<memref::CopyOp>(original) ||
          traced.getModels().get(*use).ownBytes)
        continue;
      auto pieces = static_cast<int64_t>(
          planner.plan(*use, *access, chunk).pieces.size());
      if (pieces > (access->isSplittable
                        ? llvm::divideCeilSigned(access->elements, chunk)
                        : 1))
        return llvm::formatv("a swizzle would split '{0}', which is not known "
                             "to start at a multiple of its width",
                             original->getName());
    }
  return std::nullopt;
}

/// The largest alignment that an access to `roots` promises, in bytes.
static int64_t getPromisedAlignment(ArrayRef<Value> roots,
                                    const BufferAnalysis &buffers) {
  int64_t alignment = 0;
  for (Value root : roots)
    for (OpOperand *use : buffers.getBuffer(root).uses)
      if (std::optional<Access> access = describeAccess(*use))
        alignment = std::max(alignment, access->alignment);
  return alignment;
}

/// Improves on `decision` by padding each row with a multiple of `alignment`
/// bytes, and with at most `maxBytes` in all.
static void considerPadding(const SearchProblem &problem, int64_t alignment,
                            int64_t maxBytes, Decision &decision) {
  int64_t columns = problem.shape.back();
  int64_t rows =
      ShapedType::getNumElements(ArrayRef(problem.shape).drop_back());
  int64_t useful = problem.model.banks * kBankBytes / problem.elementBytes;
  if (columns % problem.minChunk)
    return;
  int64_t step = std::max(problem.minChunk, alignment / problem.elementBytes);
  for (int64_t padding = step;
       padding < useful && padding * rows * problem.elementBytes <= maxBytes;
       padding += step) {
    double wavefronts = countWavefronts(problem, [&](int64_t offset) {
      return offset + offset / columns * padding;
    });
    if (wavefronts < decision.wavefronts)
      decision = {std::nullopt, wavefronts, padding};
  }
}

Decision AutoSwizzlePass::decide(const Candidate &candidate,
                                 const BufferAnalysis &buffers,
                                 TracedModule &traced) {
  if (!candidate.obstacle.empty())
    return leaveAlone(candidate.obstacle);
  SmallVector<Value> roots = llvm::map_to_vector(
      candidate.roots, [&](Value root) { return traced.getCopy(root); });
  for (const TracedKernel &kernel : traced.getKernels())
    if (!kernel.problem.empty() && llvm::any_of(roots, [&](Value root) {
          return kernel.launch.kernel->isAncestor(getOwner(root));
        }))
      return leaveAlone(kernel.problem);

  SearchProblem unmerged = traced.getProblem(roots, /*mergedBytes=*/1);
  SearchProblem merged = traced.getProblem(roots);
  if (merged.patterns.empty())
    return leaveAlone("none of its accesses has addresses that can be known");
  double before = countWavefronts(merged, Layout::getIdentity(merged.shape));
  double ideal = countIdealWavefronts(merged);
  StringRef note = merged.minChunk > unmerged.minChunk
                       ? ", counting neighbouring accesses as merged"
                       : "";
  if (before <= ideal)
    return leaveAlone("it has no conflicts (" + formatCount(before) +
                      " wavefronts" + note + ")");
  if (auto narrowed = findNarrowed(roots, unmerged.minChunk, traced))
    return leaveAlone(*narrowed);

  // A narrower chunk breaks some merges, so it has to save wavefronts to win.
  Decision best{std::nullopt, before};
  SmallVector<SearchProblem> problems;
  for (int64_t chunk = merged.minChunk; chunk >= unmerged.minChunk;
       chunk /= 2) {
    problems.push_back(traced.getProblem(roots, chunk * merged.elementBytes));
    if (countIdealWavefronts(problems.back()) >= best.wavefronts)
      continue;
    auto [layout, wavefronts] = searchLayouts(problems.back());
    if (layout.getEncoding() && wavefronts < best.wavefronts)
      best = {layout.getEncoding(), wavefronts};
  }
  if (int64_t room =
          maxPaddingBytes ? getRoomForPadding(candidate, buffers) : 0;
      room > 0) {
    room = std::min<int64_t>(room, maxPaddingBytes);
    int64_t alignment = getPromisedAlignment(candidate.roots, buffers);
    for (const SearchProblem &problem : problems)
      considerPadding(problem, alignment, room, best);
  }
  if (!best.encoding && !best.padding)
    return leaveAlone("no layout beats its " + formatCount(before) +
                      " wavefronts (ideal " + formatCount(ideal) + note + ")");

  best.remark = llvm::formatv(
      "chose {0}: {1} wavefronts before, {2} after (ideal {3}{4})",
      best.encoding
          ? toString(*best.encoding)
          : llvm::formatv("rows of {0}", merged.shape.back() + best.padding)
                .str(),
      formatCount(before), formatCount(best.wavefronts),
      formatCount(std::min(ideal, best.wavefronts)), note);
  return best;
}

void AutoSwizzlePass::runOnOperation() {
  if (failed(
          report(checkEncodingsFit(getOperation()), getOperation().getLoc())))
    return signalPassFailure();
  BufferAnalysis buffers(getOperation());
  SmallVector<Candidate> candidates = findCandidates(buffers);
  if (candidates.empty())
    return markAllAnalysesPreserved();

  TracedModule traced(getOperation(), {{blockSize.begin(), blockSize.end()}});
  IRRewriter rewriter(&getContext());
  for (const Candidate &candidate : candidates) {
    Decision decision = decide(candidate, buffers, traced);
    if (remarks)
      emitRemark(candidate.roots.front().getLoc()) << decision.remark;
    ++(decision.encoding  ? numSwizzled
       : decision.padding ? numPadded
                          : numLeft);
    if (decision.encoding)
      applyEncoding(rewriter, candidate, *decision.encoding, buffers);
    else if (decision.padding)
      applyPadding(rewriter, candidate, decision.padding, buffers);
  }
}

} // namespace mlir::swz

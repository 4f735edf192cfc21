//===- AutoSwizzle.cpp - The swz-auto-swizzle pass ------------------------===//

#include "Analysis/BufferNames.h"
#include "Analysis/Legality.h"
#include "AutoLayout/Apply.h"
#include "AutoLayout/Choice.h"
#include "Conflicts/Format.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "swz/Transforms/Passes.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

#define GEN_PASS_DEF_AUTOSWIZZLEPASS
#include "swz/Transforms/Passes.h.inc"

namespace {

struct AutoSwizzlePass : impl::AutoSwizzlePassBase<AutoSwizzlePass> {
  using Base::Base;
  void runOnOperation() override;
};

} // namespace

static std::string describeOutcome(const LayoutChoice &choice) {
  const LayoutOption &best = choice.options.front(), &plain = choice.getPlain();
  std::string before = formatCount(plain.wavefronts);
  StringRef estimated = best.isExact && plain.isExact ? "" : ", estimated";
  std::string ideal = llvm::formatv(
      "(ideal {0}{1})", formatCount(std::min(choice.ideal, best.wavefronts)),
      estimated);
  if (&best != &plain)
    return llvm::formatv(
        "chose {0}: {1} wavefronts before, {2} after {3}{4}", best.layout.str(),
        before, formatCount(best.wavefronts), ideal,
        best.extraBytes
            ? llvm::formatv(", for {0} more bytes", best.extraBytes).str()
            : "");
  if (plain.wavefronts <= choice.ideal)
    return llvm::formatv(
        "left alone: it has no {0}conflicts ({1} wavefronts{2})",
        choice.uncounted.empty() ? "" : "known ", before, estimated);
  const auto *next =
      llvm::find_if(ArrayRef(choice.options), [&](const LayoutOption &option) {
        return option.wavefronts < plain.wavefronts;
      });
  if (next != ArrayRef(choice.options).end())
    return llvm::formatv(
        "left alone: {0} would reduce its {1} wavefronts to {2} {3}, which "
        "does not pay for {4}",
        next->layout.str(), before, formatCount(next->wavefronts), ideal,
        getOccupancy(choice.kernel, next->extraBytes) <
                getOccupancy(choice.kernel, 0)
            ? "fewer blocks on a multiprocessor"
            : formatCount(std::round(next->instructions - plain.instructions)) +
                  " more instructions");
  if (!choice.needsPitch.empty())
    return llvm::formatv("left alone: '{0}' cannot follow a swizzle{1}, so it "
                         "keeps its {2} wavefronts {3}",
                         choice.needsPitch,
                         choice.denied ? "" : " or a padding that would help",
                         before, ideal);
  return llvm::formatv("left alone: no {0} beats its {1} wavefronts {2}",
                       choice.denied ? "swizzle" : "layout", before, ideal);
}

static std::string describeDenied(const LayoutOption &denied,
                                  const LayoutChoice &choice) {
  const LayoutOption &best = choice.options.front();
  std::string gain = llvm::formatv(
      "; {0} would take {1} wavefronts{2}", denied.layout.str(),
      formatCount(denied.wavefronts),
      denied.wavefronts < best.wavefronts ? "" : " and fewer instructions");
  if (denied.extraBytes <= choice.budget.getFreeBytes())
    return gain +
           llvm::formatv(", with max-padding-bytes={0}", denied.extraBytes)
               .str();
  if (!choice.budget.dynamicBytes)
    return gain +
           ", but the size of the kernel's dynamic shared memory is not known";
  return gain +
         llvm::formatv(", but {0} cannot hold {1} more bytes",
                       choice.budget.allocations ? "shared memory" : "its pool",
                       denied.extraBytes)
             .str();
}

static std::string describe(const LayoutChoice &choice) {
  if (choice.options.empty())
    return "left alone: " + choice.obstacle;
  std::string remark = describeOutcome(choice);
  if (!choice.uncounted.empty())
    remark += "; not every access could be counted: " + choice.uncounted;
  if (const std::optional<LayoutOption> &denied = choice.denied)
    remark += describeDenied(*denied, choice);
  if (const LayoutOption &best = choice.options.front();
      choice.isCutShort && best.layout.getGaps().empty() &&
      best.wavefronts > choice.ideal)
    remark += "; the search stopped early, so a better XOR may exist";
  return remark;
}

void AutoSwizzlePass::runOnOperation() {
  if (failed(
          report(checkEncodingsFit(getOperation()), getOperation()->getLoc())))
    return signalPassFailure();
  llvm::Expected<Arch> target = Arch::get(arch);
  if (!target) {
    (void)report(target.takeError(), getOperation()->getLoc());
    return signalPassFailure();
  }
  std::vector<LayoutChoice> choices =
      chooseLayouts(getOperation(), {maxPaddingBytes,
                                     {blockSize.begin(), blockSize.end()},
                                     remarks,
                                     target->gpu});
  if (remarks)
    getOperation()->walk([](LLVM::GlobalOp array) {
      auto type = dyn_cast<LLVM::LLVMArrayType>(array.getType());
      if (array.getAddrSpace() == kSharedSpace && type && type.getNumElements())
        emitRemark(array.getLoc())
            << "left alone: only a memref can have an encoding; run the pass "
               "before the conversion to LLVM";
    });
  if (choices.empty())
    return markAllAnalysesPreserved();
  BufferAnalysis buffers(getOperation());
  auto isNamed = [&](Value root) {
    return llvm::is_contained(onlyBuffers, getBufferName(root, buffers));
  };
  SmallVector<const Layout *> layouts;
  for (auto [choice, candidate] :
       llvm::zip_equal(choices, findCandidates(buffers))) {
    if (!onlyBuffers.empty() && llvm::none_of(candidate.roots, isNamed)) {
      layouts.push_back(nullptr);
      continue;
    }
    if (remarks)
      emitRemark(choice.loc) << describe(choice);
    const Layout *best = layouts.emplace_back(choice.getBest());
    ++(!best || best->isIdentity() ? numLeft
       : best->getGaps().empty()   ? numSwizzled
                                   : numPadded);
  }
  applyLayouts(getOperation(), layouts);
}

} // namespace mlir::swz

//===- AutoSwizzle.cpp - The swz-auto-swizzle pass ------------------------===//

#include "Analysis/Legality.h"
#include "AutoLayout/Apply.h"
#include "AutoLayout/Interleaving.h"
#include "AutoLayout/Remarks.h"
#include "Conflicts/Format.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "Transforms/Copies/Convert.h"
#include "swz/Transforms/Passes.h"

namespace mlir::swz {

#define GEN_PASS_DEF_AUTOSWIZZLEPASS
#include "swz/Transforms/Passes.h.inc"

namespace {

struct AutoSwizzlePass : impl::AutoSwizzlePassBase<AutoSwizzlePass> {
  using Base::Base;
  void runOnOperation() override;

private:
  void choose(const ChoiceOptions &options, bool interleaves);
};

} // namespace

void AutoSwizzlePass::runOnOperation() {
  Location loc = getOperation()->getLoc();
  if (failed(report(checkEncodingsFit(getOperation()), loc)) ||
      failed(report(Arch::get(arch).takeError(), loc)))
    return signalPassFailure();
  if (convert) {
    IRRewriter rewriter(&getContext());
    llvm::cantFail(convertCopies(rewriter, getOperation(), getOperation()));
  }
  if (remarks)
    getOperation()->walk([](LLVM::GlobalOp array) {
      auto type = dyn_cast<LLVM::LLVMArrayType>(array.getType());
      if (array.getAddrSpace() == kSharedSpace && type && type.getNumElements())
        emitRemark(array.getLoc())
            << "left alone: only a memref can have an encoding; run the pass "
               "before the conversion to LLVM";
    });
  if (llvm::none_of(BufferAnalysis(getOperation()).getBuffers(),
                    [](const Buffer &buffer) {
                      return isShared(buffer.roots.front().getType());
                    }))
    return markAllAnalysesPreserved();

  ChoiceOptions options{maxPaddingBytes};
  options.tracing.arch = arch;
  llvm::append_range(options.tracing.blockSize, blockSize);
  llvm::append_range(options.buffers, onlyBuffers);
  options.findsDenied = remarks;
  choose(options, /*interleaves=*/true);
}

void AutoSwizzlePass::choose(const ChoiceOptions &options, bool interleaves) {
  TracedModule traced(getOperation(), options.tracing);
  ModuleChoice chosen(getOperation(), traced, options);
  std::vector<Interleaving> interleavings;
  if (interleaves)
    interleavings =
        chooseInterleavings(getOperation(), traced, chosen, options);
  if (!interleavings.empty()) {
    for (auto [each, array] :
         llvm::zip(interleavings, interleave(interleavings, {})))
      if (remarks)
        emitRemark(array.getLoc())
            << "interleaved " << each.describeBuffers() << " as "
            << array.getType() << ": " << formatCount(each.before)
            << " wavefronts before, " << formatCount(each.after) << " after";
    return choose(options, /*interleaves=*/false);
  }

  SmallVector<const Layout *> layouts;
  for (const LayoutChoice &choice : chosen.getChoices()) {
    const Layout *best = layouts.emplace_back(
        choice.best ? &choice.options[choice.best].layout : nullptr);
    if (!choice.isWanted)
      continue;
    if (remarks)
      emitRemark(choice.loc) << describeChoice(choice, chosen.getCost());
    ++(!best ? numLeft : best->getGaps().empty() ? numSwizzled : numPadded);
  }
  applyLayouts(getOperation(), {}, chosen.getChoices(), layouts);
}

} // namespace mlir::swz

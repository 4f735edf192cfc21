//===- ShortLoops.cpp - Unrolling short strided loops ---------------------===//

#include "Target/Serializer/Indices/Rewrites.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace mlir::swz::indices {

/// Whether all threads run `loop` equally often, but for one iteration.
static bool isStrided(const llvm::Loop &loop, const AnalyzedFunction &code) {
  // LLVM unrolls a loop by its greatest trip count only up to this many times.
  // It includes the last test of the loop's condition.
  constexpr unsigned kMaxIterations = 8;
  const llvm::SCEV *count = code.evolution.getBackedgeTakenCount(&loop);
  if (llvm::isa<llvm::SCEVCouldNotCompute, llvm::SCEVConstant>(count))
    return false;
  ConstantRange counts = code.evolution.getUnsignedRange(count);
  return counts.getUnsignedMax().ule(kMaxIterations) &&
         !counts.isSizeLargerThan(2);
}

void markShortLoops(const AnalyzedFunction &code) {
  constexpr size_t kMaxInstructions = 128;
  for (llvm::Loop *loop : code.loops.getLoopsInPreorder()) {
    size_t size = 0;
    for (BasicBlock *block : loop->blocks())
      size += block->size();
    if (loop->isInnermost() && !loop->getLoopID() && size <= kMaxInstructions &&
        isStrided(*loop, code))
      llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.enable", 1);
  }
}

} // namespace mlir::swz::indices

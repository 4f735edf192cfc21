//===- Rewrites.h - The steps behind Indices.h ------------------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_INDICES_REWRITES_H
#define SWZ_LIB_TARGET_SERIALIZER_INDICES_REWRITES_H

#include "Target/Serializer/Indices/Ranges.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::swz::indices {

/// A function and its analyses. No rewrite changes the control flow, but each
/// outdates `ranges`.
struct AnalyzedFunction {
  llvm::Function &function;
  const llvm::DominatorTree &dominators;
  const llvm::LoopInfo &loops;
  llvm::ScalarEvolution &evolution;
  const Ranges &ranges;
};

/// Rewrites the division of a small number, such as a thread id, by a constant
/// as a 32-bit product and a shift. The optimizer would narrow the division to
/// 8 or 16 bits, which take the GPU up to five times as many instructions.
void expandSmallDivisions(const AnalyzedFunction &code);

/// Asks for the unrolling of two kinds of loops that LLVM would keep. One is
/// too large only because of a layout's arithmetic, most of which folds once
/// the loop is unrolled. The other is short, but its trip count depends on the
/// thread, as in `for i = t to 1296 step 256`.
void markLoopsToUnroll(const AnalyzedFunction &code);

/// Computes in 32 bits each 64-bit integer whose range fits.
void narrowIntegers(const AnalyzedFunction &code);

/// Rewrites addresses as a base, a 32-bit offset and a constant. Addresses that
/// differ in the constant alone share the rest.
void rebuildAddresses(const AnalyzedFunction &code);

/// The blocks that at most half of the warps enter.
llvm::DenseSet<const BasicBlock *>
findSkippedBlocks(const AnalyzedFunction &code);

/// Keeps arithmetic in the skipped blocks. The back end would compute what two
/// of them have in common before the first one's branch.
void pinArithmetic(const AnalyzedFunction &code);

} // namespace mlir::swz::indices

#endif // SWZ_LIB_TARGET_SERIALIZER_INDICES_REWRITES_H

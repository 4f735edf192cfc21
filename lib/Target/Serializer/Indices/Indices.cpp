//===- Indices.cpp - Cheaper index arithmetic in LLVM IR ------------------===//

#include "Target/Serializer/Indices/Indices.h"

#include "Target/Serializer/Indices/Rewrites.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace mlir::swz {

using IndexRewrite = void (*)(const indices::AnalyzedFunction &);

/// Runs `rewrites` on each function, with fresh ranges for each. Equal
/// instructions are merged first, since the rewrites compare values by
/// identity.
static void runRewrites(llvm::Module &module,
                        llvm::ArrayRef<IndexRewrite> rewrites) {
  llvm::PassBuilder passes;
  llvm::FunctionAnalysisManager analyses;
  passes.registerFunctionAnalyses(analyses);
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    for (IndexRewrite rewrite : rewrites) {
      analyses.invalidate(function,
                          llvm::EarlyCSEPass().run(function, analyses));
      auto &dominators =
          analyses.getResult<llvm::DominatorTreeAnalysis>(function);
      auto &evolution =
          analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
      rewrite({function, dominators,
               analyses.getResult<llvm::LoopAnalysis>(function), evolution,
               indices::Ranges(function, dominators, evolution)});
      analyses.invalidate(
          function, llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>());
    }
  }
}

/// An add fuses with a shift, and an OR does not. The back end turns an add
/// into an OR if it sees that no bit is shared, so it must not know the ids'
/// ranges. `ptxas` has them from the kernel's block size.
static void keepAdds(llvm::Module &module) {
  for (llvm::Function &function : module)
    for (llvm::Instruction &op :
         llvm::make_early_inc_range(llvm::instructions(function))) {
      if (auto *id = llvm::dyn_cast<llvm::IntrinsicInst>(&op);
          id && id->arg_empty())
        id->removeRetAttr(llvm::Attribute::Range);
      auto *bitwise = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&op);
      if (bitwise && bitwise->isDisjoint() &&
          op.getType()->isIntegerTy(indices::kWordBits))
        llvm::ReplaceInstWithInst(&op, llvm::BinaryOperator::CreateAdd(
                                           op.getOperand(0), op.getOperand(1)));
    }
}

void prepareIndices(llvm::Module &module) {
  runRewrites(module,
              {indices::markLoopsToUnroll, indices::expandSmallDivisions});
}

void simplifyIndices(llvm::Module &module) {
  runRewrites(module, {indices::narrowIntegers, indices::rebuildAddresses,
                       indices::pinArithmetic});
  keepAdds(module);
}

} // namespace mlir::swz

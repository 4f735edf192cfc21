//===- ExtractKernels.cpp - The swz-extract-kernels pass ------------------===//

#include "Target/Passes.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::swz {

#define GEN_PASS_DEF_EXTRACTKERNELSPASS
#include "Target/Passes.h.inc"

/// Moves the symbols of `part` into `merged`, renaming where they clash.
static LogicalResult mergeInto(RewriterBase &rewriter, SymbolTable &merged,
                               gpu::GPUModuleOp part) {
  SymbolTable own(part);
  for (auto symbol :
       llvm::make_early_inc_range(part.getOps<SymbolOpInterface>())) {
    Operation *rival = merged.lookup(symbol.getNameAttr());
    if (rival && symbol.isDeclaration() && isa<FunctionOpInterface>(*symbol))
      own.erase(symbol);
    else if (rival && failed(own.renameToUnique(symbol, {&merged})))
      return failure();
  }
  Block *body = &merged.getOp()->getRegion(0).front();
  for (auto symbol :
       llvm::make_early_inc_range(part.getOps<SymbolOpInterface>())) {
    rewriter.moveOpBefore(symbol, body, body->end());
    merged.insert(symbol);
  }
  return success();
}

namespace {

struct ExtractKernelsPass : impl::ExtractKernelsPassBase<ExtractKernelsPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<gpu::GPUModuleOp> parts;
    module.walk([&](gpu::GPUModuleOp part) { parts.push_back(part); });
    if (parts.empty()) {
      emitError(module.getLoc())
          << "there is nothing to compile: no gpu.module and no gpu.launch";
      return signalPassFailure();
    }
    numModules += parts.size();
    IRRewriter rewriter(&getContext());
    gpu::GPUModuleOp kernels = parts.front();
    SymbolTable merged(kernels);
    for (gpu::GPUModuleOp part : llvm::drop_begin(parts))
      if (failed(mergeInto(rewriter, merged, part)))
        return signalPassFailure();
    rewriter.modifyOpInPlace(kernels, [&] { kernels.removeTargetsAttr(); });
    Block *body = module.getBody();
    rewriter.moveOpBefore(kernels, body, body->begin());
    while (&body->back() != kernels) {
      body->back().dropAllUses();
      rewriter.eraseOp(&body->back());
    }
  }
};

} // namespace

} // namespace mlir::swz

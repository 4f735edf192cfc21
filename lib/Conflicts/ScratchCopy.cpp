//===- ScratchCopy.cpp - A copy of a module or a function -----------------===//

#include "Conflicts/ScratchCopy.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::swz {

ScratchCopy::ScratchCopy(Operation *original) : top(original->clone(mapping)) {
  if (auto whole = dyn_cast<ModuleOp>(top)) {
    module = whole;
    return;
  }
  module = ModuleOp::create(top->getLoc());
  module->push_back(top);
  if (top->hasTrait<OpTrait::SymbolTable>())
    return;
  SymbolTableCollection symbols;
  SetVector<Operation *> globals;
  original->walk([&](Operation *op) {
    op->getAttrDictionary().walk([&](FlatSymbolRefAttr name) {
      if (Operation *symbol = symbols.lookupNearestSymbolFrom(op, name);
          isa_and_present<memref::GlobalOp, LLVM::GlobalOp>(symbol))
        globals.insert(symbol);
    });
  });
  for (Operation *global : globals)
    module->push_back(global->cloneWithoutRegions());
}

} // namespace mlir::swz

//===- Effects.cpp - What an op does to memory ----------------------------===//

#include "Analysis/Effects.h"

#include "Analysis/Assertions.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "swz/IR/KernelInterfaces.h"

namespace mlir::swz {

bool isBlockBarrier(Operation *op) {
  if (auto barrier = dyn_cast<BarrierOpInterface>(op))
    return barrier.synchronizesBlock();
  if (auto barrier = dyn_cast<NVVM::BarrierOp>(op))
    return !barrier.getNumberOfThreads();
  return isa<gpu::BarrierOp, NVVM::Barrier0Op>(op);
}

Effects getEffects(Operation *op) {
  Effects result;
  // swz's own assertions have no effects, so that they do not change what is
  // merged.
  if (isOwnAssertion(op))
    return result;
  // An atomic may be a lock that guards other addresses. MLIR takes inline
  // assembly to touch no memory unless it is volatile, but LLVM does not.
  if (isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp, LLVM::InlineAsmOp,
          BarrierOpInterface>(op)) {
    result.isFence = true;
    return result;
  }
  // An op can have effects besides those of its regions, as linalg's do.
  auto described = dyn_cast<MemoryEffectOpInterface>(op);
  if (!described) {
    result.isFence = !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
    return result;
  }
  SmallVector<MemoryEffects::EffectInstance> effects;
  described.getEffects(effects);
  for (const MemoryEffects::EffectInstance &effect : effects) {
    Value value = effect.getValue();
    if (value && isa<MemoryEffects::Read>(effect.getEffect()))
      result.reads.push_back(value);
    else if (value && isa<MemoryEffects::Write>(effect.getEffect()))
      result.writes.push_back(value);
    else
      result.isFence = true;
  }
  return result;
}

Operation *findPreviousEffect(Operation *op,
                              function_ref<bool(Operation *)> matters) {
  Operation *before = op->getPrevNode();
  while (before &&
         (isMemoryEffectFree(before) || (matters && !matters(before))))
    before = before->getPrevNode();
  return before;
}

} // namespace mlir::swz

//===- Sites.cpp - The ops that may touch shared memory -------------------===//

#include "Conflicts/Interpreter/Sites.h"

#include "Analysis/Effects.h"
#include "Analysis/HardwareTile.h"
#include "Analysis/SharedArrays.h"
#include "Conflicts/Ptxas/Rules.h"
#include "Conflicts/SiteModels.h"
#include "IR/MemRefs.h"
#include "MlirVersions.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

bool isInUnknownSpace(Value memref, const BufferAnalysis &buffers) {
  auto type = dyn_cast<BaseMemRefType>(memref.getType());
  Attribute space = type ? type.getMemorySpace() : Attribute();
  if (!space || isa<IntegerAttr, gpu::AddressSpaceAttr>(space) ||
      getLlvmAddressSpace(space))
    return false;
  return llvm::any_of(buffers.getBuffer(memref).roots, [](Value root) {
    return isa_and_present<memref::AllocOp, memref::AllocaOp,
                           memref::GetGlobalOp, memref::ViewOp, ViewOp>(
               root.getDefiningOp()) ||
           isAttribution(root);
  });
}

/// Whether `op` can store a shared address, or convert it to an integer or to
/// another address space.
static bool leaksAddress(Operation *op) {
  // An op that was lifted from PTX is generic only if it may access shared
  // memory.
  if (op->hasAttr(kSpellingAttrName))
    return true;
  if (llvm::none_of(op->getOperandTypes(), isInSharedSpace))
    return false;
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return isInSharedSpace(store.getValue().getType());
  if (auto store = dyn_cast<LLVM::StoreOp>(op))
    return isInSharedSpace(store.getValue().getType());
  auto isOtherAddress = [](Type type) {
    return isa<BaseMemRefType, LLVM::LLVMPointerType>(type) &&
           !isInSharedSpace(type);
  };
  // Any cast between memory spaces, also one of another dialect.
  if (isMemoryEffectFree(op) &&
      llvm::any_of(op->getResultTypes(), isOtherAddress))
    return true;
  return isa<memref::ExtractAlignedPointerAsIndexOp, LLVM::PtrToIntOp,
             LLVM::InlineAsmOp, UnrealizedConversionCastOp>(op);
}

bool isBarrier(Operation *op) {
  if (isa<LLVM::FenceOp>(op))
    return getMergesAcross(op) == MergesAcross::None;
  return isBlockBarrier(op) ||
         isa<BarrierOpInterface, NVVM::BarrierOp, NVVM::SyncWarpOp,
             NVVM::CpAsyncWaitGroupOp, nvgpu::DeviceAsyncWaitOp,
             nvgpu::MBarrierTryWaitParityOp>(op);
}

SiteFinder::SiteFinder(Operation *kernel, const BufferAnalysis &buffers)
    : kernel(kernel), buffers(buffers) {
  // A gpu.launch can be handed what was cast outside it.
  auto host = kernel->getParentOfType<FunctionOpInterface>();
  walk(host ? host : kernel, [&](Operation *op) {
    leaksAddresses |= leaksAddress(op);
    ++ops;
    hasBlocks |= op->getNumSuccessors() > 0;
  });
}

FunctionOpInterface SiteFinder::getCallee(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      call && isa<SymbolRefAttr>(call.getCallableForCallee())
          ? call.resolveCallableInTable(&symbols)
          : nullptr);
  return callee && !callee.isExternal() ? callee : nullptr;
}

void SiteFinder::walk(Operation *top, function_ref<void(Operation *)> visit) {
  SetVector<Operation *> scopes;
  scopes.insert(top);
  for (size_t next = 0; next < scopes.size(); ++next)
    scopes[next]->walk<WalkOrder::PreOrder>([&](Operation *op) {
      visit(op);
      if (FunctionOpInterface callee = getCallee(op))
        scopes.insert(callee);
    });
}

bool SiteFinder::mayBeShared(Value value) const {
  Type type = value.getType();
  if (isInUnknownSpace(value, buffers))
    return true;
  if (isInSharedSpace(type) || !leaksAddresses)
    return isInSharedSpace(type);
  if (auto pointer =
          dyn_cast<LLVM::LLVMPointerType>(getElementTypeOrSelf(type))) {
    while (auto element = value.getDefiningOp<LLVM::GEPOp>())
      value = element.getBase();
    return pointer.getAddressSpace() == kGenericSpace &&
           !value.getDefiningOp<LLVM::AllocaOp>() &&
           !(getOwner(value) == kernel &&
             value.getParentBlock()->isEntryBlock());
  }
  if (!isa<BaseMemRefType>(type))
    return false;
  return llvm::any_of(buffers.getBuffer(value).roots, [&](Value root) {
    Operation *owner = getOwner(root);
    if (isa<ViewOp, memref::ViewOp>(owner))
      return mayBeShared(owner->getOperand(0));
    return isShared(root.getType()) ||
           !(isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp,
                 gpu::AllocOp>(owner) ||
             buffers.isEntryKernel(owner) || describeId(root));
  });
}

/// Whether `op` is a TMA or mbarrier op. Those are not counted, since no layout
/// changes their access patterns.
static bool isUncounted(Operation *op) {
  StringRef name = op->getName().getStringRef();
  return name.starts_with("nvvm.mbarrier.") ||
         name.starts_with("nvvm.cp.async.bulk.") ||
         name.starts_with("nvvm.cp.async.mbarrier.") ||
         isa<memref::PrefetchOp, LLVM::Prefetch>(op);
}

bool SiteFinder::isSite(OpOperand &use) {
  Operation *op = use.getOwner();
  if (!mayBeShared(use.get()) || isUncounted(op) ||
      isa<BarrierOpInterface>(op) ||
      isa<LLVM::InlineAsmOp, NVVM::InlinePtxOp>(op) || isHardwareUse(use))
    return false;
  // Calls, views and control flow only pass the address on. The code that
  // receives it is examined separately.
  return !getCallee(op) && !isView(op) && !touchesNoElement(use) &&
         !op->hasTrait<OpTrait::IsTerminator>() &&
         !isa<RegionBranchOpInterface>(op) &&
         (op->getNumRegions() || !isMemoryEffectFree(op));
}

bool SiteFinder::isSite(Operation *op) {
  if (getFixedCost(op))
    return true;
  if (auto call = dyn_cast<CallOpInterface>(op)) {
    auto name = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
    bool isLibdevice =
        name && name.getLeafReference().getValue().starts_with("__nv_");
    return !getCallee(op) && !isLibdevice;
  }
  // `gpu.all_reduce` has shared memory of its own. `nvvm.exit` ends lanes
  // early.
  if (isa<gpu::AllReduceOp, NVVM::Exit>(op))
    return true;
  // Upstream's ops reach memory only through operands. Others have to say so.
  return !isa<MemoryEffectOpInterface, AccessOpInterface, FunctionOpInterface,
              IdOpInterface, HintOpInterface, ViewOpInterface,
              BarrierOpInterface>(op) &&
         op != kernel &&
         !(op->getParentOp() == kernel &&
           op->hasTrait<OpTrait::IsTerminator>()) &&
         !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
         !llvm::is_contained({"affine", "cf", "func", "gpu", "linalg", "llvm",
                              "memref", "nvgpu", "nvvm", "scf", "swz", "ub",
                              "vector"},
                             op->getName().getDialectNamespace());
}

void SiteFinder::collect(Operation *top, SmallVector<Site, 0> &found) {
  auto visit = [&](Operation *op) {
    if (isSite(op))
      return found.push_back(op);
    for (OpOperand &use : op->getOpOperands())
      if (isSite(use))
        found.push_back(&use);
  };
  if (top->getNumRegions() || isa<CallOpInterface>(top))
    walk(top, visit);
  else
    visit(top);
}

ArrayRef<Site> SiteFinder::get(Operation *op) {
  auto [entry, isNew] = sites.try_emplace(op);
  if (isNew)
    collect(op, entry->second);
  return entry->second;
}

ArrayRef<Site> SiteFinder::get(Block *block) {
  auto [entry, isNew] = sites.try_emplace(block);
  if (isNew)
    for (Operation &op : *block)
      collect(&op, entry->second);
  return entry->second;
}

} // namespace mlir::swz

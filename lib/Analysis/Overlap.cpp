//===- Overlap.cpp - Which memrefs can share bytes ------------------------===//

#include "Analysis/Overlap.h"

#include "Analysis/AccessPlanner.h"
#include "Analysis/Launch.h"
#include "Arithmetic/TypeSizes.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

static int64_t countCoveredBytes(memref::ViewOp view,
                                 const BufferAnalysis &buffers) {
  return std::max(getStaticBytes(view.getType()),
                  buffers.getBuffer(view).reinterpretedBytes);
}

std::optional<std::pair<int64_t, int64_t>>
getByteRange(memref::ViewOp view, const BufferAnalysis &buffers) {
  std::optional<int64_t> start = getConstantIntValue(view.getByteShift());
  if (!start || !llvm::isUInt<32>(*start) || !view.getType().hasStaticShape() ||
      !llvm::is_contained(buffers.getBuffer(view.getSource()).roots,
                          view.getSource()))
    return std::nullopt;
  return std::pair{*start, *start + countCoveredBytes(view, buffers)};
}

bool callsUnseenCode(Operation *kernel, const BufferAnalysis &buffers) {
  return !buffers.ownsSymbols() &&
         kernel->walk([](CallOpInterface) { return WalkResult::interrupt(); })
             .wasInterrupted();
}

std::optional<int64_t> measurePool(Operation *kernel,
                                   const BufferAnalysis &buffers) {
  if (callsUnseenCode(kernel, buffers))
    return std::nullopt;
  SmallVector<OpOperand *> uses;
  for (Operation *symbol : getReachableSymbols(
           kernel, SymbolTable(SymbolTable::getNearestSymbolTable(kernel)))) {
    // That is the pool too, but pointers into it show no sizes.
    if (auto array = dyn_cast<LLVM::GlobalOp>(symbol);
        array && array.getAddrSpace() == kSharedSpace &&
        !TypeSize::get(array.getType()).bytes)
      return std::nullopt;
    symbol->walk([&](Operation *op) {
      if (op->getNumResults() == 1 && isDynamicPool(op->getResult(0), buffers))
        llvm::append_range(uses, buffers.getBuffer(op->getResult(0)).uses);
    });
  }
  int64_t end = 0;
  for (OpOperand *use : uses) {
    auto view = dyn_cast<memref::ViewOp>(use->getOwner());
    auto start = view ? getConstantIntValue(view.getByteShift()) : std::nullopt;
    if (!start || *start < 0 || *start > kHugeSize ||
        !view.getType().hasStaticShape())
      return std::nullopt;
    end = std::max(end, *start + countCoveredBytes(view, buffers));
  }
  return end;
}

/// Whether `root` has bytes of its own.
static bool isAllocation(Value root) {
  return isa_and_present<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp,
                         gpu::AllocOp, gpu::DynamicSharedMemoryOp>(
             root.getDefiningOp()) ||
         isAttribution(root);
}

/// Whether the host provides `root` to the kernel around `inside`.
static bool comesFromHost(Value root, Value inside) {
  Operation *owner = getOwner(root);
  auto function = dyn_cast<gpu::GPUFuncOp>(owner);
  if (function)
    return function.isKernel();
  auto launch = inside.getParentRegion()->getParentOfType<gpu::LaunchOp>();
  return launch && !launch->isAncestor(owner);
}

static bool mayRootsOverlap(Value root, Value other, Value inside,
                            const BufferAnalysis &buffers) {
  auto view = root.getDefiningOp<memref::ViewOp>();
  auto otherView = other.getDefiningOp<memref::ViewOp>();
  if (view && otherView) {
    auto range = getByteRange(view, buffers);
    auto otherRange = getByteRange(otherView, buffers);
    bool haveOnePool = view.getSource() == otherView.getSource() ||
                       (isDynamicPool(view.getSource(), buffers) &&
                        isDynamicPool(otherView.getSource(), buffers));
    if (haveOnePool && range && otherRange)
      return range->first < otherRange->second &&
             otherRange->first < range->second;
  }
  auto getSourceRoots = [&](Value viewed) -> ArrayRef<Value> {
    Operation *op = viewed.getDefiningOp();
    if (isa_and_present<ViewOp, memref::ViewOp>(op))
      return buffers.getBuffer(op->getOperand(0)).roots;
    return {};
  };
  if (ArrayRef<Value> sources = getSourceRoots(root); !sources.empty())
    return sources.size() > 1 ||
           mayRootsOverlap(sources.front(), other, inside, buffers);
  if (ArrayRef<Value> sources = getSourceRoots(other); !sources.empty())
    return sources.size() > 1 ||
           mayRootsOverlap(root, sources.front(), inside, buffers);

  if (!isShared(other.getType()) &&
      (isAllocation(other) || comesFromHost(other, inside)))
    return false;
  return !isAllocation(root) || !isAllocation(other) ||
         &buffers.getBuffer(root) == &buffers.getBuffer(other) ||
         (isDynamicPool(root, buffers) && isDynamicPool(other, buffers));
}

bool mayOverlap(Value shared, Value other, const BufferAnalysis &buffers) {
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(other.getType()))
    return pointer.getAddressSpace() != kGlobalSpace;
  if (!isa<BaseMemRefType>(other.getType()))
    return true;
  const Buffer &buffer = buffers.getBuffer(shared);
  const Buffer &otherBuffer = buffers.getBuffer(other);
  // Buffers of very many roots would make each question costly.
  constexpr size_t kMaxPairs = 256;
  return &buffer == &otherBuffer ||
         buffer.roots.size() * otherBuffer.roots.size() > kMaxPairs ||
         llvm::any_of(buffer.roots, [&](Value root) {
           return llvm::any_of(otherBuffer.roots, [&](Value otherRoot) {
             return mayRootsOverlap(root, otherRoot, shared, buffers);
           });
         });
}

Effects getEffects(Operation *op) {
  Effects result;
  auto described = dyn_cast<MemoryEffectOpInterface>(op);
  // An atomic may be a lock that guards other addresses.
  result.isFence = !described || isa<memref::AtomicRMWOp>(op);
  if (result.isFence)
    return result;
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

} // namespace mlir::swz

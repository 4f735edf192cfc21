//===- Budget.cpp - How far a kernel's shared buffers can grow ------------===//

#include "AutoLayout/Budget.h"

#include "Analysis/MatrixUses.h"
#include "Analysis/Overlap.h"
#include "Analysis/SharedArrays.h"
#include "AutoLayout/Candidates.h"
#include "IR/MemRefs.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

/// The allocation that has to grow for `root`, or null if it cannot. A pool can
/// grow only if nothing else lives in it, not even the view at another offset.
static Value getAllocation(Value root, ArrayRef<Value> roots,
                           const BufferAnalysis &buffers) {
  auto view = root.getDefiningOp<memref::ViewOp>();
  if (!view)
    return root;
  Value pool = view.getSource();
  const Buffer &buffer = buffers.getBuffer(pool);
  auto range = getByteRange(view, buffers);
  bool isAlone = llvm::all_of(buffer.uses, [&](OpOperand *use) {
    auto other = dyn_cast<memref::ViewOp>(use->getOwner());
    return other ? llvm::is_contained(roots, other.getResult()) && range &&
                       getByteRange(other, buffers) == range
                 : isa<memref::DeallocOp>(use->getOwner());
  });
  return isAlone && buffer.values.size() == buffer.roots.size() &&
                 getMemRefType(pool).hasStaticShape() &&
                 !isDynamicPool(pool, buffers)
             ? pool
             : Value();
}

/// The bytes of `root` with the gap that its alignment can leave before it.
static int64_t countBytes(Value root, const BufferAnalysis &buffers) {
  int64_t alignment =
      std::max(kMatrixAlignment, getOwnAlignment(root, buffers));
  for (OpOperand *use : buffers.getBuffer(root).uses)
    alignment = std::max(alignment, getNeededAlignment(*use));
  int64_t bytes = getAllocatedBytes(getMemRefType(root));
  return static_cast<int64_t>(llvm::alignTo(bytes, kMaxAccessBytes)) +
         alignment - kMaxAccessBytes;
}

/// The most static shared bytes that a kernel can have beside `dynamicBytes`.
/// It must still fit every GPU that it fits now, and must not newly need the
/// driver's permission for over 48 KiB. Arrays that already exceed the static
/// limit will be packed, and so may grow to the GPU's limit.
static int64_t getLimit(int64_t dynamicBytes, int64_t staticBytes) {
  SmallVector<int64_t> limits = {kMaxStaticSharedBytes};
  for (const Arch &arch : Arch::getAll())
    limits.push_back(arch.gpu->getMaxSharedBytes());
  llvm::sort(limits);
  const int64_t *total = llvm::lower_bound(limits, dynamicBytes + staticBytes);
  if (total == limits.end())
    return 0;
  return std::min<int64_t>(
      llvm::alignDown(*total - dynamicBytes, kPoolAlignment),
      staticBytes > kMaxStaticSharedBytes ? *total : kMaxStaticSharedBytes);
}

/// What stands for the memory of the allocation `root`: its global, if any.
static const void *identify(Value root, const BufferAnalysis &buffers) {
  memref::GlobalOp global = buffers.getGlobal(root);
  return global ? global.getOperation() : root.getAsOpaquePointer();
}

int64_t countAllocations(ArrayRef<Value> roots, const BufferAnalysis &buffers) {
  DenseSet<const void *> growing;
  for (Value root : roots) {
    Value allocation = getAllocation(root, roots, buffers);
    if (!allocation)
      return 0;
    for (Value each : buffers.getBuffer(allocation).roots)
      growing.insert(identify(each, buffers));
  }
  return growing.size();
}

namespace {

/// The static arrays that are declared in one kernel, or in no kernel.
struct StaticArrays {
  SharedMemoryBudget budget;
  /// Their bytes with no padding and no gaps.
  int64_t leastBytes = 0;
  DenseSet<const void *> seen;
};

} // namespace

std::vector<SharedMemoryBudget> findBudgets(const BufferAnalysis &buffers) {
  DenseMap<Operation *, StaticArrays> arrays;
  // Only a kernel whose arrays are all its own can have them packed.
  DenseSet<Operation *> unpackable;
  for (const Buffer &buffer : buffers.getBuffers())
    for (Value root : buffer.roots) {
      if (!isShared(root.getType()) ||
          !(buffers.getGlobal(root) || isOwned(root, buffers)))
        continue;
      Operation *kernel = buffers.getKernel(root);
      if (kernel != buffers.getKernel(buffer.roots.front()))
        unpackable.insert_range(
            std::array{kernel, buffers.getKernel(buffer.roots.front())});
      StaticArrays &own = arrays[kernel];
      if (!own.seen.insert(identify(root, buffers)).second)
        continue;
      int64_t bytes = countBytes(root, buffers);
      own.budget.usedBytes += bytes;
      own.budget.gapBytes += bytes - getAllocatedBytes(getMemRefType(root));
      own.leastBytes += getStaticBytes(getMemRefType(root));
    }
  buffers.getTop()->walk([&](nvgpu::MBarrierCreateOp create) {
    arrays[buffers.getKernel(create)].budget.usedBytes +=
        kMaxAccessBytes * create.getBarriers().getType().getNumBarriers();
  });

  // Any kernel may use what is declared outside all kernels.
  StaticArrays common = arrays[nullptr];
  std::vector<SharedMemoryBudget> budgets;
  for (const Launch &launch : buffers.getLaunches()) {
    const StaticArrays &own = arrays[launch.kernel];
    SharedMemoryBudget &budget = budgets.emplace_back(own.budget);
    budget.usedBytes += common.budget.usedBytes;
    budget.gapBytes += common.budget.gapBytes;
    int64_t least = own.leastBytes + common.leastBytes;
    if (least > kMaxStaticSharedBytes && !common.leastBytes &&
        !unpackable.contains(launch.kernel))
      budget.limit = getLimit(/*dynamicBytes=*/0, least);
    budget.dynamicBytes = launch.dynamicSharedBytes
                              ? launch.dynamicSharedBytes
                              : measurePool(launch.kernel, buffers);
    if (std::optional<int64_t> bytes = budget.dynamicBytes; bytes != 0)
      budget.limit =
          std::min(budget.limit, bytes ? getLimit(*bytes, least) : 0);
  }
  return budgets;
}

} // namespace mlir::swz

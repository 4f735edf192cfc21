//===- SharedMemory.cpp - Shared buffers as .shared arrays ----------------===//

#include "Analysis/HardwareTile.h"
#include "IR/MemRefs.h"
#include "Target/Stages.h"
#include "Transforms/Aligner.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::swz {

/// The longest period of any hardware swizzle.
static constexpr int64_t kPoolAlignment = 1024;

static void alignAccesses(AccessPlanner &planner, Aligner &aligner) {
  for (const Buffer &buffer : planner.getBuffers().getBuffers()) {
    if (!isShared(buffer.roots.front().getType()))
      continue;
    // This lets the back end merge neighbouring scalar accesses.
    aligner.require(buffer.roots.front(), kMaxAccessBytes);
    for (OpOperand *use : buffer.uses) {
      Operation *op = use->getOwner();
      for (Type type : op->getOperandTypes())
        if (auto map = dyn_cast<nvgpu::TensorMapDescriptorType>(type))
          aligner.require(use->get(),
                          std::max<int64_t>(8 * getModeBytes(map), 128));
      std::optional<Access> access = describeAccess(*use);
      if (!access)
        continue;
      aligner.require(use->get(), access->alignment);
      if (!access->isSplittable)
        continue;
      int64_t proven = planner.plan(*use, *access).pieces.front().alignment;
      if (proven > access->alignment)
        op->setAttr("alignment", Builder(op).getI64IntegerAttr(proven));
    }
  }
}

/// An allocation becomes one array, so two of its results must never be live at
/// once. They can be only if one is carried out of a loop or a function.
static bool mayOverlapItself(Operation *alloc, const Buffer &buffer) {
  Operation *repeater = alloc->getParentOfType<LoopLikeOpInterface>();
  auto function = alloc->getParentOfType<FunctionOpInterface>();
  auto kernel = dyn_cast_if_present<gpu::GPUFuncOp>(function.getOperation());
  bool mayRepeat = !alloc->getBlock()->isEntryBlock();
  return llvm::any_of(buffer.values, [&](Value value) {
    return llvm::any_of(value.getUsers(), [&](Operation *user) {
      Operation *parent = user->getParentOp();
      return user->hasTrait<OpTrait::IsTerminator>() &&
             ((parent == repeater) ||
              (parent == function && !kernel && !user->getNumSuccessors()) ||
              (mayRepeat && user->getNumSuccessors()));
    });
  });
}

static LogicalResult checkAllocation(Operation *alloc, const Buffer &buffer) {
  MemRefType type = getMemRefType(alloc->getResult(0));
  if (ShapedType::isDynamic(getSpan(type)))
    return emitError(alloc->getLoc())
           << "shared memory needs a static size and strides; for a dynamic "
              "size, take a memref.view of gpu.dynamic_shared_memory";
  if (mayOverlapItself(alloc, buffer))
    return emitError(alloc->getLoc())
           << "this shared buffer outlives the iteration or call that "
              "allocates it, but becomes one static array; allocate it outside";
  return success();
}

/// The dense array that holds a buffer of `type`, with any gaps that it has.
static MemRefType getStorageType(MemRefType type) {
  if (type.getLayout().isIdentity())
    return type;
  return MemRefType::get({getSpan(type)}, type.getElementType(),
                         MemRefLayoutAttrInterface(), type.getMemorySpace());
}

static Value viewStorage(OpBuilder &b, Value storage, MemRefType type) {
  if (storage.getType() == type)
    return storage;
  auto [strides, offset] = type.getStridesAndOffset();
  return memref::ReinterpretCastOp::create(b, storage.getLoc(), type, storage,
                                           offset, type.getShape(), strides);
}

/// An external array of no bytes is how PTX names dynamic shared memory.
static void replaceDynamicSharedMemory(gpu::GPUModuleOp module) {
  memref::GlobalOp pool;
  module.walk([&](gpu::DynamicSharedMemoryOp op) {
    OpBuilder b(op);
    MemRefType empty = MemRefType::Builder(getMemRefType(op)).setShape({0});
    if (!pool) {
      OpBuilder detached(op.getContext());
      pool = memref::GlobalOp::create(detached, op.getLoc(), "dynamic_shared",
                                      StringAttr(), empty, Attribute(),
                                      /*constant=*/false,
                                      b.getI64IntegerAttr(kPoolAlignment));
      SymbolTable(module).insert(pool, module.getBody()->begin());
    }
    Value bytes =
        memref::GetGlobalOp::create(b, op.getLoc(), empty, pool.getSymName());
    op.replaceAllUsesWith(
        memref::CastOp::create(b, op.getLoc(), op.getType(), bytes)
            .getResult());
    op.erase();
  });
}

LogicalResult materializeSharedMemory(gpu::GPUModuleOp module) {
  for (auto global : module.getOps<memref::GlobalOp>()) {
    if (!isShared(global.getType()) || !countElements(global.getType()))
      continue;
    if (!global.isExternal() && !global.isUninitialized())
      return emitError(global.getLoc())
             << "shared memory cannot have an initial value";
    global.setPrivate();
    global.setInitialValueAttr(UnitAttr::get(module.getContext()));
  }

  AccessPlanner planner(module);
  Aligner aligner(planner.getBuffers());
  alignAccesses(planner, aligner);
  aligner.apply();

  SmallVector<Operation *> allocations, deallocations;
  for (const Buffer &buffer : planner.getBuffers().getBuffers()) {
    if (!isShared(buffer.roots.front().getType()))
      continue;
    for (Value root : buffer.roots)
      if (Operation *op = root.getDefiningOp();
          isa_and_present<memref::AllocOp, memref::AllocaOp>(op)) {
        if (failed(checkAllocation(op, buffer)))
          return failure();
        allocations.push_back(op);
      }
    for (OpOperand *use : buffer.uses)
      if (isa<memref::DeallocOp>(use->getOwner()))
        deallocations.push_back(use->getOwner());
  }
  for (Operation *op : deallocations)
    op->erase();
  for (Operation *op : allocations) {
    OpBuilder b(op);
    auto alignment = op->getAttrOfType<IntegerAttr>("alignment");
    MemRefType type = getMemRefType(op->getResult(0));
    Value storage =
        createGlobalBuffer(b, op->getLoc(), getStorageType(type),
                           alignment ? alignment.getInt() : kMaxAccessBytes);
    op->getResult(0).replaceAllUsesWith(viewStorage(b, storage, type));
    op->erase();
  }

  // Upstream sizes an attribution by its element count, and would overrun one
  // with padded strides.
  for (auto function : module.getOps<gpu::GPUFuncOp>())
    for (BlockArgument tile : function.getWorkgroupAttributions()) {
      MemRefType type = getMemRefType(tile);
      if (ShapedType::isDynamic(getSpan(type)))
        return emitError(tile.getLoc())
               << "a workgroup attribution needs a static size and strides";
      if (type.getLayout().isIdentity())
        continue;
      auto b = OpBuilder::atBlockBegin(tile.getOwner());
      tile.setType(getStorageType(type));
      Value padded = viewStorage(b, tile, type);
      tile.replaceAllUsesExcept(padded, padded.getDefiningOp());
    }
  replaceDynamicSharedMemory(module);
  return success();
}

} // namespace mlir::swz

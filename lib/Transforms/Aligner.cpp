//===- Aligner.cpp - Raising the alignment of allocations -----------------===//

#include "Transforms/Aligner.h"

#include "Analysis/AccessPlanner.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

void Aligner::require(Value memref, int64_t bytes) {
  Type element = cast<BaseMemRefType>(memref.getType()).getElementType();
  const Buffer *buffer = &buffers.getBuffer(memref);
  if (bytes <= needs.lookup(buffer) ||
      (element.isIntOrIndexOrFloat() && bytes <= getElementBytes(element)))
    return;
  needs[buffer] = bytes;
  for (Value root : buffer->roots)
    if (isa_and_present<ViewOp, memref::ViewOp>(root.getDefiningOp()))
      require(root.getDefiningOp()->getOperand(0), bytes);
}

Value createGlobalBuffer(OpBuilder &b, Location loc, MemRefType type,
                         int64_t alignment) {
  SymbolTable symbols(
      SymbolTable::getNearestSymbolTable(b.getInsertionBlock()->getParentOp()));
  auto top = OpBuilder::atBlockBegin(&symbols.getOp()->getRegion(0).front(),
                                     b.getListener());
  auto global = memref::GlobalOp::create(
      top, loc, "shared_buffer", b.getStringAttr("private"), type,
      b.getUnitAttr(), /*constant=*/false, b.getI64IntegerAttr(alignment));
  // Inserting the global makes its name unique.
  symbols.insert(global);
  return memref::GetGlobalOp::create(b, loc, type, global.getSymName());
}

void alignDynamicPool(RewriterBase &rewriter, Operation *module) {
  memref::GlobalOp pool;
  module->walk([&](gpu::DynamicSharedMemoryOp op) {
    if (SymbolTable::getNearestSymbolTable(op) != module)
      return;
    MemRefType empty = getFlatType(op.getType(), 0);
    if (!pool) {
      // Outlining leaves the declaration with the host's code, whose conversion
      // knows only numbered address spaces.
      MemRefType declared = empty;
      if (!isa<gpu::GPUModuleOp>(module))
        declared = MemRefType::Builder(empty).setMemorySpace(
            rewriter.getI64IntegerAttr(kSharedSpace));
      SymbolTable symbols(module);
      rewriter.setInsertionPointToStart(&module->getRegion(0).front());
      pool = memref::GlobalOp::create(
          rewriter, op.getLoc(), "dynamic_shared", StringAttr(), declared,
          Attribute(), /*constant=*/false,
          rewriter.getI64IntegerAttr(kPoolAlignment));
      symbols.insert(pool);
    }
    rewriter.setInsertionPoint(op);
    Value bytes = memref::GetGlobalOp::create(
        rewriter, op.getLoc(), pool.getType(), pool.getSymName());
    if (bytes.getType() != empty)
      bytes = memref::MemorySpaceCastOp::create(rewriter, op.getLoc(), empty,
                                                bytes);
    rewriter.replaceOpWithNewOp<memref::CastOp>(op, op.getType(), bytes);
  });
}

static void alignAttribution(gpu::GPUFuncOp function, BlockArgument root,
                             int64_t bytes) {
  Builder b(function);
  StringAttr name = b.getStringAttr("llvm.align");
  unsigned index = root.getArgNumber() - function.getNumArguments();
  unsigned workgroups = function.getNumWorkgroupAttributions();
  auto old = dyn_cast_if_present<IntegerAttr>(
      index < workgroups
          ? function.getWorkgroupAttributionAttr(index, name)
          : function.getPrivateAttributionAttr(index - workgroups, name));
  if (old && old.getInt() >= bytes)
    return;
  if (index < workgroups)
    function.setWorkgroupAttributionAttr(index, name,
                                         b.getI64IntegerAttr(bytes));
  else
    function.setPrivateAttributionAttr(index - workgroups, name,
                                       b.getI64IntegerAttr(bytes));
}

/// A launch's attributions cannot state an alignment, so the attribution is
/// replaced by a buffer that can.
static void alignAttribution(RewriterBase &b, gpu::LaunchOp launch,
                             BlockArgument root, int64_t bytes) {
  b.setInsertionPointToStart(root.getOwner());
  MemRefType type = getMemRefType(root);
  if (llvm::is_contained(launch.getWorkgroupAttributions(), root)) {
    b.replaceAllUsesWith(root,
                         createGlobalBuffer(b, root.getLoc(), type, bytes));
    launch->setAttr(
        launch.getNumWorkgroupAttributionsAttrName(),
        b.getI64IntegerAttr(launch.getNumWorkgroupAttributions() - 1));
  } else {
    b.replaceAllUsesWith(root,
                         memref::AllocaOp::create(b, root.getLoc(), type,
                                                  b.getI64IntegerAttr(bytes)));
  }
  root.getOwner()->eraseArgument(root.getArgNumber());
}

void Aligner::apply(RewriterBase &rewriter) {
  SetVector<Operation *> modulesWithPools;
  for (auto [buffer, needed] : needs) {
    int64_t bytes = needed;
    auto raise = [&](auto op) {
      if (op && static_cast<int64_t>(op.getAlignment().value_or(0)) < bytes)
        rewriter.modifyOpInPlace(op, [&] { op.setAlignment(bytes); });
    };
    for (Value root : buffer->roots) {
      if (hasFixedAlignment(root, buffers))
        continue;
      raise(root.getDefiningOp<memref::AllocOp>());
      raise(root.getDefiningOp<memref::AllocaOp>());
      raise(buffers.getGlobal(root));
      if (auto pool = root.getDefiningOp<gpu::DynamicSharedMemoryOp>();
          pool && bytes > kMaxAccessBytes && buffers.ownsSymbols())
        modulesWithPools.insert(SymbolTable::getNearestSymbolTable(pool));
      if (!isAttribution(root))
        continue;
      Operation *owner = getOwner(root);
      auto argument = cast<BlockArgument>(root);
      rewriter.modifyOpInPlace(owner, [&] {
        if (auto launch = dyn_cast<gpu::LaunchOp>(owner))
          alignAttribution(rewriter, launch, argument, bytes);
        else
          alignAttribution(cast<gpu::GPUFuncOp>(owner), argument, bytes);
      });
    }
  }
  for (Operation *module : modulesWithPools)
    alignDynamicPool(rewriter, module);
}

} // namespace mlir::swz

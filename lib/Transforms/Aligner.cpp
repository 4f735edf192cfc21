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
  OpBuilder detached(b.getContext());
  auto global = memref::GlobalOp::create(
      detached, loc, "shared_buffer", b.getStringAttr("private"), type,
      b.getUnitAttr(), /*constant=*/false, b.getI64IntegerAttr(alignment));
  symbols.insert(global, symbols.getOp()->getRegion(0).front().begin());
  return memref::GetGlobalOp::create(b, loc, type, global.getSymName());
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

/// A launch's attributions have no attributes, so an allocation takes over.
static void alignAttribution(gpu::LaunchOp launch, BlockArgument root,
                             int64_t bytes) {
  auto b = OpBuilder::atBlockBegin(root.getOwner());
  MemRefType type = getMemRefType(root);
  if (llvm::is_contained(launch.getWorkgroupAttributions(), root)) {
    root.replaceAllUsesWith(createGlobalBuffer(b, root.getLoc(), type, bytes));
    launch->setAttr(
        launch.getNumWorkgroupAttributionsAttrName(),
        b.getI64IntegerAttr(launch.getNumWorkgroupAttributions() - 1));
  } else {
    root.replaceAllUsesWith(memref::AllocaOp::create(
        b, root.getLoc(), type, b.getI64IntegerAttr(bytes)));
  }
  root.getOwner()->eraseArgument(root.getArgNumber());
}

void Aligner::apply() {
  for (auto [buffer, needed] : needs) {
    int64_t bytes = needed;
    auto raise = [&](auto op) {
      if (op && static_cast<int64_t>(op.getAlignment().value_or(0)) < bytes)
        op.setAlignment(bytes);
    };
    for (Value root : buffer->roots) {
      raise(root.getDefiningOp<memref::AllocOp>());
      raise(root.getDefiningOp<memref::AllocaOp>());
      raise(buffers.getGlobal(root));
      if (!isAttribution(root))
        continue;
      if (auto launch = dyn_cast<gpu::LaunchOp>(getOwner(root)))
        alignAttribution(launch, cast<BlockArgument>(root), bytes);
      else
        alignAttribution(cast<gpu::GPUFuncOp>(getOwner(root)),
                         cast<BlockArgument>(root), bytes);
    }
  }
}

} // namespace mlir::swz

//===- Views.cpp - What each view op does to indices ----------------------===//

#include "Analysis/Views.h"

#include "IR/MemRefs.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::swz {

bool isView(Operation *op) {
  return isa_and_present<
      memref::SubViewOp, memref::CollapseShapeOp, memref::ExpandShapeOp,
      memref::TransposeOp, memref::CastOp, memref::ReinterpretCastOp,
      memref::ReshapeOp, memref::AssumeAlignmentOp, memref::MemorySpaceCastOp,
      memref::ExtractStridedMetadataOp>(op);
}

std::optional<ViewModel> describeView(Operation *op) {
  // A reshape takes its shape from memory.
  if (!isView(op) || isa<memref::ReshapeOp>(op) ||
      !isa<MemRefType>(op->getOperand(0).getType()) ||
      !isa<MemRefType>(op->getResult(0).getType()))
    return std::nullopt;
  ViewModel model;
  if (auto subview = dyn_cast<memref::SubViewOp>(op)) {
    llvm::SmallBitVector dropped = subview.getDroppedDims();
    model.starts = subview.getMixedOffsets();
    for (auto [dim, size, step] :
         llvm::enumerate(subview.getMixedSizes(), subview.getMixedStrides()))
      if (!dropped[dim])
        model.axes.push_back({{static_cast<int64_t>(dim)}, {step}, size});
  } else if (auto transpose = dyn_cast<memref::TransposeOp>(op)) {
    AffineMap order = transpose.getPermutation();
    for (unsigned dim = 0; dim < order.getNumResults(); ++dim)
      model.axes.push_back({{order.getDimPosition(dim)}});
  } else if (auto expand = dyn_cast<memref::ExpandShapeOp>(op)) {
    SmallVector<OpFoldResult> sizes = expand.getMixedOutputShape();
    for (OpFoldResult size : sizes)
      model.axes.push_back({{}, {}, size});
    for (auto [source, group] :
         llvm::enumerate(expand.getReassociationIndices()))
      for (int64_t dim : group) {
        model.axes[dim].along = {static_cast<int64_t>(source)};
        llvm::append_range(model.axes[dim].step,
                           ArrayRef(sizes).slice(dim + 1, group.back() - dim));
      }
  } else if (auto collapse = dyn_cast<memref::CollapseShapeOp>(op)) {
    for (const ReassociationIndices &group : collapse.getReassociationIndices())
      model.axes.push_back({llvm::to_vector<1>(group)});
  } else if (auto cast = dyn_cast<memref::ReinterpretCastOp>(op)) {
    model.absoluteOffset = cast.getMixedOffsets().front();
    for (auto [size, stride] :
         llvm::zip(cast.getMixedSizes(), cast.getMixedStrides()))
      model.axes.push_back({{}, {stride}, size});
  } else if (isa<memref::ExtractStridedMetadataOp>(op)) {
    model.absoluteOffset = Builder(op).getIndexAttr(0);
  } else {
    for (int64_t dim = 0; dim < getMemRefType(op->getResult(0)).getRank();
         ++dim)
      model.axes.push_back({{dim}});
  }
  return model;
}

} // namespace mlir::swz

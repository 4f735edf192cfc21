//===- StoredUses.cpp - The uses that can follow a transposed buffer ------===//

#include "Transforms/Merging/StoredUses.h"

#include "Analysis/Position.h"
#include "Analysis/Views.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

/// The axes of `memref` as a slice of its whole encoded buffer, if it is one.
static std::optional<SmallVector<ViewModel::Axis>> findSlice(Value memref) {
  Position position = locate(memref);
  if (!position.coordinates || !hasEncoding(position.base.getType()))
    return std::nullopt;
  SmallVector<ViewModel::Axis> axes(
      ViewModel::getIdentity(getMemRefType(memref).getRank()).axes);
  for (; memref != position.base;
       memref = memref.getDefiningOp()->getOperand(0)) {
    ViewModel model = *describeView(memref.getDefiningOp());
    DenseSet<int64_t> seen;
    for (ViewModel::Axis &axis : axes) {
      const ViewModel::Axis &outer = model.axes[axis.along.front()];
      if (outer.along.size() != 1 || !seen.insert(outer.along.front()).second ||
          !llvm::all_of(outer.step, isOneInteger))
        return std::nullopt;
      axis = {outer.along, {}, axis.size ? axis.size : outer.size};
    }
  }
  return axes;
}

/// Whether nothing outside the analysed op sees the shape of `root`.
static bool ownsShape(Value root, const BufferAnalysis &buffers) {
  if (memref::GlobalOp global = buffers.getGlobal(root))
    return buffers.ownsSymbols() && global.isUninitialized();
  return isAttribution(root) ||
         isa_and_present<memref::AllocOp, memref::AllocaOp, ViewOp>(
             root.getDefiningOp());
}

bool keepsEncoding(Operation *op) {
  return isa_and_present<memref::AssumeAlignmentOp, memref::MemorySpaceCastOp>(
      op);
}

StringRef findObstacleToTransposing(const Buffer &buffer,
                                    AccessPlanner &planner) {
  const BufferAnalysis &buffers = planner.getBuffers();
  MemRefType type = getMemRefType(buffer.roots.front());
  if (!getStaticBytes(type) || buffer.reinterpretedBytes > getStaticBytes(type))
    return "its size is not static";
  for (Value root : buffer.roots)
    if (root.getType() != type || !ownsShape(root, buffers))
      return "it is declared elsewhere, or with several types";
  for (Value value : buffer.values) {
    if (!hasEncoding(value.getType()))
      continue;
    if (Operation *op = value.getDefiningOp(); isView(op) && !keepsEncoding(op))
      return "a view restates its encoding";
    for (OpOperand &use : value.getUses())
      if (isa<ViewOpInterface>(use.getOwner()) ||
          (buffers.getFlow().isForwarded(use) &&
           buffers.getFlow().getTargets(use).empty()))
        return "its type is needed by another dialect or a signature";
  }
  for (OpOperand *use : buffer.uses) {
    std::optional<Access> access = describeAccess(*use);
    bool canMove = access && !isa<AccessOpInterface>(use->getOwner()) &&
                   (access->isSplittable ||
                    planner.plan(*use, *access).pieces.size() == 1);
    canMove |= isa<CopyOp>(use->getOwner()) && findSlice(use->get());
    if (!canMove && !touchesNoElement(*use))
      return "it has a use that is no load, store or atomic";
  }
  return {};
}

std::pair<Operation *, Value> buildStoredSlice(ImplicitLocOpBuilder &b,
                                               Value slice,
                                               ArrayRef<OpFoldResult> starts,
                                               MemRefType stored,
                                               ArrayRef<int64_t> dimensions) {
  SmallVector<ViewModel::Axis> axes = *findSlice(slice);
  SmallVector<OpFoldResult> offsets = applyPermutation(starts, dimensions);
  SmallVector<OpFoldResult> steps(dimensions.size(), b.getIndexAttr(1));
  SmallVector<OpFoldResult> sizes = steps;
  // The stored dimensions that the subview keeps, and which of those each axis
  // runs along.
  SmallVector<int64_t> kept;
  SmallVector<unsigned> order(axes.size());
  for (auto [index, dim] : llvm::enumerate(dimensions))
    for (auto [axis, source] : llvm::zip(axes, order))
      if (axis.along.front() == dim) {
        source = kept.size();
        kept.push_back(static_cast<int64_t>(index));
        sizes[index] =
            axis.size ? axis.size : b.getIndexAttr(stored.getDimSize(index));
      }

  MemRefType type =
      memref::SubViewOp::inferResultType(stored, offsets, sizes, steps);
  auto [allStrides, offset] = type.getStridesAndOffset();
  SmallVector<int64_t> extents, strides;
  for (int64_t index : kept) {
    extents.push_back(type.getDimSize(index));
    strides.push_back(allStrides[index]);
  }
  type = MemRefType::Builder(type).setShape(extents).setLayout(
      StridedLayoutAttr::get(b.getContext(), offset, strides));
  auto subview = memref::SubViewOp::create(b, type, locate(slice).base, offsets,
                                           sizes, steps);
  if (llvm::is_sorted(order))
    return {subview, subview};
  return {subview, memref::TransposeOp::create(
                       b, subview,
                       AffineMapAttr::get(AffineMap::getPermutationMap(
                           order, b.getContext())))};
}

} // namespace mlir::swz

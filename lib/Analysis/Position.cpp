//===- Position.cpp - Where an access lands in its buffer -----------------===//

#include "Analysis/Position.h"

#include "Analysis/Buffers.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace mlir::swz {
namespace {

/// Walks up a chain of views. The logical offset is always `flat` plus that of
/// `value[indices]`, or just `flat` once `isAbsolute` is set.
class Locator {
public:
  Locator(Value memref, ValueRange accessIndices)
      : context(memref.getContext()), value(memref), flat(constant(0)) {
    for (Value index : accessIndices)
      indices.push_back(get(index));
    indices.resize(getMemRefType(memref).getRank(), constant(0));
  }

  Position run() {
    // The metadata of any view is right too, so a long chain can be cut short.
    constexpr int kMaxViews = 32;
    for (int step = 0; step < kMaxViews && canCross(value.getDefiningOp());
         ++step) {
      Operation *view = value.getDefiningOp();
      if (!isAbsolute)
        cross(view);
      value = view->getOperand(0);
    }
    if (!isAbsolute) {
      flat = flat + getOffset();
      addStrided();
    }
    if (!isFlattened && !isAbsolute)
      position.coordinates = indices;
    position.base = value;
    position.offset = flat;
    return std::move(position);
  }

private:
  AffineExpr constant(int64_t number) const {
    return getAffineConstantExpr(number, context);
  }

  AffineExpr get(Symbol symbol) {
    position.symbols.push_back(symbol);
    return getAffineSymbolExpr(position.symbols.size() - 1, context);
  }

  AffineExpr get(OpFoldResult index) {
    if (std::optional<int64_t> number = getConstantIntValue(index))
      return constant(*number);
    return get({Symbol::Kind::Index, cast<Value>(index)});
  }

  std::pair<SmallVector<int64_t>, int64_t> getStaticMetadata() const {
    MemRefType type = getMemRefType(value);
    if (type.isStrided())
      return type.getStridesAndOffset();
    return {SmallVector<int64_t>(type.getRank(), ShapedType::kDynamic),
            ShapedType::kDynamic};
  }

  AffineExpr getOffset() {
    int64_t offset = getStaticMetadata().second;
    return ShapedType::isDynamic(offset) ? get({Symbol::Kind::Offset, value})
                                         : constant(offset);
  }

  /// Adds each index times its stride to `flat`.
  void addStrided() {
    SmallVector<int64_t> strides = getStaticMetadata().first;
    for (unsigned dim = 0; dim < strides.size(); ++dim)
      flat =
          flat + indices[dim] * (ShapedType::isDynamic(strides[dim])
                                     ? get({Symbol::Kind::Stride, value, dim})
                                     : constant(strides[dim]));
  }

  static bool canCross(Operation *op) {
    return isView(op) && isa<MemRefType>(op->getOperand(0).getType()) &&
           !isa<memref::MemorySpaceCastOp, memref::ReshapeOp>(op);
  }

  void cross(Operation *op) {
    SmallVector<AffineExpr, 4> source(
        getMemRefType(op->getOperand(0)).getRank(), constant(0));
    if (auto subview = dyn_cast<memref::SubViewOp>(op)) {
      llvm::SmallBitVector dropped = subview.getDroppedDims();
      SmallVector<OpFoldResult> offsets = subview.getMixedOffsets();
      SmallVector<OpFoldResult> strides = subview.getMixedStrides();
      const AffineExpr *index = indices.begin();
      for (auto [dim, sum] : llvm::enumerate(source)) {
        sum = get(offsets[dim]);
        if (!dropped[dim])
          sum = sum + *index++ * get(strides[dim]);
      }
    } else if (auto transpose = dyn_cast<memref::TransposeOp>(op)) {
      for (auto [dim, index] : llvm::enumerate(indices))
        source[transpose.getPermutation().getDimPosition(dim)] = index;
    } else if (auto expand = dyn_cast<memref::ExpandShapeOp>(op)) {
      SmallVector<OpFoldResult> sizes = expand.getMixedOutputShape();
      for (auto [sum, group] :
           llvm::zip(source, expand.getReassociationIndices()))
        for (int64_t dim : group)
          sum = sum * get(sizes[dim]) + indices[dim];
    } else if (isa<memref::CollapseShapeOp>(op)) {
      addStrided();
      isFlattened = true;
    } else if (auto cast = dyn_cast<memref::ReinterpretCastOp>(op)) {
      flat = flat + get(cast.getMixedOffsets().front());
      for (auto [index, stride] : llvm::zip(indices, cast.getMixedStrides()))
        flat = flat + index * get(stride);
      isAbsolute = true;
    } else if (isa<memref::ExtractStridedMetadataOp>(op)) {
      isAbsolute = true;
    } else {
      return;
    }
    indices = std::move(source);
  }

  MLIRContext *context;
  Value value;
  SmallVector<AffineExpr, 4> indices;
  AffineExpr flat;
  bool isFlattened = false, isAbsolute = false;
  Position position;
};

} // namespace

Position locate(Value memref, ValueRange indices) {
  return Locator(memref, indices).run();
}

} // namespace mlir::swz

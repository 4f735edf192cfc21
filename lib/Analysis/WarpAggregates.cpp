//===- WarpAggregates.cpp - Vectors and memrefs in each lane of a warp ----===//

#include "Analysis/Buffers.h"
#include "Analysis/WarpValues.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

static ArrayRef<int64_t> getShape(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getShape() : ArrayRef<int64_t>();
}

/// Where `position`, padded with zeros, lies in a vector of `shape`.
static int64_t getFlatIndex(ArrayRef<int64_t> shape,
                            ArrayRef<int64_t> position) {
  int64_t flat = 0;
  for (auto [dim, size] : llvm::enumerate(shape))
    flat = flat * size + (dim < position.size() ? position[dim] : 0);
  return flat;
}

/// The vector ops that make masks and gather offsets.
WarpValue WarpValues::evaluateVector(Operation *op) {
  if (!isa<vector::BroadcastOp, vector::StepOp, vector::CreateMaskOp,
           vector::ConstantMaskOp, vector::FromElementsOp, vector::ShapeCastOp,
           vector::ExtractOp, vector::InsertOp, vector::TransposeOp,
           vector::ExtractStridedSliceOp>(op))
    return {};
  WarpValue result{{}, Certainty::Exact};
  SmallVector<ArrayRef<Lanes>> operands;
  for (Value operand : op->getOperands()) {
    const WarpValue &value = get(operand);
    if (!value)
      return {};
    result.certainty = std::max(result.certainty, value.certainty);
    operands.push_back(value.parts);
  }
  auto isStatic = [](auto positioned) {
    return !positioned ||
           llvm::all_of(positioned.getStaticPosition(),
                        [](int64_t index) { return index >= 0; });
  };
  auto extract = dyn_cast<vector::ExtractOp>(op);
  auto insert = dyn_cast<vector::InsertOp>(op);
  if (!isStatic(extract) || !isStatic(insert))
    return {};

  ArrayRef<int64_t> shape = getShape(op->getResult(0));
  ArrayRef<int64_t> from =
      operands.empty() ? ArrayRef<int64_t>() : getShape(op->getOperand(0));
  auto getElement = [&](int64_t flat, SmallVector<int64_t> at) -> Lanes {
    if (isa<vector::StepOp>(op))
      return splat(flat);
    if (isa<vector::FromElementsOp>(op))
      return operands[flat][0];
    if (isa<vector::ShapeCastOp>(op))
      return operands[0][flat];
    if (extract)
      return operands[0]
                     [getFlatIndex(from, extract.getStaticPosition()) + flat];
    if (insert) {
      size_t inner = flat - getFlatIndex(shape, insert.getStaticPosition());
      return inner < operands[0].size() ? operands[0][inner]
                                        : operands[1][flat];
    }
    if (isa<vector::CreateMaskOp, vector::ConstantMaskOp>(op)) {
      Lanes mask = splat(-1);
      auto constant = dyn_cast<vector::ConstantMaskOp>(op);
      at.resize(std::max<size_t>(at.size(), 1));
      for (auto [dim, index] : llvm::enumerate(at)) {
        Lanes bounds = constant ? splat(constant.getMaskDimSizes()[dim])
                                : operands[dim][0];
        for (auto [bit, bound] : llvm::zip(mask, bounds))
          bit = index < bound ? bit : 0;
      }
      return mask;
    }
    SmallVector<int64_t> source(ArrayRef<int64_t>(at).take_back(from.size()));
    for (auto [dim, size] : llvm::enumerate(from)) {
      if (auto transpose = dyn_cast<vector::TransposeOp>(op))
        source[transpose.getPermutation()[dim]] = at[dim];
      else if (auto slice = dyn_cast<vector::ExtractStridedSliceOp>(op))
        source[dim] += dim < slice.getOffsets().size()
                           ? cast<IntegerAttr>(slice.getOffsets()[dim]).getInt()
                           : 0;
      else
        source[dim] %= size;
    }
    return operands[0][getFlatIndex(from, source)];
  };
  SmallVector<int64_t> strides = computeStrides(shape);
  for (int64_t flat = 0; flat < ShapedType::getNumElements(shape); ++flat)
    result.parts.push_back(getElement(flat, delinearize(flat, strides)));
  return result;
}

WarpValue WarpValues::makeRoot(Value root, ValueRange dynamicSizes,
                               bool isSampled) {
  MemRefType type = getMemRefType(root);
  if (!type.isStrided())
    return {};
  auto [entry, isNew] = rootNumbers.try_emplace(root, roots.size());
  if (isNew)
    roots.push_back(root);
  auto [strides, offset] = type.getStridesAndOffset();
  WarpValue result{{splat(entry->second), splat(0)}, Certainty::Exact};
  auto append = [&](int64_t known, int64_t fallback) {
    if (ShapedType::isDynamic(known) && isSampled)
      result.certainty = Certainty::Sampled;
    result.parts.push_back(
        splat(ShapedType::isDynamic(known) ? fallback : known));
  };
  append(offset, 0);
  for (int64_t size : type.getShape()) {
    append(size, sample.argument);
    if (ShapedType::isStatic(size) || dynamicSizes.empty())
      continue;
    const WarpValue &given = get(dynamicSizes.front());
    if (!given)
      return {};
    result.parts.back() = given.parts[0];
    result.certainty = std::max(result.certainty, given.certainty);
    dynamicSizes = dynamicSizes.drop_front();
  }
  size_t rank = strides.size();
  result.parts.resize(WarpValue::kSizes + 2 * rank);
  Lanes dense = splat(1);
  for (size_t dim = rank; dim-- > 0;) {
    result.parts[WarpValue::kSizes + rank + dim] =
        ShapedType::isDynamic(strides[dim]) ? dense : splat(strides[dim]);
    dense = multiplyAdd(dense, result.parts[WarpValue::kSizes + dim], splat(0));
  }
  return result;
}

WarpValue WarpValues::evaluateView(Operation *op) {
  Value view = op->getResult(0);
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    const WarpValue &source = get(dim.getSource());
    std::optional<int64_t> index = dim.getConstantIndex();
    if (!source || !index || *index < 0 ||
        *index >= getMemRefType(dim.getSource()).getRank())
      return {};
    return {{source.parts[WarpValue::kSizes + *index]}, source.certainty};
  }
  if (!isa<MemRefType>(view.getType()))
    return {};
  if (auto alloc = dyn_cast<memref::AllocOp>(op))
    return makeRoot(view, alloc.getDynamicSizes(), false);
  if (auto alloca = dyn_cast<memref::AllocaOp>(op))
    return makeRoot(view, alloca.getDynamicSizes(), false);
  if (isa<memref::GetGlobalOp, gpu::DynamicSharedMemoryOp>(op))
    return makeRoot(view, {}, false);
  if (!isView(op) && !isa<memref::ViewOp, ViewOp>(op))
    return {};

  const WarpValue &source = get(op->getOperand(0));
  if (!source || isa<memref::ReshapeOp>(op))
    return {};
  Certainty certainty = source.certainty;
  auto lanesOf = [&](OpFoldResult operand) {
    WarpValue value = get(operand);
    certainty = std::max(certainty, value.certainty);
    return value ? value.parts[0] : splat(0);
  };
  size_t rank = getMemRefType(op->getOperand(0)).getRank();
  ArrayRef<Lanes> oldSizes =
      ArrayRef(source.parts).slice(WarpValue::kSizes, rank);
  ArrayRef<Lanes> oldStrides = ArrayRef(source.parts).take_back(rank);
  WarpValue result{
      llvm::to_vector<1>(ArrayRef(source.parts).take_front(WarpValue::kSizes))};
  SmallVector<Lanes> sizes, strides;
  Lanes &offset = result.parts[WarpValue::kOffset];

  if (auto bytes = dyn_cast<memref::ViewOp>(op)) {
    result = makeRoot(view, bytes.getSizes(), false);
    if (!result)
      return {};
    result.parts[WarpValue::kBaseByte] =
        multiplyAdd(lanesOf(bytes.getByteShift()), splat(1),
                    source.parts[WarpValue::kBaseByte]);
    certainty = std::max(certainty, result.certainty);
  } else if (isa<ViewOp>(op)) {
    Lanes root = makeRoot(view, {}, false).parts[WarpValue::kRoot];
    result = source;
    result.parts[WarpValue::kRoot] = root;
  } else if (auto subview = dyn_cast<memref::SubViewOp>(op)) {
    llvm::SmallBitVector dropped = subview.getDroppedDims();
    for (auto [dim, start, size, step] :
         llvm::enumerate(subview.getMixedOffsets(), subview.getMixedSizes(),
                         subview.getMixedStrides())) {
      offset = multiplyAdd(lanesOf(start), oldStrides[dim], offset);
      if (dropped[dim])
        continue;
      sizes.push_back(lanesOf(size));
      strides.push_back(multiplyAdd(lanesOf(step), oldStrides[dim], splat(0)));
    }
  } else if (auto cast = dyn_cast<memref::ReinterpretCastOp>(op)) {
    offset = lanesOf(cast.getMixedOffsets().front());
    sizes = llvm::map_to_vector(cast.getMixedSizes(), lanesOf);
    strides = llvm::map_to_vector(cast.getMixedStrides(), lanesOf);
  } else if (auto transpose = dyn_cast<memref::TransposeOp>(op)) {
    for (size_t dim = 0; dim < rank; ++dim) {
      sizes.push_back(oldSizes[transpose.getPermutation().getDimPosition(dim)]);
      strides.push_back(
          oldStrides[transpose.getPermutation().getDimPosition(dim)]);
    }
  } else if (auto collapse = dyn_cast<memref::CollapseShapeOp>(op)) {
    for (const ReassociationIndices &group :
         collapse.getReassociationIndices()) {
      sizes.push_back(splat(1));
      strides.push_back(oldStrides[group.back()]);
      for (int64_t dim : group) {
        sizes.back() = multiplyAdd(sizes.back(), oldSizes[dim], splat(0));
        if (oldSizes[dim] != splat(1))
          strides.back() = oldStrides[dim];
      }
    }
  } else if (auto expand = dyn_cast<memref::ExpandShapeOp>(op)) {
    sizes = llvm::map_to_vector(expand.getMixedOutputShape(), lanesOf);
    strides.assign(sizes.size(), splat(1));
    for (auto [group, innermost] :
         llvm::zip(expand.getReassociationIndices(), oldStrides)) {
      Lanes stride = innermost;
      for (int64_t dim : llvm::reverse(group)) {
        strides[dim] = stride;
        stride = multiplyAdd(stride, sizes[dim], splat(0));
      }
    }
  } else {
    return source;
  }
  if (certainty == Certainty::Unknown)
    return {};
  result.certainty = certainty;
  llvm::append_range(result.parts, sizes);
  llvm::append_range(result.parts, strides);
  return result;
}

} // namespace mlir::swz

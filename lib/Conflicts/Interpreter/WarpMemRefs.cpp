//===- WarpMemRefs.cpp - Memrefs in each lane of a warp -------------------===//

#include "Conflicts/Interpreter/WarpValues.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

int64_t WarpValues::getRootNumber(Value root) {
  auto [entry, isNew] = rootNumbers.try_emplace(root, roots.size());
  if (isNew)
    roots.push_back(root);
  return entry->second;
}

WarpValue WarpValues::makeRoot(Value root, ValueRange dynamicSizes,
                               bool isSampled) {
  MemRefType type = getMemRefType(root);
  if (!type.isStrided())
    return {};
  auto [strides, offset] = type.getStridesAndOffset();
  WarpValue result{
      {splat(getRootNumber(root)), splat(isShared(type)), splat(0)},
      Trust::Exact};
  auto append = [&](int64_t known, int64_t fallback) {
    if (ShapedType::isDynamic(known) && isSampled) {
      result.trust = Trust::Sampled;
      isArgumentUsed = true;
    }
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
    result.trust = std::max(result.trust, given.trust);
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

/// The offset of `memref`. Of all its parts, only this can be partly exact.
static WarpValue getOffset(const WarpValue &memref) {
  WarpValue offset{{memref.parts[WarpValue::kOffset]}, memref.trust};
  offset.exactBits = memref.exactBits;
  offset.hasExactSteps = memref.hasExactSteps;
  return offset;
}

/// Wraps `part`, a stride or the start of `memref`, as a value. It is exact if
/// the memref has any exact bits, since only the offset can be partly exact.
static WarpValue getFixedPart(const WarpValue &memref, const Lanes &part) {
  return {{part}, memref.getExactBits() ? Trust::Exact : memref.trust};
}

WarpValue WarpValues::getAddress(Value base, ValueRange indices) {
  const WarpValue &source = get(base);
  auto type = dyn_cast<MemRefType>(base.getType());
  if (!type || !source)
    return source;
  WarpValue address = getOffset(source);
  for (auto [index, stride] :
       llvm::zip(indices, ArrayRef(source.parts).take_back(type.getRank()))) {
    WarpValue distance = get(index);
    computeValue(IntegerOp::Mul, distance, getFixedPart(source, stride));
    computeValue(IntegerOp::Add, address, distance);
  }
  computeValue(IntegerOp::Mul, address,
               WarpValue::exact(getElementBytes(type.getElementType())));
  computeValue(IntegerOp::Add, address, getFixedPart(source, getStart(source)));
  return address;
}

WarpValue WarpValues::applyView(const ViewModel &model,
                                const WarpValue &source) {
  size_t rank = (source.parts.size() - WarpValue::kSizes) / 2;
  ArrayRef<Lanes> oldSizes =
      ArrayRef(source.parts).slice(WarpValue::kSizes, rank);
  ArrayRef<Lanes> oldStrides = ArrayRef(source.parts).take_back(rank);
  WarpValue result = source;
  result.parts.truncate(WarpValue::kSizes);
  auto lanesOf = [&](OpFoldResult operand) {
    WarpValue value = get(operand);
    result.trust = std::max(result.trust, value.trust);
    if (value.trust != Trust::Exact)
      result.exactBits = 0;
    return value ? value.parts[0] : splat(0);
  };
  auto multiply = [](const Lanes &a, const Lanes &b) {
    return multiplyAdd(a, b, splat(0));
  };

  WarpValue offset =
      model.absoluteOffset ? get(model.absoluteOffset) : getOffset(source);
  for (auto [start, stride] : llvm::zip(model.starts, oldStrides)) {
    WarpValue distance = get(start);
    computeValue(IntegerOp::Mul, distance, getFixedPart(source, stride));
    computeValue(IntegerOp::Add, offset, distance);
  }
  if (!offset)
    return {};
  result.parts[WarpValue::kOffset] = offset.parts[0];
  result.trust = std::max(result.trust, offset.trust);
  result.exactBits = source.getExactBits() ? offset.getExactBits() : 0;
  result.hasExactSteps = offset.getHasExactSteps();
  SmallVector<Lanes> strides;
  for (const ViewModel::Axis &axis : model.axes) {
    Lanes size = splat(1);
    Lanes stride = axis.along.empty() ? size : oldStrides[axis.along.back()];
    // The stride of a dimension of size 1 can be anything.
    for (int64_t dim : axis.along) {
      size = multiply(size, oldSizes[dim]);
      if (oldSizes[dim] != splat(1))
        stride = oldStrides[dim];
    }
    for (OpFoldResult factor : axis.step)
      stride = multiply(stride, lanesOf(factor));
    result.parts.push_back(axis.size ? lanesOf(axis.size) : size);
    strides.push_back(stride);
  }
  result.parts.append(strides);
  return result ? result : WarpValue();
}

/// The ops that make or view a memref, or read its metadata.
WarpValue WarpValues::evaluateMemRef(OpResult result) {
  Operation *op = result.getOwner();
  if (auto alloc = dyn_cast<memref::AllocOp>(op))
    return makeRoot(result, alloc.getDynamicSizes(), false);
  if (auto alloca = dyn_cast<memref::AllocaOp>(op))
    return makeRoot(result, alloca.getDynamicSizes(), false);
  if (isa<memref::GetGlobalOp>(op))
    return makeRoot(result, {}, false);
  if (isa<gpu::DynamicSharedMemoryOp>(op)) {
    WarpValue pool = makeRoot(result, {}, false);
    pool.sizeTrust = Trust::Sampled;
    isArgumentUsed = true;
    return pool;
  }
  if (isa<memref::ExtractAlignedPointerAsIndexOp>(op)) {
    const WarpValue &memref = get(op->getOperand(0));
    if (memref && isShared(op->getOperand(0).getType()))
      return {{getStart(memref)}, memref.trust};
    if (!memref || memref.getTrueLanes(WarpValue::kIsShared))
      return {};
    // A kernel may test the alignment of an array. The sample gives each one an
    // address of its own, aligned as an allocator would.
    constexpr int64_t kAllocationBytes = 256;
    return {{multiplyAdd(memref.parts[WarpValue::kRoot],
                         splat(kAllocationBytes), splat(0))},
            std::max(memref.trust, Trust::Sampled)};
  }
  if (!isView(op) && !isa<memref::DimOp, memref::ViewOp, ViewOp>(op))
    return {};
  const WarpValue &source = get(op->getOperand(0));
  if (!source)
    return {};

  auto getPart = [&](size_t part) {
    return WarpValue{{source.parts[part]},
                     std::max(source.trust, source.sizeTrust)};
  };
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    int64_t index = dim.getConstantIndex().value_or(-1);
    if (index < 0 || index >= getMemRefType(dim.getSource()).getRank())
      return {};
    return getPart(WarpValue::kSizes + index);
  }
  // After the buffer come its offset, sizes and strides.
  if (isa<memref::ExtractStridedMetadataOp>(op) && result.getResultNumber())
    return getPart(WarpValue::kOffset + result.getResultNumber() - 1);
  if (auto view = dyn_cast<memref::ViewOp>(op)) {
    WarpValue root = makeRoot(result, view.getSizes(), false);
    const WarpValue &shift = get(view.getByteShift());
    if (!root || !shift)
      return {};
    root.parts[WarpValue::kIsShared] = source.parts[WarpValue::kIsShared];
    root.parts[WarpValue::kBaseByte] = multiplyAdd(
        shift.parts[0], splat(1), source.parts[WarpValue::kBaseByte]);
    root.trust = std::max({root.trust, shift.trust, source.trust});
    return root;
  }
  if (isa<ViewOp>(op)) {
    // An encoding with gaps has a static shape, which is not its source's.
    WarpValue root = makeRoot(result, {}, false);
    WarpValue encoded = getExtraElements(result.getType()) ? root : source;
    encoded.parts[WarpValue::kRoot] = root.parts[WarpValue::kRoot];
    for (auto part : {WarpValue::kIsShared, WarpValue::kBaseByte})
      encoded.parts[part] = source.parts[part];
    encoded.trust = source.trust;
    return encoded;
  }
  std::optional<ViewModel> model = describeView(op);
  return model ? applyView(*model, source) : WarpValue();
}

} // namespace mlir::swz

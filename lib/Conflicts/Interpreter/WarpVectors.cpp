//===- WarpVectors.cpp - Vectors and structs in each lane of a warp -------===//

#include "Conflicts/Interpreter/WarpValues.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::swz {

int64_t countParts(Type type) {
  // A longer vector is assumed to hold data, not masks or offsets, and is not
  // tracked.
  constexpr int64_t kMaxParts = 1024;
  int64_t parts = isNumber(type);
  if (auto vector = dyn_cast<VectorType>(type); vector && !vector.isScalable())
    parts = countElements(vector) * countParts(vector.getElementType());
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    parts = std::min<uint64_t>(array.getNumElements(), kMaxParts + 1) *
            countParts(array.getElementType());
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type);
      record && !record.isIdentified())
    for (Type field : record.getBody()) {
      int64_t own = countParts(field);
      parts += own ? own : kMaxParts + 1;
    }
  return parts <= kMaxParts ? parts : 0;
}

/// The first part of the field at `position` in a value of `type`.
static int64_t findField(Type type, ArrayRef<int64_t> position) {
  int64_t first = 0;
  for (int64_t index : position) {
    if (auto array = dyn_cast<LLVM::LLVMArrayType>(type)) {
      type = array.getElementType();
      first += index * countParts(type);
      continue;
    }
    ArrayRef<Type> fields = cast<LLVM::LLVMStructType>(type).getBody();
    for (Type field : fields.take_front(index))
      first += countParts(field);
    type = fields[index];
  }
  return first;
}

/// LLVM's structs, such as the descriptors of lowered memrefs.
WarpValue WarpValues::evaluateAggregate(Operation *op) {
  Type type = op->getResult(0).getType();
  // A struct is filled field by field, so an undefined one starts as zeros.
  if (isa<LLVM::ZeroOp>(op) ||
      (isa<LLVM::PoisonOp, LLVM::UndefOp, ub::PoisonOp>(op) &&
       !isNumber(type) && countParts(type)))
    return {SmallVector<Lanes, 1>(countParts(type), splat(0)), Trust::Exact};
  if (!isa<LLVM::ExtractValueOp, LLVM::InsertValueOp>(op))
    return {};
  WarpValue whole = get(op->getOperand(0));
  if (!whole)
    return {};
  int64_t first =
      findField(op->getOperand(0).getType(),
                op->getAttrOfType<DenseI64ArrayAttr>("position").asArrayRef());
  if (isa<LLVM::ExtractValueOp>(op))
    return {llvm::to_vector<1>(
                ArrayRef(whole.parts).slice(first, countParts(type))),
            whole.trust};
  const WarpValue &field = get(op->getOperand(1));
  llvm::copy(field.parts, whole.parts.begin() + first);
  whole.limitTrust(field.trust);
  return whole;
}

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
  WarpValue result{{}, Trust::Exact};
  SmallVector<ArrayRef<Lanes>> operands;
  for (Value operand : op->getOperands()) {
    const WarpValue &value = get(operand);
    if (!value)
      return {};
    result.trust = std::max(result.trust, value.trust);
    operands.push_back(value.parts);
  }
  auto extract = dyn_cast<vector::ExtractOp>(op);
  auto insert = dyn_cast<vector::InsertOp>(op);
  // Each lane's first element in the whole vector that is extracted or
  // inserted.
  Lanes starts = splat(0);
  if (extract || insert) {
    ArrayRef<int64_t> whole =
        getShape(extract ? op->getOperand(0) : op->getResult(0));
    for (auto [index, size, stride] : llvm::zip(
             extract ? extract.getMixedPosition() : insert.getMixedPosition(),
             whole, computeStrides(whole))) {
      // An index that is out of bounds gives poison, for which any element will
      // do.
      WarpValue own = get(index);
      computeValue(IntegerOp::Mod, own, WarpValue::exact(size));
      starts = multiplyAdd(own.parts[0], splat(stride), starts);
    }
  }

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
    if (extract || insert) {
      Lanes element;
      for (auto [lane, start] : llvm::enumerate(starts)) {
        size_t inner = extract ? start + flat : flat - start;
        element[lane] = (inner < operands[0].size() ? operands[0][inner]
                                                    : operands[1][flat])[lane];
      }
      return element;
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

} // namespace mlir::swz

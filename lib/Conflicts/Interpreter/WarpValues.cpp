//===- WarpValues.cpp - Integers in each lane of a warp -------------------===//

#include "Conflicts/Interpreter/WarpValues.h"

#include "Analysis/Buffers.h"
#include "Arithmetic/Affine.h"
#include "IR/MemRefs.h"
#include "Layout/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"

namespace mlir::swz {

bool WarpValues::isTracked(Type type) {
  // Longer vectors hold data, not masks or offsets.
  constexpr int64_t kMaxElements = 1024;
  if (auto vector = dyn_cast<VectorType>(type))
    return !vector.isScalable() && countElements(vector) <= kMaxElements &&
           isTracked(vector.getElementType());
  return isa<MemRefType>(type) ||
         (type.isIntOrIndex() && getIntegerWidth(type) >= 1 &&
          getIntegerWidth(type) <= 64);
}

const WarpValue &WarpValues::get(Value value) {
  if (auto found = values.find(value); found != values.end())
    return *found->second;
  // Constants and values from above a gpu.launch are evaluated on demand.
  set(value, {});
  constexpr int kMaxLazyDepth = 128;
  if (isTracked(value.getType()) && ++lazyDepth < kMaxLazyDepth) {
    if (Operation *op = value.getDefiningOp())
      evaluate(op);
    if (!*values[value])
      set(value, getUndefined(value));
  }
  lazyDepth -= isTracked(value.getType());
  return *values[value];
}

WarpValue WarpValues::get(OpFoldResult value) {
  if (auto constant = dyn_cast<Attribute>(value))
    return WarpValue::exact(cast<IntegerAttr>(constant).getInt());
  return get(cast<Value>(value));
}

void WarpValues::set(Value value, WarpValue result) {
  std::unique_ptr<WarpValue> &slot = values[value];
  if (!slot)
    slot = std::make_unique<WarpValue>();
  *slot = std::move(result);
}

/// A value that the host passes in: the same in every lane.
WarpValue WarpValues::getUndefined(Value value) {
  Operation *owner = getOwner(value);
  if (launch.kernel->isProperAncestor(owner))
    return {};
  if (isa<MemRefType>(value.getType()))
    return makeRoot(value, {}, /*isSampled=*/true);
  if (isa<VectorType>(value.getType()))
    return {};
  int64_t number =
      getIntegerWidth(value.getType()) == 1 ? sample.blockId : sample.argument;
  return {{splat(llvm::SignExtend64(number, getIntegerWidth(value.getType())))},
          Certainty::Sampled};
}

WarpValue WarpValues::evaluate(AffineMap map, ValueRange operands) {
  WarpValue result{{}, Certainty::Exact};
  for (Value operand : operands)
    result.certainty = std::max(result.certainty, get(operand).certainty);
  if (!result)
    return {};
  for (AffineExpr expr : map.getResults())
    result.parts.push_back(foldAffineExpr(
        expr, map.getNumDims(), splat,
        [&](unsigned operand) { return get(operands[operand]).parts[0]; },
        [](IntegerOp op, Lanes lhs, const Lanes &rhs) {
          computeNumbers(op, lhs, rhs);
          return lhs;
        }));
  return result;
}

/// Constants and integer ops, which apply to each element of a vector alike.
WarpValue WarpValues::evaluateInteger(OpResult result) {
  Operation *op = result.getOwner();
  if (std::optional<IntegerOp> integer = getIntegerOp(op)) {
    WarpValue lhs = get(op->getOperands().front());
    const WarpValue &rhs = get(op->getOperands().back());
    if (!lhs || !rhs)
      return {};
    lhs.certainty = std::max(lhs.certainty, rhs.certainty);
    for (auto [left, right] : llvm::zip_equal(lhs.parts, rhs.parts))
      computeNumbers(*integer, left, right,
                     getIntegerWidth(op->getOperand(0).getType()),
                     getIntegerWidth(result.getType()));
    return lhs;
  }
  if (std::optional<AffineForm> form = getAffineForm(result)) {
    WarpValue all = evaluate(form->map, form->operands);
    for (; all.parts.size() > 1; all.parts.pop_back())
      computeNumbers(form->join, all.parts.front(), all.parts.back());
    return all;
  }

  WarpValue value;
  Attribute constant;
  if (!matchPattern(op, m_Constant(&constant)))
    return value;
  auto append = [&](const APInt &number) {
    value.parts.push_back(
        splat(llvm::SignExtend64(number.zextOrTrunc(64).getZExtValue(),
                                 getIntegerWidth(result.getType()))));
    value.certainty = Certainty::Exact;
  };
  if (auto integer = dyn_cast<IntegerAttr>(constant))
    append(integer.getValue().sextOrTrunc(64));
  if (auto dense = dyn_cast<DenseIntElementsAttr>(constant))
    llvm::for_each(dense.getValues<APInt>(), append);
  return value;
}

WarpValue WarpValues::evaluateSelect(Operation *op) {
  const WarpValue &condition = get(op->getOperand(0));
  const WarpValue &chosen = get(op->getOperand(1));
  WarpValue result = get(op->getOperand(2));
  if (!condition || !result || !chosen)
    return {};
  for (auto [part, lanes] : llvm::enumerate(result.parts))
    for (unsigned lane :
         getLanes(condition.getTrueLanes(part % condition.parts.size())))
      lanes[lane] = chosen.parts[part][lane];
  result.certainty =
      std::max({result.certainty, chosen.certainty, condition.certainty});
  result.sizeCertainty = std::max(result.sizeCertainty, chosen.sizeCertainty);
  return result;
}

/// Kernels broadcast a warp's number this way; other shuffles move data.
WarpValue WarpValues::evaluateShuffle(OpResult result) {
  auto shuffle = cast<gpu::ShuffleOp>(result.getOwner());
  WarpValue value = get(shuffle.getValue());
  const WarpValue &source = get(shuffle.getOffset());
  if (result != shuffle.getShuffleResult() || !value || !source ||
      shuffle.getMode() != gpu::ShuffleMode::IDX ||
      getConstantIntValue(shuffle.getWidth()) != kWarpLanes)
    return {};
  for (Lanes &part : value.parts) {
    Lanes before = part;
    for (auto [to, from] : llvm::zip(part, source.parts[0]))
      to = before[from & (kWarpLanes - 1)];
  }
  value.certainty = std::max(value.certainty, source.certainty);
  return value;
}

void WarpValues::evaluate(Operation *op) {
  for (OpResult result : op->getResults()) {
    if (!isTracked(result.getType()))
      continue;
    WarpValue value = isa<arith::SelectOp>(op)  ? evaluateSelect(op)
                      : isa<gpu::ShuffleOp>(op) ? evaluateShuffle(result)
                                                : evaluateInteger(result);
    if (!value)
      value = evaluateId(op);
    if (!value)
      value = evaluateVector(op);
    if (!value)
      value = evaluateMemRef(result);
    set(result, std::move(value));
  }
}

} // namespace mlir::swz

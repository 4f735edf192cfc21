//===- WarpValues.cpp - Integers in each lane of a warp -------------------===//

#include "Conflicts/Interpreter/WarpValues.h"

#include "Analysis/Buffers.h"
#include "Analysis/Ids.h"
#include "Layout/Hardware.h"
#include "Layout/Lanes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "swz/IR/SwzDialect.h"

namespace mlir::swz {

/// The pointers that a host passes in are given addresses this far apart, and
/// this well aligned.
static constexpr int64_t kArgumentSpacing = int64_t{1} << 40;

/// Each such pointer also has this bit, which counts the pointers in a sum.
static constexpr int64_t kPointerMark = int64_t{1} << 57;

bool WarpValues::isSumOfPointers(const WarpValue &address) {
  return address.trust == Trust::Sampled &&
         llvm::any_of(address.parts[0], [](int64_t number) {
           return number >= 2 * kPointerMark;
         });
}

bool WarpValues::isTracked(Type type) {
  return isa<MemRefType>(type) || countParts(type);
}

WarpValues::Slot &WarpValues::getSlot(Value value) {
  std::unique_ptr<Slot> &slot = values[value];
  if (!slot)
    slot = std::make_unique<Slot>();
  return *slot;
}

const WarpValues::Slot *WarpValues::find(Value value) {
  if (auto found = values.find(value); found != values.end())
    return found->second.get();
  // Constants and values from above a gpu.launch are evaluated on demand.
  Slot &slot = getSlot(value);
  constexpr int kMaxLazyDepth = 128;
  if (isTracked(value.getType()) && ++lazyDepth < kMaxLazyDepth) {
    if (Operation *op = value.getDefiningOp())
      evaluate(op);
    if (!slot.decides() && !launch.kernel->isProperAncestor(getOwner(value)))
      set(value, getUndefined(value));
  }
  lazyDepth -= isTracked(value.getType());
  return &slot;
}

WarpValue WarpValues::get(OpFoldResult value) {
  if (auto constant = dyn_cast<Attribute>(value))
    return WarpValue::exact(cast<IntegerAttr>(constant).getInt());
  return get(cast<Value>(value));
}

void WarpValues::set(Value value, WarpValue result) {
  Slot &slot = getSlot(value);
  static_cast<WarpValue &>(slot) = std::move(result);
  slot.changed = ++clock;
}

/// A value that the host passes in: the same in every lane.
WarpValue WarpValues::getUndefined(Value value) {
  Type type = value.getType();
  if (isa<MemRefType>(type))
    return makeRoot(value, {}, /*isSampled=*/true);
  if (!isNumber(type))
    return {};
  // Like a memref, a pointer is assumed to start on a cache line.
  if (isa<LLVM::LLVMPointerType>(type)) {
    WarpValue pointer = WarpValue::uniform(
        kPointerMark + (getRootNumber(value) + 1) * kArgumentSpacing,
        Trust::Sampled);
    pointer.exactBits = llvm::Log2_64(kBankRowBytes);
    return pointer;
  }
  int64_t number =
      pickArgument(ParameterByte::findFor(value).value_or(ParameterByte{}));
  if (type.isInteger(1))
    number = sample.blockId[0];
  return WarpValue::uniform(llvm::SignExtend64(number, getIntegerWidth(type)),
                            Trust::Sampled);
}

Lanes WarpValues::getStart(const WarpValue &memref) {
  // Give shared memrefs addresses above those of the arrays that are accessed
  // through pointers.
  constexpr int64_t kSharedSpacing = 1 << 20;
  Lanes spacing;
  for (auto [bytes, isShared] :
       llvm::zip(spacing, memref.parts[WarpValue::kIsShared]))
    bytes = isShared ? kSharedSpacing : kArgumentSpacing;
  return multiplyAdd(
      memref.parts[WarpValue::kRoot], spacing,
      multiplyAdd(memref.parts[WarpValue::kBaseByte], splat(1), spacing));
}

WarpValue WarpValues::evaluate(AffineMap map, ValueRange operands) {
  WarpValue result{{}, Trust::Exact};
  for (AffineExpr expr : map.getResults()) {
    WarpValue next = foldAffineExpr(
        expr, map.getNumDims(), WarpValue::exact,
        [&](unsigned operand) { return get(operands[operand]); },
        [](IntegerOp op, WarpValue lhs, const WarpValue &rhs) {
          computeValue(op, lhs, rhs);
          return lhs;
        });
    if (!next || map.getNumResults() == 1)
      return next;
    result.parts.append(next.parts);
    result.limitTrust(next.trust);
  }
  return result;
}

WarpValue WarpValues::evaluate(const AffineForm &form) {
  WarpValue all = evaluate(form.map, form.operands);
  for (; all.parts.size() > 1; all.parts.pop_back())
    computeNumbers(form.join, all.parts.front(), all.parts.back());
  return all;
}

bool WarpValues::reevaluate(Operation *op) {
  auto found = decoded.find(op);
  if (found == decoded.end())
    return false;
  const Decoded &known = found->second;
  Slot &result = *known.result;
  if (known.form) {
    static_cast<WarpValue &>(result) = evaluate(*known.form);
  } else if (known.lhs && std::max(known.lhs->changed, known.rhs->changed) >
                              result.changed) {
    result = *known.lhs;
    computeValue(known.op, result, *known.rhs, known.width, known.resultWidth);
  } else {
    return true;
  }
  result.changed = ++clock;
  return true;
}

/// Constants and integer ops, which apply to each element of a vector alike.
WarpValue WarpValues::evaluateInteger(OpResult result) {
  Operation *op = result.getOwner();
  Decoded known{&getSlot(result)};
  WarpValue value;
  Attribute constant;
  if (std::optional<IntegerOp> integer = getIntegerOp(result);
      integer && isTracked(op->getOperand(0).getType())) {
    known.lhs = find(op->getOperands().front());
    known.rhs = find(op->getOperands().back());
    known.op = *integer;
    known.width = getIntegerWidth(op->getOperand(0).getType());
    known.resultWidth = getIntegerWidth(result.getType());
    value = static_cast<const WarpValue &>(*known.lhs);
    computeValue(known.op, value, *known.rhs, known.width, known.resultWidth);
  } else if (std::optional<int64_t> bound = getStatedBound(result)) {
    // Make random data keep the op's promise.
    value = get(op->getOperand(0));
    if (value.trust == Trust::Data)
      computeValue(IntegerOp::Mod, value, WarpValue::exact(*bound));
    return value;
  } else if (std::optional<AffineForm> form = getAffineForm(result)) {
    value = evaluate(*form);
    known.form = std::make_unique<AffineForm>(*form);
  } else if (matchPattern(op, m_Constant(&constant))) {
    auto append = [&](const APInt &number) {
      value.parts.push_back(
          splat(llvm::SignExtend64(number.sextOrTrunc(64).getZExtValue(),
                                   getIntegerWidth(result.getType()))));
      value.trust = Trust::Exact;
    };
    if (auto integer = dyn_cast<IntegerAttr>(constant))
      append(integer.getValue());
    if (auto dense = dyn_cast<DenseIntElementsAttr>(constant))
      llvm::for_each(dense.getValues<APInt>(), append);
    if (!value)
      return value;
  } else {
    return value;
  }
  if (op->getNumResults() == 1)
    decoded.try_emplace(op, std::move(known));
  return value;
}

WarpValue WarpValues::evaluateSelect(Operation *op, uint32_t mask) {
  const WarpValue &condition = get(op->getOperand(0));
  const WarpValue &chosen = get(op->getOperand(1));
  WarpValue result = get(op->getOperand(2));
  if (!condition)
    return {};
  // An operand that no active lane selects does not affect the result, even if
  // it is unknown.
  if (condition.parts.size() == 1 && condition.decides()) {
    uint32_t picks = condition.getTrueLanes();
    if (picks == ~0U || (!(mask & ~picks) && !result.decides()))
      result = chosen;
    else if (mask & picks || chosen.decides())
      result.blend(chosen, picks);
    result.limitTrust(condition.trust);
    return result;
  }
  if (!result || !chosen)
    return {};
  for (auto [part, lanes] : llvm::enumerate(result.parts))
    for (unsigned lane :
         getLanes(condition.getTrueLanes(part % condition.parts.size())))
      lanes[lane] = chosen.parts[part][lane];
  result.limitTrust(std::max(chosen.trust, condition.trust));
  result.sizeTrust = std::max(result.sizeTrust, chosen.sizeTrust);
  return result;
}

void WarpValues::evaluate(Operation *op, uint32_t mask) {
  for (OpResult result : op->getResults()) {
    if (result.use_empty() || !isTracked(result.getType()))
      continue;
    if (isa<arith::SelectOp, LLVM::SelectOp>(op))
      return set(result, evaluateSelect(op, mask));
    WarpValue value = evaluateInteger(result);
    if (decoded.contains(op))
      return set(result, std::move(value));
    if (!value)
      value = evaluateId(result);
    if (!value)
      value = evaluateCollective(result, mask);
    if (!value)
      value = evaluateVector(op);
    if (!value)
      value = evaluateAggregate(op);
    if (!value)
      value = evaluateMemRef(result);
    if (!value)
      value = evaluateFloat(op);
    if (!value)
      value = evaluateParameterLoad(result, mask);
    if (!value)
      value = evaluateData(result);
    set(result, std::move(value));
  }
}

} // namespace mlir::swz

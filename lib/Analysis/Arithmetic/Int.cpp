//===- Int.cpp - Integer arithmetic that builds IR ------------------------===//

#include "Analysis/Arithmetic/Int.h"

#include "Analysis/Launch.h"
#include "mlir/IR/Matchers.h"

namespace mlir::swz {

Value IntBuilder::getConstant(int64_t value, Type type) {
  // Outlining would turn a constant above a gpu.launch into an argument.
  Region *region = getInsertionBlock()->getParent();
  while (region->getParentRegion() &&
         !region->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
         !isMarkedKernel(region->getParentOp()))
    region = region->getParentRegion();
  Block *top = &region->front();
  Value &constant = constants[{top, type, value}];
  if (!constant) {
    InsertionGuard guard(*this);
    setInsertionPointToStart(top);
    APInt bits = APInt(64, value).sextOrTrunc(getIntegerWidth(type));
    constant = arith::ConstantOp::create(*this, getIntegerAttr(type, bits));
  }
  return constant;
}

Int IntBuilder::wrap(Value value) {
  APInt constant;
  if (!matchPattern(value, m_ConstantInt(&constant)))
    return {this, value};
  return constant.getBitWidth() == 1 ? constant.getBoolValue()
                                     : constant.sextOrTrunc(64).getSExtValue();
}

/// Converts between integer and index types.
static Value convert(IntBuilder &b, Value value, Type type, bool isSigned) {
  if (value.getType() == type)
    return value;
  if (isa_and_present<arith::IndexCastOp, arith::IndexCastUIOp>(
          value.getDefiningOp()) &&
      value.getType().isIndex() &&
      value.getDefiningOp()->getOperand(0).getType() == type)
    return value.getDefiningOp()->getOperand(0);
  if (value.getType().isIndex() || type.isIndex())
    return isSigned ? Value(arith::IndexCastOp::create(b, type, value))
                    : arith::IndexCastUIOp::create(b, type, value);
  if (getIntegerWidth(type) < getIntegerWidth(value.getType()))
    return arith::TruncIOp::create(b, type, value);
  return isSigned ? Value(arith::ExtSIOp::create(b, type, value))
                  : arith::ExtUIOp::create(b, type, value);
}

Int IntBuilder::wrap(Value value, Type type) {
  Int result = wrap(value);
  if (result.value)
    result.value = convert(*this, value, type, /*isSigned=*/true);
  return result;
}

Value IntBuilder::get(const Int &value, Type type) {
  return value.value ? value.to(type).value : getConstant(value.constant, type);
}

Value IntBuilder::getIndex(const Int &value) {
  return get(value, getIndexType());
}

SmallVector<Value> IntBuilder::getIndices(ArrayRef<Int> values) {
  SmallVector<Value> indices;
  for (const Int &value : values)
    indices.push_back(getIndex(value));
  return indices;
}

Int Int::to(Type type) const {
  if (!value)
    return *this;
  return {builder, convert(*builder, value, type, /*isSigned=*/false)};
}

unsigned Int::getWidth() const {
  return value ? getIntegerWidth(value.getType()) : 64;
}

Value IntBuilder::createBinary(IntegerOp op, Value lhs, Value rhs,
                               arith::IntegerOverflowFlags flags) {
  switch (op) {
  case IntegerOp::Add:
    return arith::AddIOp::create(*this, lhs, rhs, flags);
  case IntegerOp::Sub:
    return arith::SubIOp::create(*this, lhs, rhs, flags);
  case IntegerOp::Mul:
    return arith::MulIOp::create(*this, lhs, rhs, flags);
  case IntegerOp::DivU:
    return arith::DivUIOp::create(*this, lhs, rhs);
  case IntegerOp::RemU:
    return arith::RemUIOp::create(*this, lhs, rhs);
  case IntegerOp::And:
    return arith::AndIOp::create(*this, lhs, rhs);
  case IntegerOp::Or:
    return arith::OrIOp::create(*this, lhs, rhs);
  case IntegerOp::Xor:
    return arith::XOrIOp::create(*this, lhs, rhs);
  case IntegerOp::Shl:
    return arith::ShLIOp::create(*this, lhs, rhs);
  case IntegerOp::ShrU:
    return arith::ShRUIOp::create(*this, lhs, rhs);
  case IntegerOp::ShrS:
    return arith::ShRSIOp::create(*this, lhs, rhs);
  case IntegerOp::MinS:
    return arith::MinSIOp::create(*this, lhs, rhs);
  case IntegerOp::MaxS:
    return arith::MaxSIOp::create(*this, lhs, rhs);
  default:
    llvm_unreachable("not an operator of Int");
  }
}

Int Int::build(IntegerOp op, const Int &lhs, const Int &rhs) {
  const Int &typed = lhs.value ? lhs : rhs;
  IntBuilder &b = *typed.builder;
  Value left = b.get(lhs, typed.value.getType());
  Value right = b.get(rhs, typed.value.getType());
  return {&b,
          b.createBinary(op, left, right, arith::IntegerOverflowFlags::nsw)};
}

Int Int::compare(arith::CmpIPredicate predicate, const Int &lhs,
                 const Int &rhs) {
  if (!lhs.value && !rhs.value)
    return arith::applyCmpPredicate(predicate, APInt(64, lhs.constant),
                                    APInt(64, rhs.constant));
  const Int &typed = lhs.value ? lhs : rhs;
  IntBuilder &b = *typed.builder;
  Value left = b.get(lhs, typed.value.getType());
  Value right = b.get(rhs, typed.value.getType());
  return {&b, arith::CmpIOp::create(b, predicate, left, right)};
}

Int operator<(const Int &lhs, const Int &rhs) {
  return Int::compare(arith::CmpIPredicate::slt, lhs, rhs);
}

Int operator>=(const Int &lhs, const Int &rhs) {
  return Int::compare(arith::CmpIPredicate::sge, lhs, rhs);
}

Int equal(const Int &lhs, const Int &rhs) {
  return Int::compare(arith::CmpIPredicate::eq, lhs, rhs);
}

Int both(const Int &lhs, const Int &rhs) {
  if (lhs.is(1) || rhs.is(1))
    return lhs.is(1) ? rhs : lhs;
  return lhs & rhs;
}

Int min(const Int &lhs, const Int &rhs) {
  return Int::combine(IntegerOp::MinS, lhs, rhs);
}

Int max(const Int &lhs, const Int &rhs) {
  return Int::combine(IntegerOp::MaxS, lhs, rhs);
}

} // namespace mlir::swz

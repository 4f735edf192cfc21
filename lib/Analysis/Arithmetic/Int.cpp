//===- Int.cpp - Integer arithmetic that builds IR ------------------------===//

#include "Analysis/Arithmetic/Int.h"

#include "Analysis/Arithmetic/IntegerOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Matchers.h"

namespace mlir::swz {

Value IntBuilder::getConstant(int64_t value, Type type) {
  // Outlining would turn a constant above a gpu.launch into an argument.
  Region *region = getInsertionBlock()->getParent();
  while (region->getParentRegion() &&
         !region->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
         !isa<gpu::LaunchOp>(region->getParentOp()))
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

template <typename OpT, typename... Extra>
Int Int::build(const Int &lhs, const Int &rhs, Extra... extra) {
  const Int &typed = lhs.value ? lhs : rhs;
  IntBuilder &b = *typed.builder;
  Type type = typed.value.getType();
  Value left = b.get(lhs, type);
  Value right = b.get(rhs, type);
  return {&b, OpT::create(b, left, right, extra...)};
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

static constexpr auto kNoSignedWrap = arith::IntegerOverflowFlags::nsw;

/// Constants come from users' programs, so they wrap as unsigned numbers do.
template <typename Function>
static std::optional<Int> fold(const Int &lhs, const Int &rhs,
                               Function function) {
  std::optional<int64_t> left = lhs.getConstant(), right = rhs.getConstant();
  if (!left || !right)
    return std::nullopt;
  return static_cast<int64_t>(
      function(static_cast<uint64_t>(*left), static_cast<uint64_t>(*right)));
}

static std::optional<int64_t> getLog2(const Int &value) {
  int64_t constant = value.getConstant().value_or(0);
  if (constant > 0 && llvm::isPowerOf2_64(constant))
    return llvm::Log2_64(constant);
  return std::nullopt;
}

Int operator+(const Int &lhs, const Int &rhs) {
  if (auto folded = fold(lhs, rhs, std::plus<>()))
    return *folded;
  if (!lhs.value)
    return rhs + lhs;
  return rhs.is(0) ? lhs : Int::build<arith::AddIOp>(lhs, rhs, kNoSignedWrap);
}

Int operator-(const Int &lhs, const Int &rhs) {
  if (auto folded = fold(lhs, rhs, std::minus<>()))
    return *folded;
  return rhs.is(0) ? lhs : Int::build<arith::SubIOp>(lhs, rhs, kNoSignedWrap);
}

Int operator*(const Int &lhs, const Int &rhs) {
  if (auto folded = fold(lhs, rhs, std::multiplies<>()))
    return *folded;
  if (!lhs.value)
    return rhs * lhs;
  if (rhs.is(0))
    return 0;
  if (std::optional<int64_t> shift = getLog2(rhs))
    return lhs << *shift;
  return Int::build<arith::MulIOp>(lhs, rhs, kNoSignedWrap);
}

Int operator/(const Int &lhs, const Int &rhs) {
  if (lhs.is(0) || rhs.is(0))
    return 0;
  if (auto folded = fold(lhs, rhs, std::divides<>()))
    return *folded;
  if (std::optional<int64_t> shift = getLog2(rhs))
    return lhs >> *shift;
  return Int::build<arith::DivUIOp>(lhs, rhs);
}

Int operator%(const Int &lhs, const Int &rhs) {
  if (lhs.is(0) || rhs.is(0))
    return 0;
  if (auto folded = fold(lhs, rhs, std::modulus<>()))
    return *folded;
  if (getLog2(rhs))
    return lhs & (rhs - 1);
  return Int::build<arith::RemUIOp>(lhs, rhs);
}

Int operator&(const Int &lhs, const Int &rhs) {
  if (auto folded = fold(lhs, rhs, std::bit_and<>()))
    return *folded;
  return lhs.is(0) || rhs.is(0) ? 0 : Int::build<arith::AndIOp>(lhs, rhs);
}

Int operator|(const Int &lhs, const Int &rhs) {
  if (auto folded = fold(lhs, rhs, std::bit_or<>()))
    return *folded;
  if (!lhs.value)
    return rhs | lhs;
  return rhs.is(0) ? lhs : Int::build<arith::OrIOp>(lhs, rhs);
}

Int operator^(const Int &lhs, const Int &rhs) {
  if (auto folded = fold(lhs, rhs, std::bit_xor<>()))
    return *folded;
  if (!lhs.value)
    return rhs ^ lhs;
  return rhs.is(0) ? lhs : Int::build<arith::XOrIOp>(lhs, rhs);
}

Int operator<<(const Int &lhs, const Int &rhs) {
  if (!rhs.value && rhs.constant >= lhs.getWidth())
    return 0;
  if (auto folded = fold(lhs, rhs, [](auto a, auto n) { return a << n; }))
    return *folded;
  return rhs.is(0) ? lhs : Int::build<arith::ShLIOp>(lhs, rhs);
}

Int operator>>(const Int &lhs, const Int &rhs) {
  if (!rhs.value && rhs.constant >= lhs.getWidth())
    return 0;
  if (auto folded = fold(lhs, rhs, [](auto a, auto n) { return a >> n; }))
    return *folded;
  return rhs.is(0) ? lhs : Int::build<arith::ShRUIOp>(lhs, rhs);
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
  if (!lhs.value && !rhs.value)
    return std::min(lhs.constant, rhs.constant);
  return Int::build<arith::MinSIOp>(lhs, rhs);
}

Int max(const Int &lhs, const Int &rhs) {
  if (!lhs.value && !rhs.value)
    return std::max(lhs.constant, rhs.constant);
  return Int::build<arith::MaxSIOp>(lhs, rhs);
}

} // namespace mlir::swz

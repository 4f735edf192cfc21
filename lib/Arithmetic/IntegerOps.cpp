//===- IntegerOps.cpp - What each integer op computes ---------------------===//

#include "Arithmetic/IntegerOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using llvm::KnownBits;

namespace mlir::swz {

/// The dialects name their predicates alike.
template <typename Predicate>
static IntegerOp getComparison(Predicate predicate) {
  return llvm::StringSwitch<IntegerOp>(stringifyEnum(predicate))
      .Case("eq", IntegerOp::Equal)
      .Case("ne", IntegerOp::NotEqual)
      .Case("ult", IntegerOp::LessU)
      .Case("slt", IntegerOp::LessS)
      .Case("ule", IntegerOp::AtMostU)
      .Case("sle", IntegerOp::AtMostS)
      .Case("ugt", IntegerOp::GreaterU)
      .Case("sgt", IntegerOp::GreaterS)
      .Case("uge", IntegerOp::AtLeastU)
      .Case("sge", IntegerOp::AtLeastS);
}

std::optional<IntegerOp> getIntegerOp(Operation *op) {
  using namespace arith;
  using namespace index;
  auto is = [](IntegerOp result) { return [=](auto) { return result; }; };
  return TypeSwitch<Operation *, std::optional<IntegerOp>>(op)
      .Case<AddIOp, AddOp>(is(IntegerOp::Add))
      .Case<SubIOp, SubOp>(is(IntegerOp::Sub))
      .Case<MulIOp, MulOp>(is(IntegerOp::Mul))
      .Case<AndIOp, AndOp>(is(IntegerOp::And))
      .Case<OrIOp, OrOp>(is(IntegerOp::Or))
      .Case<XOrIOp, XOrOp>(is(IntegerOp::Xor))
      .Case<ShLIOp, ShlOp>(is(IntegerOp::Shl))
      .Case<ShRUIOp, ShrUOp>(is(IntegerOp::ShrU))
      .Case<ShRSIOp, ShrSOp>(is(IntegerOp::ShrS))
      .Case<DivUIOp, DivUOp>(is(IntegerOp::DivU))
      .Case<DivSIOp, DivSOp>(is(IntegerOp::DivS))
      .Case<FloorDivSIOp, FloorDivSOp>(is(IntegerOp::FloorDiv))
      .Case<CeilDivUIOp, CeilDivUOp>(is(IntegerOp::CeilDivU))
      .Case<CeilDivSIOp, CeilDivSOp>(is(IntegerOp::CeilDivS))
      .Case<RemUIOp, RemUOp>(is(IntegerOp::RemU))
      .Case<RemSIOp, RemSOp>(is(IntegerOp::RemS))
      .Case<MinUIOp, MinUOp>(is(IntegerOp::MinU))
      .Case<MinSIOp, MinSOp>(is(IntegerOp::MinS))
      .Case<MaxUIOp, MaxUOp>(is(IntegerOp::MaxU))
      .Case<MaxSIOp, MaxSOp>(is(IntegerOp::MaxS))
      .Case<IndexCastUIOp, ExtUIOp, CastUOp>(is(IntegerOp::CastU))
      .Case<IndexCastOp, ExtSIOp, TruncIOp, CastSOp>(is(IntegerOp::CastS))
      .Case(
          [](CmpIOp compare) { return getComparison(compare.getPredicate()); })
      .Case([](CmpOp compare) { return getComparison(compare.getPred()); })
      .Default(std::nullopt);
}

IntegerOp getIntegerOp(AffineExprKind kind) {
  switch (kind) {
  case AffineExprKind::Add:
    return IntegerOp::Add;
  case AffineExprKind::Mul:
    return IntegerOp::Mul;
  case AffineExprKind::Mod:
    return IntegerOp::Mod;
  case AffineExprKind::FloorDiv:
    return IntegerOp::FloorDiv;
  case AffineExprKind::CeilDiv:
    return IntegerOp::CeilDivS;
  default:
    llvm_unreachable("not a binary expression");
  }
}

unsigned getIntegerWidth(Type type) {
  auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
  return integer ? integer.getWidth() : 64;
}

/// `a` and `b` are the operands as signed numbers, `x` and `y` as unsigned.
static uint64_t computeNumber(IntegerOp op, int64_t a, int64_t b, uint64_t x,
                              uint64_t y) {
  // Idle lanes may hold anything, so division must not trap.
  bool divides = b != 0 && !(b == -1 && a == INT64_MIN);
  switch (op) {
  case IntegerOp::Add:
    return x + y;
  case IntegerOp::Sub:
    return x - y;
  case IntegerOp::Mul:
    return x * y;
  case IntegerOp::And:
    return x & y;
  case IntegerOp::Or:
    return x | y;
  case IntegerOp::Xor:
    return x ^ y;
  case IntegerOp::Shl:
    return x << y % 64;
  case IntegerOp::ShrU:
    return x >> y % 64;
  case IntegerOp::ShrS:
    return a >> y % 64;
  case IntegerOp::DivU:
    return y ? x / y : 0;
  case IntegerOp::DivS:
    return divides ? a / b : 0;
  case IntegerOp::FloorDiv:
    return divides ? llvm::divideFloorSigned(a, b) : 0;
  case IntegerOp::CeilDivU:
    return y ? llvm::divideCeil(x, y) : 0;
  case IntegerOp::CeilDivS:
    return divides ? llvm::divideCeilSigned(a, b) : 0;
  case IntegerOp::RemU:
    return y ? x % y : 0;
  case IntegerOp::RemS:
    return divides ? a % b : 0;
  case IntegerOp::Mod:
    return x - computeNumber(IntegerOp::FloorDiv, a, b, x, y) * y;
  case IntegerOp::MinU:
    return std::min(x, y);
  case IntegerOp::MinS:
    return std::min(a, b);
  case IntegerOp::MaxU:
    return std::max(x, y);
  case IntegerOp::MaxS:
    return std::max(a, b);
  case IntegerOp::CastU:
    return x;
  case IntegerOp::CastS:
    return a;
  case IntegerOp::Equal:
    return x == y;
  case IntegerOp::NotEqual:
    return x != y;
  case IntegerOp::LessU:
    return x < y;
  case IntegerOp::LessS:
    return a < b;
  case IntegerOp::AtMostU:
    return x <= y;
  case IntegerOp::AtMostS:
    return a <= b;
  case IntegerOp::GreaterU:
    return x > y;
  case IntegerOp::GreaterS:
    return a > b;
  case IntegerOp::AtLeastU:
    return x >= y;
  case IntegerOp::AtLeastS:
    return a >= b;
  }
  llvm_unreachable("unknown integer op");
}

void computeNumbers(IntegerOp op, MutableArrayRef<int64_t> lhs,
                    ArrayRef<int64_t> rhs, unsigned width,
                    unsigned resultWidth) {
  uint64_t mask = llvm::maxUIntN(width);
  for (auto [a, b] : llvm::zip_equal(lhs, rhs))
    a = llvm::SignExtend64(computeNumber(op, a, b, a & mask, b & mask),
                           resultWidth);
}

KnownBits addMultiples(const KnownBits &start, const KnownBits &step) {
  return KnownBits::add(start,
                        KnownBits::mul(KnownBits(step.getBitWidth()), step));
}

static bool isPowerOfTwo(const KnownBits &bits) {
  return bits.isConstant() && bits.getConstant().isPowerOf2() &&
         !bits.isNegative();
}

/// A division that rounds down, or that is exact wherever rounding would
/// differ.
static KnownBits divide(KnownBits lhs, const KnownBits &rhs, bool roundsDown) {
  if (!isPowerOfTwo(rhs) || (!roundsDown && lhs.countMinTrailingZeros() <
                                                rhs.countMinTrailingZeros()))
    return {lhs.getBitWidth()};
  lhs >>= rhs.countMinTrailingZeros();
  return lhs;
}

KnownBits computeBits(IntegerOp op, const KnownBits &lhs, const KnownBits &rhs,
                      unsigned resultWidth) {
  switch (op) {
  case IntegerOp::Add:
    return KnownBits::add(lhs, rhs);
  case IntegerOp::Sub:
    return KnownBits::sub(lhs, rhs);
  case IntegerOp::Mul:
    return KnownBits::mul(lhs, rhs);
  case IntegerOp::And:
    return lhs & rhs;
  case IntegerOp::Or:
    return lhs | rhs;
  case IntegerOp::Xor:
    return lhs ^ rhs;
  case IntegerOp::Shl:
    return KnownBits::shl(lhs, rhs);
  case IntegerOp::ShrU:
    return KnownBits::lshr(lhs, rhs);
  case IntegerOp::ShrS:
    return KnownBits::ashr(lhs, rhs);
  case IntegerOp::DivU:
  case IntegerOp::FloorDiv:
    return divide(lhs, rhs, /*roundsDown=*/true);
  case IntegerOp::DivS:
  case IntegerOp::CeilDivU:
  case IntegerOp::CeilDivS:
    return divide(lhs, rhs, /*roundsDown=*/false);
  case IntegerOp::RemU:
    return KnownBits::urem(lhs, rhs);
  case IntegerOp::RemS:
    return KnownBits::srem(lhs, rhs);
  case IntegerOp::Mod:
    return isPowerOfTwo(rhs) ? KnownBits::urem(lhs, rhs)
                             : addMultiples(lhs, rhs);
  case IntegerOp::MinU:
  case IntegerOp::MinS:
  case IntegerOp::MaxU:
  case IntegerOp::MaxS:
    return lhs.intersectWith(rhs);
  case IntegerOp::CastU:
    return lhs.zextOrTrunc(resultWidth);
  case IntegerOp::CastS:
    return lhs.sextOrTrunc(resultWidth);
  default:
    return {resultWidth};
  }
}

} // namespace mlir::swz

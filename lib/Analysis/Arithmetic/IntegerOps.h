//===- IntegerOps.h - What each integer op computes -------------*- C++ -*-===//
//
// Index arithmetic comes in several dialects, and swz evaluates it in two ways:
// on known bits to prove alignment, and on numbers to count conflicts. Each op
// is named once here, as an `IntegerOp`, and both meanings are given for that.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_ANALYSIS_ARITHMETIC_INTEGEROPS_H
#define SWZ_LIB_ANALYSIS_ARITHMETIC_INTEGEROPS_H

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/OpDefinition.h"
#include "llvm/Support/KnownBits.h"

namespace mlir::swz {

/// A unary op, such as a cast, ignores its second operand.
enum class IntegerOp {
  Add,
  Sub,
  Mul,
  /// The upper half of a product.
  MulHighU,
  MulHighS,
  And,
  Or,
  Xor,
  Shl,
  ShrU,
  ShrS,
  DivU,
  DivS,
  FloorDiv,
  CeilDivU,
  CeilDivS,
  RemU,
  RemS,
  /// The remainder of `FloorDiv`.
  Mod,
  MinU,
  MinS,
  MaxU,
  MaxS,
  CastU,
  CastS,
  CountOnes,
  CountLeadingZeros,
  ReverseBits,
  Equal,
  NotEqual,
  /// The ordering comparisons (less, greater) must stay last in this enum.
  LessU,
  LessS,
  AtMostU,
  AtMostS,
  GreaterU,
  GreaterS,
  AtLeastU,
  AtLeastS
};

/// The operation behind a result of `arith`, `index` or `llvm`, or a binary
/// affine expression. An LLVM pointer counts as an integer of 64 bits.
std::optional<IntegerOp> getIntegerOp(OpResult result);
IntegerOp getIntegerOp(AffineExprKind kind);

/// Whether `type` is an integer of 1 to 64 bits, an index or an LLVM pointer.
bool isNumber(Type type);

/// The bits in an integer or index `type`, or in each element of it.
unsigned getIntegerWidth(Type type);

/// Applies `op` to each pair of operands, and writes the results over `lhs`.
/// Operands of `width` bits and results of `resultWidth` bits are held
/// sign-extended. An undefined result, as of a division by zero, is arbitrary.
void computeNumbers(IntegerOp op, MutableArrayRef<int64_t> lhs,
                    ArrayRef<int64_t> rhs, unsigned width = 64,
                    unsigned resultWidth = 64);

/// What is known of the result of `op`, given what is known of its operands.
llvm::KnownBits computeBits(IntegerOp op, const llvm::KnownBits &lhs,
                            const llvm::KnownBits &rhs,
                            unsigned resultWidth = 64);

/// What stays known when any multiple of `step` is added to `start`.
llvm::KnownBits addMultiples(const llvm::KnownBits &start,
                             const llvm::KnownBits &step);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_ARITHMETIC_INTEGEROPS_H

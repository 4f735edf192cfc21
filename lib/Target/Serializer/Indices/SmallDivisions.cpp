//===- SmallDivisions.cpp - Dividing small numbers by constants -----------===//

#include "Target/Serializer/Indices/Rewrites.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

namespace mlir::swz::indices {

namespace {

/// A division or a remainder whose quotient is `dividend * factor >> shift`.
struct Division {
  Instruction *op;
  uint64_t divisor, factor;
  unsigned shift;
};

} // namespace

static std::optional<Division> findDivision(Instruction &op,
                                            const AnalyzedFunction &code) {
  constexpr unsigned kNarrowBits = 16;
  auto *constant = op.isIntDivRem()
                       ? llvm::dyn_cast<llvm::ConstantInt>(op.getOperand(1))
                       : nullptr;
  if (!constant || !op.getType()->isIntegerTy() ||
      constant->getBitWidth() < kWordBits || constant->isZero() ||
      !constant->getValue().isIntN(kNarrowBits) ||
      constant->getValue().isPowerOf2())
    return std::nullopt;
  // Scalar evolution also sees terms that cancel.
  Value *dividend = op.getOperand(0);
  llvm::APInt limit = llvm::APIntOps::umin(
      code.ranges.get(dividend, &op).getUnsignedMax(),
      code.evolution.getUnsignedRangeMax(code.evolution.getSCEV(dividend)));
  if (!limit.isIntN(kNarrowBits))
    return std::nullopt;
  uint64_t most = limit.getZExtValue(), divisor = constant->getZExtValue();
  // The factor is rounded up. Find a shift for which that error changes no
  // quotient.
  for (unsigned shift = 1; shift < kWordBits; ++shift) {
    uint64_t power = uint64_t{1} << shift,
             factor = llvm::divideCeil(power, divisor);
    if (most * (factor * divisor - power) < power &&
        llvm::isUInt<kWordBits>(most * factor))
      return Division{&op, divisor, factor, shift};
  }
  return std::nullopt;
}

void expandSmallDivisions(const AnalyzedFunction &code) {
  // Find all divisions first, since the new instructions have no ranges.
  llvm::SmallVector<Division> divisions;
  for (Instruction &op : llvm::instructions(code.function))
    if (std::optional<Division> division = findDivision(op, code))
      divisions.push_back(*division);
  for (auto [op, divisor, factor, shift] : divisions) {
    llvm::IRBuilder<> b(op);
    Value *dividend = b.CreateTrunc(op->getOperand(0), b.getInt32Ty());
    Value *result =
        b.CreateLShr(b.CreateNUWMul(dividend, b.getInt32(factor)), shift);
    if (op->getOpcode() == Instruction::URem ||
        op->getOpcode() == Instruction::SRem)
      result =
          b.CreateNUWSub(dividend, b.CreateNUWMul(result, b.getInt32(divisor)));
    op->replaceAllUsesWith(
        b.CreateZExt(result, op->getType(), "", /*IsNonNeg=*/true));
    op->eraseFromParent();
  }
}

} // namespace mlir::swz::indices

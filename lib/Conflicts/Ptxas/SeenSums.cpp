//===- SeenSums.cpp - The sums that ptxas sees in addresses ---------------===//

#include "Conflicts/Ptxas/SeenSums.h"

#include "Conflicts/Import/Import.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::swz {

/// Whether the address of an array may go into `op`.
static bool mayUseArrayAddress(Operation *op) {
  constexpr size_t kMaxOps = 64;
  SetVector<Operation *> sources;
  sources.insert(op);
  for (size_t next = 0; next < sources.size(); ++next) {
    Operation *source = sources[next];
    if (next == kMaxOps ||
        (isa<arith::ConstantOp>(source) && source->hasAttr(kSpellingAttrName)))
      return true;
    for (Value operand : source->getOperands())
      if (Operation *producer = operand.getDefiningOp())
        sources.insert(producer);
  }
  return false;
}

std::optional<BitSum> SeenSums::takeApart(Value value) {
  std::optional<BitSum> sum = IndexSums::takeApart(value);
  Operation *op = value.getDefiningOp();
  if (!rules || !sum || sum->terms.empty() ||
      !isa_and_present<arith::XOrIOp, arith::OrIOp>(op))
    return sum;
  if (isa<arith::OrIOp>(op) &&
      (rules->hasConstantAddresses() || !mayUseArrayAddress(op)))
    return sum;
  SumOp whole{isa<arith::OrIOp>(op) ? IntegerOp::Or : IntegerOp::Xor,
              get(op->getOperand(0)), get(op->getOperand(1))};
  whole.width = whole.resultWidth = getIntegerWidth(value.getType());
  return makeAtom(whole, value);
}

} // namespace mlir::swz

//===- SeenSums.cpp - The sums that ptxas sees in addresses ---------------===//

#include "Conflicts/Ptxas/SeenSums.h"

#include "Analysis/Ids.h"
#include "Conflicts/Import/Import.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::swz {

/// Whether `holds` for the op that defines `value`, or for one of the nearest
/// ops that `value` is computed from.
static bool stemsFrom(Value value, function_ref<bool(Operation *)> holds) {
  constexpr size_t kMaxValues = 128;
  SetVector<Value> sources;
  sources.insert(value);
  for (size_t next = 0; next < std::min(sources.size(), kMaxValues); ++next)
    if (Operation *op = sources[next].getDefiningOp()) {
      if (holds(op))
        return true;
      sources.insert_range(op->getOperands());
    }
  return false;
}

bool mayVaryByThread(Value value) {
  return stemsFrom(value, [](Operation *op) {
    std::optional<LaunchQuery> id =
        op->getNumResults() == 1 ? describeId(op->getResult(0)) : std::nullopt;
    return id && variesByThread(*id);
  });
}

bool isComputedIn64Bits(Value pointer) {
  return stemsFrom(pointer, [](Operation *op) {
    return isa<arith::TruncIOp>(op) &&
           op->getOperand(0).getType().isInteger(64);
  });
}

std::optional<BitSum> SeenSums::takeApart(Value value) {
  std::optional<BitSum> sum = IndexSums::takeApart(value);
  Operation *op = value.getDefiningOp();
  if (!rules || !sum || sum->terms.empty() ||
      !isa_and_present<arith::XOrIOp, arith::OrIOp>(op))
    return sum;
  if (*sum == get(op->getOperand(0)))
    return sum;
  auto hidesZeros = [&](Operation *source) {
    bool isArray =
        isa<arith::ConstantOp>(source) && source->hasAttr(kSpellingAttrName);
    return isa<arith::XOrIOp>(source) ||
           (isArray && !rules->hasConstantAddresses());
  };
  if (!stemsFrom(value, hidesZeros))
    return sum;
  SumOp whole{isa<arith::OrIOp>(op) ? IntegerOp::Or : IntegerOp::Xor,
              get(op->getOperand(0)), get(op->getOperand(1))};
  whole.width = whole.resultWidth = getIntegerWidth(value.getType());
  return makeAtom(whole, value);
}

} // namespace mlir::swz

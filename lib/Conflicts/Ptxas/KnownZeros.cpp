//===- KnownZeros.cpp - What ptxas knows of alignment ---------------------===//

#include "Conflicts/Ptxas/KnownZeros.h"

#include "Analysis/Arithmetic/IntegerOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "swz/Layout/BankModel.h"

namespace mlir::swz {

/// No access needs more trailing zeros in its address than this.
static constexpr unsigned kMostZeros = llvm::ConstantLog2<kMaxAccessBytes>();

/// The analysis is optimistic: a value starts with `kMostZeros`, and loses
/// zeros until a fixed point.
unsigned KnownZeros::get(Value value) const {
  auto argument = dyn_cast<BlockArgument>(value);
  return argument && argument.getOwner()->isEntryBlock()
             ? 0
             : zeros.lookup_or(value, kMostZeros);
}

/// `ptxas` knows no zeros after a right shift, a minimum, or a difference of
/// two registers.
unsigned KnownZeros::compute(OpResult result) const {
  Operation *op = result.getOwner();
  if (std::optional<int64_t> constant = getConstantIntValue(result))
    return llvm::countr_zero<uint64_t>(*constant);
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return std::min(get(select.getTrueValue()), get(select.getFalseValue()));
  std::optional<IntegerOp> integer = getIntegerOp(result);
  if (!integer)
    return 0;
  Value lhs = op->getOperands().front(), rhs = op->getOperands().back();
  switch (*integer) {
  case IntegerOp::Sub:
  case IntegerOp::RemU:
    if (!getConstantIntValue(lhs) && !getConstantIntValue(rhs))
      return 0;
    [[fallthrough]];
  case IntegerOp::Add:
  case IntegerOp::Or:
  case IntegerOp::Xor:
  case IntegerOp::CastU:
  case IntegerOp::CastS:
    return std::min(get(lhs), get(rhs));
  case IntegerOp::And:
    return std::max(get(lhs), get(rhs));
  case IntegerOp::Mul:
    return get(lhs) + get(rhs);
  case IntegerOp::Shl:
    return get(lhs) +
           static_cast<uint8_t>(getConstantIntValue(rhs).value_or(0));
  default:
    return 0;
  }
}

KnownZeros::KnownZeros(Operation *top) {
  SetVector<Operation *> pending;
  auto lower = [&](Value value, unsigned count) {
    if (count >= get(value))
      return;
    zeros[value] = count;
    pending.insert_range(value.getUsers());
  };
  auto visit = [&](Operation *op) {
    for (OpResult result : op->getResults())
      lower(result, compute(result));
    if (auto branch = dyn_cast<BranchOpInterface>(op))
      for (OpOperand &operand : op->getOpOperands())
        if (auto argument =
                branch.getSuccessorBlockArgument(operand.getOperandNumber()))
          lower(*argument, get(operand.get()));
  };
  top->walk(visit);
  while (!pending.empty())
    visit(pending.pop_back_val());
}

} // namespace mlir::swz

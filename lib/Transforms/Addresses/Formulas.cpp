//===- Formulas.cpp - Address arithmetic before it is IR ------------------===//

#include "Transforms/Addresses/Formulas.h"

#include "Analysis/Buffers.h"
#include "Analysis/Loops.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::swz {

std::optional<CountedLoop> CountedLoop::get(Value value) {
  std::optional<LoopBounds> loop = LoopBounds::get(value);
  if (!loop || !isa<scf::ForOp, affine::AffineForOp>(getOwner(value)))
    return std::nullopt;
  CountedLoop counted{{},
                      getConstantBound(loop->upper).value_or(-1),
                      getConstantBound(loop->step).value_or(-1)};
  if (std::optional<int64_t> start = getConstantBound(loop->lower))
    counted.start = Builder(value.getContext()).getIndexAttr(*start);
  else if (isa<scf::ForOp>(getOwner(value)))
    counted.start = loop->lower.operands.front();
  if (!counted.start || counted.end < 0 || counted.step < 1)
    return std::nullopt;
  return counted;
}

/// Whether `value` is computed in at most `ops` ops from constants and the
/// induction variables of loops with constant bounds.
static bool isKnownWhenUnrolled(Value value, int ops = 3) {
  Operation *op = value.getDefiningOp();
  if (!op) {
    std::optional<CountedLoop> loop = CountedLoop::get(value);
    return loop && isa<Attribute>(loop->start);
  }
  return ops &&
         isa_and_present<arith::ArithDialect, affine::AffineDialect>(
             op->getDialect()) &&
         !op->getNumRegions() &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return isKnownWhenUnrolled(operand, ops - 1);
         });
}

/// The number of loops that `value` cannot be hoisted out of.
unsigned Formulas::countLoops(Value value, int opsLeft) {
  if (Operation *op = value.getDefiningOp();
      op && opsLeft && !op->getNumRegions() && isPure(op)) {
    if (auto known = loopCounts.find(op); known != loopCounts.end())
      return known->second;
    unsigned loops = 0;
    for (Value operand : op->getOperands())
      loops = std::max(loops, countLoops(operand, opsLeft - 1));
    return loopCounts[op] = loops;
  }
  unsigned loops = 0;
  for (Operation *op = value.getParentBlock()->getParentOp(); op;
       op = op->getParentOp())
    loops += isa<LoopLikeOpInterface>(op);
  return loops;
}

const FormulaNode &Formulas::getInput(const Symbol &symbol) {
  const FormulaNode *&node = inputs[{symbol.value, symbol.kind, symbol.dim}];
  if (!node)
    node = &nodes.emplace_back(
        FormulaNode{this, static_cast<unsigned>(nodes.size()), symbol,
                    IntegerOp::CastS, 0, 0, 64, countLoops(symbol.value),
                    symbol.kind == Symbol::Kind::Index &&
                        isKnownWhenUnrolled(symbol.value)});
  return *node;
}

const FormulaNode &Formulas::getProgress(Value inductionVar, Formula start) {
  const FormulaNode &input = getInput({Symbol::Kind::Index, inductionVar});
  if (start.getConstant() == 0)
    return input;
  FormulaNode &progress = get(IntegerOp::Sub, input, start, input.width);
  progress.isUnrolled = true;
  return progress;
}

FormulaNode &Formulas::get(IntegerOp op, Formula lhs, Formula rhs,
                           unsigned width) {
  FormulaNode *&node =
      results[{op, {lhs.node, lhs.constant}, {rhs.node, rhs.constant}}];
  if (node)
    return *node;
  node =
      &nodes.emplace_back(FormulaNode{this, static_cast<unsigned>(nodes.size()),
                                      std::nullopt, op, lhs, rhs, width,
                                      /*depth=*/0, /*isUnrolled=*/true});
  for (const FormulaNode *operand : {lhs.node, rhs.node})
    if (operand) {
      node->depth = std::max(node->depth, operand->depth);
      node->isUnrolled &= operand->isUnrolled;
    }
  return *node;
}

Formula Formula::resize(unsigned width) const {
  if (!node || node->width == width)
    return *this;
  if (node->op == IntegerOp::CastU && width < node->width)
    return node->lhs;
  return node->owner->get(IntegerOp::CastU, *this, 0, width);
}

unsigned Formula::getWidth() const { return node ? node->width : 64; }

Formula Formula::build(IntegerOp op, Formula lhs, Formula rhs) {
  const FormulaNode &typed = lhs.node ? *lhs.node : *rhs.node;
  return typed.owner->get(op, lhs, rhs, typed.width);
}

} // namespace mlir::swz

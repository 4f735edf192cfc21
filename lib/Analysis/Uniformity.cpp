//===- Uniformity.cpp - What all threads of a block agree on --------------===//

#include "Analysis/Uniformity.h"

#include "IR/MemRefs.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "swz/IR/SwzDialect.h"

namespace mlir::swz {

/// Adds to `inputs` the values that decide which regions of `op` run, and how
/// often. Returns the uniformity of whatever else decides that.
static Uniformity addControl(Operation *op, SetVector<Value> &inputs) {
  if (isMappedLoop(op))
    return isMappedToBlocks(op) ? Uniformity::Uniform : Uniformity::Varying;
  if (std::optional<LoopBounds> loop = LoopBounds::getOfFor(op)) {
    for (const AffineForm *form : {&loop->lower, &loop->upper, &loop->step})
      inputs.insert_range(form->operands);
  } else if (auto repeat = dyn_cast<scf::WhileOp>(op)) {
    inputs.insert(repeat.getConditionOp().getCondition());
  } else if (isa<scf::IfOp, scf::IndexSwitchOp, affine::AffineIfOp>(op)) {
    inputs.insert_range(op->getOperands());
  } else {
    return Uniformity::Unknown;
  }
  return Uniformity::Uniform;
}

/// The conditions of the `cf` branches that decide whether `block` runs, and
/// how often.
static SmallVector<Value> findBranchConditions(Block *block) {
  PostDominanceInfo dominance;
  SetVector<Block *> deciding;
  deciding.insert(block);
  SmallVector<Value> conditions;
  for (size_t next = 0; next < deciding.size(); ++next) {
    Block *decided = deciding[next];
    auto leadsThere = [&](Block *successor) {
      return dominance.postDominates(decided, successor);
    };
    for (Block &other : *block->getParent()) {
      if (llvm::none_of(other.getSuccessors(), leadsThere) ||
          llvm::all_of(other.getSuccessors(), leadsThere))
        continue;
      deciding.insert(&other);
      if (isa<cf::CondBranchOp, cf::SwitchOp>(other.back()))
        conditions.push_back(other.back().getOperand(0));
    }
  }
  return conditions;
}

/// Whether the results of `op` depend on its operands alone.
static bool isPureFunction(Operation *op) {
  return isView(op) ||
         (!op->getNumRegions() && isMemoryEffectFree(op) &&
          isa_and_present<arith::ArithDialect, affine::AffineDialect,
                          index::IndexDialect, memref::MemRefDialect,
                          SwzDialect>(op->getDialect()));
}

bool UniformityAnalysis::isConstant(Value value) {
  if (!value.getType().isIntOrIndex())
    return false;
  auto compare = value.getDefiningOp<arith::CmpIOp>();
  if (!compare)
    return ranges.get(value).isSingleElement();
  llvm::ConstantRange lhs = ranges.get(compare.getLhs()),
                      rhs = ranges.get(compare.getRhs());
  if (!lhs.isAllNonNegative() || !rhs.isAllNonNegative())
    return false;
  arith::CmpIPredicate predicate = compare.getPredicate();
  if (predicate == arith::CmpIPredicate::eq ||
      predicate == arith::CmpIPredicate::ne)
    return lhs.intersectWith(rhs).isEmptySet();
  return arith::applyCmpPredicate(predicate, lhs.getUnsignedMin(),
                                  rhs.getUnsignedMax()) ==
         arith::applyCmpPredicate(predicate, lhs.getUnsignedMax(),
                                  rhs.getUnsignedMin());
}

/// Adds to `inputs` the values that `value` is computed from. Returns the
/// uniformity of whatever else it depends on.
Uniformity UniformityAnalysis::addInputs(Value value,
                                         SetVector<Value> &inputs) {
  if (std::optional<LaunchQuery> query = describeId(value))
    return variesByThread(*query) ? Uniformity::Varying : Uniformity::Uniform;
  Operation *owner = getOwner(value);
  if (isa<memref::AllocOp, memref::AllocaOp, gpu::DynamicSharedMemoryOp>(owner))
    return isShared(value.getType()) || !isDeviceCode(owner)
               ? Uniformity::Uniform
               : Uniformity::Varying;
  if (isa<OpResult>(value) && isPureFunction(owner)) {
    inputs.insert_range(owner->getOperands());
    return Uniformity::Uniform;
  }
  if (isa<BlockArgument>(value) && value.getParentBlock()->isEntryBlock()) {
    auto isOwner = [&](const Launch &launch) { return launch.kernel == owner; };
    if (llvm::any_of(buffers.getLaunches(), isOwner))
      return Uniformity::Uniform;
    if (isMappedLoop(owner) || LoopBounds::get(value))
      return addControl(owner, inputs);
  }
  for (OpOperand *source : buffers.getFlow().getSources(value))
    inputs.insert(source->get());
  if (isa<OpResult>(value) && owner->getNumRegions())
    addControl(owner, inputs);
  return Uniformity::Unknown;
}

Uniformity UniformityAnalysis::get(ValueRange values, Operation *user) {
  Operation *scope = getLaunchScope(user);
  bool seesHost = !scope->hasTrait<OpTrait::IsIsolatedFromAbove>();
  SetVector<Value> inputs(values.begin(), values.end());
  Uniformity result = Uniformity::Uniform;
  for (size_t next = 0; next < inputs.size() && result != Uniformity::Varying;
       ++next) {
    Value value = inputs[next];
    bool isFromHost = seesHost && !scope->isAncestor(getOwner(value));
    if (!isFromHost && !isConstant(value))
      result = std::max(result, addInputs(value, inputs));
  }
  return result;
}

Uniformity UniformityAnalysis::getControl(Operation *op) {
  SetVector<Value> inputs;
  Uniformity own = addControl(op, inputs);
  return std::max(own, get(inputs.getArrayRef(), op));
}

Uniformity UniformityAnalysis::getReach(Operation *op) {
  SetVector<Operation *> reached;
  reached.insert(op);
  Uniformity result = Uniformity::Uniform;
  for (size_t next = 0; next < reached.size(); ++next) {
    Operation *inner = reached[next], *parent = inner->getParentOp();
    if (!inner->getBlock()->isEntryBlock())
      result = std::max({result, Uniformity::Unknown,
                         get(findBranchConditions(inner->getBlock()), inner)});
    if (parent != getLaunchScope(parent)) {
      result = std::max(result, getControl(parent));
      reached.insert(parent);
    } else if (!buffers.isEntryKernel(parent)) {
      result = std::max(result, Uniformity::Unknown);
      if (!buffers.ownsSymbols() || !isa<SymbolOpInterface>(parent))
        continue;
      if (auto uses = SymbolTable::getSymbolUses(parent, parent->getParentOp()))
        for (const SymbolTable::SymbolUse &use : *uses)
          if (isa<CallOpInterface>(use.getUser()))
            reached.insert(use.getUser());
    }
  }
  return result;
}

} // namespace mlir::swz

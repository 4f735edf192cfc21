//===- Loops.cpp - Induction variables and their bounds -------------------===//

#include "Analysis/Loops.h"

#include "MlirVersions.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace mlir::swz {

static AffineForm getForm(OpFoldResult bound, MLIRContext *context) {
  if (std::optional<int64_t> constant = getConstantIntValue(bound))
    return {AffineMap::getConstantMap(*constant, context)};
  return {AffineMap::get(0, 1, getAffineSymbolExpr(0, context)),
          {cast<Value>(bound)}};
}

std::optional<LoopBounds> LoopBounds::get(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !isNumber(value.getType()))
    return std::nullopt;
  Operation *owner = argument.getOwner()->getParentOp();
  MLIRContext *context = value.getContext();
  if (auto loop = dyn_cast<affine::AffineForOp>(owner)) {
    if (value != loop.getInductionVar())
      return std::nullopt;
    return LoopBounds{
        {loop.getLowerBoundMap(), loop.getLowerBoundOperands(),
         IntegerOp::MaxS},
        {loop.getUpperBoundMap(), loop.getUpperBoundOperands(),
         IntegerOp::MinS},
        {AffineMap::getConstantMap(loop.getStepAsInt(), context)}};
  }

  // Other dialects' loops implement the interface too, but may count
  // downwards or include their upper bound.
  if (!isa<scf::ForOp, scf::ParallelOp, scf::ForallOp>(owner))
    return std::nullopt;
  auto loop = cast<LoopLikeOpInterface>(owner);
  auto forLoop = dyn_cast<scf::ForOp>(owner);
  SmallVector<Value> variables = *loop.getLoopInductionVars();
  size_t dim = llvm::find(variables, value) - variables.begin();
  if (dim == variables.size())
    return std::nullopt;
  return LoopBounds{getForm((*loop.getLoopLowerBounds())[dim], context),
                    getForm((*loop.getLoopUpperBounds())[dim], context),
                    getForm((*loop.getLoopSteps())[dim], context),
                    forLoop && comparesUnsigned(forLoop)};
}

std::optional<LoopBounds> LoopBounds::getOfFor(Operation *loop) {
  if (!isa<scf::ForOp, affine::AffineForOp>(loop))
    return std::nullopt;
  return get(loop->getRegion(0).getArgument(0));
}

std::optional<int64_t> getConstantBound(const AffineForm &bound) {
  if (!bound.map.isSingleConstant())
    return std::nullopt;
  return bound.map.getSingleConstantResult();
}

std::optional<int64_t> getTripCount(Operation *loop) {
  std::optional<LoopBounds> bounds = LoopBounds::getOfFor(loop);
  if (!bounds)
    return std::nullopt;
  std::optional<int64_t> lower = getConstantBound(bounds->lower),
                         upper = getConstantBound(bounds->upper),
                         step = getConstantBound(bounds->step);
  if (!lower || !upper || !step || *step < 1 || !llvm::isInt<32>(*lower) ||
      !llvm::isInt<32>(*upper))
    return std::nullopt;
  return llvm::divideCeilSigned(std::max<int64_t>(*upper - *lower, 0), *step);
}

bool asksToUnroll(NamedAttribute attribute) {
  auto annotation = dyn_cast<LLVM::LoopAnnotationAttr>(attribute.getValue());
  LLVM::LoopUnrollAttr unroll = annotation ? annotation.getUnroll() : nullptr;
  return unroll && unroll.getFull() && unroll.getFull().getValue();
}

} // namespace mlir::swz

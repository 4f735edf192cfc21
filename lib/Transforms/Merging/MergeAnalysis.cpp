//===- MergeAnalysis.cpp - Which accesses are neighbours ------------------===//

#include "Transforms/Merging/MergeAnalysis.h"

#include "Analysis/Assertions.h"
#include "Analysis/Effects.h"
#include "Analysis/Loops.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::swz {

OpOperand *MergeAnalysis::getUse(Operation *op) const {
  if (!isa<memref::LoadOp, memref::StoreOp, vector::LoadOp, vector::StoreOp>(
          op))
    return nullptr;
  OpOperand &use = op->getOpOperand(op->getNumResults() ? 0 : 1);
  Type element = getMemRefType(use.get()).getElementType();
  auto hint = dyn_cast_if_present<BoolAttr>(op->getAttr("nontemporal"));
  bool isPlain = isShared(use.get().getType()) && packsLikeMemory(element) &&
                 getMemRefType(use.get()).isStrided() &&
                 element.isIntOrIndexOrFloat() && !(hint && hint.getValue()) &&
                 op->getDiscardableAttrDictionary().empty();
  return isPlain && describeAccess(use) &&
                 (chosen == Buffers::All ||
                  getBuffers().getBuffer(use.get()).isSwizzled)
             ? &use
             : nullptr;
}

std::optional<LineAccess> MergeAnalysis::get(Operation *op) {
  OpOperand *use = getUse(op);
  std::optional<Access> access = use ? describeAccess(*use) : std::nullopt;
  if (!access)
    return std::nullopt;
  Value memref = use->get();
  Position position = locate(memref, access->indices.getAsOperandRange());
  const Layout &layout = planner.getLayout(memref);
  AffineExpr physical =
      planner.getPitchedOffset(position, access->elements, op);
  BitSum offset =
      truncate(sums.get(physical ? physical : position.offset, position),
               kSharedAddressBits);
  int64_t bytes = getElementBytes(getMemRefType(memref).getElementType());
  int64_t aligned =
      std::min(planner.getBaseAlignment(memref).guaranteed, kMaxAccessBytes);
  int64_t length = std::min({offset.getDivisor(),
                             physical ? kAnyAlignment : layout.getChunk(),
                             std::max<int64_t>(aligned / bytes, 1)});
  int64_t first = offset.constant & (length - 1);
  if (!llvm::isPowerOf2_64(access->elements) || access->elements > length ||
      first % access->elements)
    return std::nullopt;

  memref::GlobalOp global = getBuffers().getGlobal(position.base);
  void *base =
      global ? global.getOperation() : position.base.getAsOpaquePointer();
  return LineAccess{use,
                    access->kind == AccessKind::Load,
                    families.get(base, offset, static_cast<bool>(physical)),
                    offset.constant - first,
                    first,
                    access->elements,
                    bytes,
                    physical ? &layout : nullptr};
}

std::optional<Iterations> countIterations(Operation *loop, IndexSums &sums) {
  std::optional<LoopBounds> bounds = LoopBounds::getOfFor(loop);
  if (!bounds || bounds->isUnsigned || bounds->lower.map.getNumResults() != 1 ||
      bounds->upper.map.getNumResults() != 1)
    return std::nullopt;
  BitSum lower = sums.get(bounds->lower);
  BitSum upper = sums.get(bounds->upper);
  BitSum step = sums.get(bounds->step);
  if (lower.terms != upper.terms || !step.terms.empty() || step.constant < 1 ||
      upper.constant <= lower.constant ||
      !llvm::all_of(ArrayRef{lower.constant, upper.constant, step.constant},
                    llvm::isInt<32>))
    return std::nullopt;
  int64_t count =
      llvm::divideCeilSigned(upper.constant - lower.constant, step.constant);
  // Unrolling multiplies the step, which must still fit its type.
  Type type = loop->getRegion(0).getArgument(0).getType();
  if (!llvm::isIntN(getIntegerWidth(type), count * step.constant))
    return std::nullopt;
  return Iterations{count, step.constant};
}

void assertIterations(RewriterBase &rewriter, Operation *loop,
                      Iterations iterations) {
  IntRewriter b(rewriter);
  b.moveTo(loop);
  auto build = [&](const AffineForm &bound) {
    SmallVector<Value> operands;
    for (Value operand : bound.operands)
      operands.push_back(b.getIndex(b.wrap(operand, b.getIndexType())));
    return b.wrap(
        affine::expandAffineMap(b, b.getLoc(), bound.map, operands)->front());
  };
  LoopBounds bounds = *LoopBounds::getOfFor(loop);
  Int lower = build(bounds.lower), upper = build(bounds.upper);
  constexpr int64_t kLimit = int64_t{1} << 62;
  Int isNear = isWithin(lower, -kLimit, kLimit);
  assertAssumed(b, isNear, "the bounds of a loop do not overflow");
  auto [count, step] = iterations;
  Int last = lower + (count - 1) * step;
  Int endsThere = isWithin(upper, last + 1, last + (step + 1));
  assertDerived(b, isNear, both(endsThere, equal(build(bounds.step), step)),
                "this loop has " + Twine(count) + " iterations");
}

std::optional<SmallVector<Operation *>>
findDefinitions(Operation *op, function_ref<bool(Operation *)> isReady) {
  // Bounds the search. Real indices take far fewer ops.
  constexpr size_t kMaxOps = 256;
  SetVector<Operation *> ordered;
  size_t visited = 0;
  auto visit = [&](Operation *user, auto &recurse) -> bool {
    return llvm::all_of(user->getOperands(), [&](Value operand) {
      Operation *definition = getOwner(operand);
      if (isReady(definition) || ordered.contains(definition))
        return true;
      return !definition->getNumRegions() && getEffects(definition).isEmpty() &&
             ++visited <= kMaxOps && recurse(definition, recurse) &&
             ordered.insert(definition);
    });
  };
  if (!visit(op, visit))
    return std::nullopt;
  return SmallVector<Operation *>(ordered.getArrayRef());
}

} // namespace mlir::swz

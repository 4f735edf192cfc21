//===- Places.cpp - Where mergeable accesses lie --------------------------===//

#include "Merging/Places.h"

#include "IR/MemRefs.h"
#include "mlir/Dialect/Affine/Analysis/LoopAnalysis.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::swz {

OpOperand *Places::getUse(Operation *op) const {
  if (!isa<memref::LoadOp, memref::StoreOp, vector::LoadOp, vector::StoreOp>(
          op))
    return nullptr;
  OpOperand &use = op->getOpOperand(op->getNumResults() ? 0 : 1);
  Type element = getMemRefType(use.get()).getElementType();
  auto hint = dyn_cast_if_present<BoolAttr>(op->getAttr("nontemporal"));
  bool isPlain = isShared(use.get().getType()) && packsLikeMemory(element) &&
                 element.isIntOrIndexOrFloat() && !(hint && hint.getValue()) &&
                 op->getDiscardableAttrDictionary().empty();
  return isPlain && describeAccess(use) &&
                 (chosen == Buffers::All ||
                  getBuffers().getBuffer(use.get()).isSwizzled)
             ? &use
             : nullptr;
}

std::optional<Place> Places::get(Operation *op) {
  OpOperand *use = getUse(op);
  std::optional<Access> access = use ? describeAccess(*use) : std::nullopt;
  if (!access)
    return std::nullopt;
  Value memref = use->get();
  Position position = locate(memref, access->indices.getAsOperandRange());
  Sum offset = sums.getOffset(position);
  int64_t bytes = getElementBytes(getMemRefType(memref).getElementType());
  int64_t aligned =
      std::min(planner.getBaseAlignment(memref).guaranteed, kMaxAccessBytes);
  int64_t length =
      std::min({sums.getDivisor(offset), planner.getLayout(memref).getChunk(),
                std::max<int64_t>(aligned / bytes, 1)});
  int64_t first = offset.constant & (length - 1);
  if (!llvm::isPowerOf2_64(access->elements) || access->elements > length ||
      first % access->elements)
    return std::nullopt;

  memref::GlobalOp global = getBuffers().getGlobal(position.base);
  void *base =
      global ? global.getOperation() : position.base.getAsOpaquePointer();
  unsigned family =
      families.try_emplace({base, offset.terms}, families.size()).first->second;
  return Place{use,    access->kind == AccessKind::Load,
               family, offset.constant - first,
               first,  access->elements};
}

std::optional<int64_t> countTrips(Operation *loop, IndexSums &sums) {
  if (auto affineFor = dyn_cast<affine::AffineForOp>(loop)) {
    std::optional<uint64_t> trips = affine::getConstantTripCount(affineFor);
    if (!trips || affineFor.getLowerBoundMap().getNumResults() != 1 ||
        affineFor.getUpperBoundMap().getNumResults() != 1)
      return std::nullopt;
    return *trips;
  }
  auto forLoop = dyn_cast<scf::ForOp>(loop);
  if (!forLoop || forLoop.getUnsignedCmp() ||
      !isNumber(forLoop.getStep().getType()))
    return std::nullopt;
  Sum low = sums.get(forLoop.getLowerBound());
  Sum high = sums.get(forLoop.getUpperBound());
  Sum step = sums.get(forLoop.getStep());
  // Bounds that are narrower than an index may wrap between them.
  if (low.terms != high.terms || !step.terms.empty() || step.constant < 1 ||
      (!low.terms.empty() && !forLoop.getStep().getType().isIndex()) ||
      !llvm::all_of(ArrayRef{low.constant, high.constant, step.constant},
                    llvm::isInt<32>))
    return std::nullopt;
  return llvm::divideCeilSigned(
      std::max<int64_t>(high.constant - low.constant, 0), step.constant);
}

std::optional<SmallVector<Operation *>>
findDefinitions(Operation *op, function_ref<bool(Operation *)> isReady) {
  // An index is made by far fewer.
  constexpr size_t kMaxOps = 256;
  SetVector<Operation *> ordered;
  size_t visited = 0;
  auto visit = [&](Operation *user, auto &recurse) -> bool {
    return llvm::all_of(user->getOperands(), [&](Value operand) {
      Operation *definition = getOwner(operand);
      if (isReady(definition) || ordered.contains(definition))
        return true;
      return !definition->getNumRegions() && isMemoryEffectFree(definition) &&
             ++visited <= kMaxOps && recurse(definition, recurse) &&
             ordered.insert(definition);
    });
  };
  if (!visit(op, visit))
    return std::nullopt;
  return SmallVector<Operation *>(ordered.getArrayRef());
}

} // namespace mlir::swz

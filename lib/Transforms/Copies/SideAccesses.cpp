//===- SideAccesses.cpp - The addresses on one side of a copy -------------===//

#include "Transforms/Copies/SideAccesses.h"

#include "IR/CreatedDialects.h"
#include "IR/MemRefs.h"

namespace mlir::swz {

SideAccesses::SideAccesses(IntBuilder &b, const CopyOperands &copy,
                           const CopyProblem &problem, const CopyPlan &plan,
                           size_t side, const Int &thread)
    : b(b), problem(problem), own(plan.sides[side]), memref(copy.get(side)),
      elements(plan.getElements(side)), owner(thread) {
  buildView(copy, side, plan.isAsync);
  if (own.isMatrix) {
    auto [lane, index] = getMatrixRow(thread % kWarpLanes, own.width);
    owner = (thread & -int64_t{kWarpLanes}) + lane;
    flip = index;
  }
  flip = (flip ^ own.stagger.getFlip(owner)).to(b.getIndexType());
  for (int64_t bit = 1; bit < own.stagger.orders; bit *= 2) {
    int64_t mask = bit << own.stagger.firstLaneBit;
    swaps.push_back(b.get(equal(thread & mask, mask), b.getI1Type()));
  }
}

/// `memref` with `shape`, and with the static stride 1 in `dim`. A
/// `memref.cast` cannot say that, since upstream folds it into a vector access,
/// which then fails to verify.
static Value restate(IntBuilder &b, Value memref, ArrayRef<int64_t> shape,
                     int64_t dim) {
  auto cast = memref.getDefiningOp<memref::CastOp>();
  auto before =
      dyn_cast<MemRefType>((cast ? cast.getSource() : memref).getType());
  MemRefType type = getMemRefType(memref);
  auto [strides, offset] = type.getStridesAndOffset();
  if (std::exchange(strides[dim], 1) == 1 && shape == type.getShape() &&
      (!before || before.getStridesAndOffset().first[dim] == 1))
    return memref;
  auto metadata = memref::ExtractStridedMetadataOp::create(b, memref);
  auto mix = [&](ArrayRef<int64_t> numbers, ValueRange values) {
    SmallVector<OpFoldResult> mixed(values.begin(), values.end());
    for (auto [result, number] : llvm::zip(mixed, numbers))
      if (ShapedType::isStatic(number))
        result = b.getIndexAttr(number);
    return mixed;
  };
  type = MemRefType::Builder(type).setShape(shape).setLayout(
      StridedLayoutAttr::get(b.getContext(), offset, strides));
  return memref::ReinterpretCastOp::create(
      b, type, memref, mix(offset, metadata.getOffset()).front(),
      mix(type.getShape(), metadata.getSizes()),
      mix(strides, metadata.getStrides()));
}

/// Rearranges `memref` so that the pieces run along its last dimension.
void SideAccesses::buildView(const CopyOperands &copy, size_t side,
                             bool isAsync) {
  Coordinates run;
  if (own.isMatrix)
    run = {problem.sides[side].getOrder().front()};
  else if (own.width > 1 || isAsync)
    run.assign(own.run.rbegin(), own.run.rend());
  if (!run.empty()) {
    // Only dimensions of static extents can collapse into an outer one.
    SmallVector<int64_t> shape(getMemRefType(memref).getShape());
    for (int64_t dim : llvm::drop_begin(run))
      for (int64_t original : copy.groups[dim])
        shape[original] = copy.extents[kTarget][original].bound;
    memref = restate(b, memref, shape, copy.groups[run.back()].back());
  }

  SmallVector<unsigned> order;
  SmallVector<ReassociationIndices> collapsed;
  auto append = [&](const Coordinates &dims) {
    viewDims.push_back(dims);
    collapsed.emplace_back();
    for (int64_t dim : dims)
      for (int64_t original : copy.groups[dim]) {
        collapsed.back().push_back(static_cast<int64_t>(order.size()));
        order.push_back(original);
      }
  };
  for (int64_t original : llvm::seq(getMemRefType(memref).getRank())) {
    const auto *group = llvm::find_if(copy.groups, [&](const auto &group) {
      return llvm::is_contained(group, original);
    });
    int64_t dim = group - copy.groups.begin();
    if (group == copy.groups.end()) {
      append({});
      collapsed.back().push_back(static_cast<int64_t>(order.size()));
      order.push_back(original);
    } else if (group->front() == original && !llvm::is_contained(run, dim)) {
      append({dim});
    }
  }
  if (!run.empty())
    append(run);
  if (!llvm::is_sorted(order))
    memref = memref::TransposeOp::create(
        b, memref,
        AffineMapAttr::get(
            AffineMap::getPermutationMap(order, b.getContext())));
  if (collapsed.size() < order.size())
    memref = memref::CollapseShapeOp::create(b, memref, collapsed);
}

SmallVector<Value> SideAccesses::getIndices(ArrayRef<Int> base,
                                            const Coordinates &shift,
                                            int64_t piece) const {
  const Coordinates &inPatch = elements[piece * own.width];
  int64_t flipped = own.isMatrix ? own.run.front() : own.stagger.dim;
  SmallVector<Value> indices;
  for (const Coordinates &dims : viewDims) {
    Int variable = 0;
    int64_t constant = 0;
    for (int64_t dim : dims) {
      variable = variable * problem.extents[dim] + base[dim];
      constant = constant * problem.extents[dim] + shift[dim];
      if (dim == flipped && !flip.is(0))
        variable = variable + (flip ^ inPatch[dim]);
      else
        constant += inPatch[dim];
    }
    indices.push_back(b.getIndex(variable + constant));
  }
  return indices;
}

void SideAccesses::swapPieces(Pieces &pieces) const {
  for (auto [bit, isSwapped] : llvm::enumerate(swaps)) {
    Pieces before = pieces;
    for (auto [number, piece] : llvm::enumerate(pieces)) {
      Coordinates other = elements[number * own.width];
      other[own.stagger.dim] ^= own.stagger.unit << bit;
      int64_t partner =
          (llvm::find(elements, other) - elements.begin()) / own.width;
      piece = arith::SelectOp::create(b, isSwapped, before[partner], piece);
    }
  }
}

} // namespace mlir::swz

//===- Convert.cpp - From upstream's copies to swz.copy -------------------===//

#include "Transforms/Copies/Convert.h"

#include "Analysis/AccessPlanner.h"
#include "Analysis/Effects.h"
#include "Analysis/Overlap.h"
#include "Analysis/Uniformity.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "swz-convert-copies"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

namespace {

/// A copy from the first operand of `op` to its second.
struct UpstreamCopy {
  Operation *op;
  /// From the indices of the target to those of the source.
  AffineMap permutation;
  /// The fill of the tile whose corner is the target, if there is one.
  linalg::FillOp padding;
};

} // namespace

/// If `op` only moves elements from one memref to another, the map from the
/// indices of the target to those of the source.
static std::optional<AffineMap> getCopyPermutation(Operation *op) {
  if (!isa<memref::CopyOp, linalg::LinalgOp>(op) || op->getNumOperands() != 2 ||
      !llvm::all_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>))
    return std::nullopt;
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured)
    return AffineMap::getMultiDimIdentityMap(
        getMemRefType(op->getOperand(0)).getRank(), op->getContext());
  Block *body = structured.getBlock();
  SmallVector<AffineMap> maps = structured.getIndexingMapsArray();
  if (structured.getNumDpsInputs() != 1 || !llvm::hasSingleElement(*body) ||
      body->front().getOperand(0) != body->getArgument(0) ||
      !maps[0].isPermutation() || !maps[1].isPermutation())
    return std::nullopt;
  return maps[0].compose(inversePermutation(maps[1]));
}

/// Whether it is proved that all threads of a block run `op` equally often, on
/// the same operands.
static bool isProvedUniform(Operation *op, UniformityAnalysis &uniformity) {
  return uniformity.getReach(op) == Uniformity::Uniform &&
         uniformity.get(op->getOperands(), op) == Uniformity::Uniform;
}

/// The fill of the static tile whose corner `copy` then overwrites. That is how
/// `tensor.pad` bufferizes, and how promotion makes a full tile.
static linalg::FillOp findPadding(Operation *copy,
                                  const BufferAnalysis &buffers,
                                  UniformityAnalysis &uniformity) {
  Value target = copy->getOperand(1);
  auto mayTouchTile = [&](Operation *op) {
    if (isa<memref::AllocOp, memref::AllocaOp>(op))
      return false;
    return !(isa<linalg::FillOp>(op) || getCopyPermutation(op)) ||
           llvm::any_of(op->getOperands(), [&](Value operand) {
             return isa<MemRefType>(operand.getType()) &&
                    mayOverlap(target, operand, buffers);
           });
  };
  auto fill = dyn_cast_if_present<linalg::FillOp>(
      findPreviousEffect(copy, mayTouchTile));
  if (!fill || !isShared(target.getType()) ||
      !isProvedUniform(fill, uniformity) ||
      mayOverlap(target, copy->getOperand(0), buffers))
    return {};
  Value tile = fill.getOutputs().front();
  auto corner = target.getDefiningOp<memref::SubViewOp>();
  bool isCorner = corner && corner.getSource() == tile &&
                  corner.hasZeroOffset() && corner.hasUnitStride() &&
                  corner.getDroppedDims().none();
  bool keepsType = fill.value().getType() == getElementTypeOrSelf(tile);
  return (isCorner || target == tile) && keepsType ? fill : nullptr;
}

static Expected<UpstreamCopy> matchCopy(Operation *op,
                                        const BufferAnalysis &buffers,
                                        UniformityAnalysis &uniformity) {
  std::optional<AffineMap> permutation = getCopyPermutation(op);
  if (!permutation)
    return fail("'{0}' is no copy or transpose between memrefs", op->getName());
  for (Value operand : op->getOperands())
    if (MemRefType type = getMemRefType(operand);
        !type.isStrided() || !isGlobalOrShared(type))
      return fail("swz.copy needs strided views of global or shared memory, "
                  "but this copy has {0}",
                  type);
  if (!buffers.isEntryKernel(getLaunchScope(op)))
    return fail("this copy is not directly in a kernel; map the loops around "
                "it to blocks, or inline its function");
  for (Operation *inner = op; inner != getLaunchScope(op);
       inner = inner->getParentOp())
    if (!inner->getParentRegion()->hasOneBlock())
      return fail("this copy is in a region of several blocks; convert it "
                  "before lowering to cf");
  if (!isProvedUniform(op, uniformity))
    return fail("cannot prove that all threads of the block run this copy on "
                "the same views; convert it before tiling it for threads");
  return UpstreamCopy{op, *permutation, findPadding(op, buffers, uniformity)};
}

static CopyOp convertCopy(RewriterBase &rewriter, UpstreamCopy copy) {
  rewriter.setInsertionPoint(copy.op);
  Location loc = copy.op->getLoc();
  Value source = copy.op->getOperand(0), target = copy.op->getOperand(1);
  auto transpose = [&](Value &view, AffineMap permutation) {
    if (!permutation.isIdentity())
      view = memref::TransposeOp::create(rewriter, loc, view,
                                         AffineMapAttr::get(permutation));
  };
  // Leave a tile that is filled from global memory without a transposed view,
  // so that it can still get stages.
  if (!isShared(source.getType()) || copy.padding)
    transpose(source, inversePermutation(copy.permutation));
  else
    transpose(target, copy.permutation);
  auto result = rewriter.replaceOpWithNewOp<CopyOp>(copy.op, source, target);
  if (copy.padding) {
    rewriter.modifyOpInPlace(result, [&] {
      result.getTargetMutable().set(copy.padding.getOutputs().front());
      result.getFillMutable().assign(copy.padding.value());
    });
    rewriter.eraseOp(copy.padding);
  }
  return result;
}

Expected<SmallVector<CopyOp>> convertCopies(RewriterBase &rewriter,
                                            Operation *top,
                                            ArrayRef<Operation *> targets) {
  AccessPlanner planner(top);
  const BufferAnalysis &buffers = planner.getBuffers();
  UniformityAnalysis uniformity(buffers, planner.getBits());
  llvm::MapVector<Operation *, UpstreamCopy> found;
  for (Operation *target : targets) {
    if (!target->getNumRegions() || isa<linalg::LinalgOp>(target)) {
      if (Error error =
              matchCopy(target, buffers, uniformity).moveInto(found[target]))
        return withLocation(std::move(error), target->getLoc());
      continue;
    }
    target->walk([&](Operation *op) {
      if (!getCopyPermutation(op) ||
          llvm::none_of(op->getOperandTypes(), isShared))
        return;
      if (Expected<UpstreamCopy> copy = matchCopy(op, buffers, uniformity)) {
        found[op] = *copy;
      } else {
        [[maybe_unused]] std::string reason = llvm::toString(copy.takeError());
        LDBG() << "leaving the copy at " << op->getLoc() << ": " << reason;
      }
    });
  }
  SmallVector<CopyOp> copies;
  for (const UpstreamCopy &copy : llvm::make_second_range(found))
    copies.push_back(convertCopy(rewriter, copy));
  addBarriersAround(rewriter, top, copies);
  return copies;
}

} // namespace mlir::swz

#undef DEBUG_TYPE

//===- RewriteAccess.cpp - Accesses at physical offsets -------------------===//

#include "Analysis/Assertions.h"
#include "IR/MemRefs.h"
#include "MlirVersions.h"
#include "Transforms/Lower/UseRewriter.h"
#include "Transforms/Pieces.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "swz/IR/SwzOps.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "swz-lower"

namespace mlir::swz {

static void rewriteStMatrix(StMatrixOp op, const Int &address, IntRewriter &b) {
  Value pointer = LLVM::IntToPtrOp::create(
      b, LLVM::LLVMPointerType::get(b.getContext(), kSharedSpace),
      b.get(address, b.getI64Type()));
  SmallVector<Value> words;
  for (int64_t matrix = 0; matrix < op.getValue().getType().getDimSize(0);
       ++matrix)
    words.push_back(LLVM::BitcastOp::create(
        b, b.getI32Type(),
        vector::ExtractOp::create(b, op.getValue(), matrix)));
  createMatrixOp<NVVM::StMatrixOp>(b, pointer, words,
                                   op.getTranspose() ? NVVM::MMALayout::col
                                                     : NVVM::MMALayout::row);
  b.rewriter.eraseOp(op);
}

void UseRewriter::rewrite(OpOperand &use, const AccessPlan &plan) {
  Operation *op = use.getOwner();
  std::optional<Access> access = describeAccess(use);
  assert(access && "the use was planned as an access");
  Origin origin = getOrigin(use, access->indices.getAsOperandRange(),
                            plan.position, access->alignment);
  unsigned lanes = llvm::bit_width(access->lanes);
  addresses.getPlanner().dropUnprovedCoordinates(origin.position, plan.reach,
                                                 op, lanes);
  if (mode == AddressMode::Asserted && lanes < kWarpLanes)
    origin.premise =
        both(origin.premise,
             b.wrap(gpu::LaneIdOp::create(b, IntegerAttr())) < lanes);
  if (!mayIgnoreAddress(op, *access))
    assertInBounds(origin, access->elements - 1);
  if (plan.pieces.size() > 1 && access->isSplittable) {
    LDBG() << "splitting the " << access->elements << " elements at "
           << op->getLoc() << " into " << plan.pieces.size() << " pieces: "
           << (plan.hasUnknownStart ? "their start is not known to be aligned"
                                    : "they may span several chunks");
    Value flat = addresses.getFlatBuffer(origin.position.base);
    return splitAccess(b, op, *access, plan.pieces, [&](const Piece &piece) {
      return IndexedMemRef{flat, {b.getIndex(getOffset(origin, piece))}};
    });
  }
  LDBG() << "keeping the access at " << op->getLoc() << " whole, aligned to "
         << plan.pieces.front().alignment << " bytes";

  Value base = plan.position.base;
  const Piece &whole = plan.pieces.front();
  if (auto store = dyn_cast<StMatrixOp>(op))
    return rewriteStMatrix(
        store, addresses.getSharedAddress(base, getOffset(origin, whole)), b);

  // Other dialects' ops keep their rank, which their verifiers may insist on.
  Value plain;
  SmallVector<Value> physical;
  if (!isa<AccessOpInterface>(op)) {
    std::tie(plain, physical) = getStart(origin, whole);
  } else if (SmallVector<Int> indices(access->indices.size(), 0);
             !indices.empty()) {
    indices.back() = getOffset(origin, whole);
    plain = addresses.getFlatBuffer(base, static_cast<int64_t>(indices.size()));
    physical = b.getIndices(indices);
  } else {
    return;
  }
  redirectAccess(b.rewriter, use, *access, whole, {plain, physical});
}

void UseRewriter::rewrite(OpOperand &use, const MatrixUse &matrix) {
  Operation *op = use.getOwner();
  Origin origin = getOrigin(use, getMatrixIndices(use).getAsOperandRange(),
                            matrix.position);
  addresses.getPlanner().dropUnprovedCoordinates(origin.position, /*reach=*/0,
                                                 op);
  int64_t last = (matrix.rows - 1) * matrix.lead + matrix.width - 1;
  assertInBounds(origin, last);
  auto start = getStart(origin, {0, 1, 1});
  if (mode == AddressMode::Asserted)
    assertDerived(
        b, both(isValid(origin, 0), isValid(origin, last)),
        equal(getPlainOffset(origin, last) - getPlainOffset(origin, 0),
              (matrix.rows - 1) * matrix.pitch + matrix.width - 1),
        "the rows of this matrix are " + Twine(matrix.pitch) +
            " elements apart");
  b.rewriter.modifyOpInPlace(op, [&] {
    use.set(start.first);
    getMatrixIndices(use).assign(start.second);
    op->setAttr("leadDimension", b.getIndexAttr(matrix.pitch));
  });
}

} // namespace mlir::swz

#undef DEBUG_TYPE

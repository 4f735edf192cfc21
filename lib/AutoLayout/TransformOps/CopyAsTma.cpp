//===- CopyAsTma.cpp - Copies into tiles as TMA loads ---------------------===//
//
// The host makes a tensor map for each copy, in the mode of the tile's
// encoding. Copies that follow each other share an mbarrier, and become:
//
//     fence, gpu.barrier               earlier accesses to the tiles are over
//     thread 0: expect the bytes, and start the loads
//     all threads: wait for the mbarrier's phase, and flip the phase
//
//===----------------------------------------------------------------------===//

#include "Analysis/Effects.h"
#include "Analysis/HardwareTile.h"
#include "Analysis/Overlap.h"
#include "Analysis/ThreadNumber.h"
#include "Analysis/Uniformity.h"
#include "AutoLayout/TransformOps/Allocations.h"
#include "AutoLayout/TransformOps/Copies.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "swz/IR/SwzOps.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

namespace {

struct TmaCopy {
  Operation *op;
  /// The whole array, and the subviews that lead from it to the copy's source.
  Value array;
  SmallVector<memref::SubViewOp, 2> slices;
  nvgpu::TensorMapDescriptorType map;
};

} // namespace

static Error checkCopy(Operation *op, AccessPlanner &planner) {
  UniformityAnalysis uniformity(planner.getBuffers(), planner.getBits());
  if (uniformity.getReach(op) == Uniformity::Varying)
    return fail("all threads of the block must reach this copy, but a loop or "
                "a branch around it depends on the thread's id");
  auto isStrided = [](Type type) {
    auto memref = dyn_cast<MemRefType>(type);
    return memref && memref.getRank() && memref.isStrided();
  };
  if (!isa<linalg::CopyOp, memref::CopyOp>(op) ||
      !llvm::all_of(op->getOperandTypes(), isStrided))
    return fail("'{0}' is no copy between strided memrefs", op->getName());
  Type element = getElementTypeOrSelf(op->getOperand(0));
  if (element != getElementTypeOrSelf(op->getOperand(1)) ||
      !packsLikeMemory(element))
    return fail(
        "this copy needs one element type of whole bytes on both sides");
  return Error::success();
}

static Error findArray(TmaCopy &copy, gpu::LaunchOp launch) {
  copy.array = copy.op->getOperand(0);
  while (auto slice = copy.array.getDefiningOp<memref::SubViewOp>()) {
    if (!slice.hasUnitStride() || slice.getDroppedDims().any())
      return fail("TMA cannot read through a subview with steps, or one that "
                  "drops a dimension");
    copy.slices.push_back(slice);
    copy.array = slice.getSource();
  }
  constexpr int64_t kMaxRank = 5;
  MemRefType type = getMemRefType(copy.array);
  if (launch->isAncestor(getOwner(copy.array)) || isShared(type) ||
      !type.getLayout().isIdentity() || type.getRank() > kMaxRank)
    return fail("TMA reads slices of a row-major array of rank 5 or less that "
                "the host has, but this copy reads {0}",
                type);
  int64_t columns = type.getShape().back();
  if (type.getRank() > 1 && ShapedType::isStatic(columns) &&
      columns * getElementBytes(type.getElementType()) % kMaxAccessBytes)
    return fail("TMA needs rows of a multiple of 16 bytes, but this copy reads "
                "{0}",
                type);
  return Error::success();
}

static Expected<TmaCopy> describeCopy(Operation *op, AccessPlanner &planner) {
  if (Error error = checkCopy(op, planner))
    return error;
  auto launch = op->getParentOfType<gpu::LaunchOp>();
  MemRefType slice = getMemRefType(op->getOperand(1));
  if (!launch || !isShared(slice))
    return fail("TMA needs a copy into shared memory, inside a gpu.launch");
  TmaCopy copy{op};
  if (Error error = findArray(copy, launch))
    return error;
  Expected<HardwareTile> tile =
      describeHardwareUse(op->getOpOperand(1), planner);
  if (!tile)
    return fail("TMA {0}", llvm::toString(tile.takeError()));
  if (tile->modeBytes && tile->modeBytes != kBankRowBytes)
    return fail("this tile is in the {0}B mode, which "
                "nvgpu.tma.create.descriptor refuses; use the 128B mode, or "
                "swz.tma_load with a tensor map that the kernel is given",
                tile->modeBytes);

  SmallVector<int64_t> box(slice.getShape());
  box.back() = tile->panelWidth;
  int64_t bytes = getElementBytes(slice.getElementType());
  if (slice.getShape().back() % box.back() ||
      box.back() * bytes % kMaxAccessBytes || llvm::is_contained(box, 0) ||
      *llvm::max_element(box) > kMaxBoxSide)
    return fail("TMA moves whole panels, with rows of a multiple of 16 bytes "
                "and at most 256 elements a side, but the tile is {0}",
                slice);
  // A misaligned first element makes the instruction illegal.
  IndexBits &bits = planner.getBits();
  if (Position start = locate(op->getOperand(0));
      getDivisor(bits.get(start.coordinates->back(), start)) * bytes <
      kMaxAccessBytes)
    return fail("cannot prove that this copy starts at a multiple of 16 bytes "
                "in its row, as TMA needs");
  copy.map = nvgpu::TensorMapDescriptorType::get(
      op->getContext(),
      MemRefType::get(box, slice.getElementType(), MemRefLayoutAttrInterface(),
                      slice.getMemorySpace()),
      tile->modeBytes ? nvgpu::TensorMapSwizzleKind::SWIZZLE_128B
                      : nvgpu::TensorMapSwizzleKind::SWIZZLE_NONE,
      nvgpu::TensorMapL2PromoKind::L2PROMO_NONE,
      nvgpu::TensorMapOOBKind::OOB_ZERO,
      nvgpu::TensorMapInterleaveKind::INTERLEAVE_NONE);
  return copy;
}

static Value createMap(IntRewriter &b, const TmaCopy &copy) {
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPoint(copy.op->getParentOfType<gpu::LaunchOp>());
  MemRefType type = getMemRefType(copy.array);
  Value unranked = memref::CastOp::create(
      b, UnrankedMemRefType::get(type.getElementType(), type.getMemorySpace()),
      copy.array);
  SmallVector<Int> box(copy.map.getTensor().getShape());
  return nvgpu::TmaCreateDescriptorOp::create(b, copy.map, unranked,
                                              b.getIndices(box));
}

static void startLoad(IntRewriter &b, const TmaCopy &copy, Value barriers) {
  SmallVector<Int> coordinates(copy.map.getTensor().getRank(), 0);
  for (memref::SubViewOp slice : copy.slices)
    for (auto [sum, offset] :
         llvm::zip(llvm::reverse(coordinates), slice.getMixedOffsets()))
      sum =
          sum + b.wrap(getValueOrCreateConstantIndexOp(b, b.getLoc(), offset));
  Value map = createMap(b, copy), first = b.getIndex(0);
  TmaLoadOp::create(b, copy.op->getOperand(1), map, barriers, first,
                    b.getIndices(coordinates));
}

static void rewriteRun(RewriterBase &rewriter, ArrayRef<TmaCopy> run) {
  Operation *last = run.back().op;
  IntRewriter b(rewriter);
  b.setLoc(last->getLoc());
  b.setInsertionPointToStart(
      &last->getParentOfType<gpu::LaunchOp>().getBody().front());
  Value barriers = nvgpu::MBarrierCreateOp::create(
      b,
      nvgpu::MBarrierGroupType::get(
          b.getContext(), gpu::AddressSpaceAttr::get(
                              b.getContext(), gpu::AddressSpace::Workgroup)));
  Value phase = memref::AllocaOp::create(b, MemRefType::get({}, b.getI1Type()));
  memref::StoreOp::create(b, b.get(0, b.getI1Type()), phase);
  Value isFirst = b.get(equal(buildThreadNumber(b), 0), b.getI1Type());
  Value zero = b.getIndex(0);
  b.setInsertionPointToStart(scf::IfOp::create(b, isFirst).thenBlock());
  nvgpu::MBarrierInitOp::create(b, barriers, b.getIndex(1), zero, Value());

  b.setInsertionPoint(last);
  NVVM::FenceProxyOp::create(b, NVVM::ProxyKind::async,
                             NVVM::SharedSpaceAttr());
  gpu::BarrierOp::create(b);
  b.setInsertionPointToStart(scf::IfOp::create(b, isFirst).thenBlock());
  int64_t bytes = 0;
  for (const TmaCopy &copy : run) {
    MemRefType tile = getMemRefType(copy.op->getOperand(1));
    bytes += tile.getNumElements() * getElementBytes(tile.getElementType());
  }
  nvgpu::MBarrierArriveExpectTxOp::create(b, barriers, b.getIndex(bytes), zero,
                                          Value());
  for (const TmaCopy &copy : run)
    startLoad(b, copy, barriers);

  b.setInsertionPoint(last);
  constexpr int64_t kRetryNanoseconds = 1 << 20;
  Value parity = memref::LoadOp::create(b, phase);
  nvgpu::MBarrierTryWaitParityOp::create(b, barriers, parity,
                                         b.getIndex(kRetryNanoseconds), zero);
  memref::StoreOp::create(b, b.get(b.wrap(parity) ^ 1, b.getI1Type()), phase);
  for (const TmaCopy &copy : run)
    rewriter.eraseOp(copy.op);
}

/// Whether `next` can start together with the copies in `run`.
static bool continuesRun(ArrayRef<TmaCopy> run, Operation *next,
                         const BufferAnalysis &buffers) {
  return findPreviousEffect(next) == run.back().op &&
         llvm::none_of(run, [&](const TmaCopy &copy) {
           return mayOverlap(copy.op->getOperand(1), next->getOperand(1),
                             buffers);
         });
}

Error rewriteCopiesAsTma(RewriterBase &rewriter, ArrayRef<Operation *> copies) {
  if (copies.empty())
    return Error::success();
  AccessPlanner planner(getOutermostOp(copies.front()));
  SmallVector<SmallVector<TmaCopy, 2>> runs;
  for (Operation *op : copies) {
    Expected<TmaCopy> copy = describeCopy(op, planner);
    if (!copy)
      return withLocation(copy.takeError(), op->getLoc());
    if (runs.empty() || !continuesRun(runs.back(), op, planner.getBuffers()))
      runs.emplace_back();
    runs.back().push_back(std::move(*copy));
  }
  for (ArrayRef<TmaCopy> run : runs)
    rewriteRun(rewriter, run);
  return Error::success();
}

} // namespace mlir::swz

//===- Allocations.cpp - What scripts do to allocations -------------------===//

#include "AutoLayout/TransformOps/Allocations.h"

#include "AutoLayout/Candidates.h"
#include "AutoLayout/PoolViews.h"
#include "AutoLayout/SetEncoding.h"
#include "AutoLayout/TransformOps/Bounds.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "Transforms/EncodeTensors/EncodeTensors.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "swz/IR/SwzOps.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

Operation *getOutermostOp(Operation *op) {
  while (op->getParentOp())
    op = op->getParentOp();
  return op;
}

static SmallVector<OpFoldResult> getSizes(memref::ViewOp view) {
  return getMixedValues(view.getType().getShape(), view.getSizes(),
                        view.getContext());
}

/// If `buffer` has a whole view (see `getWholeView`) with constant extents,
/// gives the buffer that view's static type, and erases the view.
static void absorbView(RewriterBase &rewriter, Value buffer) {
  memref::ViewOp view = getWholeView(buffer);
  std::optional<SmallVector<int64_t>> shape =
      view ? getConstantIntValues(getSizes(view)) : std::nullopt;
  if (!shape || llvm::any_of(*shape, [](int64_t size) { return size < 0; }))
    return;
  auto encoded = dyn_cast_if_present<ViewOp>(getOnlyUser(view));
  bool takesEncoding = encoded && encoded.getType().hasStaticShape();
  Operation *last = takesEncoding ? encoded : view.getOperation();
  MemRefType seen = getMemRefType(last->getResult(0));
  MemRefType type = takesEncoding ? seen : cast<MemRefType>(seen.clone(*shape));

  setStaticType(rewriter, buffer, type);
  rewriter.setInsertionPoint(last);
  rewriter.replaceOp(last, rewriter.createOrFold<memref::CastOp>(last->getLoc(),
                                                                 seen, buffer));
  if (takesEncoding)
    rewriter.eraseOp(view);
}

/// Whether the users of `root` stay valid if its encoding changes.
static bool hidesItsEncoding(Value root) {
  return llvm::all_of(root.getUses(), [](OpOperand &use) {
    auto cast = dyn_cast<memref::CastOp>(use.getOwner());
    return cast ? !hasEncoding(cast.getType()) : acceptsAnyLayout(use);
  });
}

/// Says why `root` cannot take `encoding`, and adds the views of the same bytes
/// to `roots`.
static Error checkRoot(Value root, MemRefLayoutAttrInterface encoding,
                       SetVector<Value> &roots, const BufferAnalysis &buffers) {
  auto view = root.getDefiningOp<memref::ViewOp>();
  if (root.getDefiningOp<ViewOp>() ||
      llvm::any_of(buffers.getBuffer(root).uses, [](OpOperand *use) {
        return isa<ViewOp, memref::ViewOp>(use->getOwner());
      }))
    return fail("another view aliases the bytes of this buffer");
  if (!view && !isOwned(root, buffers) && !root.getDefiningOp<gpu::AllocOp>())
    return fail(
        "this buffer is filled elsewhere, so its contents would keep the old "
        "layout; copy them into an allocation, as promotion does");
  MemRefType type = getMemRefType(root);
  if (!dropEncoding(type).getLayout().isIdentity() ||
      (hasEncoding(type) && !hidesItsEncoding(root)))
    return fail("the users of this buffer depend on the layout of {0}", type);
  Expected<Layout> layout =
      cast<EncodingAttrInterface>(encoding).getLayout(type.getShape());
  if (!layout)
    return fail("the encoding does not fit {0}: {1}", type,
                llvm::toString(layout.takeError()));
  if (!view)
    return Error::success();
  if (layout->getExtraElements())
    return fail("this view has no space in its pool for the gaps of an "
                "encoding; give it an allocation of its own");
  std::string problem = PoolViews(buffers).collectPeers(view, roots);
  return problem.empty()
             ? Error::success()
             : fail("this view cannot take an encoding: {0}", problem);
}

/// The tensor whose buffer the defining op of `tensor` reuses, or null.
static Value getDestination(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (auto filler = dyn_cast_if_present<DestinationStyleOpInterface>(op))
    return filler.getTiedOpOperand(cast<OpResult>(tensor))->get();
  if (isa_and_present<tensor::ExtractSliceOp, tensor::CastOp>(op))
    return op->getOperand(0);
  auto loop = dyn_cast<LoopLikeOpInterface>(getOwner(tensor));
  OpOperand *start = !loop ? nullptr
                     : op  ? loop.getTiedLoopInit(cast<OpResult>(tensor))
                           : loop.getTiedLoopInit(cast<BlockArgument>(tensor));
  return start ? start->get() : Value();
}

Expected<Value> findOrigin(Value value) {
  if (isa<MemRefType>(value.getType())) {
    BufferAnalysis buffers(getOutermostOp(getOwner(value)));
    Value root = buffers.getRoot(value), bytes = root;
    while (isa_and_present<ViewOp, memref::ViewOp>(bytes.getDefiningOp()))
      bytes = bytes.getDefiningOp()->getOperand(0);
    memref::ViewOp view = getWholeView(bytes);
    return view && findBounds(getSizes(view)) ? bytes : root;
  }
  if (!isa<RankedTensorType>(value.getType()))
    return fail("{0} is no ranked memref or tensor", value.getType());
  while (value && !allocatesTensor(value.getDefiningOp()))
    value = getDestination(value);
  if (!value)
    return fail("this tensor comes from no allocation; promote it first");
  return value;
}

Expected<SmallVector<Operation *>>
encodeBuffer(RewriterBase &rewriter, Value origin,
             MemRefLayoutAttrInterface encoding) {
  if (allocatesTensor(origin.getDefiningOp())) {
    Expected<Operation *> allocation = encodeTensor(
        rewriter, boundTensor(rewriter, origin.getDefiningOp()), encoding);
    if (!allocation)
      return allocation.takeError();
    return SmallVector<Operation *>{*allocation};
  }
  absorbView(rewriter, origin);
  if (needsBounds(origin.getType()) || getWholeView(origin))
    if (Error error = boundMemRef(rewriter, origin))
      return error;
  BufferAnalysis buffers(getOutermostOp(getOwner(origin)));
  SetVector<Value> roots;
  roots.insert_range(buffers.getBuffer(origin).roots);
  for (size_t next = 0; next < roots.size(); ++next)
    if (Error error = checkRoot(roots[next], encoding, roots, buffers))
      return withLocation(std::move(error), roots[next].getLoc());
  return llvm::map_to_vector(roots, [&](Value root) {
    return getOwner(setEncoding(rewriter, root, encoding, buffers));
  });
}

/// `encoding`, for a buffer with one more dimension in front.
static MemRefLayoutAttrInterface addOuterDimension(Attribute encoding) {
  MLIRContext *context = encoding.getContext();
  if (auto padded = dyn_cast<PaddedAttr>(encoding); padded && padded.getInner())
    return PaddedAttr::get(
        context, padded.getIntervals(), padded.getPaddings(),
        cast<EncodingAttrInterface>(addOuterDimension(padded.getInner())));
  auto shared = dyn_cast<SharedAttr>(encoding);
  if (!shared)
    return cast<MemRefLayoutAttrInterface>(encoding);
  SharedParams params = shared.getParams();
  // An encoding of rank 1 swizzles nothing, and must not start to with a second
  // dimension.
  if (params.order.size() == 1)
    params = {1, 1, 1, params.order};
  for (int64_t &dim : params.order)
    ++dim;
  params.order.push_back(0);
  return getEncodingAttr(context, params);
}

/// Upstream's `multiBuffer` hands each user a strided view of one stage, even
/// if the user's types cannot express that. Refuses such users.
static Error checkUsersTakeStages(Value memref) {
  for (OpOperand &use : memref.getUses()) {
    Operation *op = use.getOwner();
    bool isCast = isa<memref::CastOp>(op);
    if (auto loop = op->getParentOfType<scf::ForOp>();
        loop && !loop.getInductionVar().getType().isIndex())
      return failAt(
          loop.getLoc(),
          "multi-buffering needs an induction variable of type index");
    if (isa<memref::SubViewOp>(op) ||
        (isCast &&
         op->getResult(0).getType() == dropEncoding(getMemRefType(memref)))) {
      if (Error error = checkUsersTakeStages(op->getResult(0)))
        return error;
    } else if (!acceptsAnyLayout(use)) {
      return failAt(
          op->getLoc(),
          "'{0}' cannot take a stage in place of the whole buffer; {1}",
          op->getName(),
          isCast ? "canonicalize first" : "fold it into its users first");
    }
  }
  return Error::success();
}

/// Moves `allocation` out of its loop. Promotion allocates inside the loop
/// whose iterations are to share the stages.
static void hoistFromItsLoop(RewriterBase &rewriter, Operation *allocation) {
  Operation *loop = allocation->getParentOp();
  SmallVector<Operation *> deallocations, users;
  for (Operation *user : allocation->getUsers())
    (isa<memref::DeallocOp>(user) ? deallocations : users).push_back(user);
  if (!isa_and_present<scf::ForOp, affine::AffineForOp>(loop) ||
      llvm::none_of(users, [&](Operation *user) {
        return user->getParentOfType<LoopLikeOpInterface>() == loop;
      }))
    return;
  rewriter.moveOpBefore(allocation, loop);
  for (Operation *deallocation : deallocations)
    if (deallocation == deallocations.front())
      rewriter.moveOpAfter(deallocation, loop);
    else
      rewriter.eraseOp(deallocation);
}

Expected<Operation *> addStages(RewriterBase &rewriter,
                                memref::AllocOp allocation, unsigned stages,
                                bool skipsAnalysis) {
  absorbView(rewriter, allocation);
  if (Error error = boundMemRef(rewriter, allocation))
    return error;
  MemRefType type = allocation.getType(), plain = dropEncoding(type);
  if (!type.hasStaticShape() || !plain.getLayout().isIdentity())
    return fail("only a static shape with no strides can get stages, not {0}",
                type);
  if (Error error = checkUsersTakeStages(allocation))
    return error;
  MemRefLayoutAttrInterface encoding;
  if (hasEncoding(type)) {
    encoding = addOuterDimension(type.getLayout());
    SmallVector<int64_t> shape{stages};
    llvm::append_range(shape, type.getShape());
    if (Error error =
            cast<EncodingAttrInterface>(encoding).getLayout(shape).takeError())
      return error;
  }

  for (Operation *user : llvm::to_vector(allocation->getUsers()))
    if (isa<memref::CastOp>(user))
      rewriter.replaceOp(user, allocation);
  hoistFromItsLoop(rewriter, allocation);
  // Upstream takes the loop around the first user in the list, which must not
  // be a deallocation in an outer loop. Setting a use moves it to the front.
  for (OpOperand *use :
       llvm::to_vector(llvm::make_pointer_range(allocation->getUses())))
    if (!isa<memref::DeallocOp>(use->getOwner()))
      use->set(allocation);
  // The allocation's users are now all valid under any layout.
  std::optional<memref::AllocOp> staged =
      memref::multiBuffer(rewriter, allocation, stages, skipsAnalysis);
  if (!staged)
    return fail("found no loop that has all uses of this buffer{0}",
                skipsAnalysis
                    ? ""
                    : " and starts with a memref.copy into it; if "
                      "each iteration fills it otherwise, add skip_analysis");
  rewriter.modifyOpInPlace(*staged, [&] {
    staged->getResult().setType(
        MemRefType::Builder(staged->getType()).setLayout(encoding));
  });
  return staged->getOperation();
}

} // namespace mlir::swz

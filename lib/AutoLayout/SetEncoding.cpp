//===- SetEncoding.cpp - Putting an encoding on a buffer ------------------===//

#include "AutoLayout/SetEncoding.h"

#include "Analysis/CompoundOps.h"
#include "Analysis/HardwareTile.h"
#include "Analysis/MatrixUses.h"
#include "Analysis/Overlap.h"
#include "AutoLayout/PoolViews.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "swz/IR/SwzOps.h"
#include "swz/Layout/Failure.h"

namespace mlir::swz {

static void setRootType(RewriterBase &b, Value root, MemRefType type,
                        const BufferAnalysis &buffers) {
  b.modifyOpInPlace(getOwner(root), [&] { root.setType(type); });
  if (memref::GlobalOp global = buffers.getGlobal(root))
    b.modifyOpInPlace(global, [&] { global.setType(type); });
}

/// Makes the static pool of `view` long enough for it.
static void fitPool(RewriterBase &b, memref::ViewOp view,
                    const BufferAnalysis &buffers) {
  int64_t end = getByteRange(view, buffers).value_or(std::pair{0, 0}).second;
  for (Value pool : buffers.getBuffer(view.getSource()).roots)
    if (MemRefType bytes = getMemRefType(pool); !isDynamicPool(pool, buffers) &&
                                                bytes.hasStaticShape() &&
                                                bytes.getDimSize(0) < end)
      setRootType(b, pool, getFlatType(bytes, end), buffers);
}

/// Makes `view` flat, with `extra` more elements, and its pool long enough.
static void growView(RewriterBase &b, memref::ViewOp view, int64_t extra,
                     const BufferAnalysis &buffers) {
  MemRefType type = view.getType();
  setRootType(b, view, getFlatType(type, type.getNumElements() + extra),
              buffers);
  fitPool(b, view, buffers);
}

bool acceptsAnyLayout(OpOperand &use) {
  return describeAccess(use) || isCompound(use) || isMatrixUse(use) ||
         touchesNoElement(use) || isa<memref::SubViewOp>(use.getOwner());
}

Value setEncoding(RewriterBase &b, Value root,
                  MemRefLayoutAttrInterface encoding,
                  const BufferAnalysis &buffers) {
  MemRefType plain = dropEncoding(getMemRefType(root));
  MemRefType encoded = MemRefType::Builder(plain).setLayout(encoding);
  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(root.getUses()));
  b.setInsertionPointAfterValue(root);
  Value result = root, cast;
  if (auto view = root.getDefiningOp<memref::ViewOp>()) {
    if (int64_t extra = getExtraElements(encoded))
      growView(b, view, extra, buffers);
    result = ViewOp::create(b, root.getLoc(), encoded, root);
  } else {
    setRootType(b, root, encoded, buffers);
  }

  // Other users keep their types, and swz-lower follows the buffer into them.
  for (OpOperand *use : uses) {
    bool isDirect = acceptsAnyLayout(*use);
    if (!isDirect && !cast)
      cast = memref::CastOp::create(b, root.getLoc(), plain, result);
    b.modifyOpInPlace(use->getOwner(),
                      [&] { use->set(isDirect ? result : cast); });
  }
  return result;
}

/// Gives the arguments and results of `function` the types that its body has.
static void updateSignature(RewriterBase &b, FunctionOpInterface function) {
  SmallVector<Type> results(function.getResultTypes());
  for (Block &block : function.getFunctionBody())
    if (block.hasNoSuccessors() &&
        block.back().getNumOperands() == results.size())
      results = llvm::to_vector(block.back().getOperandTypes());
  ValueRange arguments =
      function.getArguments().take_front(function.getNumArguments());
  b.modifyOpInPlace(function, [&] {
    function.setType(function.cloneTypeWith(arguments.getTypes(), results));
  });
}

/// Takes the encoding off the type of `value`, and off what repeats that type.
static void clearType(RewriterBase &b, Value value,
                      const BufferAnalysis &buffers) {
  MemRefType type = getMemRefType(value);
  // A reshape of an encoded memref has a strided type, but its verifier wants
  // one with no layout once the source is plain.
  for (Operation *user : value.getUsers())
    if (isa<memref::CollapseShapeOp, memref::ExpandShapeOp>(user)) {
      Value result = user->getResult(0);
      MemRefType strided = getMemRefType(result);
      b.modifyOpInPlace(user, [&] {
        result.setType(MemRefType(MemRefType::Builder(strided).setLayout({})));
      });
      b.setInsertionPointAfter(user);
      auto cast = memref::CastOp::create(b, user->getLoc(), strided, result);
      b.replaceAllUsesExcept(result, cast, cast);
    }
  setRootType(b, value, dropEncoding(type), buffers);
}

llvm::Expected<Value> clearEncoding(RewriterBase &b, Value root,
                                    const BufferAnalysis &buffers) {
  auto encoded = root.getDefiningOp<ViewOp>();
  auto storage = encoded ? encoded.getSource().getDefiningOp<memref::ViewOp>()
                         : memref::ViewOp();
  if (encoded && !(storage && storage->hasOneUse()))
    return fail("its bytes are also seen without the encoding");
  const Buffer &buffer = buffers.getBuffer(root);
  if (encoded && buffer.roots.size() > 1)
    return fail("it is interchangeable with another view of its pool");

  SetVector<Operation *> functions;
  for (Value value : buffer.values) {
    if (!hasEncoding(value.getType()))
      continue;
    clearType(b, value, buffers);
    if (auto function =
            value.getParentRegion()->getParentOfType<FunctionOpInterface>())
      functions.insert(function);
  }
  for (Operation *function : functions)
    updateSignature(b, cast<FunctionOpInterface>(function));
  if (!encoded)
    return root;
  b.modifyOpInPlace(storage, [&] {
    storage.getResult().setType(getMemRefType(root));
    if (root.getLoc()->findInstanceOf<NameLoc>())
      storage->setLoc(root.getLoc());
  });
  b.replaceOp(encoded, storage.getResult());
  return storage.getResult();
}

/// All views of the pool of `view`, if nothing else reaches that pool and no
/// launch states its size.
static llvm::Expected<SmallVector<memref::ViewOp>>
findPoolViews(memref::ViewOp view, const BufferAnalysis &buffers) {
  SmallVector<OpOperand *> uses = buffers.getBuffer(view.getSource()).uses;
  if (isDynamicPool(view.getSource(), buffers)) {
    Operation *kernel = buffers.getKernel(view);
    if (!kernel || !measurePool(kernel, buffers))
      return fail("the size of its pool is not known, so it cannot grow");
    for (const Launch &launch : buffers.getLaunches())
      if (launch.kernel == kernel && launch.dynamicSharedBytes.value_or(0))
        return fail("a launch states the size of its pool, so it cannot grow");
    uses.clear();
    for (const Buffer &buffer : buffers.getBuffers())
      if (isDynamicPool(buffer.roots.front(), buffers))
        llvm::append_range(uses, buffer.uses);
    llvm::erase_if(uses, [&](OpOperand *use) {
      Operation *own = buffers.getKernel(use->get());
      return own && own != kernel;
    });
  }
  SmallVector<memref::ViewOp> views;
  for (OpOperand *use : uses) {
    auto other = dyn_cast<memref::ViewOp>(use->getOwner());
    if (other && getByteRange(other, buffers) &&
        buffers.getKernel(other) == buffers.getKernel(view))
      views.push_back(other);
    else if (!touchesNoElement(*use))
      return fail("it can grow only if all of its pool is in views at constant "
                  "offsets, which one kernel makes");
  }
  return views;
}

llvm::Error reserveElements(RewriterBase &b, Value root, int64_t extra,
                            const BufferAnalysis &buffers) {
  auto view = root.getDefiningOp<memref::ViewOp>();
  if (!view || !extra)
    return llvm::Error::success();
  llvm::Expected<SmallVector<memref::ViewOp>> views =
      findPoolViews(view, buffers);
  if (!views)
    return views.takeError();
  int64_t end = getByteRange(view, buffers).value_or(std::pair{0, 0}).second;
  int64_t grownEnd =
      end + extra * getElementBytes(view.getType().getElementType());
  int64_t next = grownEnd;
  SmallVector<std::pair<memref::ViewOp, int64_t>> later;
  SmallVector<memref::ViewOp> straddling;
  for (memref::ViewOp other : *views) {
    auto [first, last] = getByteRange(other, buffers).value_or(std::pair{0, 0});
    if (first >= end) {
      later.emplace_back(other, first);
      next = std::min(next, first);
    } else if (last > end) {
      straddling.push_back(other);
    }
  }
  if (next == grownEnd)
    return llvm::Error::success();
  for (memref::ViewOp other : straddling)
    if (SetVector<Value> peers;
        !PoolViews(buffers).collectPeers(other, peers).empty())
      return fail("the views after it cannot move to make space, since they "
                  "may share data with a view that stays");
  // The views that move keep their banks, and the alignment that TMA and wgmma
  // need.
  int64_t alignment = kBankRowBytes;
  for (const Buffer &buffer : buffers.getBuffers())
    for (OpOperand *use : buffer.uses)
      if (isHardwareUse(*use))
        alignment = kPoolAlignment;
  auto shift = static_cast<int64_t>(llvm::alignTo(grownEnd - next, alignment));
  for (auto [other, first] : later) {
    b.setInsertionPoint(other);
    Value start = arith::ConstantOp::create(b, other.getLoc(),
                                            b.getIndexAttr(first + shift));
    OpOperand &offset = other.getByteShiftMutable();
    b.modifyOpInPlace(other, [&] { offset.set(start); });
    fitPool(b, other, buffers);
  }
  return llvm::Error::success();
}

llvm::Error growRoots(RewriterBase &b, ArrayRef<Value> roots, int64_t extra,
                      const BufferAnalysis &buffers) {
  if (!extra)
    return llvm::Error::success();
  for (Value root : roots)
    if (llvm::Error error = reserveElements(b, root, extra, buffers))
      return error;
  for (Value root : roots) {
    MemRefType type = getMemRefType(root);
    if (auto view = root.getDefiningOp<memref::ViewOp>())
      growView(b, view, extra, buffers);
    else
      setRootType(b, root, getFlatType(type, type.getNumElements() + extra),
                  buffers);
    b.setInsertionPointAfterValue(root);
    auto logical = memref::ReinterpretCastOp::create(
        b, root.getLoc(), type, root, 0, type.getShape(),
        computeStrides(type.getShape()));
    b.replaceUsesWithIf(root, logical, [&](OpOperand &use) {
      return use.getOwner() != logical &&
             !isa<memref::DeallocOp>(use.getOwner());
    });
  }
  return llvm::Error::success();
}

} // namespace mlir::swz

//===- Candidates.cpp - Shared buffers whose layout may change ------------===//

#include "Transforms/Candidates.h"

#include "Analysis/HardwareTile.h"
#include "IR/MemRefs.h"
#include "Transforms/Expand.h"
#include "Transforms/Legality.h"
#include "Transforms/TracedModule.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "swz/IR/SwzOps.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

static bool isPool(const Buffer &buffer) {
  return llvm::any_of(buffer.uses, [](OpOperand *use) {
    return isa<memref::ViewOp, ViewOp>(use->getOwner());
  });
}

/// All of these in one kernel start at the same address.
static bool isDynamicPool(Value root, const BufferAnalysis &buffers) {
  memref::GlobalOp global = buffers.getGlobal(root);
  return root.getDefiningOp<gpu::DynamicSharedMemoryOp>() ||
         (global && !countElements(global.getType()));
}

/// The kernel around `value`, or null in a function that any kernel may call.
static Operation *getKernel(Value value) {
  for (Operation *op = getOwner(value); op; op = op->getParentOp())
    if (auto function = dyn_cast<gpu::GPUFuncOp>(op);
        isa<gpu::LaunchOp>(op) || (function && function.isKernel()))
      return op;
  return nullptr;
}

static bool isOwned(Value root, const BufferAnalysis &buffers) {
  memref::GlobalOp global = buffers.getGlobal(root);
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(
             root.getDefiningOp()) ||
         isAttribution(root) ||
         (global && (global.isExternal() || global.isUninitialized()));
}

/// The bytes of its pool that `view` covers, if they are constant.
static std::optional<std::pair<int64_t, int64_t>>
getByteRange(memref::ViewOp view, const BufferAnalysis &buffers) {
  std::optional<int64_t> start = getConstantIntValue(view.getByteShift());
  MemRefType type = view.getType();
  if (!start || !llvm::isUInt<32>(*start) || !type.hasStaticShape() ||
      !llvm::is_contained(buffers.getBuffer(view.getSource()).roots,
                          view.getSource()))
    return std::nullopt;
  return std::pair{*start, *start + getStaticBytes(type)};
}

/// Adds the views that show the same elements as `view` to `roots`. Returns
/// false if anything else may touch its bytes.
static bool collectTwins(memref::ViewOp view, const BufferAnalysis &buffers,
                         SetVector<Value> &roots) {
  auto range = getByteRange(view, buffers);
  Value pool = view.getSource();
  bool isDynamic = isDynamicPool(pool, buffers);
  if (!range || (!isDynamic && !isOwned(pool, buffers)))
    return false;
  for (const Buffer &other : buffers.getBuffers()) {
    if (&other != &buffers.getBuffer(pool) &&
        !(isDynamic && llvm::any_of(other.roots, [&](Value root) {
            return isDynamicPool(root, buffers);
          })))
      continue;
    for (OpOperand *use : other.uses) {
      Operation *kernel = getKernel(use->get());
      if (touchesNoElement(*use) ||
          (kernel && getKernel(view) && kernel != getKernel(view)))
        continue;
      auto alias = dyn_cast<memref::ViewOp>(use->getOwner());
      if (alias && alias->use_empty())
        continue;
      auto covered = alias ? getByteRange(alias, buffers) : std::nullopt;
      if (covered == range && alias.getType() == view.getType())
        roots.insert_range(buffers.getBuffer(alias).roots);
      else if (!covered || (covered->first < range->second &&
                            range->first < covered->second))
        return false;
    }
  }
  return true;
}

static std::string findObstacle(SetVector<Value> &roots,
                                const BufferAnalysis &buffers) {
  for (size_t next = 0; next < roots.size(); ++next) {
    Value root = roots[next];
    const Buffer &buffer = buffers.getBuffer(root);
    auto view = root.getDefiningOp<memref::ViewOp>();
    if (buffer.isSwizzled)
      return "it already has an encoding";
    if (isPool(buffer) || isDynamicPool(root, buffers) ||
        (view && !collectTwins(view, buffers, roots)))
      return "it may share its bytes with a live alias of another type";
    if (!view && !isOwned(root, buffers))
      return "its contents come from elsewhere";
    if (!canSearchLayouts(root.getType()))
      return "it needs a static size of 1 byte to 16 MiB, no layout, and "
             "elements of 1, 2, 4, 8 or 16 bytes";
    if (root.getType() != roots.front().getType())
      return "it is interchangeable with a buffer of another type";
    for (OpOperand *use : buffer.uses) {
      Operation *op = use->getOwner();
      if (isHardwareUse(*use) ||
          isa<gpu::SubgroupMmaLoadMatrixOp, gpu::SubgroupMmaStoreMatrixOp>(op))
        return llvm::formatv("'{0}' expects a fixed layout", op->getName());
      if (llvm::errorToBool(checkUser(*use)))
        return llvm::formatv("swz-lower would refuse its use by '{0}'",
                             op->getName());
    }
  }
  return "";
}

SmallVector<Candidate> findCandidates(const BufferAnalysis &buffers) {
  SmallVector<Candidate> candidates;
  DenseSet<Value> taken;
  for (const Buffer &buffer : buffers.getBuffers()) {
    if (!isShared(buffer.roots.front().getType()) ||
        taken.contains(buffer.roots.front()) ||
        llvm::all_of(buffer.uses, [](OpOperand *use) {
          return touchesNoElement(*use) ||
                 isa<memref::ViewOp, ViewOp>(use->getOwner());
        }))
      continue;
    SetVector<Value> roots(buffer.roots.begin(), buffer.roots.end());
    std::string obstacle = findObstacle(roots, buffers);
    taken.insert_range(roots);
    candidates.push_back({SmallVector<Value>(roots.getArrayRef()), obstacle});
  }
  return candidates;
}

static void setRootType(Value root, MemRefType type,
                        const BufferAnalysis &buffers) {
  root.setType(type);
  if (memref::GlobalOp global = buffers.getGlobal(root))
    global.setType(type);
}

/// Whether the op of `use` is valid whatever the layout of that operand.
static bool acceptsAnyLayout(OpOperand &use) {
  return describeAccess(use) || isCompound(use) || touchesNoElement(use);
}

void applyEncoding(const Candidate &candidate, const Encoding &encoding,
                   const BufferAnalysis &buffers) {
  for (Value root : candidate.roots) {
    MemRefType plain = getMemRefType(root);
    MemRefType encoded = MemRefType::Builder(plain).setLayout(
        getEncodingAttr(root.getContext(), encoding));
    SmallVector<OpOperand *> uses =
        llvm::to_vector(llvm::make_pointer_range(root.getUses()));
    OpBuilder b(root.getContext());
    b.setInsertionPointAfterValue(root);
    Value swizzled = root, cast;
    if (root.getDefiningOp<memref::ViewOp>())
      swizzled = ViewOp::create(b, root.getLoc(), encoded, root);
    else
      setRootType(root, encoded, buffers);

    // Other users keep their types, and swz-lower follows the buffer into them.
    for (OpOperand *use : uses) {
      bool isDirect =
          acceptsAnyLayout(*use) || isa<memref::SubViewOp>(use->getOwner());
      if (!isDirect && !cast)
        cast = memref::CastOp::create(b, root.getLoc(), plain, swizzled);
      use->set(isDirect ? swizzled : cast);
    }
  }
}

static bool canPad(const Candidate &candidate, const BufferAnalysis &buffers) {
  // The offsets of a gather may run on from one row into the next.
  auto staysInRows = [](OpOperand &use) {
    return acceptsAnyLayout(use) &&
           !isa<vector::GatherOp, vector::ScatterOp, vector::ExpandLoadOp,
                vector::CompressStoreOp, vector::MaskedLoadOp,
                vector::MaskedStoreOp>(use.getOwner());
  };
  return llvm::all_of(candidate.roots, [&](Value root) {
    return isOwned(root, buffers) && getMemRefType(root).getRank() >= 2 &&
           llvm::all_of(root.getUses(), staysInRows);
  });
}

int64_t getRoomForPadding(const Candidate &candidate,
                          const BufferAnalysis &buffers) {
  if (!canPad(candidate, buffers))
    return 0;
  auto mayShareKernel = [&](Value other) {
    return llvm::any_of(candidate.roots, [&](Value root) {
      Operation *kernel = getKernel(root), *otherKernel = getKernel(other);
      return !kernel || !otherKernel || kernel == otherKernel;
    });
  };
  int64_t room = kMaxStaticSharedBytes, own = 0;
  DenseSet<Operation *> globals;
  for (const Buffer &buffer : buffers.getBuffers())
    for (Value root : buffer.roots) {
      memref::GlobalOp global = buffers.getGlobal(root);
      if (!isShared(root.getType()) || !isOwned(root, buffers) ||
          !mayShareKernel(root) || (global && !globals.insert(global).second))
        continue;
      room -= getStaticBytes(getMemRefType(root));
      own += llvm::is_contained(candidate.roots, root);
    }
  return room / std::max<int64_t>(own, 1);
}

void applyPadding(const Candidate &candidate, int64_t elements,
                  const BufferAnalysis &buffers) {
  for (Value root : candidate.roots) {
    MemRefType plain = getMemRefType(root);
    SmallVector<int64_t> shape(plain.getShape());
    shape.back() += elements;
    setRootType(root, plain.clone(shape), buffers);
    OpBuilder b(root.getContext());
    b.setInsertionPointAfterValue(root);
    auto view = memref::SubViewOp::create(
        b, root.getLoc(), root, SmallVector<int64_t>(shape.size(), 0),
        plain.getShape(), SmallVector<int64_t>(shape.size(), 1));
    root.replaceUsesWithIf(view, [&](OpOperand &use) {
      return use.getOwner() != view && !isa<memref::DeallocOp>(use.getOwner());
    });
  }
}

} // namespace mlir::swz

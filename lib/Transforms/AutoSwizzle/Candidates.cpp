//===- Candidates.cpp - Shared buffers whose layout may change ------------===//

#include "Transforms/AutoSwizzle/Candidates.h"

#include "Analysis/CompoundOps.h"
#include "Analysis/HardwareTile.h"
#include "Analysis/Legality.h"
#include "Analysis/Overlap.h"
#include "Conflicts/TracedModule.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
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

bool acceptsAnyLayout(OpOperand &use) {
  return describeAccess(use) || isCompound(use) || touchesNoElement(use);
}

/// Whether `use` provably touches no row but those that its indices name.
/// `vector.load`, a gather and their kin may run on into the next one.
static bool staysInRows(OpOperand &use, IndexBits &bits) {
  Operation *op = use.getOwner();
  if (!acceptsAnyLayout(use))
    return false;
  std::optional<Access> access = describeAccess(use);
  if (!access)
    return isa<VectorTransferOpInterface>(op) ||
           !(isVectorMemoryOp(op) ||
             isa<affine::AffineVectorLoadOp, affine::AffineVectorStoreOp>(op));
  if (access->mask)
    return false;
  int64_t columns = getMemRefType(use.get()).getShape().back();
  int64_t bytes = getElementBytes(getMemRefType(use.get()).getElementType());
  llvm::KnownBits column = bits.get(access->indices.getAsOperandRange().back());
  // The access lies in an aligned run, of which a row is made; or it ends
  // early.
  int64_t run = llvm::MinAlign(
      std::max(getDivisor(column), access->alignment / bytes), columns);
  return access->elements <= run ||
         (access->elements <= columns &&
          column.getMaxValue().ule(columns - access->elements));
}

static bool canPad(const Candidate &candidate, const BufferAnalysis &buffers) {
  IndexBits bits(buffers.getFlow());
  return llvm::all_of(candidate.roots, [&](Value root) {
    return isOwned(root, buffers) && getMemRefType(root).getRank() >= 2 &&
           llvm::all_of(root.getUses(),
                        [&](OpOperand &use) { return staysInRows(use, bits); });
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

} // namespace mlir::swz

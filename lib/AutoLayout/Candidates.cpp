//===- Candidates.cpp - Shared buffers whose layout may change ------------===//

#include "AutoLayout/Candidates.h"

#include "Analysis/HardwareTile.h"
#include "Analysis/Legality.h"
#include "Analysis/MatrixUses.h"
#include "AutoLayout/PoolViews.h"
#include "Conflicts/TracedModule.h"
#include "IR/MemRefs.h"
#include "swz/IR/SwzOps.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

static bool isPool(const Buffer &buffer) {
  return llvm::any_of(buffer.uses, [](OpOperand *use) {
    return isa<memref::ViewOp, ViewOp>(use->getOwner());
  });
}

bool isOwned(Value root, const BufferAnalysis &buffers) {
  memref::GlobalOp global = buffers.getGlobal(root);
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(
             root.getDefiningOp()) ||
         isAttribution(root) ||
         (global && buffers.ownsSymbols() &&
          (global.isExternal() || global.isUninitialized()));
}

/// Why no layout but its present one is known to be right for `root`, or empty.
/// Adds to `roots` the views that must have the same layout.
static std::string findFixedLayout(Value root, SetVector<Value> &roots,
                                   const BufferAnalysis &buffers,
                                   PoolViews &pools) {
  const Buffer &buffer = buffers.getBuffer(root);
  if (isPool(buffer))
    return "it is used directly, and also as a pool for views of other types; "
           "access it only through views";
  if (isDynamicPool(root, buffers))
    return "it is all of dynamic shared memory; take a memref.view of it";
  if (std::string problem = describeUnsearchable(root.getType());
      !problem.empty())
    return problem;
  if (buffer.reinterpretedBytes > getStaticBytes(getMemRefType(root)))
    return "a memref.reinterpret_cast reaches past its end; declare it at its "
           "full size";
  auto view = root.getDefiningOp<memref::ViewOp>();
  if (std::string alias = view ? pools.collectPeers(view, roots) : "";
      !alias.empty())
    return alias;
  if (root.getType() != roots.front().getType())
    return "it is interchangeable with a buffer of another type; give both one "
           "type";
  for (OpOperand *use : buffer.uses) {
    OperationName name = use->getOwner()->getName();
    if (isHardwareUse(*use))
      return llvm::formatv("'{0}' expects a fixed layout; read and write the "
                           "tile with swz.copy, which adapts to that",
                           name);
    if (!isMatrixUse(*use) && llvm::errorToBool(checkUser(*use, buffers)))
      return llvm::formatv("swz-lower would refuse its use by '{0}'; lower "
                           "that op to loads and stores first",
                           name);
  }
  return "";
}

/// Why only the author of `root` can change its type, or empty.
static std::string findOwner(Value root, const BufferAnalysis &buffers) {
  if (buffers.getBuffer(root).isSwizzled)
    return "it already has an encoding; remove that to let swz choose";
  if (root.getDefiningOp<memref::ViewOp>() || isOwned(root, buffers))
    return "";
  if (!buffers.getGlobal(root))
    return "its contents come from elsewhere; allocate it in the kernel, or "
           "run the pass on the module with its callers";
  return buffers.ownsSymbols()
             ? "it has an initial value; fill it in the kernel instead"
             : "it is a global; run the pass on the module";
}

static Candidate describeCandidate(const Buffer &buffer,
                                   const BufferAnalysis &buffers,
                                   PoolViews &pools) {
  SetVector<Value> roots(buffer.roots.begin(), buffer.roots.end());
  std::string owner, fixed;
  for (size_t next = 0; next < roots.size() && fixed.empty(); ++next) {
    fixed = findFixedLayout(roots[next], roots, buffers, pools);
    if (owner.empty())
      owner = findOwner(roots[next], buffers);
  }
  return {roots.takeVector(),
          buffer.isSwizzled || fixed.empty() ? owner : fixed,
          fixed.empty() && !owner.empty()};
}

SmallVector<Candidate> findCandidates(const BufferAnalysis &buffers) {
  SmallVector<Candidate> candidates;
  DenseSet<Value> taken;
  PoolViews pools(buffers);
  for (const Buffer &buffer : buffers.getBuffers()) {
    if (!isShared(buffer.roots.front().getType()) ||
        taken.contains(buffer.roots.front()) ||
        llvm::all_of(buffer.uses, [](OpOperand *use) {
          return touchesNoElement(*use) ||
                 isa<memref::ViewOp, ViewOp>(use->getOwner());
        }))
      continue;
    candidates.push_back(describeCandidate(buffer, buffers, pools));
    taken.insert_range(candidates.back().roots);
  }
  return candidates;
}

} // namespace mlir::swz

//===- TracedModule.cpp - A module's kernels, traced ----------------------===//

#include "Conflicts/TracedModule.h"

#include "Conflicts/Ptxas/Rules.h"
#include "IR/MemRefs.h"
#include "Layout/Requests.h"
#include "Search/LayoutSearch.h"
#include "Transforms/Copies/Copies.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::swz {

static bool isTransposed(Value root) {
  return TracedModule::getOriginalRoot(root).getType() != root.getType();
}

/// Converts the offsets of `request` to those in the original shape of `root`.
static void restoreLogicalOffsets(WarpRequest &request, Value root) {
  if (!isTransposed(root))
    return;
  MemRefType type = getMemRefType(TracedModule::getOriginalRoot(root));
  SmallVector<int64_t> stored = computeStrides(getMemRefType(root).getShape());
  SmallVector<int64_t> logical =
      applyPermutation(computeStrides(type.getShape()),
                       getStoredDimensions(llvm::cantFail(getLayout(type))));
  int64_t bytes = getElementBytes(type.getElementType());
  for (int64_t &offset : request.offsets)
    offset = linearize(delinearize(offset / bytes, stored), logical) * bytes +
             offset % bytes;
}

TracedModule::TracedModule(Operation *original, const ConflictOptions &options,
                           bool isProbe)
    : copy(original), model(options.model) {
  // Each op's location points to its original. Ops that replace it inherit the
  // location, and so can be traced back too.
  original->walk([&](Operation *op) {
    if (op != original || !isa<ModuleOp>(op))
      copy.mapping.lookup(op)->setLoc(
          OpaqueLoc::get<Operation *>(op, op->getLoc()));
  });
  int version = llvm::cantFail(Arch::get(options.arch)).version;
  ArchRules{version}.attachTo(copy.top);
  IRRewriter rewriter(original->getContext());
  // A copy that cannot be expanded stays, and its count is unknown.
  if (auto copies = llvm::expectedToOptional(
          expandCopies(rewriter, copy.top, {version, isProbe})))
    for (const ExpandedCopy &each : *copies)
      if (!each.versions.empty())
        copyWork[getOriginal(each.loc)] = each.versions.front().work;
  merges = mergeAccesses(rewriter, copy.top, Buffers::All);
  trace(options, BackEnd::LlvmAndPtxas);
  for (const Buffer &buffer : planner->getBuffers().getBuffers())
    for (Value root : buffer.roots)
      copy.mapping.map(getOriginalRoot(root), root);
  for (TracedKernel &kernel : kernels)
    for (AccessTrace &access : llvm::make_second_range(kernel.trace.accesses))
      for (TracedRequest &request : access.requests)
        if (auto root = dyn_cast_if_present<Value>(request.root)) {
          restoreLogicalOffsets(request.logical, root);
          request.root = getCopy(getOriginalRoot(root));
        }
}

TracedModule::TracedModule(OwningOpRef<ModuleOp> lifted,
                           const ConflictOptions &options)
    : copy(std::move(lifted)), model(options.model) {
  if (!options.clusterSize.empty())
    copy.top->walk([&](gpu::GPUFuncOp kernel) {
      setClusterSize(kernel, options.clusterSize);
    });
  trace(options, BackEnd::Ptxas);
}

Value TracedModule::getOriginalRoot(Value root) {
  Operation *owner = getOwner(root), *original = getOriginal(owner->getLoc());
  if (!original || original->getName() != owner->getName())
    return root;
  if (auto result = dyn_cast<OpResult>(root))
    return original->getResult(result.getResultNumber());
  // Otherwise `root` is an argument or an attribution.
  return root.getParentBlock()->isEntryBlock()
             ? original->getRegion(root.getParentRegion()->getRegionNumber())
                   .getArgument(cast<BlockArgument>(root).getArgNumber())
             : root;
}

/// Marks as inexact the stores to a root that the trace never reads. If a
/// choice among buffers always goes one way, LLVM may see that, and drop the
/// stores to the others.
static void degradeUnreadRoots(KernelTrace &trace,
                               const BufferAnalysis &buffers) {
  DenseSet<Root> read;
  for (const AccessTrace &access : llvm::make_second_range(trace.accesses))
    for (const TracedRequest &request : access.requests)
      if (request.logical.kind != AccessKind::Store)
        read.insert(request.root);
  for (AccessTrace &access : llvm::make_second_range(trace.accesses))
    for (const TracedRequest &request : access.requests)
      if (auto root = dyn_cast_if_present<Value>(request.root);
          root && !read.contains(root) && !buffers.getGlobal(root) &&
          buffers.getBuffer(root).roots.size() > 1)
        access.add(reasons::kUnused);
}

void TracedModule::trace(const ConflictOptions &options, BackEnd backEnd) {
  planner.emplace(copy.top);
  models.emplace(*planner, backEnd);
  for (auto [use, bytes] : merges.merged)
    models->get(*use).ownBytes = bytes;
  copy.top->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<FunctionOpInterface>(op) && !isMarkedKernel(op))
      return WalkResult::advance();
    mergeLikePtxas(op, *models);
    return WalkResult::skip();
  });

  for (const Launch &launch : planner->getBuffers().getLaunches()) {
    if (!options.kernel.empty() && launch.name != options.kernel)
      continue;
    TracedKernel &kernel = kernels.emplace_back(TracedKernel{launch});
    if (!launch.block && options.blockSize.empty()) {
      kernel.problem = llvm::formatv(
          "the block size is unknown; add {0}known_block_size to the kernel, "
          "or "
          "give the size as an option",
          isa<gpu::GPUFuncOp, gpu::LaunchOp>(launch.kernel) ? "" : "gpu.");
      continue;
    }
    llvm::Expected<Dim3> block =
        getBlockSize(launch.block ? ArrayRef<int64_t>(*launch.block)
                                  : ArrayRef(options.blockSize));
    if (!block) {
      kernel.problem = llvm::toString(block.takeError());
      continue;
    }
    if (llvm::Error error = checkBlockBounds(launch.kernel, *block)) {
      kernel.problem = llvm::toString(std::move(error));
      continue;
    }
    kernel.launch.block = *block;
    if (!launch.grid && !options.gridSize.empty())
      llvm::copy(ArrayRef(options.gridSize).take_front(3),
                 kernel.launch.grid.emplace(Dim3{1, 1, 1}).begin());
    llvm::Expected<KernelTrace> trace =
        traceKernel(kernel.launch, options.arguments, *models, model);
    if (trace)
      kernel.trace = std::move(*trace);
    else
      kernel.problem = llvm::toString(trace.takeError());
    degradeUnreadRoots(kernel.trace, planner->getBuffers());
  }
}

Operation *TracedModule::getOriginal(Location loc) {
  return OpaqueLoc::getUnderlyingLocationOrNull<Operation *>(loc);
}

const Work *TracedModule::findCopyWork(Operation *op) const {
  auto found = copyWork.find(op);
  return found == copyWork.end() ? nullptr : &found->second;
}

Operation *TracedModule::getSource(Operation *op) {
  Operation *original = getOriginal(op->getLoc());
  return original ? original : op;
}

std::string describeUnsearchable(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref || !memref.hasStaticShape())
    return "its shape is dynamic; allocate it at its bound, and take a subview";
  if (!dropEncoding(memref).getLayout().isIdentity())
    return "it already has strides or another layout; remove that to let swz "
           "choose";
  if (!isAccessWidth(getElementBytes(memref.getElementType())))
    return "its elements do not have 1, 2, 4, 8 or 16 bytes; give their parts "
           "a dimension of their own";
  int64_t bytes = getStaticBytes(memref);
  return !bytes ? "it is empty"
         : bytes > kMaxSearchBytes
             ? "it is larger than 16 MiB, which no GPU has"
             : "";
}

} // namespace mlir::swz

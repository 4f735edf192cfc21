//===- TracedModule.cpp - A module's kernels, traced ----------------------===//

#include "Conflicts/TracedModule.h"

#include "IR/MemRefs.h"
#include "Layout/Lanes.h"
#include "Layout/Requests.h"
#include "Search/Solvers.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <map>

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

TracedModule::TracedModule(Operation *original, const ConflictOptions &options)
    : copy(original), model(options.model) {
  // Each op's location points to its original. Ops that replace it inherit the
  // location, and so can be traced back too.
  original->walk([&](Operation *op) {
    if (op != original || !isa<ModuleOp>(op))
      copy.mapping.lookup(op)->setLoc(
          OpaqueLoc::get<Operation *>(op, op->getLoc()));
  });
  IRRewriter rewriter(original->getContext());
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

bool TracedModule::isMergedAcrossRows(Value root) const {
  return isTransposed(root) &&
         llvm::any_of(planner->getBuffers().getBuffer(root).uses,
                      [](OpOperand *use) {
                        std::optional<Access> access = describeAccess(*use);
                        return access && access->elements > 1;
                      });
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

std::string describeUnsearchable(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref || !memref.hasStaticShape())
    return "its shape is dynamic";
  if (!dropEncoding(memref).getLayout().isIdentity())
    return "it already has strides or another layout";
  if (!isAccessWidth(getElementBytes(memref.getElementType())))
    return "its elements do not have 1, 2, 4, 8 or 16 bytes";
  int64_t bytes = getStaticBytes(memref);
  return !bytes                    ? "it is empty"
         : bytes > kMaxSearchBytes ? "it is larger than 16 MiB"
                                   : "";
}

static void keepWhole(SearchProblem &problem, int64_t bytes) {
  bytes = std::min<int64_t>(llvm::PowerOf2Ceil(bytes), kMaxAccessBytes);
  problem.minChunk = std::max(problem.minChunk, bytes / problem.elementBytes);
}

SearchProblem TracedModule::getProblem(ArrayRef<Value> roots,
                                       int64_t mergedBytes) {
  MemRefType type = getMemRefType(getOriginalRoot(roots.front()));
  SearchProblem problem;
  problem.shape.assign(type.getShape().begin(), type.getShape().end());
  problem.elementBytes = getElementBytes(type.getElementType());
  for (Value root : roots)
    for (OpOperand *use : planner->getBuffers().getBuffer(root).uses)
      if (std::optional<Access> access = describeAccess(*use);
          access && !access->mask) {
        int64_t own = models->get(*use).ownBytes;
        keepWhole(problem, own ? own : access->elements * problem.elementBytes);
      }
  addPatterns(problem, llvm::to_vector_of<Root>(roots), mergedBytes);
  return problem;
}

void TracedModule::addPatterns(SearchProblem &problem, ArrayRef<Root> roots,
                               int64_t mergedBytes) {
  problem.model = model;
  std::map<std::tuple<AccessKind, int64_t, uint32_t, Lanes>, double> weights;
  for (const TracedKernel &kernel : kernels)
    for (const auto &[site, access] : kernel.trace.accesses)
      for (const TracedRequest &traced : access.requests) {
        if (!llvm::is_contained(roots, traced.root))
          continue;
        WarpRequest request = traced.logical;
        if (traced.atomicForm == AtomicForm::Counts)
          request.kind = AccessKind::Store;
        int64_t own = models->get(*cast<OpOperand *>(site)).ownBytes;
        int64_t width =
            own ? std::min(std::max(own, mergedBytes), request.bytes)
                : request.bytes;
        keepWhole(problem, width);
        for (int64_t done = 0; done < request.bytes; done += width) {
          weights[{request.kind, width, request.mask, request.offsets}] +=
              traced.weight;
          for (unsigned lane : getLanes(request.mask))
            request.offsets[lane] += width;
        }
      }
  for (const auto &[key, weight] : weights) {
    const auto &[kind, bytes, mask, offsets] = key;
    problem.patterns.push_back({{kind, bytes, mask, offsets}, weight});
  }
}

} // namespace mlir::swz

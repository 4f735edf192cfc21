//===- BufferTrace.cpp - The requests to one buffer -----------------------===//

#include "AutoLayout/BufferTrace.h"

#include "AutoLayout/LiveWords.h"

#include <map>

namespace mlir::swz {

/// The narrowest access that a layout can split `use` into, in bytes.
static int64_t getNarrowest(OpOperand &use, const SiteModel &model,
                            int64_t bytes) {
  if (model.pitch)
    return kMaxAccessBytes;
  std::optional<Access> access =
      isa<MemRefType>(use.get().getType()) ? describeAccess(use) : std::nullopt;
  return access && (access->isSplittable || access->elements == 1) ? 1 : bytes;
}

Work BufferTrace::countCopies() const {
  Work work;
  DenseSet<std::pair<const Work *, Block *>> seen;
  for (const Use &use : uses) {
    Operation *op = use.operand->getOwner();
    Operation *source = TracedModule::getSource(op);
    while (use.copy && TracedModule::getSource(op->getParentOp()) == source)
      op = op->getParentOp();
    if (!use.copy || !seen.insert({use.copy, op->getBlock()}).second)
      continue;
    const auto &runs = use.kernel->trace.blockRuns;
    work += *use.copy * (runs.lookup(op->getBlock()) / runs.front().second);
  }
  work.wavefronts = work.requests = work.liveWords = 0;
  return work;
}

double BufferTrace::countLoadedWords() const {
  llvm::MapVector<Operation *, SmallVector<Operation *>> loads;
  for (const Use &use : uses)
    loads[getLaunchScope(use.operand->getOwner())].push_back(
        use.operand->getOwner());
  double most = 0;
  for (const auto &[scope, own] : loads)
    most = std::max(most, countLiveWords(scope, own));
  return most;
}

bool BufferTrace::canSplit(SiteModels &models) const {
  return llvm::all_of(uses, [&](const Use &use) {
    return use.copy || getNarrowest(*use.operand, models.get(*use.operand),
                                    kMaxAccessBytes) == 1;
  });
}

void BufferTrace::addPatterns(SearchProblem &problem,
                              SiteModels &models) const {
  std::map<std::tuple<AccessKind, int64_t, uint32_t, Lanes, bool>, double>
      weights;
  for (const Use &use : uses)
    for (const TracedRequest *traced : use.requests) {
      const WarpRequest &request = traced->logical;
      problem.minChunk = std::max(
          problem.minChunk,
          getNarrowest(*use.operand, models.get(*use.operand), request.bytes) /
              problem.elementBytes);
      AccessKind kind = traced->atomicForm == AtomicForm::Counts
                            ? AccessKind::Store
                            : request.kind;
      weights[{kind, request.bytes, request.mask, request.offsets,
               traced->isRandom}] += traced->weight;
    }
  for (const auto &[key, weight] : weights) {
    const auto &[kind, bytes, mask, offsets, isRandom] = key;
    problem.patterns.push_back(
        {{kind, bytes, mask, offsets}, weight, isRandom});
  }
}

static void addReason(InexactReason &reason, const InexactReason &other) {
  if (other.certainty > reason.certainty)
    reason = other;
}

BufferTraces::BufferTraces(TracedModule &traced) {
  const BufferAnalysis &buffers = traced.getPlanner().getBuffers();
  for (const TracedKernel &kernel : traced.getKernels())
    for (const auto &[site, access] : kernel.trace.accesses) {
      auto *operand = dyn_cast<OpOperand *>(site);
      if (!operand)
        continue;
      Root root =
          access.requests.empty() ? nullptr : access.requests.front().root;
      if (!root && isa<BaseMemRefType>(operand->get().getType()))
        root = buffers.getRoot(operand->get());
      addReason(traces[root].reason, access.reason);
      addReason(traces[root].reason, traced.getModels().get(*operand).reason);
      for (const TracedRequest &request : access.requests) {
        std::vector<BufferTrace::Use> &uses = traces[request.root].uses;
        if (uses.empty() || uses.back().access != &access)
          uses.push_back({operand, &kernel, &access,
                          traced.findCopyWork(
                              TracedModule::getSource(operand->getOwner()))});
        uses.back().requests.push_back(&request);
      }
    }
}

BufferTrace BufferTraces::get(ArrayRef<Root> roots) const {
  BufferTrace all;
  for (Root root : SetVector<Root>(roots.begin(), roots.end()))
    if (const auto *found = traces.find(root); found != traces.end()) {
      llvm::append_range(all.uses, found->second.uses);
      addReason(all.reason, found->second.reason);
    }
  return all;
}

} // namespace mlir::swz

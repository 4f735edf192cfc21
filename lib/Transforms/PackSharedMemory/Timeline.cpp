//===- Timeline.cpp - Lifetimes that barriers separate --------------------===//

#include "Transforms/PackSharedMemory/Timeline.h"

#include "Analysis/Accesses.h"
#include "Analysis/CompoundOps.h"
#include "Analysis/Effects.h"
#include "Analysis/MatrixUses.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

Timeline::Timeline(Operation *kernel) : kernel(kernel) {
  number(kernel);
  findBarriers(kernel);
}

void Timeline::number(Operation *op) {
  int64_t own = moments.size();
  moments[op] = {own, own, /*before=*/-1, /*after=*/INT64_MAX};
  for (Region &region : op->getRegions())
    if (region.hasOneBlock())
      for (Operation &inner : region.front())
        number(&inner);
  moments[op].end = moments.size() - 1;
}

void Timeline::findBarriers(Operation *op) {
  auto pass = [&](auto &&ops, int64_t Moment::*nearest) {
    int64_t barrier = moments[op].*nearest;
    for (Operation &inner : ops) {
      moments[&inner].*nearest = barrier;
      if (isBlockBarrier(&inner))
        barrier = moments[&inner].number;
    }
  };
  for (Region &region : op->getRegions()) {
    if (!region.hasOneBlock())
      continue;
    pass(region.front(), &Moment::before);
    pass(llvm::reverse(region.front()), &Moment::after);
    for (Operation &inner : region.front())
      findBarriers(&inner);
  }
}

/// The op at which the asynchronous `copy` is certain to be complete, or null.
/// That is a wait for all groups, after the copy has been committed to a group.
static Operation *findLanding(Operation *copy, Operation *kernel) {
  bool isCommitted = false;
  for (Operation *from = copy; from && from != kernel;
       from = from->getParentOp())
    for (Operation *op = from; op; op = op->getNextNode()) {
      isCommitted |= isa<nvgpu::DeviceAsyncCreateGroupOp, CommitCopiesOp>(op);
      if (auto own = dyn_cast<WaitCopiesOp>(op);
          own && (!own.getPending() || (isCommitted && !*own.getPending())))
        return op;
      auto wait = dyn_cast<nvgpu::DeviceAsyncWaitOp>(op);
      if (isCommitted && wait && wait.getNumGroups().value_or(0) == 0)
        return op;
    }
  return nullptr;
}

void Timeline::extend(Lifetime &lifetime, Operation *op) const {
  auto found = moments.find(op);
  if (found == moments.end()) {
    lifetime.isEndless = true;
    return;
  }
  const Moment &moment = found->second;
  if (!lifetime.first || moment.number < moments.at(lifetime.first).number)
    lifetime.first = op;
  if (!lifetime.last || moment.number > moments.at(lifetime.last).number)
    lifetime.last = op;
  lifetime.opens = std::min(lifetime.opens, moment.before);
  lifetime.closes = std::max(lifetime.closes, moment.after);
}

void Timeline::add(Lifetime &lifetime, OpOperand &use, Operation *call) const {
  Operation *op = use.getOwner();
  if (lifetime.isEndless || touchesNoElement(use) ||
      isa<memref::PrefetchOp>(op))
    return;
  Operation *start = call ? call : op;
  extend(lifetime, start);
  std::optional<Access> access = describeAccess(use);
  auto copy = dyn_cast<CopyOp>(op);
  if (isa<nvgpu::DeviceAsyncCopyOp>(op) || (copy && copy.getAsync()))
    extend(lifetime, findLanding(start, kernel));
  // TMA, wgmma and any op that gets a pointer may use the buffer at any time.
  else if (access ? access->kind == AccessKind::AsyncCopy
                  : !isCompound(use) && !isMatrixUse(use))
    lifetime.isEndless = true;
}

static bool mayRepeatItsBody(Operation *op) {
  auto branch = dyn_cast<RegionBranchOpInterface>(op);
  return !branch || isa<LoopLikeOpInterface>(op) || branch.hasLoop();
}

Operation *Timeline::findLoopAround(Operation *earlier,
                                    Operation *later) const {
  for (Operation *loop = earlier->getParentOp(); loop != kernel;
       loop = loop->getParentOp())
    if (moments.at(loop).end >= moments.at(later).number &&
        mayRepeatItsBody(loop))
      return loop;
  return nullptr;
}

bool Timeline::precedes(const Lifetime &a, const Lifetime &b) const {
  int64_t last = moments.at(a.last).number, first = moments.at(b.first).number;
  if (last >= first || (a.closes > first && b.opens < last))
    return false;
  Operation *loop = findLoopAround(a.last, b.first);
  if (!loop)
    return true;
  const Moment &span = moments.at(loop);
  return loop->isAncestor(a.origin) && loop->isAncestor(b.origin) &&
         (b.closes <= span.end || a.opens > span.number);
}

bool Timeline::areApart(const Lifetime &a, const Lifetime &b) const {
  return !a.isEndless && !b.isEndless &&
         (!a.first || !b.first || precedes(a, b) || precedes(b, a));
}

} // namespace mlir::swz

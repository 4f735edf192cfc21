//===- Runs.cpp - The accesses of a block that can merge ------------------===//
//
// One pass over the block collects the loads and the stores of each line in
// groups. A group is closed when an op comes that its members cannot move past,
// and is then cut into aligned runs without gaps.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Merging/Runs.h"

#include "Analysis/Effects.h"
#include "Analysis/Overlap.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::swz {

namespace {

/// Loads or stores of one line, in program order, that can all be done at once.
struct Group {
  SmallVector<LineAccess, 4> members;
  uint32_t slots = 0;
  /// For loads: the slots that have been written since the group's first load.
  uint32_t stale = 0;
};

class Scanner {
public:
  Scanner(MergeAnalysis &analysis, MergePlan &plan)
      : analysis(analysis), plan(plan) {}

  void scan(Block &block);

private:
  /// By family, then by line.
  using Groups = std::map<unsigned, std::map<int64_t, Group>>;
  struct PendingGroups {
    Value memref;
    Groups loads, stores;
  };

  void add(const LineAccess &access);
  void interfere(Operation *op);
  void interfere(Value memref, bool isWrite, std::optional<unsigned> family);
  void close(Groups &groups, std::optional<unsigned> except = {});
  void close(Group &group);
  void closeAll();
  void cutIntoRuns(const Group &group, int64_t first, int64_t elements);

  MergeAnalysis &analysis;
  MergePlan &plan;
  llvm::MapVector<const Buffer *, PendingGroups> pending;
};

} // namespace

void Scanner::cutIntoRuns(const Group &group, int64_t first, int64_t elements) {
  uint32_t slots = llvm::maskTrailingOnes<uint32_t>(elements) << first;
  if (!(group.slots & slots))
    return;
  if ((group.slots & slots) != slots) {
    cutIntoRuns(group, first, elements / 2);
    return cutIntoRuns(group, first + elements / 2, elements / 2);
  }
  AccessRun run{{}, first, elements};
  llvm::copy_if(
      group.members, std::back_inserter(run.members),
      [&](const LineAccess &access) { return access.getSlots() & slots; });
  if (run.members.size() > 1)
    plan.runs.push_back(std::move(run));
}

void Scanner::close(Group &group) {
  if (group.members.size() > 1)
    cutIntoRuns(group, 0, kMaxAccessBytes);
  group = {};
}

void Scanner::close(Groups &groups, std::optional<unsigned> except) {
  for (auto family = groups.begin(); family != groups.end();) {
    if (family->first == except) {
      ++family;
      continue;
    }
    for (auto &[line, group] : family->second)
      close(group);
    family = groups.erase(family);
  }
}

void Scanner::closeAll() {
  for (auto &[buffer, groups] : pending) {
    close(groups.loads);
    close(groups.stores);
  }
  pending.clear();
}

/// Closes the groups that cannot move past an access to `memref`. Groups of the
/// access's own `family` are left to the caller, which knows their distances.
void Scanner::interfere(Value memref, bool isWrite,
                        std::optional<unsigned> family) {
  for (auto &[buffer, groups] : pending) {
    if ((groups.stores.empty() && (!isWrite || groups.loads.empty())) ||
        !mayOverlap(groups.memref, memref, analysis.getBuffers()))
      continue;
    close(groups.stores, family);
    if (isWrite)
      close(groups.loads, family);
  }
}

void Scanner::interfere(Operation *op) {
  op->walk<WalkOrder::PreOrder>([&](Operation *part) {
    if (pending.empty())
      return WalkResult::interrupt();
    Effects effects = getEffects(part);
    if (effects.isFence)
      closeAll();
    for (Value memref : effects.reads)
      interfere(memref, /*isWrite=*/false, {});
    for (Value memref : effects.writes)
      interfere(memref, /*isWrite=*/true, {});
    return WalkResult::advance();
  });
}

void Scanner::add(const LineAccess &access) {
  // Each access is compared with every buffer that has pending groups, so their
  // number is bounded.
  constexpr size_t kMaxPending = 32;
  if (pending.size() > kMaxPending)
    closeAll();
  Value memref = access.use->get();
  PendingGroups &groups = pending[&analysis.getBuffers().getBuffer(memref)];
  groups.memref = memref;
  interfere(memref, !access.isLoad, access.family);
  Group &loads = groups.loads[access.family][access.line];
  Group &stores = groups.stores[access.family][access.line];
  uint32_t slots = access.getSlots();
  if (!access.isLoad) {
    loads.stale |= loads.members.empty() ? 0 : slots;
  } else if (stores.slots & slots) {
    const LineAccess &last = *llvm::find_if(
        llvm::reverse(stores.members),
        [&](const LineAccess &store) { return store.getSlots() & slots; });
    if (!(slots & ~last.getSlots()))
      return plan.forwards.push_back({access, last});
    close(stores);
  }
  if (access.isLoad && loads.stale & slots)
    close(loads);
  // A pending store may be merged to a point after this group's first load.
  if (access.isLoad)
    loads.stale |= stores.slots;
  Group &group = access.isLoad ? loads : stores;
  group.members.push_back(access);
  group.slots |= slots;
}

void Scanner::scan(Block &block) {
  for (Operation &op : block)
    if (std::optional<LineAccess> access = analysis.get(&op))
      add(*access);
    else
      interfere(&op);
  closeAll();
}

void findRuns(Block &block, MergeAnalysis &analysis, MergePlan &plan) {
  Scanner(analysis, plan).scan(block);
}

} // namespace mlir::swz

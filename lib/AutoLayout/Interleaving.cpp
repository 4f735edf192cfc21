//===- Interleaving.cpp - Which buffers to interleave ---------------------===//

#include "AutoLayout/Interleaving.h"

#include "IR/MemRefs.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DebugLog.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

#define DEBUG_TYPE "swz-auto-swizzle"

namespace mlir::swz {

std::string Interleaving::describeBuffers() const {
  if (llvm::is_contained(names, ""))
    return llvm::formatv("{0} buffers", names.size());
  return llvm::formatv("'{0}' and '{1}'",
                       llvm::join(ArrayRef(names).drop_back(), "', '"),
                       names.back());
}

/// The shape of `type` without a last dimension that is short enough to be
/// fields of a record.
static ArrayRef<int64_t> getRecordShape(MemRefType type) {
  bool hasFields =
      type.getRank() > 1 &&
      type.getShape().back() * getElementBytes(type.getElementType()) <
          kMaxAccessBytes;
  return type.getShape().drop_back(hasFields);
}

/// Sets of buffers of one shape of which some code loads the same records.
static llvm::EquivalenceClasses<size_t>
findCompanions(TracedModule &traced, ArrayRef<LayoutChoice> choices) {
  BufferTraces traces(traced);
  llvm::EquivalenceClasses<size_t> companions;
  // The first buffer that is loaded at these records, in this block of code.
  std::map<std::tuple<Block *, Block *, SmallVector<int64_t>, int64_t, Lanes>,
           size_t>
      firsts;
  for (auto [index, choice] : llvm::enumerate(choices)) {
    if (!choice.canChange() || choice.roots.size() != 1 ||
        !canBeField(choice.roots.front()))
      continue;
    Value root = choice.roots.front();
    MemRefType type = getMemRefType(root);
    ArrayRef<int64_t> shape = getRecordShape(type);
    int64_t recordBytes = getStaticBytes(type) / llvm::product_of(shape);
    for (const BufferTrace::Use &use : traces.get(choice.tracedRoots).uses) {
      WarpRequest request = use.requests.front()->logical;
      if (shape.empty() || request.kind != AccessKind::Load ||
          request.bytes == kMaxAccessBytes)
        continue;
      for (int64_t &offset : request.offsets)
        offset /= recordBytes;
      // Equal random records come from one index, wherever it is used.
      Block *block = use.requests.front()->isRandom
                         ? nullptr
                         : use.operand->getOwner()->getBlock();
      auto entry = firsts.try_emplace({root.getParentBlock(), block,
                                       llvm::to_vector(shape),
                                       choice.elementBytes, request.offsets},
                                      index);
      companions.unionSets(entry.first->second, index);
    }
  }
  return companions;
}

/// Companions in groups whose records one load can hold, with their indices.
static std::vector<std::pair<Interleaving, SmallVector<size_t>>>
listInterleavings(TracedModule &traced, ArrayRef<LayoutChoice> choices) {
  llvm::EquivalenceClasses<size_t> companions = findCompanions(traced, choices);
  std::vector<std::pair<Interleaving, SmallVector<size_t>>> all;
  // For each set of companions: its last group, and the bytes in its record.
  DenseMap<size_t, std::pair<size_t, int64_t>> filling;
  for (auto [index, choice] : llvm::enumerate(choices)) {
    if (!companions.contains(index))
      continue;
    Value root = choice.roots.front();
    RecordArray own{{}, llvm::to_vector(getRecordShape(getMemRefType(root)))};
    int64_t ownBytes = own.countFields(root) * choice.elementBytes;
    auto &[group, bytes] = filling[companions.getLeaderValue(index)];
    if (!bytes || bytes + ownBytes > kMaxAccessBytes) {
      std::tie(group, bytes) = std::pair(all.size(), 0);
      all.push_back({{own}, {}});
    }
    bytes += ownBytes;
    auto &[interleaving, members] = all[group];
    interleaving.records.roots.push_back(root);
    interleaving.names.push_back(choice.name);
    interleaving.before += choice.options.front().work.wavefronts;
    members.push_back(index);
  }
  llvm::erase_if(all,
                 [](const auto &group) { return group.second.size() < 2; });
  return all;
}

SmallVector<Value> interleave(ArrayRef<Interleaving> all,
                              const IRMapping &mapping) {
  return llvm::map_to_vector(all, [&](const Interleaving &each) {
    RecordArray records = each.records;
    for (Value &root : records.roots)
      root = mapping.lookupOrDefault(root);
    IRRewriter rewriter(records.roots.front().getContext());
    return makeRecords(rewriter, records, each.names);
  });
}

std::vector<Interleaving> chooseInterleavings(Operation *top,
                                              TracedModule &traced,
                                              const ModuleChoice &chosen,
                                              const ChoiceOptions &options) {
  ArrayRef<LayoutChoice> choices = chosen.getChoices();
  // A buffer that is asked for by name has to stay a buffer.
  if (!options.buffers.empty())
    return {};
  auto groups = listInterleavings(traced, choices);
  if (groups.empty())
    return {};
  ScratchCopy copy(top);
  SmallVector<Value> arrays =
      interleave(llvm::to_vector(llvm::make_first_range(groups)), copy.mapping);
  TracedModule tracedRecords(copy.top, options.tracing);
  ModuleChoice chosenRecords(copy.top, tracedRecords, options);

  auto getCost = [](const ModuleChoice &choice) {
    return choice.getCost(llvm::map_to_vector(
        choice.getChoices(), std::mem_fn(&LayoutChoice::best)));
  };
  ModuleCost before = getCost(chosen), after = getCost(chosenRecords);
  DenseMap<Value, const LayoutChoice *> byRoot;
  for (const LayoutChoice &choice : chosenRecords.getChoices())
    for (Value root : choice.roots)
      byRoot[root] = &choice;

  std::vector<Interleaving> faster;
  for (auto [group, array] : llvm::zip(groups, arrays)) {
    auto &[interleaving, members] = group;
    const LayoutChoice &records = *byRoot.at(array);
    if (!records.canChange())
      continue;
    const LayoutOption &best = records.options[records.best];
    double apart = 0;
    for (size_t member : members)
      apart += choices[member].options[choices[member].best].work.wavefronts;
    size_t kernel = records.kernels.front().first;
    double time = after.getTime(kernel) / before.getTime(kernel);
    LDBG() << "interleaving " << interleaving.describeBuffers() << " takes "
           << best.work.wavefronts << " wavefronts for " << apart
           << ", and time " << time;
    if (time > 1 - kModelError ||
        best.work.wavefronts + records.noise > (1 - kModelError) * apart)
      continue;
    interleaving.after = best.work.wavefronts;
    interleaving.layout = best.layout.str();
    faster.push_back(interleaving);
  }
  return faster;
}

} // namespace mlir::swz

#undef DEBUG_TYPE

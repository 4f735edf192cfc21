//===- PoolGroups.cpp - The accesses that share data in a pool ------------===//
//
// The accesses are replayed in program order, each loop twice, and each word
// remembers the access that owns it. A load joins the owners of its words. A
// store takes its words over, and so starts a new life of those bytes.
//
// A trace has the words of all iterations together. So a store that writes
// other words in each iteration, as one into a ring of stages does, takes
// nothing over: it joins the owners too.
//
//===----------------------------------------------------------------------===//

#include "AutoLayout/Arrays/PoolGroups.h"

#include "Conflicts/Interpreter/BlockOrder.h"
#include "Layout/Hardware.h"
#include "Layout/Lanes.h"
#include "llvm/ADT/IntEqClasses.h"

namespace mlir::swz {

namespace {

class PoolGrouper {
public:
  PoolGrouper(const TracedKernel &kernel, const SharedRegion &pool,
              ArrayRef<OpOperand *> uses);

  /// Puts each loop into `sequence` twice. Returns false if the loops are
  /// nested too deeply.
  bool repeatLoops(const BlockOrder &order);
  void followData();
  void joinCopiesOfLines();
  void joinInterleaved();
  /// Whether each group both stores and loads.
  bool areComplete();
  unsigned getGroup(unsigned member) { return groups.findLeader(member); }

private:
  struct Member {
    Operation *op;
    std::vector<unsigned> words;
    bool loads = false, stores = false;
    /// For wmma: the distance between its rows.
    int64_t pitchBytes = 0;
    /// How often the block makes the rarest of its requests.
    double leastWeight = std::numeric_limits<double>::infinity();
    /// How often each warp runs the innermost loop around it that also loads.
    std::optional<double> iterations;
  };

  /// The words of each group, by its leader.
  llvm::MapVector<unsigned, llvm::BitVector> getWords();

  const TracedKernel &kernel;
  std::vector<Member> members;
  llvm::IntEqClasses groups;
  /// The members in the order in which they are replayed.
  std::vector<unsigned> sequence;
};

} // namespace

static constexpr unsigned kPoolWords = kMaxSharedBytes / kBankBytes;

PoolGrouper::PoolGrouper(const TracedKernel &kernel, const SharedRegion &pool,
                         ArrayRef<OpOperand *> uses)
    : kernel(kernel), groups(uses.size()) {
  for (OpOperand *use : uses) {
    sequence.push_back(members.size());
    Member &member = members.emplace_back(Member{use->getOwner()});
    const AccessTrace &access = kernel.trace.accesses.find(use)->second;
    member.pitchBytes = access.pitchBytes;
    for (const TracedRequest &traced : access.requests) {
      const WarpRequest &request = traced.logical;
      bool isLoad = request.kind == AccessKind::Load ||
                    request.kind == AccessKind::LdMatrix;
      member.loads |= isLoad || request.kind == AccessKind::Atomic;
      member.stores |= !isLoad;
      member.leastWeight = std::min(member.leastWeight, traced.weight);
      for (unsigned lane : getLanes(pool.holds(traced) ? request.mask : 0))
        for (int64_t byte = 0; byte < request.bytes; byte += kBankBytes)
          member.words.push_back(std::min<int64_t>(
              (request.offsets[lane] + byte) / kBankBytes, kPoolWords - 1));
    }
    llvm::sort(member.words);
    member.words.erase(llvm::unique(member.words), member.words.end());
  }
}

bool PoolGrouper::repeatLoops(const BlockOrder &order) {
  constexpr size_t kMaxRepeats = 64;
  ArrayRef<BlockOrder::Step> steps = order.getSteps();
  std::vector<SmallVector<unsigned>> byStep(steps.size());
  for (unsigned number : std::exchange(sequence, {})) {
    Operation *op = members[number].op;
    Block *block = kernel.launch.kernel->getRegion(0)
                       .findAncestorOpInRegion(*op)
                       ->getBlock();
    byStep[order.getStep(block)].push_back(number);
  }
  std::vector<size_t> starts;
  const auto &runs = kernel.trace.blockRuns;
  for (auto [step, own] : llvm::zip(steps, byStep)) {
    starts.push_back(sequence.size());
    llvm::append_range(sequence, own);
    if (!step.isRepeat)
      continue;
    std::vector<unsigned> body =
        ArrayRef(sequence).drop_front(starts[step.loop->first]).vec();
    llvm::append_range(sequence, body);
    if (sequence.size() > kMaxRepeats * members.size())
      return false;
    if (llvm::any_of(body, [&](unsigned each) { return members[each].loads; }))
      for (unsigned number : body)
        if (!members[number].iterations)
          members[number].iterations =
              runs.lookup(step.block) / runs.front().second;
  }
  return true;
}

void PoolGrouper::followData() {
  std::vector<std::optional<unsigned>> owners(kPoolWords);
  for (unsigned number : sequence) {
    const Member &member = members[number];
    bool takesOver =
        !member.loads && member.leastWeight >= member.iterations.value_or(0);
    for (unsigned word : member.words)
      if (std::optional<unsigned> owner = std::exchange(owners[word], number);
          owner && !takesOver)
        groups.join(*owner, number);
    if (!takesOver || !member.pitchBytes || member.words.empty())
      continue;
    // What is left of a matrix with another pitch, between the new rows, is
    // dead.
    for (unsigned word : llvm::seq(member.words.front(), member.words.back()))
      if (std::optional<unsigned> &owner = owners[word];
          owner && !llvm::is_contained({int64_t{0}, member.pitchBytes},
                                       members[*owner].pitchBytes))
        owner = number;
  }
}

llvm::MapVector<unsigned, llvm::BitVector> PoolGrouper::getWords() {
  llvm::MapVector<unsigned, llvm::BitVector> words;
  for (auto [number, member] : llvm::enumerate(members)) {
    llvm::BitVector &own = words[getGroup(number)];
    own.resize(kPoolWords);
    for (unsigned word : member.words)
      own.set(word);
  }
  return words;
}

/// The copies that unrolling makes of a store have one index in the source. A
/// line of loads often reads two tiles, so those are not joined.
void PoolGrouper::joinCopiesOfLines() {
  DenseMap<Location, unsigned> firsts;
  for (auto [number, member] : llvm::enumerate(members))
    if (member.stores)
      groups.join(firsts.try_emplace(member.op->getLoc(), number).first->second,
                  number);
}

/// Joins the groups that lie between each other's words. One cannot move
/// without the other.
void PoolGrouper::joinInterleaved() {
  auto words = getWords();
  for (const auto &[first, a] : words)
    for (const auto &[second, b] : words)
      if (a.find_first() < b.find_first() && b.find_first() < a.find_last() &&
          !a.anyCommon(b))
        groups.join(first, second);
}

bool PoolGrouper::areComplete() {
  DenseSet<unsigned> loading, storing;
  for (auto [number, member] : llvm::enumerate(members)) {
    if (member.loads)
      loading.insert(getGroup(number));
    if (member.stores)
      storing.insert(getGroup(number));
  }
  return loading == storing;
}

llvm::MapVector<OpOperand *, unsigned>
groupPoolAccesses(TracedModule &traced, const TracedKernel &kernel,
                  const SharedRegion &pool, ArrayRef<OpOperand *> uses) {
  // Only lifted PTX has all of its accesses in the blocks of one region.
  if (traced.getModels().getBackEnd() != BackEnd::Ptxas)
    return {};
  PoolGrouper grouper(kernel, pool, uses);
  Region &body = kernel.launch.kernel->getRegion(0);
  SiteFinder sites(kernel.launch.kernel, traced.getPlanner().getBuffers());
  if (!body.hasOneBlock() && !grouper.repeatLoops(BlockOrder(body, sites)))
    return {};
  grouper.followData();
  grouper.joinCopiesOfLines();
  // A group that only stores or only loads has partners that the trace missed.
  if (!grouper.areComplete() && pool.obstacle.empty())
    return {};
  grouper.joinInterleaved();
  llvm::MapVector<OpOperand *, unsigned> groups;
  for (auto [number, use] : llvm::enumerate(uses))
    groups[use] = grouper.getGroup(number);
  return groups;
}

} // namespace mlir::swz

//===- Grouping.h - Neighbouring accesses in groups -------------*- C++ -*-===//
//
// Take a thread that loads these floats from a tile with rows of 32:
//
//     tile[t, 0]  tile[t, 1]  tile[t, 6]  tile[u, 0]
//
// The first three are a constant distance apart, which makes them a *family*.
// The last belongs to another family. A family's elements are cut into *lines*:
// the longest runs that are known to be aligned, that the layout keeps
// together, and that one instruction can move. Here a line has four elements,
// its *slots*. So the first two loads have slots 0 and 1 of line 0, and can
// merge. The third has slot 2 of the line that starts at 4.
//
// swz's merging and its model of `ptxas` both group accesses in this way. Each
// decides for itself which ops end a group.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_MERGING_GROUPING_H
#define SWZ_LIB_TRANSFORMS_MERGING_GROUPING_H

#include "Analysis/Arithmetic/BitSum.h"

#include <map>

namespace mlir::swz {

class Layout;

/// The limits within which swz, or `ptxas`, merges accesses into one
/// instruction.
struct GroupingRules {
  /// The slots in a line, at most.
  int64_t maxSlots;
  /// The slots that a load of a whole line may read although nothing uses them.
  int unusedSlots;
};

/// swz never touches a byte that the thread did not touch before.
constexpr GroupingRules kSwzRules{/*maxSlots=*/16, /*unusedSlots=*/0};
constexpr GroupingRules kPtxasRules{/*maxSlots=*/4, /*unusedSlots=*/1};

/// Gives a number to each family: a set of addresses that are a constant
/// distance apart.
class Families {
public:
  /// The family of `address`, which counts from the start of `base`, with
  /// the padding if it `isPhysical`.
  unsigned get(const void *base, const BitSum &address,
               bool isPhysical = false) {
    return numbers
        .try_emplace({base, isPhysical, address.terms}, numbers.size())
        .first->second;
  }
  size_t size() const { return numbers.size(); }

private:
  std::map<std::tuple<const void *, bool, decltype(BitSum::terms)>, unsigned>
      numbers;
};

/// A plain load or store, and the slots that it covers in its line.
struct LineAccess {
  OpOperand *use;
  bool isLoad;
  unsigned family;
  /// The offset of the line's first slot within the family.
  int64_t line;
  /// The first slot and the number of slots: a power of two that divides
  /// `first`.
  int64_t first, elements;
  int64_t slotBytes;
  /// The buffer's layout, if `line` and `first` count its padding too.
  const Layout *padded = nullptr;

  Operation *getOp() const { return use->getOwner(); }
  /// Equal for the accesses of one line.
  auto getLine() const { return std::tuple{family, line, slotBytes}; }
  /// A bit for each slot that the access covers.
  uint32_t getSlots() const {
    return llvm::maskTrailingOnes<uint32_t>(elements) << first;
  }
};

/// Accesses that become one instruction, of `elements` slots from `first` on.
struct AccessRun {
  SmallVector<LineAccess, 4> members;
  int64_t first, elements;

  /// Where the merged access goes: at the first load, or at the last store.
  const LineAccess &getAnchor() const {
    return members.front().isLoad ? members.front() : members.back();
  }
};

/// Loads or stores of one line, in program order, that nothing stops from being
/// done at once.
class AccessGroup {
public:
  void add(const LineAccess &access) {
    members.push_back(access);
    slots |= access.getSlots();
  }
  ArrayRef<LineAccess> getMembers() const { return members; }
  uint32_t getSlots() const { return slots; }

  /// In a group of stores, the one that wrote all that `load` reads, or null.
  const LineAccess *findSource(const LineAccess &load) const;

  /// Appends to `runs` the longest aligned runs with more than one member.
  void cut(GroupingRules rules, std::vector<AccessRun> &runs) const {
    cut(rules, runs, 0, rules.maxSlots);
  }

private:
  void cut(GroupingRules rules, std::vector<AccessRun> &runs, int64_t first,
           int64_t elements) const;

  SmallVector<LineAccess, 4> members;
  uint32_t slots = 0;
};

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_MERGING_GROUPING_H

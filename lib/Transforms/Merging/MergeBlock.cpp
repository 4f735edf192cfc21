//===- MergeBlock.cpp - Merging the accesses of one block -----------------===//
//
// Loads join an earlier load of their line, and stores a later one, as long as
// nothing between them may touch the same bytes. A load of what the thread has
// just stored takes that value. With a[0..3] aligned:
//
//     x = a[0]                    v = a[0..1]
//     a[0] = x + 1                x = v[0];  y = v[1];  z = x + 1
//     y = a[1]            =>
//     a[1] = y + 1
//     z = a[0]                    a[0..1] = (x + 1, y + 1)
//
// Only runs without a gap are merged, so no thread touches a byte that it did
// not touch before.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Arithmetic/Affine.h"
#include "Analysis/Arithmetic/Int.h"
#include "Analysis/Assertions.h"
#include "Analysis/Effects.h"
#include "Analysis/Overlap.h"
#include "IR/MemRefs.h"
#include "Transforms/Merging/Places.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::swz {

namespace {

/// Loads or stores of one line, in program order, that can all take place
/// together.
struct Group {
  SmallVector<Place, 4> members;
  uint32_t slots = 0;
  /// For loads: the slots that have been written since the first.
  uint32_t stale = 0;
};

/// The members of a group that fill `elements` aligned slots from `first` on.
struct Run {
  SmallVector<Place, 4> members;
  int64_t first, elements;

  Operation *getAnchor() const {
    return (members.front().isLoad ? members.front() : members.back())
        .use->getOwner();
  }
  /// A member that has the run's address.
  const Place &getLowest() const {
    return *llvm::find_if(
        members, [&](const Place &place) { return place.first == first; });
  }
};

class Scanner {
public:
  explicit Scanner(Places &places) : places(places) {}

  void scan(Block &block);

  std::vector<Run> runs;
  /// Loads, each with the store whose value it gets.
  std::vector<std::pair<Place, Place>> forwards;

private:
  /// By family, then by line.
  using Groups = std::map<unsigned, std::map<int64_t, Group>>;
  struct Open {
    Value memref;
    Groups loads, stores;
  };

  void add(const Place &place);
  void interfere(Operation *op);
  void interfere(Value memref, bool isWrite, std::optional<unsigned> family);
  void close(Groups &groups, std::optional<unsigned> except = {});
  void close(Group &group);
  void closeAll();
  void cutIntoRuns(const Group &group, int64_t first, int64_t elements);

  Places &places;
  llvm::MapVector<const Buffer *, Open> open;
};

} // namespace

static Operation *getOp(const Place &place) { return place.use->getOwner(); }

static Type getValueType(const Place &place) {
  return place.isLoad ? getOp(place)->getResult(0).getType()
                      : getOp(place)->getOperand(0).getType();
}

void Scanner::cutIntoRuns(const Group &group, int64_t first, int64_t elements) {
  uint32_t slots = llvm::maskTrailingOnes<uint32_t>(elements) << first;
  if (!(group.slots & slots))
    return;
  if ((group.slots & slots) != slots) {
    cutIntoRuns(group, first, elements / 2);
    return cutIntoRuns(group, first + elements / 2, elements / 2);
  }
  Run run{{}, first, elements};
  llvm::copy_if(group.members, std::back_inserter(run.members),
                [&](const Place &place) { return place.getSlots() & slots; });
  if (run.members.size() > 1)
    runs.push_back(std::move(run));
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
  for (auto &[buffer, groups] : open) {
    close(groups.loads);
    close(groups.stores);
  }
  open.clear();
}

/// Closes the groups that cannot move past an access to `memref`. Those of its
/// own `family` are left to the caller, which knows their distances.
void Scanner::interfere(Value memref, bool isWrite,
                        std::optional<unsigned> family) {
  for (auto &[buffer, groups] : open) {
    if ((groups.stores.empty() && (!isWrite || groups.loads.empty())) ||
        !mayOverlap(groups.memref, memref, places.getBuffers()))
      continue;
    close(groups.stores, family);
    if (isWrite)
      close(groups.loads, family);
  }
}

void Scanner::interfere(Operation *op) {
  op->walk<WalkOrder::PreOrder>([&](Operation *part) {
    if (open.empty())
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

void Scanner::add(const Place &place) {
  // Each access looks at every open buffer, so there must not be many.
  constexpr size_t kMaxOpen = 32;
  if (open.size() > kMaxOpen)
    closeAll();
  Value memref = place.use->get();
  Open &groups = open[&places.getBuffers().getBuffer(memref)];
  groups.memref = memref;
  interfere(memref, !place.isLoad, place.family);
  Group &loads = groups.loads[place.family][place.line];
  Group &stores = groups.stores[place.family][place.line];
  uint32_t slots = place.getSlots();
  if (!place.isLoad) {
    loads.stale |= loads.members.empty() ? 0 : slots;
  } else if (stores.slots & slots) {
    const Place &last =
        *llvm::find_if(llvm::reverse(stores.members), [&](const Place &store) {
          return store.getSlots() & slots;
        });
    if (!(slots & ~last.getSlots()))
      return forwards.push_back({place, last});
    close(stores);
  }
  if (place.isLoad && loads.stale & slots)
    close(loads);
  // A store that is still open may end up after this group's first load.
  if (place.isLoad)
    loads.stale |= stores.slots;
  Group &group = place.isLoad ? loads : stores;
  group.members.push_back(place);
  group.slots |= slots;
}

void Scanner::scan(Block &block) {
  for (Operation &op : block)
    if (std::optional<Place> place = places.get(&op))
      add(*place);
    else
      interfere(&op);
  closeAll();
}

/// The part of `whole`, whose first slot is `first`, that `load` gives.
static Value extract(IntBuilder &b, Value whole, int64_t first,
                     const Place &load) {
  Type type = getValueType(load);
  if (whole.getType() == type)
    return whole;
  if (!isa<VectorType>(whole.getType()))
    return vector::BroadcastOp::create(b, type, whole);
  if (!isa<VectorType>(type))
    return vector::ExtractOp::create(b, whole, load.first - first);
  return vector::ExtractStridedSliceOp::create(b, whole, load.first - first,
                                               load.elements, 1);
}

/// Whether a vector access can use `memref`.
static bool hasRows(Value memref) {
  MemRefType type = getMemRefType(memref);
  return type.getRank() && type.isStrided() && type.isLastDimUnitStride();
}

/// The position of `place`, if it has indices in a buffer with rows.
static std::optional<Position> locateInBase(const Place &place) {
  Position position =
      locate(place.use->get(),
             getOp(place)->getOperands().drop_front(place.isLoad ? 1 : 2));
  if (!position.coordinates || !hasRows(position.base))
    return std::nullopt;
  return position;
}

/// The memref and the indices by which a vector access starts at `place`. A
/// view that steps across rows is no use for that, but its buffer is.
static SmallVector<Value> getAddress(IntBuilder &b, const Place &place) {
  std::optional<Position> position =
      hasRows(place.use->get()) ? std::nullopt : locateInBase(place);
  if (!position)
    return getOp(place)->getOperands().drop_front(place.isLoad ? 0 : 1);
  SmallVector<Value> address = {position->base};
  for (AffineExpr index : *position->coordinates)
    address.push_back(b.getIndex(foldAffineExpr(
        index, /*dims=*/0, [](int64_t number) { return Int(number); },
        [&](unsigned symbol) {
          return b.wrap(position->symbols[symbol].value);
        },
        [](IntegerOp op, const Int &lhs, const Int &rhs) {
          return op == IntegerOp::Add ? lhs + rhs : lhs * rhs;
        })));
  return address;
}

/// The logical offset of a plain load or store, in the 32 bits that tell shared
/// addresses apart.
static Int buildOffset(IntBuilder &b, Operation *access) {
  OperandRange address =
      access->getOperands().drop_front(access->getNumResults() ? 0 : 1);
  return buildLogicalOffset(b, address.front(), address.drop_front()) &
         UINT32_MAX;
}

/// Asserts how far each access of `block` is from the first of its family. That
/// decides both which accesses merge, and which can pass each other.
static void assertDistances(IntBuilder &b, Block &block, Places &places) {
  DenseMap<unsigned, std::pair<Int, int64_t>> firsts;
  for (Operation &op : block) {
    std::optional<Place> place = places.get(&op);
    if (!place)
      continue;
    b.moveTo(&op);
    Int offset = buildOffset(b, &op);
    int64_t constant = place->line + place->first;
    auto [entry, isNew] = firsts.try_emplace(place->family, offset, constant);
    if (isNew)
      continue;
    int64_t distance = constant - entry->second.second;
    Int expected = (entry->second.first + distance) & UINT32_MAX;
    assertDerived(b, 1, equal(offset, expected),
                  "this access is " + Twine(distance) +
                      " elements from an earlier one");
  }
}

/// Asserts that `merged` is aligned, and starts where `run` does.
static void assertStart(IntBuilder &b, const Run &run, Operation *merged) {
  OpBuilder::InsertionGuard guard(b);
  const Place &lowest = run.getLowest();
  b.setInsertionPoint(lowest.isLoad ? getOp(lowest) : merged);
  Int start = buildOffset(b, merged);
  assertDerived(b, 1,
                both(equal(start, buildOffset(b, getOp(lowest))),
                     equal(start % run.elements, 0)),
                "these accesses start at a multiple of " + Twine(run.elements) +
                    " elements");
}

static void rewrite(IntRewriter &b, const Run &run, bool assertsFacts,
                    MergeResult &result) {
  Operation *anchor = run.getAnchor(), *merged = nullptr;
  b.moveTo(anchor);
  bool isLoad = run.members.front().isLoad;
  Type element = getElementTypeOrSelf(getValueType(run.members.front()));
  int64_t bytes = getElementBytes(element), widest = 0;
  for (const Place &place : run.members)
    widest = std::max(widest, place.elements);

  // An access that covers the run by itself needs no other.
  const Place &own = isLoad ? run.members.front() : run.members.back();
  auto type = VectorType::get({run.elements}, element);
  llvm::MaybeAlign alignment(run.elements * bytes);
  if (own.elements == run.elements) {
    merged = anchor;
  } else if (SmallVector<Value> address = getAddress(b, run.getLowest());
             isLoad) {
    merged = vector::LoadOp::create(b, type, address.front(),
                                    ArrayRef(address).drop_front(),
                                    /*nontemporal=*/false, alignment);
  } else {
    SmallVector<Value> elements(run.elements);
    for (const Place &store : run.members) {
      Value value = getOp(store)->getOperand(0);
      for (int64_t index = 0; index < store.elements; ++index)
        elements[store.first - run.first + index] =
            isa<VectorType>(value.getType())
                ? vector::ExtractOp::create(b, value, index)
                : value;
    }
    merged = vector::StoreOp::create(
        b, vector::FromElementsOp::create(b, type, elements), address.front(),
        ArrayRef(address).drop_front(), /*nontemporal=*/false, alignment);
  }
  if (assertsFacts)
    assertStart(b, run, merged);
  if (merged != anchor)
    result.merged.emplace_back(&merged->getOpOperand(isLoad ? 0 : 1),
                               widest * bytes);
  for (const Place &place : run.members) {
    Operation *op = getOp(place);
    if (op == merged)
      continue;
    result.absorbed.emplace_back(op->getLoc(), merged->getLoc());
    b.moveTo(op);
    if (isLoad)
      b.rewriter.replaceOp(op,
                           extract(b, merged->getResult(0), run.first, place));
    else
      b.rewriter.eraseOp(op);
  }
}

/// Moves up what makes the address of `run`, to where its first load stands.
/// `order` numbers the ops of the block. Returns false if that cannot be done.
static bool prepare(RewriterBase &rewriter, const Run &run,
                    DenseMap<Operation *, size_t> &order) {
  const Place &lowest = run.getLowest();
  if (run.elements > 1 && !hasRows(lowest.use->get()) && !locateInBase(lowest))
    return false;
  if (!lowest.isLoad)
    return true;
  Operation *anchor = run.getAnchor();
  size_t place = order.lookup(anchor);
  auto moves = findDefinitions(getOp(lowest), [&](Operation *op) {
    return op->getBlock() != anchor->getBlock() ||
           (op != anchor && order.lookup(op) <= place);
  });
  for (Operation *op : moves.value_or(SmallVector<Operation *>())) {
    rewriter.moveOpBefore(op, anchor);
    order[op] = place;
  }
  return moves.has_value();
}

void mergeBlocks(RewriterBase &rewriter, Operation *top, Places &places,
                 bool assertsFacts, MergeResult &result) {
  Scanner scanner(places);
  DenseMap<Operation *, size_t> order;
  SmallVector<Block *> changed;
  top->walk([&](Block *block) {
    size_t runs = scanner.runs.size(), forwards = scanner.forwards.size();
    scanner.scan(*block);
    if (scanner.runs.size() > runs || scanner.forwards.size() > forwards)
      changed.push_back(block);
    if (scanner.runs.size() > runs)
      for (auto [number, op] : llvm::enumerate(*block))
        order[&op] = number;
  });
  llvm::erase_if(scanner.runs, [&](const Run &run) {
    return !prepare(rewriter, run, order);
  });

  IntRewriter b(rewriter);
  if (assertsFacts)
    for (Block *block : changed)
      assertDistances(b, *block, places);
  for (const auto &[load, store] : scanner.forwards) {
    b.moveTo(getOp(load));
    result.absorbed.emplace_back(b.getLoc(), getOp(store)->getLoc());
    rewriter.replaceOp(getOp(load), extract(b, getOp(store)->getOperand(0),
                                            store.first, load));
  }
  for (const Run &run : scanner.runs)
    rewrite(b, run, assertsFacts, result);
}

} // namespace mlir::swz

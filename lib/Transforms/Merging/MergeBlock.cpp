//===- MergeBlock.cpp - Merging the accesses of one block -----------------===//
//
// Loads join an earlier load of their line (see Grouping.h), and stores a
// later one, as long as nothing between them may touch the same bytes. A load
// of what the thread has just stored takes that value. With a[0..3] aligned:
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
#include "IR/MemRefs.h"
#include "MlirVersions.h"
#include "Transforms/Merging/MergeAnalysis.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "swz-merge-accesses"

namespace mlir::swz {

static Type getValueType(const LineAccess &access) {
  return access.isLoad ? access.getOp()->getResult(0).getType()
                       : access.getOp()->getOperand(0).getType();
}

/// A member of `run` that starts at its first slot.
static const LineAccess &getLowest(const AccessRun &run) {
  return *llvm::find_if(run.members, [&](const LineAccess &access) {
    return access.first == run.first;
  });
}

/// The value of `load`, extracted from `whole`, whose first slot is `first`.
static Value extract(IntBuilder &b, Value whole, int64_t first,
                     const LineAccess &load) {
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

/// The position of `access`, if it has indices in a buffer with contiguous
/// rows.
static std::optional<Position> locateInBase(const LineAccess &access) {
  Position position =
      locate(access.use->get(),
             access.getOp()->getOperands().drop_front(access.isLoad ? 1 : 2));
  if (!position.coordinates || !hasRows(position.base))
    return std::nullopt;
  return position;
}

/// The memref and the indices of a vector access that starts at `access`. If
/// the access goes through a view without contiguous rows, its buffer is used.
static SmallVector<Value> getAddress(IntBuilder &b, const LineAccess &access) {
  std::optional<Position> position =
      hasRows(access.use->get()) ? std::nullopt : locateInBase(access);
  if (!position)
    return access.getOp()->getOperands().drop_front(access.isLoad ? 0 : 1);
  SmallVector<Value> address = {position->base};
  for (AffineExpr index : *position->coordinates)
    address.push_back(b.getIndex(foldAffineExpr(
        index, /*dims=*/0, [](int64_t number) { return Int(number); },
        [&](unsigned symbol) {
          return b.wrap(position->symbols[symbol].value);
        },
        Int::combine)));
  return address;
}

namespace {

/// An offset, in the 32 bits that tell shared addresses apart.
struct AssertedOffset {
  Int value;
  /// The offset is meaningful only if this holds.
  Int premise;
};

} // namespace

/// The logical offset of a plain load or store, with the gaps of `padded` if
/// that is not null.
static AssertedOffset buildOffset(IntBuilder &b, Operation *access,
                                  const Layout *padded) {
  OperandRange address =
      access->getOperands().drop_front(access->getNumResults() ? 0 : 1);
  Int logical = buildLogicalOffset(b, address.front(), address.drop_front());
  if (!padded)
    return {logical & UINT32_MAX, 1};
  Int physical = logical;
  for (Gap gap : padded->getGaps())
    physical = physical + (logical & UINT32_MAX) / gap.interval * gap.padding;
  return {physical & UINT32_MAX,
          isWithin(logical, 0, llvm::product_of(padded->getShape()))};
}

/// Asserts how far each access of `block` is from the first of its family. That
/// decides both which accesses merge, and which can pass each other.
static void assertDistances(IntBuilder &b, Block &block,
                            MergeAnalysis &analysis) {
  DenseMap<unsigned, std::pair<AssertedOffset, int64_t>> firsts;
  for (Operation &op : block) {
    std::optional<LineAccess> access = analysis.get(&op);
    if (!access)
      continue;
    b.moveTo(&op);
    AssertedOffset offset = buildOffset(b, &op, access->padded);
    int64_t constant = access->line + access->first;
    auto [entry, isNew] = firsts.try_emplace(access->family, offset, constant);
    if (isNew)
      continue;
    auto [first, firstConstant] = entry->second;
    int64_t distance = constant - firstConstant;
    Int expected = (first.value + distance) & UINT32_MAX;
    assertDerived(
        b, both(first.premise, offset.premise), equal(offset.value, expected),
        "this access is " + Twine(distance) + " elements from an earlier one");
  }
}

/// Asserts that `merged` is aligned, and starts where `run` does.
static void assertStart(IntBuilder &b, const AccessRun &run,
                        Operation *merged) {
  OpBuilder::InsertionGuard guard(b);
  const LineAccess &lowest = getLowest(run);
  b.setInsertionPoint(lowest.isLoad ? lowest.getOp() : merged);
  auto [start, premise] = buildOffset(b, merged, lowest.padded);
  assertDerived(
      b, premise,
      both(equal(start, buildOffset(b, lowest.getOp(), lowest.padded).value),
           equal(start % run.elements, 0)),
      "these accesses start at a multiple of " + Twine(run.elements) +
          " elements");
}

static void rewrite(IntRewriter &b, const AccessRun &run, bool assertsFacts,
                    MergeResult &result) {
  Operation *anchor = run.getAnchor().getOp(), *merged = nullptr;
  b.moveTo(anchor);
  bool isLoad = run.members.front().isLoad;
  Type element = getElementTypeOrSelf(getValueType(run.members.front()));
  int64_t bytes = getElementBytes(element), widest = 0;
  for (const LineAccess &access : run.members)
    widest = std::max(widest, access.elements);

  LDBG() << "merging " << run.members.size() << (isLoad ? " loads" : " stores")
         << " into " << run.elements * bytes << " bytes at "
         << anchor->getLoc();

  // If the anchor already covers the whole run, it is the merged access.
  const LineAccess &own = run.getAnchor();
  auto type = VectorType::get({run.elements}, element);
  // An op states the alignment of its logical address, which agrees with that
  // of a padded one only up to a chunk.
  llvm::MaybeAlign alignment(std::min(run.elements, own.padded
                                                        ? own.padded->getChunk()
                                                        : run.elements) *
                             bytes);
  if (own.elements == run.elements) {
    merged = anchor;
  } else if (SmallVector<Value> address = getAddress(b, getLowest(run));
             isLoad) {
    merged =
        withAlignment(vector::LoadOp::create(b, type, address.front(),
                                             ArrayRef(address).drop_front()),
                      alignment);
  } else {
    SmallVector<Value> elements(run.elements);
    for (const LineAccess &store : run.members) {
      Value value = store.getOp()->getOperand(0);
      for (int64_t index = 0; index < store.elements; ++index)
        elements[store.first - run.first + index] =
            isa<VectorType>(value.getType())
                ? vector::ExtractOp::create(b, value, index)
                : value;
    }
    merged =
        withAlignment(vector::StoreOp::create(
                          b, vector::FromElementsOp::create(b, type, elements),
                          address.front(), ArrayRef(address).drop_front()),
                      alignment);
  }
  if (assertsFacts)
    assertStart(b, run, merged);
  if (merged != anchor)
    result.merged.emplace_back(&merged->getOpOperand(isLoad ? 0 : 1),
                               widest * bytes);
  for (const LineAccess &access : run.members) {
    Operation *op = access.getOp();
    if (op == merged)
      continue;
    result.absorbed.emplace_back(op->getLoc(), merged->getLoc());
    b.moveTo(op);
    if (isLoad)
      b.rewriter.replaceOp(op,
                           extract(b, merged->getResult(0), run.first, access));
    else
      b.rewriter.eraseOp(op);
  }
}

/// Moves the ops that compute the address of `run` before its first load.
/// `order` numbers the ops of the block. Returns false if that cannot be done.
static bool prepare(RewriterBase &rewriter, const AccessRun &run,
                    DenseMap<Operation *, size_t> &order) {
  const LineAccess &lowest = getLowest(run);
  if (run.elements > 1 && !hasRows(lowest.use->get()) && !locateInBase(lowest))
    return false;
  if (!lowest.isLoad)
    return true;
  Operation *anchor = run.getAnchor().getOp();
  size_t anchorIndex = order.lookup(anchor);
  auto moves = findDefinitions(lowest.getOp(), [&](Operation *op) {
    return op->getBlock() != anchor->getBlock() ||
           (op != anchor && order.lookup(op) <= anchorIndex);
  });
  for (Operation *op : moves.value_or(SmallVector<Operation *>())) {
    rewriter.moveOpBefore(op, anchor);
    order[op] = anchorIndex;
  }
  return moves.has_value();
}

void mergeBlocks(RewriterBase &rewriter, Operation *top,
                 MergeAnalysis &analysis, bool assertsFacts,
                 MergeResult &result) {
  MergePlan plan;
  DenseMap<Operation *, size_t> order;
  SmallVector<Block *> changed;
  top->walk([&](Block *block) {
    size_t runs = plan.runs.size(), forwards = plan.forwards.size();
    findRuns(*block, analysis, plan);
    if (plan.runs.size() > runs || plan.forwards.size() > forwards)
      changed.push_back(block);
    if (plan.runs.size() > runs)
      for (auto [number, op] : llvm::enumerate(*block))
        order[&op] = number;
  });
  llvm::erase_if(plan.runs, [&](const AccessRun &run) {
    if (prepare(rewriter, run, order))
      return false;
    LDBG() << "not merging at " << run.getAnchor().getOp()->getLoc()
           << ": the address of a vector cannot be computed there";
    return true;
  });

  IntRewriter b(rewriter);
  if (assertsFacts)
    for (Block *block : changed)
      assertDistances(b, *block, analysis);
  for (const auto &[load, store] : plan.forwards) {
    b.moveTo(load.getOp());
    LDBG() << "forwarding a stored value to the load at " << b.getLoc();
    result.absorbed.emplace_back(b.getLoc(), store.getOp()->getLoc());
    rewriter.replaceOp(load.getOp(), extract(b, store.getOp()->getOperand(0),
                                             store.first, load));
  }
  for (const AccessRun &run : plan.runs)
    rewrite(b, run, assertsFacts, result);
}

} // namespace mlir::swz

#undef DEBUG_TYPE

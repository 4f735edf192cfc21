//===- PoolViews.cpp - Which views of a pool can have a layout ------------===//

#include "AutoLayout/PoolViews.h"

#include "Analysis/Overlap.h"
#include "Analysis/SharedArrays.h"
#include "AutoLayout/Candidates.h"
#include "AutoLayout/Coverage.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "swz/IR/SwzOps.h"
#include "swz/Layout/BankModel.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>

namespace mlir::swz {

/// The bytes of a view. It starts at `start` plus a multiple of `stride`, and
/// between `least` and `most`.
struct PoolViews::Placement {
  /// Null for dynamic shared memory, and otherwise the global or the root.
  const void *pool;
  int64_t start, stride, least, most, bytes;

  bool isDisjointFrom(const Placement &other) const {
    if (most + bytes <= other.least || other.most + other.bytes <= least)
      return true;
    // They may also alternate, as the tiles of two operands do in each stage.
    int64_t period = std::gcd(stride, other.stride);
    if (!period)
      return false;
    int64_t distance = llvm::mod(other.start - start, period);
    return distance >= bytes && period - distance >= other.bytes;
  }

  /// Whether the two start at the same byte whenever they overlap.
  bool coincidesWith(const Placement &other) const {
    int64_t period =
        std::gcd(std::gcd(stride, other.stride), other.start - start);
    return !period || period >= std::max(bytes, other.bytes);
  }
};

/// Empty unless `root` is a `memref.view` of static shape, or a `swz.view` of
/// one, directly in dynamic shared memory or in an allocation.
std::optional<PoolViews::Placement> PoolViews::getPlacement(Value root) {
  auto encoded = root.getDefiningOp<ViewOp>();
  auto view =
      (encoded ? encoded.getSource() : root).getDefiningOp<memref::ViewOp>();
  if (!view || !view.getType().hasStaticShape() ||
      !getMemRefType(root).hasStaticShape())
    return std::nullopt;
  Value pool = view.getSource();
  bool isDynamic = isDynamicPool(pool, buffers);
  if (!isDynamic && !isOwned(pool, buffers))
    return std::nullopt;

  constexpr int64_t kPeriod = int64_t{1} << kSharedAddressBits;
  BitSum sum = sums.get(view.getByteShift());
  auto range = sum.getRange();
  bool mayWrap = !range || range->first <= -kPeriod || range->second >= kPeriod;
  // Of the factors of a sum that wraps, only the powers of two remain.
  int64_t stride = mayWrap ? kPeriod : 0;
  for (const BitTerm &term : sum.terms)
    stride = std::gcd(stride, mayWrap ? term.weight % kPeriod : term.weight);

  Position position;
  position.symbols.push_back({Symbol::Kind::Index, view.getByteShift()});
  llvm::ConstantRange bounds =
      ranges.get(getAffineSymbolExpr(0, view.getContext()), position, view);
  int64_t least = -kPeriod, most = kPeriod;
  if (!mayWrap)
    std::tie(least, most) = *range;
  if (!bounds.isEmptySet()) {
    least = std::clamp(bounds.getSignedMin().getSExtValue(), least, most);
    most = std::clamp(bounds.getSignedMax().getSExtValue(), least, most);
  }

  memref::GlobalOp global = buffers.getGlobal(pool);
  return Placement{isDynamic ? nullptr
                   : global  ? global.getOperation()
                             : pool.getAsOpaquePointer(),
                   sum.constant % kPeriod,
                   stride,
                   least,
                   most,
                   std::max(getAllocatedBytes(getMemRefType(root)),
                            buffers.getBuffer(root).reinterpretedBytes)};
}

bool PoolViews::arePeers(Value root, Value other) {
  if (!root.getDefiningOp<memref::ViewOp>() ||
      !other.getDefiningOp<memref::ViewOp>() ||
      root.getType() != other.getType())
    return false;
  std::optional<Placement> a = getPlacement(root), b = getPlacement(other);
  return a && b && !a->isDisjointFrom(*b) && a->coincidesWith(*b);
}

ArrayRef<Value> PoolViews::getGroup(Value root) {
  if (const SetVector<Value> *known = groupOf.lookup(root))
    return known->getArrayRef();
  SetVector<Value> &group = groups.emplace_back();
  group.insert(root);
  for (size_t next = 0; next < group.size(); ++next) {
    Value member = group[next];
    groupOf.try_emplace(member, &group);
    group.insert_range(buffers.getBuffer(member).roots);
    if (getPlacement(member))
      for (const Alias &alias : findAliases(member, buffers))
        if (alias.root && arePeers(member, alias.root))
          group.insert(alias.root);
  }
  return group.getArrayRef();
}

std::string PoolViews::checkCoverage(ArrayRef<Value> group,
                                     const Launch &launch, Operation *loop) {
  auto [entry, isNew] = coverage.try_emplace({group.front(), loop});
  if (!isNew)
    return entry->second;
  std::optional<Placement> first = getPlacement(group.front());
  bool hasOneOffset = true;
  for (Value root : group) {
    std::optional<Placement> own = getPlacement(root);
    if (!own || own->pool != first->pool ||
        root.getType() != group.front().getType())
      return entry->second = "it is interchangeable with a buffer of another "
                             "type or pool; give both one type and one pool";
    if (own->bytes > getAllocatedBytes(getMemRefType(root)))
      return entry->second = "a memref.reinterpret_cast reaches past its end; "
                             "declare the view at its full size";
    hasOneOffset &= !own->stride && own->start == first->start;
  }
  return entry->second = describeUncoveredRead(
             {launch, group, hasOneOffset, loop}, buffers);
}

/// Whether a thread of `kernel` can end before the others have.
static bool mayExitEarly(Operation *kernel, const BufferAnalysis &buffers) {
  SymbolTableCollection symbols;
  return llvm::any_of(
      getCallTree(kernel, buffers.getTop(), symbols), [](Operation *function) {
        return function
            ->walk([](NVVM::Exit) { return WalkResult::interrupt(); })
            .wasInterrupted();
      });
}

/// Extends `lifetime`, whose origin is the kernel, to the uses of `buffer`.
/// Returns an op that makes it endless, or null.
static Operation *addUses(const Buffer &buffer, const Timeline &timeline,
                          Lifetime &lifetime) {
  Operation *kernel = lifetime.origin;
  SetVector<Operation *> calls = findCalls(buffer);
  calls.remove_if([&](Operation *call) { return !kernel->isAncestor(call); });
  for (OpOperand *use : buffer.uses) {
    if (calls.empty() || kernel->isAncestor(use->getOwner()))
      timeline.add(lifetime, *use);
    else
      for (Operation *call : calls)
        timeline.add(lifetime, *use, call);
    if (lifetime.isEndless)
      return use->getOwner();
  }
  return nullptr;
}

/// Returns "" if no value passes between the overlapping views `root` and
/// `other`, and they are never in use at once.
std::string PoolViews::checkReuse(Value root, Value other) {
  constexpr const char *kNotInKernel =
      "only views that are made in a kernel itself can reuse bytes; make both "
      "views there";
  Operation *kernel = buffers.getKernel(root);
  const Launch *launch =
      llvm::find_if(buffers.getLaunches(), [&](const Launch &candidate) {
        return candidate.kernel == kernel && candidate.isEntry;
      });
  if (launch == buffers.getLaunches().end())
    return kNotInKernel;
  const Timeline &timeline =
      timelines.try_emplace(kernel, kernel).first->second;

  std::array<ArrayRef<Value>, 2> views = {getGroup(root), getGroup(other)};
  std::array<Lifetime, 2> lifetimes = {Lifetime{kernel}, Lifetime{kernel}};
  for (auto [group, lifetime] : llvm::zip(views, lifetimes))
    for (Value member : group) {
      if (buffers.getKernel(member) != kernel)
        return kNotInKernel;
      if (Operation *user =
              addUses(buffers.getBuffer(member), timeline, lifetime))
        return llvm::formatv("it is not known when '{0}' is done with them; "
                             "give the views separate bytes",
                             user->getName());
    }
  if (!lifetimes[0].first || !lifetimes[1].first)
    return "";
  if (timeline.isBefore(lifetimes[1].first, lifetimes[0].first)) {
    std::swap(views[0], views[1]);
    std::swap(lifetimes[0], lifetimes[1]);
  }
  auto &[earlier, later] = lifetimes;
  // Views whose uses all lie in a loop count as made there, because it is
  // proved below that no iteration reads what an earlier one left.
  earlier.origin = earlier.first;
  later.origin = later.last;
  if (!timeline.areApart(earlier, later))
    return "no barrier separates all uses of one from all uses of the other; "
           "put a gpu.barrier between them (in a loop, also after the later "
           "one), or give them separate bytes";
  if (mayExitEarly(kernel, buffers))
    return "a thread may exit before it has written its part; remove the early "
           "exit, or give the views separate bytes";

  Operation *loop = timeline.findLoopAround(earlier.last, later.first);
  for (ArrayRef<Value> group : llvm::drop_begin(views, loop ? 0 : 1))
    if (std::string problem = checkCoverage(group, *launch, loop);
        !problem.empty())
      return llvm::formatv("{0} may read what {1} left: {2}",
                           llvm::is_contained(group, root) ? "it" : "the alias",
                           llvm::is_contained(group, root) ? "the alias" : "it",
                           problem);
  return "";
}

std::string PoolViews::collectPeers(memref::ViewOp view,
                                    SetVector<Value> &roots) {
  constexpr const char *kNeedsModule =
      "other functions may view its bytes; run the pass on the module";
  Value pool = view.getSource();
  if (!llvm::is_contained(buffers.getBuffer(pool).roots, pool))
    return "it is a view of a slice or a cast of its pool; view the pool "
           "itself, at a byte offset";
  if (!view.getType().hasStaticShape())
    return "its shape is dynamic; view it at its bound, and take a subview";
  std::optional<Placement> own = getPlacement(view);
  if (!own)
    return "its pool comes from elsewhere; allocate the pool in the kernel";
  if (!own->coincidesWith(*own))
    return llvm::formatv(
        "two of its offsets in its pool may be less than its {0} bytes apart; "
        "write the offset as a bounded index times a constant of at least {0}",
        own->bytes);
  if (own->stride && std::gcd(own->start, own->stride) % kMaxAccessBytes)
    return llvm::formatv("its offset in its pool is neither a constant nor a "
                         "multiple of {0} bytes; round the offset up",
                         kMaxAccessBytes);
  if (!own->pool && !buffers.getKernel(view) && !buffers.ownsSymbols())
    return kNeedsModule;

  for (auto [root, user] : findAliases(view, buffers)) {
    if (!root || !isa_and_present<memref::ViewOp, ViewOp>(root.getDefiningOp()))
      return isa<CallOpInterface>(user) && !buffers.ownsSymbols()
                 ? kNeedsModule
                 : llvm::formatv("'{0}' uses the bytes of its pool directly; "
                                 "access them through a view",
                                 user->getName())
                       .str();
    std::optional<Placement> other = getPlacement(root);
    if (other && own->isDisjointFrom(*other))
      continue;
    if (arePeers(view, root))
      roots.insert_range(buffers.getBuffer(root).roots);
    else if (std::string problem = checkReuse(view, root); !problem.empty())
      return "it may share its bytes with a live alias of another type or "
             "offset, and " +
             problem;
  }
  return "";
}

} // namespace mlir::swz

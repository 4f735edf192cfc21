//===- UnrollPlan.cpp - Which loops to unroll -----------------------------===//

#include "Transforms/Merging/UnrollPlan.h"

#include "Analysis/Effects.h"
#include "Analysis/Loops.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "swz-merge-accesses"

namespace mlir::swz {

/// A loop of up to this many iterations is fully unrolled. This is also the
/// most elements that one merged access can have.
static constexpr int64_t kMaxFullUnroll = 16;
/// The most ops that a nest of loops may become.
static constexpr int64_t kMaxOps = 4096;

namespace {

class Planner {
public:
  explicit Planner(MergeAnalysis &analysis)
      : analysis(analysis), sums(analysis.getSums()) {}

  SmallVector<Unrolling> plan(Operation *top);

private:
  struct Line {
    int64_t firstIteration;
    uint32_t slots = 0;
  };

  std::optional<Unrolling> describe(Operation *op);
  std::optional<int64_t>
  measure(const Unrolling &loop, SmallVector<Unrolling> &inner,
          function_ref<bool(const Unrolling &)> isUnrolled);
  SmallVector<Unrolling> planMerging(Unrolling loop);
  SmallVector<Unrolling> planAsked(const Unrolling &loop);
  void simulate(const Unrolling &loop, bool isOutermost);
  void simulate(Block &block);
  void note(const LineAccess &access);
  void reset();
  bool hasAccess(Operation *op) const;

  MergeAnalysis &analysis;
  IndexSums &sums;
  /// The ops that the loop at hand may become, given the copies of it that
  /// unrolling the loops around it makes.
  int64_t maxOps = kMaxOps;
  /// The inner loops that would be unrolled with the loop being simulated.
  DenseMap<Operation *, Unrolling> nested;
  using Lines = std::map<std::tuple<unsigned, int64_t, bool>, Line>;
  /// The lines that the current block has touched since its last fence.
  Lines lines;
  /// The number of accesses that share a line with an earlier access of the
  /// same iteration.
  int64_t joins = 0;
  int64_t iteration = 0;
  /// The most consecutive iterations that fill one line.
  int64_t span = 0;
  /// Whether a slot is accessed again in a later iteration.
  bool repeats = false;
};

} // namespace

static Block &getBody(Operation *loop) { return loop->getRegion(0).front(); }

/// Whether `op` can be duplicated: two copies mean the same as one that runs
/// twice. That may not hold for an allocation or a call.
static bool canRepeat(Operation *op) {
  return isBlockBarrier(op) ||
         isa<gpu::ShuffleOp, gpu::SubgroupReduceOp, NVVM::SyncWarpOp,
             memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op) ||
         !getEffects(op).isFence;
}

std::optional<Unrolling> Planner::describe(Operation *op) {
  // A loop with attributes is left alone, unless they all ask for unrolling.
  std::optional<Iterations> iterations = countIterations(op, sums);
  if (!iterations || !llvm::all_of(op->getDiscardableAttrs(), asksToUnroll))
    return std::nullopt;
  return Unrolling{op, iterations->count, iterations->step, iterations->count};
}

/// The number of ops in one iteration of `loop`, once the loops in it that
/// access shared memory and satisfy `isUnrolled` are unrolled. Those loops are
/// added to `inner`. There is no result if `loop` is too large, or cannot be
/// copied.
std::optional<int64_t>
Planner::measure(const Unrolling &loop, SmallVector<Unrolling> &inner,
                 function_ref<bool(const Unrolling &)> isUnrolled) {
  int64_t size = 0;
  for (Operation &op : getBody(loop.loop)) {
    int64_t own = 0;
    WalkResult walk = op.walk<WalkOrder::PreOrder>([&](Operation *part) {
      return ++own > maxOps || !canRepeat(part) ? WalkResult::interrupt()
                                                : WalkResult::advance();
    });
    if (walk.wasInterrupted())
      return std::nullopt;
    if (std::optional<Unrolling> child =
            hasAccess(&op) ? describe(&op) : std::nullopt;
        child && isUnrolled(*child)) {
      own = child->iterations *
            measure(*child, inner, isUnrolled).value_or(maxOps);
      inner.push_back(*child);
    }
    size += own;
    if (size > maxOps)
      return std::nullopt;
  }
  return size;
}

bool Planner::hasAccess(Operation *op) const {
  return op
      ->walk([&](Operation *part) {
        return analysis.getUse(part) ? WalkResult::interrupt()
                                     : WalkResult::advance();
      })
      .wasInterrupted();
}

void Planner::note(const LineAccess &access) {
  auto stored = lines.find({access.family, access.line, false});
  repeats |= stored != lines.end() &&
             stored->second.firstIteration != iteration &&
             stored->second.slots & access.getSlots();
  Line &line = lines
                   .try_emplace({access.family, access.line, access.isLoad},
                                Line{iteration})
                   .first->second;
  joins += line.slots && line.firstIteration == iteration;
  if (line.slots & access.getSlots())
    repeats |= line.firstIteration != iteration;
  else
    span = std::max(span, iteration - line.firstIteration + 1);
  line.slots |= access.getSlots();
}

void Planner::reset() {
  lines.clear();
  iteration = joins = 0;
  span = 1;
  repeats = false;
}

void Planner::simulate(Block &block) {
  for (Operation &op : block) {
    if (auto child = nested.find(&op); child != nested.end()) {
      simulate(child->second, /*isOutermost=*/false);
    } else if (std::optional<LineAccess> access = analysis.get(&op)) {
      note(*access);
    } else if (isa<scf::IfOp, affine::AffineIfOp>(op)) {
      // Accesses merge only within one block.
      for (Region &region : op.getRegions())
        for (Block &side : region) {
          Lines outer = std::exchange(lines, {});
          sums.enter(side);
          simulate(side);
          sums.enter(side);
          lines = std::move(outer);
        }
    } else if (!op.getNumRegions() && getEffects(&op).isFence) {
      lines.clear();
    }
  }
}

/// Works out the addresses in the first iterations of `loop`, changing no IR.
void Planner::simulate(const Unrolling &loop, bool isOutermost) {
  auto getSums = [&](ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) {
      return isNumber(value.getType()) ? sums.get(value) : BitSum();
    });
  };
  Block &body = getBody(loop.loop);
  BitSum inductionVar = sums.get(LoopBounds::getOfFor(loop.loop)->lower);
  SmallVector<BitSum> arguments =
      getSums(cast<LoopLikeOpInterface>(loop.loop).getInits());
  for (int64_t index = 0; index < loop.factor; ++index) {
    iteration = isOutermost ? index : iteration;
    arguments.insert(arguments.begin(), inductionVar);
    sums.enter(body, arguments);
    simulate(body);
    arguments = getSums(body.getTerminator()->getOperands());
    inductionVar = add(inductionVar, {{}, loop.step});
  }
  sums.enter(body);
}

/// The loops to unroll so that more accesses in `loop` merge, with `loop` last.
SmallVector<Unrolling> Planner::planMerging(Unrolling loop) {
  SmallVector<Unrolling> loops;
  std::optional<int64_t> size =
      measure(loop, loops, [](const Unrolling &child) {
        return child.iterations <= kMaxFullUnroll;
      });
  if (!size)
    return {};
  loop.factor = std::min({loop.iterations, kMaxFullUnroll, maxOps / *size});
  nested.clear();
  for (const Unrolling &child : loops)
    nested.try_emplace(child.loop, child);
  // Count the accesses that merge without unrolling, as a baseline.
  reset();
  simulate(getBody(loop.loop));
  int64_t joinsAnyway = joins * loop.factor;
  reset();
  simulate(loop, /*isOutermost=*/true);

  bool isWhole = loop.factor == loop.iterations;
  if (!isWhole)
    loop.factor = static_cast<int64_t>(llvm::PowerOf2Ceil(span));
  bool mergesMore = span > 1 || repeats || joins > joinsAnyway;
  if (isWhole ? !mergesMore : loop.factor == 1)
    return {};
  loops.push_back(loop);
  return loops;
}

/// If `loop` asks to be unrolled: the loops in it that do so too, and then
/// `loop`.
SmallVector<Unrolling> Planner::planAsked(const Unrolling &loop) {
  auto asks = [&](const Unrolling &each) {
    return each.iterations <= maxOps &&
           llvm::any_of(each.loop->getDiscardableAttrs(), asksToUnroll);
  };
  SmallVector<Unrolling> loops;
  if (!asks(loop) || !hasAccess(loop.loop) ||
      loop.iterations * measure(loop, loops, asks).value_or(maxOps + 1) >
          maxOps)
    return {};
  loops.push_back(loop);
  return loops;
}

SmallVector<Unrolling> Planner::plan(Operation *top) {
  DenseMap<Operation *, Unrolling> planned;
  top->walk<WalkOrder::PreOrder>([&](LoopLikeOpInterface op) {
    if (planned.contains(op))
      return;
    std::optional<Unrolling> loop = describe(op);
    if (!loop) {
      LDBG() << "keeping the loop at " << op.getLoc()
             << ": it has no constant trip count, or has attributes";
      return;
    }
    maxOps = kMaxOps;
    for (Operation *outer = op->getParentOp(); outer;
         outer = outer->getParentOp())
      if (auto found = planned.find(outer); found != planned.end())
        maxOps /= found->second.factor;
    SmallVector<Unrolling> loops = planMerging(*loop);
    if (loops.empty() || loops.back().factor < loop->iterations)
      if (SmallVector<Unrolling> asked = planAsked(*loop); !asked.empty())
        loops = asked;
    if (loops.empty()) {
      LDBG() << "keeping the loop at " << op.getLoc()
             << ": unrolling would merge no more accesses, or the loop is too "
                "large or has an op that cannot be copied";
      return;
    }
    LDBG() << "unrolling the loop at " << op.getLoc() << " by "
           << loops.back().factor << " of " << loop->iterations
           << " iterations, with " << loops.size() - 1 << " inner loops";
    for (const Unrolling &each : loops)
      planned.try_emplace(each.loop, each);
  });
  SmallVector<Unrolling> unrollings;
  top->walk([&](LoopLikeOpInterface op) {
    if (auto found = planned.find(op); found != planned.end())
      unrollings.push_back(found->second);
  });
  return unrollings;
}

SmallVector<Unrolling> planUnrolling(Operation *top, MergeAnalysis &analysis) {
  return Planner(analysis).plan(top);
}

} // namespace mlir::swz

#undef DEBUG_TYPE

//===- KernelWork.cpp - What a kernel does beside its shared accesses -----===//

#include "AutoLayout/KernelWork.h"

#include "Analysis/Effects.h"
#include "Analysis/Loops.h"
#include "AutoLayout/LiveWords.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

namespace mlir::swz {

bool isFullyUnrolled(Operation *loop) {
  // LLVM's limit for the size of a fully unrolled loop at -O3.
  constexpr int64_t kMaxUnrolledOps = 300;
  std::optional<int64_t> iterations = getTripCount(loop);
  if (!iterations)
    return false;
  if (llvm::any_of(loop->getDiscardableAttrs(), asksToUnroll))
    return true;
  int64_t ops = 0;
  return !loop->walk([&](Operation *) {
                ops += *iterations;
                return ops > kMaxUnrolledOps ? WalkResult::interrupt()
                                             : WalkResult::advance();
              })
              .wasInterrupted();
}

BlockRuns::BlockRuns(const TracedKernel &kernel)
    : kernel(kernel.launch.kernel),
      warps(static_cast<double>(llvm::divideCeil(
          llvm::product_of(kernel.launch.block.value_or(Dim3{1, 1, 1})),
          kWarpLanes))),
      runs(kernel.trace.blockRuns) {}

double BlockRuns::get(Block *block) {
  if (auto *known = runs.find(block); known != runs.end())
    return known->second;
  Operation *parent = block->getParentOp();
  double own = warps;
  if (parent != kernel && !isa<FunctionOpInterface>(parent)) {
    // As many as the interpreter gives a loop whose bounds come from data.
    constexpr int64_t kUsualIterations = 8;
    own = get(parent->getBlock());
    if (isa<LoopLikeOpInterface>(parent) && !isMappedLoop(parent))
      own *=
          static_cast<double>(getTripCount(parent).value_or(kUsualIterations));
  }
  return runs[block] = own;
}

/// Whether `op` only names, regroups or reinterprets what is in registers.
static bool isRenaming(Operation *op) {
  return op->hasTrait<OpTrait::ConstantLike>() ||
         op->hasTrait<OpTrait::IsTerminator>() ||
         isa<ViewLikeOpInterface, arith::IndexCastOp, arith::IndexCastUIOp,
             arith::TruncIOp, arith::BitcastOp, vector::ExtractOp,
             vector::InsertOp, vector::ExtractStridedSliceOp,
             vector::InsertStridedSliceOp, vector::FromElementsOp,
             vector::ToElementsOp, vector::BroadcastOp, vector::ShapeCastOp,
             vector::BitCastOp, memref::AllocaOp, memref::AllocOp,
             memref::GetGlobalOp>(op);
}

/// The instructions, for each register of its result, of an op that computes.
static double getLength(Operation *op) {
  constexpr double kRoutine = 10, kByConstant = 3;
  if (isa<arith::DivUIOp, arith::DivSIOp, arith::RemUIOp, arith::RemSIOp>(op)) {
    std::optional<int64_t> divisor = getConstantIntValue(op->getOperand(1));
    if (!divisor)
      return 2 * kRoutine;
    return llvm::isPowerOf2_64(*divisor) ? 1 : kByConstant;
  }
  bool isRoutine =
      isa<arith::DivFOp>(op) ||
      (op->getName().getDialectNamespace() == "math" &&
       !isa<math::FmaOp, math::AbsFOp, math::AbsIOp, math::CtPopOp>(op));
  // A tensor core takes as long as two instructions for each register it
  // writes.
  bool isMma = isa<nvgpu::MmaSyncOp, gpu::SubgroupMmaComputeOp>(op);
  return isRoutine ? kRoutine : 1 + isMma;
}

namespace {

class WorkCounter {
public:
  WorkCounter(const TracedKernel &kernel, const BufferAnalysis &buffers)
      : kernel(kernel.launch.kernel), buffers(buffers), runs(kernel) {}

  void count(Block &block);
  Work work;
  DenseSet<Operation *> addressOps;

private:
  /// How a value changes while a block runs.
  struct Variation {
    /// How often it is computed, leaving out the copies that unrolling makes.
    double runs = 0;
    /// Whether it differs between those copies.
    bool isUnrolled = false;
    /// Whether it differs between blocks of the grid.
    bool isPerBlock = false;
  };

  Variation combine(ValueRange values) const;

  void countArithmetic(Operation *op, double times);
  void countAccess(Operation *op, const Effects &effects, double times);

  Operation *kernel;
  const BufferAnalysis &buffers;
  BlockRuns runs;
  DenseMap<Value, Variation> variations;
  /// How often the innermost loop that stays rolled is run.
  double rolledRuns = runs.getWarps();
  /// Whether a load from global memory is under way that others can overlap.
  bool isLoading = false;
};

} // namespace

static bool isStepOfSum(Operation *op) {
  return isa<arith::AddIOp, arith::SubIOp, arith::IndexCastOp,
             arith::IndexCastUIOp, affine::AffineApplyOp,
             affine::AffineDelinearizeIndexOp, affine::AffineLinearizeIndexOp>(
             op) ||
         (isa<arith::MulIOp, arith::ShLIOp, arith::ShRUIOp, arith::ShRSIOp,
              arith::AndIOp, arith::DivUIOp, arith::RemUIOp>(op) &&
          getConstantIntValue(op->getOperand(1)));
}

DenseSet<Operation *> findAddressOps(Operation *function) {
  DenseSet<Operation *> found;
  auto isInAddress = [&](OpOperand &use) {
    Operation *user = use.getOwner();
    return found.contains(user) ||
           (use.get().getType().isIndex() &&
            llvm::any_of(user->getOperandTypes(), isShared) &&
            llvm::count_if(user->getOperandTypes(),
                           llvm::IsaPred<MemRefType>) == 1);
  };
  // In reverse, an op's users come before it.
  function->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (isStepOfSum(op) && llvm::all_of(op->getUses(), isInAddress))
      found.insert(op);
  });
  return found;
}

WorkCounter::Variation WorkCounter::combine(ValueRange values) const {
  Variation all;
  for (Value value : values) {
    Variation own = variations.lookup(value);
    std::optional<LaunchQuery> id = describeId(value);
    bool isBlockId = id && (id->kind == LaunchQuery::Kind::BlockId ||
                            id->kind == LaunchQuery::Kind::GlobalId);
    all = {std::max(all.runs, own.runs), all.isUnrolled || own.isUnrolled,
           all.isPerBlock || own.isPerBlock || isBlockId};
  }
  return all;
}

void WorkCounter::countArithmetic(Operation *op, double times) {
  Variation own = combine(op->getOperands());
  if (!op->getNumOperands() && !op->hasTrait<OpTrait::ConstantLike>())
    own.runs = runs.getWarps();
  // The constants of an unrolled loop pass through sums into immediate offsets.
  bool isLinear = isa<arith::AddIOp, arith::SubIOp, arith::MulIOp,
                      arith::ShLIOp, affine::AffineApplyOp>(op) ||
                  isRenaming(op);
  if (own.isUnrolled && own.runs > 0 && !isLinear)
    own = {times, /*isUnrolled=*/false, own.isPerBlock};
  own.runs = std::min(own.runs, times);
  for (Value result : op->getResults()) {
    variations[result] = own;
    double length = isRenaming(op) || addressOps.contains(op)
                        ? 0
                        : own.runs * getLength(op) *
                              static_cast<double>(std::max<int64_t>(
                                  countWords(result.getType()), 1));
    work.instructions += length;
    if (getElementTypeOrSelf(result).isIntOrIndex() &&
        !isa<nvgpu::MmaSyncOp>(op))
      work.integerInstructions += length;
  }
}

void WorkCounter::countAccess(Operation *op, const Effects &effects,
                              double times) {
  for (Value memory :
       llvm::concat<const Value>(effects.reads, effects.writes)) {
    auto type = dyn_cast<MemRefType>(memory.getType());
    Value root = type ? buffers.getRoot(memory) : Value();
    // A private array is kept in registers.
    if (!type || isShared(type) || isShared(root.getType()) ||
        isAttribution(root) || root.getDefiningOp<memref::AllocaOp>())
      continue;
    int64_t elements = 1;
    SmallVector<Value> address = {memory};
    llvm::copy_if(op->getOperands(), std::back_inserter(address),
                  [](Value operand) { return operand.getType().isIndex(); });
    for (OpOperand &use : op->getOpOperands())
      if (std::optional<Access> access = describeAccess(use))
        elements = access->elements;
    // An access leaves the loops that its address does not depend on.
    Variation own = combine(address);
    double distinct =
        std::min(times, std::max(own.runs, runs.getWarps()) *
                            (own.isUnrolled ? times / rolledRuns : 1));
    work.instructions += 2 * distinct;
    work.integerInstructions += distinct;
    // What all blocks read alike stays in the cache.
    if (!own.isPerBlock)
      continue;
    // The lanes are taken to access neighbouring elements.
    int64_t bytes =
        getElementBytes(type.getElementType()) * elements * kWarpLanes;
    work.sectors += distinct * static_cast<double>(bytes) / kSectorBytes;
    if (op->getNumResults() && !isa<nvgpu::DeviceAsyncCopyOp>(op) &&
        !std::exchange(isLoading, true))
      work.roundTrips += std::min(distinct, rolledRuns);
  }
}

void WorkCounter::count(Block &block) {
  double times = runs.get(&block);
  Operation *parent = block.getParentOp();
  bool isUnrolled = isFullyUnrolled(parent);
  llvm::SaveAndRestore outerRuns(rolledRuns);
  bool isPerBlock = combine(parent->getOperands()).isPerBlock ||
                    isMappedToBlocks(parent) ||
                    (isa<FunctionOpInterface>(parent) && parent != kernel);
  for (BlockArgument argument : block.getArguments())
    variations[argument] = {times, /*isUnrolled=*/false, isPerBlock};
  if (isUnrolled) {
    variations[block.getArgument(0)] = {0, true};
  } else if (isa<LoopLikeOpInterface>(parent)) {
    // An increment, a comparison and a branch.
    work.instructions += 3 * times;
    work.integerInstructions += 2 * times;
    rolledRuns = std::max(times, 1.0);
    isLoading = false;
  }

  for (Operation &op : block) {
    Effects effects = getEffects(&op);
    if (!op.getNumRegions() && effects.isEmpty()) {
      countArithmetic(&op, times);
      continue;
    }
    for (Value result : op.getResults())
      variations[result] = {times, /*isUnrolled=*/false,
                            combine(op.getOperands()).isPerBlock};
    countAccess(&op, effects, times);
    if (effects.isFence && !isRenaming(&op))
      work.instructions += times;
    if (isBlockBarrier(&op)) {
      work.barriers += times;
      isLoading = false;
    }
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        count(inner);
  }
}

Work countKernelWork(const TracedKernel &kernel, TracedModule &traced) {
  const BufferAnalysis &buffers = traced.getPlanner().getBuffers();
  WorkCounter counter(kernel, buffers);
  SymbolTableCollection symbols;
  for (Operation *function :
       getCallTree(kernel.launch.kernel, buffers.getTop(), symbols)) {
    counter.addressOps = findAddressOps(function);
    for (Block &block : function->getRegion(0))
      counter.count(block);
  }
  counter.work.liveWords = countLiveWords(kernel.launch.kernel);
  return counter.work;
}

} // namespace mlir::swz

//===- Copies.cpp - swz.copy as ordinary accesses -------------------------===//

#include "Transforms/Copies/Copies.h"

#include "Analysis/Assertions.h"
#include "Analysis/Effects.h"
#include "Analysis/Legality.h"
#include "Analysis/Uniformity.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "Transforms/Copies/Marks.h"
#include "Transforms/Copies/Versions.h"
#include "Transforms/Expansion/Expand.h"
#include "Transforms/Merging/Merge.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace mlir::swz {

/// The first architectures with `cp.async` and with `stmatrix`.
static constexpr int kAsyncArch = 80, kStMatrixArch = 90;

namespace {

/// What all the kernels that can run a copy have in common.
struct CopyContext {
  std::optional<Dim3> block;
  /// Whether one has groups of `cp.async` of its own. A synchronous copy cannot
  /// use the instruction then, since its wait would drain them.
  bool hasGroups = false;
};

struct PlannedCopy {
  CopyOperands operands;
  std::optional<Dim3> block;
  SmallVector<CopyVersion, 1> versions;
};

} // namespace

static DenseMap<Operation *, CopyContext>
findContexts(const BufferAnalysis &buffers) {
  DenseMap<Operation *, CopyContext> contexts;
  SymbolTableCollection symbols;
  for (const Launch &launch : buffers.getLaunches()) {
    SmallVector<CopyOp> copies;
    bool hasGroups = false;
    SetVector<Operation *> scopes;
    if (buffers.ownsSymbols())
      scopes = getReachableSymbols(
          launch.kernel,
          symbols.getSymbolTable(
              SymbolTable::getNearestSymbolTable(launch.kernel)));
    scopes.insert(launch.kernel);
    for (Operation *scope : scopes)
      scope->walk([&](Operation *op) {
        if (auto copy = dyn_cast<CopyOp>(op)) {
          copies.push_back(copy);
          hasGroups |= copy.getAsync();
        }
        hasGroups |= isa<CommitCopiesOp, WaitCopiesOp, NVVM::CpAsyncWaitGroupOp,
                         nvgpu::DeviceAsyncWaitOp>(op);
      });
    for (CopyOp copy : copies) {
      CopyContext &context =
          contexts.try_emplace(copy, CopyContext{launch.block}).first->second;
      if (context.block != launch.block)
        context.block.reset();
      context.hasGroups |= hasGroups;
    }
  }
  return contexts;
}

/// Whether `copy`, which no known kernel reaches, is meant for the host.
static bool isHostCode(CopyOp copy) {
  bool launches = false;
  getLaunchScope(copy)->walk([&](Operation *op) {
    launches |= isa<gpu::LaunchOp, gpu::LaunchFuncOp>(op);
  });
  return !isDeviceCode(copy) &&
         (launches || llvm::none_of(copy->getOperandTypes(), isShared));
}

static llvm::Error checkUniform(CopyOp copy, UniformityAnalysis &uniformity) {
  if (uniformity.getReach(copy) == Uniformity::Varying)
    return fail("all threads of the block must reach this copy, but a loop or "
                "a branch around it depends on the thread's id");
  for (Value operand : copy->getOperands())
    if (uniformity.get(operand, copy) == Uniformity::Varying)
      return fail("all threads of the block must give this copy the same "
                  "operands, but one is private or depends on the thread's id; "
                  "use memref.copy for a copy by one thread");
  return llvm::Error::success();
}

static CopyValues buildValues(IntBuilder &b, const PlannedCopy &planned) {
  const CopyOperands &copy = planned.operands;
  Type type = b.getI32Type();
  CopyValues values{0, 1};
  for (auto dim : {gpu::Dimension::x, gpu::Dimension::y, gpu::Dimension::z}) {
    Int size = planned.block ? (*planned.block)[static_cast<size_t>(dim)]
                             : b.wrap(gpu::BlockDimOp::create(b, dim)).to(type);
    if (size.is(1))
      continue;
    IntegerAttr bound;
    if (planned.block)
      bound = b.getIndexAttr(*size.getConstant());
    Int id = b.wrap(gpu::ThreadIdOp::create(b, dim, bound)).to(type);
    values.thread = values.thread + id * values.threads;
    values.threads = values.threads * size;
  }

  for (size_t side : {kTarget, kSource})
    for (auto [dim, group] : llvm::enumerate(copy.groups)) {
      int64_t whole = copy.proved.extents[dim];
      Int &result = values.extents[side].emplace_back(whole);
      if (side == kSource && !copy.proved.fills) {
        result = values.extents[kTarget][dim];
      } else if (copy.proved.sides[side].divisors[dim]) {
        OpFoldResult size = copy.extents[side][group.front()].size;
        if (!size)
          size = memref::getMixedSize(b, b.getLoc(), copy.get(side),
                                      group.front());
        int64_t bound = copy.extents[kTarget][group.front()].bound;
        result = b.wrap(getValueOrCreateConstantIndexOp(b, b.getLoc(), size));
        result = min(max(result, 0), bound).to(type) * (whole / bound);
      }
    }
  return values;
}

/// Puts a wait after `copy`, and if `sinks`, as late in its block as possible.
/// No access may touch the target before a barrier, so it can pass all others.
static void addWait(IntBuilder &b, Operation *copy, bool sinks) {
  auto stopAtFence = [](Operation *op) {
    return getEffects(op).isFence ? WalkResult::interrupt()
                                  : WalkResult::advance();
  };
  Operation *next = copy->getNextNode();
  while (sinks && !next->hasTrait<OpTrait::IsTerminator>() &&
         !next->walk(stopAtFence).wasInterrupted())
    next = next->getNextNode();
  if (auto wait = dyn_cast<WaitCopiesOp>(next); wait && !wait.getPending())
    return;
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(next);
  WaitCopiesOp::create(b, /*pending=*/IntegerAttr());
}

static ExpandedCopy expandPlannedCopy(IntRewriter &b,
                                      const PlannedCopy &planned,
                                      const CopyOptions &options) {
  const CopyOperands &copy = planned.operands;
  CopyOp op = copy.op;
  ExpandedCopy result{op.getLoc()};
  b.moveTo(op);
  if (!op.getAsync() && llvm::any_of(planned.versions, [](const auto &version) {
        return version.plan.isAsync;
      }))
    addWait(b, op, /*sinks=*/!options.addsMarks);
  if (options.addsMarks)
    markCopyStart(b, copy);
  CopyValues values = buildValues(b, planned);
  for (const CopyVersion &version : planned.versions) {
    std::string condition;
    Int holds = buildVersionTest(b, copy, values, version, condition);
    if (holds.is(0))
      continue;
    result.versions.push_back({condition,
                               describePlan(version.problem, version.plan),
                               version.plan.work});
    scf::IfOp choice;
    if (!holds.is(1)) {
      choice = scf::IfOp::create(b, holds.getValue(), /*withElseRegion=*/true);
      b.setInsertionPointToStart(choice.thenBlock());
    }
    emitCopy(b, copy, values, version.problem, version.plan);
    if (!choice)
      break;
    b.setInsertionPointToStart(choice.elseBlock());
  }
  b.moveTo(op);
  if (options.addsMarks)
    markCopyEnd(b);
  b.rewriter.eraseOp(op);
  return result;
}

/// Replaces a commit or a wait by upstream's ops. Those need a token, but a
/// group includes all earlier copies whatever its operands.
static void expandGroupOp(IntBuilder &b, Operation *op) {
  auto wait = dyn_cast<WaitCopiesOp>(op);
  Type type = nvgpu::DeviceAsyncTokenType::get(b.getContext());
  Value token = ub::PoisonOp::create(b, type);
  if (!wait || !wait.getPending())
    token = nvgpu::DeviceAsyncCreateGroupOp::create(b, type, token);
  if (wait)
    nvgpu::DeviceAsyncWaitOp::create(b, token, wait.getPendingAttr());
}

static llvm::Expected<PlannedCopy> describeCopy(CopyOp copy,
                                                CopyAnalysis &analysis,
                                                const CopyContext &context,
                                                const CopyOptions &options) {
  CopyProblem base;
  if (context.block) {
    if (llvm::Error error = getBlockSize(*context.block).takeError())
      return error;
    base.threads = llvm::product_of(*context.block);
  }
  base.allowsAsync = options.archVersion >= kAsyncArch &&
                     (copy.getAsync() || !context.hasGroups);
  base.prefersAsync = copy.getAsync();
  base.allowsLdMatrix = true;
  base.allowsStMatrix = options.archVersion >= kStMatrixArch;
  llvm::Expected<CopyOperands> operands = analysis.describe(copy, base);
  if (!operands)
    return operands.takeError();
  return PlannedCopy{std::move(*operands), context.block};
}

/// Checks `copies`, and describes them without their versions.
static llvm::Expected<std::vector<PlannedCopy>>
describeCopies(ArrayRef<CopyOp> copies, AccessPlanner &planner,
               const CopyOptions &options) {
  UniformityAnalysis uniformity(planner.getBuffers(), planner.getBits());
  CopyAnalysis analysis(planner);
  DenseMap<Operation *, CopyContext> contexts =
      findContexts(planner.getBuffers());
  std::vector<PlannedCopy> described;
  for (CopyOp copy : copies) {
    if (!contexts.contains(copy) && isHostCode(copy))
      return failAt(copy.getLoc(),
                    "this copy is in no kernel; use memref.copy on the host");
    if (llvm::Error error = checkUniform(copy, uniformity))
      return withLocation(std::move(error), copy.getLoc());
    llvm::Expected<PlannedCopy> next =
        describeCopy(copy, analysis, contexts.lookup(copy), options);
    if (!next)
      return withLocation(next.takeError(), copy.getLoc());
    described.push_back(std::move(*next));
  }
  return described;
}

/// Vectors run along a memref's last dimension. So if a copy's tile is stored
/// in another order, this transposes the tile. Returns whether the IR changed.
static bool transposeTiles(RewriterBase &rewriter, AccessPlanner &planner,
                           ArrayRef<CopyOp> copies, bool assertsFacts) {
  const BufferAnalysis &buffers = planner.getBuffers();
  DenseSet<const Buffer *> tiles;
  for (CopyOp copy : copies)
    for (Value side : {copy.getSource(), copy.getTarget()})
      if (isShared(side.getType()) &&
          !getStoredDimensions(planner.getLayout(side)).empty())
        tiles.insert(&buffers.getBuffer(side));
  if (tiles.empty())
    return false;
  expandCompoundOps(rewriter, buffers.getTop(), [&](OpOperand &use) {
    return tiles.contains(&buffers.getBuffer(use.get()));
  });
  transposeToStoredOrder(rewriter, buffers.getTop(), assertsFacts);
  return true;
}

llvm::Expected<SmallVector<ExpandedCopy>>
expandCopies(RewriterBase &rewriter, Operation *top,
             const CopyOptions &options) {
  SmallVector<CopyOp> copies;
  top->walk([&](CopyOp copy) { copies.push_back(copy); });
  SmallVector<ExpandedCopy> results;
  if (!copies.empty()) {
    if (llvm::Error error = checkEncodingsFit(top))
      return error;
    std::optional<AccessPlanner> planner(std::in_place, top);
    llvm::Expected<std::vector<PlannedCopy>> planned =
        describeCopies(copies, *planner, options);
    if (planned && !options.isPlain &&
        transposeTiles(rewriter, *planner, copies, options.assertsFacts))
      planned = describeCopies(copies, planner.emplace(top), options);
    if (!planned)
      return planned.takeError();
    IntRewriter b(rewriter);
    for (PlannedCopy &copy : *planned) {
      if (!copy.operands.groups.empty())
        copy.versions = planVersions(copy.operands, options);
      results.push_back(expandPlannedCopy(b, copy, options));
    }
  }
  top->walk([&](Operation *op) {
    if (!isa<CommitCopiesOp, WaitCopiesOp>(op))
      return;
    IntRewriter b(rewriter);
    b.moveTo(op);
    if (options.archVersion >= kAsyncArch)
      expandGroupOp(b, op);
    else if (options.addsMarks)
      markGroupOp(b, op);
    rewriter.eraseOp(op);
  });
  return results;
}

} // namespace mlir::swz

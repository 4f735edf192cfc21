//===- Inline.cpp - Inlining small functions so that accesses can merge ---===//
//
// Accesses merge only within one block, and never across a call. LLVM inlines
// small functions later, but can then no longer merge through an XOR. So a
// small callee is inlined here if it or its caller uses shared memory:
//
//     x = call @load(tile, t, 0)           x = tile[t, 0]
//     y = call @load(tile, t, 1)     =>    y = tile[t, 1]
//
// The inlined ops keep their locations, so reports name the callee's lines.
//
// Upstream's inliner does not fit. It refuses the ops of every dialect without
// an inliner interface, such as nvgpu, and it bypasses the caller's rewriter.
//
//===----------------------------------------------------------------------===//

#include "IR/MemRefs.h"
#include "Transforms/Expansion/Expand.h"
#include "Transforms/Merging/MergeAnalysis.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "swz-merge-accesses"

namespace mlir::swz {

/// The most ops in a function that is inlined, with those inlined into it.
static constexpr int64_t kMaxInlinedOps = 512;

namespace {

/// What a function or a kernel does, itself or in the callees that can be
/// inlined into it.
struct BodySummary {
  int64_t ops = 0;
  bool usesBuffers = false;
  bool canInline = false;
};

class HelperInliner {
public:
  HelperInliner(Operation *top, Buffers chosen)
      : buffers(top), chosen(chosen) {}

  /// Changes no IR. Each call comes after those in its callee.
  ArrayRef<std::pair<func::CallOp, func::FuncOp>> plan();

private:
  BodySummary summarize(Operation *scope, int depth = 0);

  BufferAnalysis buffers;
  Buffers chosen;
  SymbolTableCollection symbols;
  DenseMap<Operation *, BodySummary> summaries;
  /// The calls in each scope whose callees can be inlined, and the scopes with
  /// callees before their callers.
  llvm::MapVector<Operation *,
                  SmallVector<std::pair<func::CallOp, func::FuncOp>, 0>>
      calls;
  SmallVector<std::pair<func::CallOp, func::FuncOp>> planned;
};

} // namespace

static bool isFunctionOrKernel(Operation *op) {
  return isa<FunctionOpInterface>(op) || isMarkedKernel(op);
}

static bool isAffineAccess(Operation *op) {
  return isa<affine::AffineLoadOp, affine::AffineStoreOp>(op);
}

/// Whether a copy of `op` in a caller is valid and means the same.
static bool canMoveToCaller(Operation *op) {
  // Each copy of an allocation would take memory of its own.
  if (isFunctionOrKernel(op) || (isa<MemoryEffectOpInterface>(op) &&
                                 hasEffect<MemoryEffects::Allocate>(op)))
    return false;
  // What is an affine symbol in a function need not be one in its caller's
  // loop. Affine loads and stores are expanded when they are inlined.
  bool needsSymbols =
      isa_and_present<affine::AffineDialect>(op->getDialect()) &&
      !isAffineAccess(op) && (op->getNumRegions() || !isMemoryEffectFree(op));
  return !needsSymbols || llvm::all_of(op->getOperands(), [](Value operand) {
    return !operand.getType().isIndex() || matchPattern(operand, m_Constant());
  });
}

BodySummary HelperInliner::summarize(Operation *scope, int depth) {
  // A function that is being summarized cannot be inlined, so a recursive call
  // stays a call.
  constexpr int kMaxDepth = 32;
  auto [entry, isNew] = summaries.try_emplace(scope);
  if (!isNew || depth > kMaxDepth)
    return entry->second;
  auto function = dyn_cast<func::FuncOp>(scope);
  BodySummary summary;
  summary.canInline = function && function.getBody().hasOneBlock() &&
                      isa<func::ReturnOp>(function.front().back()) &&
                      !function.getNoInline() && !isMarkedKernel(scope);
  SmallVector<std::pair<func::CallOp, func::FuncOp>, 0> own;
  scope->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == scope)
      return WalkResult::advance();
    ++summary.ops;
    summary.canInline &= canMoveToCaller(op);
    if (isFunctionOrKernel(op))
      return WalkResult::skip();
    summary.usesBuffers |= llvm::any_of(op->getOperands(), [&](Value operand) {
      return isShared(operand.getType()) &&
             (chosen == Buffers::All || buffers.getBuffer(operand).isSwizzled);
    });
    auto call = dyn_cast<func::CallOp>(op);
    auto callee = call && !call.getNoInline()
                      ? symbols.lookupNearestSymbolFrom<func::FuncOp>(
                            op, call.getCalleeAttr())
                      : nullptr;
    summary.canInline &= callee != scope;
    if (BodySummary inner =
            callee ? summarize(callee, depth + 1) : BodySummary();
        inner.canInline) {
      summary.ops += inner.ops;
      summary.usesBuffers |= inner.usesBuffers;
      own.emplace_back(call, callee);
    }
    return WalkResult::advance();
  });
  summary.canInline &= summary.ops <= kMaxInlinedOps;
  calls[scope] = std::move(own);
  return summaries[scope] = summary;
}

ArrayRef<std::pair<func::CallOp, func::FuncOp>> HelperInliner::plan() {
  buffers.getTop()->walk([&](Operation *op) {
    if (isFunctionOrKernel(op))
      summarize(op);
  });
  // A function that goes into a user of shared memory takes its callees along.
  for (auto &[scope, own] : llvm::reverse(calls))
    if (summaries[scope].usesBuffers)
      for (auto [call, callee] : own) {
        summaries[callee].usesBuffers = true;
        planned.emplace_back(call, callee);
      }
  std::reverse(planned.begin(), planned.end());
  return planned;
}

static void inlineCall(RewriterBase &rewriter, func::CallOp call,
                       func::FuncOp callee) {
  LDBG() << "inlining @" << callee.getName() << " at " << call.getLoc();
  expandCompoundOps(rewriter, callee, [](OpOperand &use) {
    return isAffineAccess(use.getOwner());
  });
  IRMapping mapping;
  mapping.map(callee.getArguments(), call.getOperands());
  rewriter.setInsertionPoint(call);
  for (Operation &op : callee.front().without_terminator())
    rewriter.clone(op, mapping);
  rewriter.replaceOp(
      call,
      llvm::map_to_vector(callee.front().back().getOperands(),
                          [&](Value value) { return mapping.lookup(value); }));
}

void inlineHelpers(RewriterBase &rewriter, Operation *top, Buffers chosen) {
  // A function's callees may be changing on other threads.
  if (!top->hasTrait<OpTrait::SymbolTable>() ||
      !top->walk([](func::CallOp) { return WalkResult::interrupt(); })
           .wasInterrupted())
    return;
  HelperInliner inliner(top, chosen);
  SetVector<func::FuncOp> inlined;
  for (auto [call, callee] : inliner.plan()) {
    inlineCall(rewriter, call, callee);
    inlined.insert(callee);
  }
  SymbolTableCollection symbols;
  SymbolUserMap users(symbols, top);
  for (func::FuncOp callee : inlined)
    if (callee.isPrivate() && users.useEmpty(callee))
      rewriter.eraseOp(callee);
}

} // namespace mlir::swz

#undef DEBUG_TYPE

//===- Sink.cpp - From the host into a launch -----------------------------===//

#include "Transforms/PackSharedMemory/Sink.h"

#include "Analysis/Views.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

namespace {

/// An allocation on the host, and all that the host does with it.
struct HostBuffer {
  /// The allocation, then each view after its source.
  SetVector<Operation *> definitions;
  /// Deallocations and prefetches, which mean nothing for shared memory.
  SmallVector<Operation *> leftovers;
  /// A `gpu.launch` or a `gpu.launch_func`.
  Operation *launch = nullptr;
};

} // namespace

static std::optional<HostBuffer> follow(Operation *allocation) {
  HostBuffer buffer;
  buffer.definitions.insert(allocation);
  for (size_t next = 0; next < buffer.definitions.size(); ++next)
    for (Operation *user : buffer.definitions[next]->getUsers()) {
      Operation *launch = isa<gpu::LaunchFuncOp>(user)
                              ? user
                              : user->getParentOfType<gpu::LaunchOp>();
      if (launch && (!buffer.launch || buffer.launch == launch))
        buffer.launch = launch;
      else if (!launch && (isView(user) || isa<memref::ViewOp, ViewOp>(user)))
        buffer.definitions.insert(user);
      else if (!launch && isa<memref::DeallocOp, memref::PrefetchOp>(user))
        buffer.leftovers.push_back(user);
      else
        return std::nullopt;
    }
  return buffer.launch ? std::optional(buffer) : std::nullopt;
}

/// Erases the views that lead to nothing, which need not dominate the launch.
static void eraseUnused(RewriterBase &rewriter, HostBuffer &buffer) {
  for (Operation *op : std::exchange(buffer.leftovers, {}))
    rewriter.eraseOp(op);
  for (Operation *op : llvm::to_vector(llvm::reverse(buffer.definitions)))
    if (op->use_empty()) {
      buffer.definitions.remove(op);
      rewriter.eraseOp(op);
    }
}

/// The kernel that only `buffer`'s launch runs, if the buffer can be made
/// there.
static gpu::GPUFuncOp findOwnKernel(const HostBuffer &buffer, Operation *top) {
  auto launch = cast<gpu::LaunchFuncOp>(buffer.launch);
  auto kernel = SymbolTable::lookupNearestSymbolFrom<gpu::GPUFuncOp>(
      launch, launch.getKernel());
  if (!kernel || !top->isAncestor(kernel))
    return {};
  for (Operation *op : buffer.definitions)
    for (Value operand : op->getOperands())
      if (!buffer.definitions.contains(operand.getDefiningOp()) &&
          !matchPattern(operand, m_Constant()))
        return {};
  auto uses = SymbolTable::getSymbolUses(kernel, top);
  return uses && llvm::hasSingleElement(*uses) ? kernel : nullptr;
}

static void sinkIntoKernel(RewriterBase &rewriter, HostBuffer &buffer,
                           gpu::GPUFuncOp kernel) {
  rewriter.setInsertionPointToStart(&kernel.front());
  IRMapping copies;
  for (Operation *op : buffer.definitions) {
    for (Value operand : op->getOperands())
      if (!copies.contains(operand))
        rewriter.clone(*operand.getDefiningOp(), copies);
    rewriter.clone(*op, copies);
  }
  auto launch = cast<gpu::LaunchFuncOp>(buffer.launch);
  SmallVector<Type> types(kernel.getArgumentTypes());
  SmallVector<DictionaryAttr> attributes;
  kernel.getAllArgAttrs(attributes);
  for (unsigned index = types.size(); index-- > 0;) {
    Value operand = launch.getKernelOperand(index);
    if (!buffer.definitions.contains(operand.getDefiningOp()))
      continue;
    rewriter.replaceAllUsesWith(kernel.getArgument(index),
                                copies.lookup(operand));
    rewriter.modifyOpInPlace(
        launch, [&] { launch.getKernelOperandsMutable().erase(index); });
    kernel.front().eraseArgument(index);
    types.erase(types.begin() + index);
    attributes.erase(attributes.begin() + index);
  }
  rewriter.modifyOpInPlace(kernel, [&] {
    kernel.setFunctionType(rewriter.getFunctionType(types, {}));
    kernel.setAllArgAttrs(attributes);
  });
  eraseUnused(rewriter, buffer);
}

int64_t sinkAllocations(RewriterBase &rewriter, Operation *top) {
  SmallVector<Operation *> allocations;
  top->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<memref::AllocOp, memref::AllocaOp>(op) &&
        isShared(op->getResult(0).getType()))
      allocations.push_back(op);
    return isa<gpu::LaunchOp, gpu::GPUModuleOp>(op) ? WalkResult::skip()
                                                    : WalkResult::advance();
  });
  int64_t count = 0;
  for (Operation *allocation : llvm::reverse(allocations)) {
    std::optional<HostBuffer> buffer = follow(allocation);
    if (!buffer)
      continue;
    if (auto launch = dyn_cast<gpu::LaunchOp>(buffer->launch)) {
      eraseUnused(rewriter, *buffer);
      Block *body = &launch.getBody().front();
      for (Operation *op : llvm::reverse(buffer->definitions))
        rewriter.moveOpBefore(op, body, body->begin());
      ++count;
    } else if (gpu::GPUFuncOp kernel = findOwnKernel(*buffer, top)) {
      sinkIntoKernel(rewriter, *buffer, kernel);
      ++count;
    }
  }
  return count;
}

} // namespace mlir::swz

//===- EncodingGuard.cpp - Upstream passes that have no hook --------------===//

#include "Analysis/Buffers.h"
#include "IR/Diagnostics.h"
#include "IR/UpstreamHooks.h"
#include "Transforms/EncodeTensors/EncodeTensors.h"
#include "Transforms/Lower/Aliases.h"
#include "swz/Transforms/Passes.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::swz {

/// If `pass` is a conversion that never asks the dialect: the dialect whose ops
/// it takes, or "" for all.
static std::optional<StringRef> getConvertedDialect(StringRef pass) {
  return llvm::StringSwitch<std::optional<StringRef>>(pass)
      .Cases({"finalize-memref-to-llvm", "convert-memref-to-spirv",
              "convert-memref-to-emitc"},
             "memref")
      .Cases({"convert-vector-to-llvm", "convert-vector-to-spirv"}, "vector")
      .Cases({"convert-func-to-llvm", "convert-func-to-spirv"}, "func")
      .Case("convert-nvgpu-to-nvvm", "nvgpu")
      .Cases({"convert-gpu-to-spirv", "convert-gpu-to-llvm-spv"}, "")
      .Default(std::nullopt);
}

/// The first op of `dialect` under `top` that has to do with a swizzled buffer.
static Operation *findUnlowered(Operation *top, StringRef dialect) {
  auto find = [&](function_ref<bool(Operation *)> test) {
    Operation *found = nullptr;
    top->walk<WalkOrder::PreOrder>([&](Operation *op) {
      found = test(op) ? op : nullptr;
      return found ? WalkResult::interrupt() : WalkResult::advance();
    });
    return found;
  };
  if (!find(mentionsEncoding))
    return nullptr;
  BufferAnalysis buffers(top);
  return find([&](Operation *op) {
    return op->getName().getDialectNamespace().starts_with(dialect) &&
           (mentionsEncoding(op) ||
            llvm::any_of(op->getOperands(), [&](Value operand) {
              return isa<BaseMemRefType>(operand.getType()) &&
                     buffers.getBuffer(operand).isSwizzled;
            }));
  });
}

namespace {

struct EncodingGuard : PassInstrumentation {
  void runBeforePass(Pass *pass, Operation *top) override {
    if (!top->getContext()->getLoadedDialect<SwzDialect>())
      return;
    StringRef name = pass->getArgument();
    // A script can do what the other two do, without running them as passes.
    bool isScript = name == "transform-interpreter";
    IRRewriter rewriter(top->getContext());
    if (isScript || name == "gpu-eliminate-barriers")
      exposeAliases(rewriter, top);
    // It would merge two `tensor.empty`s. Errors can wait for bufferization.
    if (name == "cse")
      llvm::consumeError(encodeTensors(rewriter, top).takeError());
    if ((isScript || name == "one-shot-bufferize") &&
        failed(report(encodeTensors(rewriter, top).takeError(), top->getLoc())))
      signalPassFailure(pass);
    std::optional<StringRef> dialect = getConvertedDialect(name);
    if (Operation *op = dialect ? findUnlowered(top, *dialect) : nullptr) {
      emitUnloweredError(op);
      signalPassFailure(pass);
    }
  }
};

} // namespace

std::unique_ptr<PassInstrumentation> createEncodingGuard() {
  return std::make_unique<EncodingGuard>();
}

} // namespace mlir::swz

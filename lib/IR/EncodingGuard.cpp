//===- EncodingGuard.cpp - Failing a pass that loses an encoding ----------===//

#include "swz/IR/EncodingGuard.h"

#include "IR/Diagnostics.h"
#include "IR/UpstreamHooks.h"
#include "IR/Watch.h"
#include "mlir/IR/DialectInterface.h"

#include <mutex>

namespace mlir::swz {

/// The watches of one context, oldest first.
struct OpenWatches : DialectInterface::Base<OpenWatches> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OpenWatches)
  explicit OpenWatches(Dialect *dialect) : Base(dialect) {}

  std::mutex mutex;
  SmallVector<Watch *> watches;
};

std::unique_ptr<Watch> Watch::open(Operation *top, const Pass *pass) {
  auto *dialect = top->getContext()->getLoadedDialect<SwzDialect>();
  if (!dialect)
    return nullptr;
  OpenWatches &all = *dialect->getRegisteredInterface<OpenWatches>();
  if (std::scoped_lock lock(all.mutex);
      pass && llvm::any_of(all.watches, [&](const Watch *other) {
        return other->pass == pass && other->top == top;
      }))
    return nullptr;
  std::unique_ptr<Watch> watch(new Watch(all, top, pass));
  std::scoped_lock lock(all.mutex);
  all.watches.push_back(watch.get());
  return watch;
}

Watch::~Watch() {
  std::scoped_lock lock(all.mutex);
  llvm::erase(all.watches, this);
}

SmallVector<Watch *> Watch::getOuterWatches() {
  return llvm::filter_to_vector(all.watches, [&](const Watch *other) {
    return other != this && other->top->isAncestor(top);
  });
}

LogicalResult Watch::close() {
  if (std::scoped_lock lock(all.mutex);
      expected.isEmpty() && getOuterWatches().empty())
    return failure(hasFailedWithin);

  Census found(top, /*countsPlainIR=*/!expected.isEmpty());
  bool hasFailed = hasFailedWithin;
  if (pass && !hasFailed) {
    StringRef name = pass->getArgument();
    hasFailed = failed(
        report(findLoss(expected, found, name.empty() ? pass->getName() : name),
               top->getLoc()));
  }
  std::scoped_lock lock(all.mutex);
  for (Watch *outer : getOuterWatches()) {
    outer->expected.addChange(expected, found);
    outer->hasFailedWithin |= hasFailed;
  }
  return failure(hasFailed);
}

LayoutChange::LayoutChange(Operation *top) : watch(Watch::open(top, nullptr)) {}

LayoutChange::~LayoutChange() {
  if (watch)
    std::ignore = watch->close();
}

void guardEncodings(MLIRContext *context, MLIRContext::HandlerTy next) {
  context->registerActionHandler(
      [next = std::move(next)](function_ref<void()> run,
                               const tracing::Action &action) {
        const auto *execution = dyn_cast<PassExecutionAction>(&action);
        Operation *top = execution ? execution->getOp() : nullptr;
        std::unique_ptr<Watch> watch =
            top ? Watch::open(top, &execution->getPass()) : nullptr;
        if (next)
          next(run, action);
        else
          run();
        // The pass manager has read the pass's status by now, but has yet to
        // run the verifier.
        if (watch && failed(watch->close()))
          top->getContext()
              ->getLoadedDialect<SwzDialect>()
              ->getRefusedAttrHelper()
              .setAttr(top, UnitAttr::get(top->getContext()));
      });
}

void addEncodingGuard(SwzDialect &dialect) {
  dialect.addInterfaces<OpenWatches>();
  if (!dialect.getContext()->hasActionHandler())
    guardEncodings(dialect.getContext());
}

} // namespace mlir::swz

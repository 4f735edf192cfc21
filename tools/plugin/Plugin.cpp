//===- Plugin.cpp - swz as a plugin for mlir-opt --------------------------===//

#include "Version.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "swz/IR/SwzDialect.h"
#include "swz/Target/Compile.h"
#include "swz/Transforms/Passes.h"

using namespace mlir;

/// A plugin never sees the pass manager, but its context is told of each pass
/// as an action. A debugger that listens to those keeps its place.
static void installGuard(MLIRContext *context, swz::SwzDialect *) {
  if (context->hasActionHandler())
    return;
  context->registerActionHandler(
      [guard = std::shared_ptr(swz::createEncodingGuard())](
          function_ref<void()> run, const tracing::Action &action) {
        if (const auto *execution = dyn_cast<PassExecutionAction>(&action))
          guard->runBeforePass(const_cast<Pass *>(&execution->getPass()),
                               execution->getOp());
        run();
      });
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Swz", SWZ_VERSION,
          [](DialectRegistry *registry) {
            registry->insert<swz::SwzDialect>();
            registry->addExtension(installGuard);
            swz::registerTransformOps(*registry);
            swz::registerPassesAndPipelines();
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Swz", SWZ_VERSION,
          swz::registerPassesAndPipelines};
}

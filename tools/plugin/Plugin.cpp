//===- Plugin.cpp - swz as a plugin for mlir-opt --------------------------===//

#include "Version.h"
#include "mlir/Debug/CLOptionsSetup.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "swz/IR/EncodingGuard.h"
#include "swz/IR/SwzDialect.h"
#include "swz/Target/Compile.h"
#include "swz/Transforms/Passes.h"

using namespace mlir;

namespace {

/// What mlir-opt's flags for logging and debugging actions ask for. A context
/// has one action handler and does not give it back, so that handler is made
/// again in a context that only passes actions on.
struct Debugger {
  MLIRContext context{MLIRContext::Threading::DISABLED};
  tracing::InstallDebugHandler handler{
      context, tracing::DebugConfig::createFromCLOptions()};
};

} // namespace

/// A plugin never sees the pass manager, but its context is told of each pass
/// as an action.
static void installGuard(MLIRContext *context, swz::SwzDialect *) {
  swz::guardEncodings(
      context, [guard = std::shared_ptr(swz::createEncodingGuard()),
                debugger = std::make_shared<Debugger>()](
                   function_ref<void()> run, const tracing::Action &action) {
        if (const auto *execution = dyn_cast<PassExecutionAction>(&action))
          guard->runBeforePass(const_cast<Pass *>(&execution->getPass()),
                               execution->getOp());
        debugger->context.executeAction(run, action);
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

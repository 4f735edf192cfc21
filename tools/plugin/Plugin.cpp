//===- Plugin.cpp - swz as a plugin for mlir-opt --------------------------===//

#include "Version.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "swz/IR/SwzDialect.h"
#include "swz/Target/Compile.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Swz", SWZ_VERSION,
          [](DialectRegistry *registry) {
            registry->insert<swz::SwzDialect>();
            swz::registerPassesAndPipelines();
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Swz", SWZ_VERSION,
          swz::registerPassesAndPipelines};
}

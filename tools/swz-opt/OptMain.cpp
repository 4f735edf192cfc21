//===- OptMain.cpp - mlir-opt with the swz dialect and passes -------------===//

#include "OptMain.h"

#include "CrashGuard.h"
#include "DebugOnly.h"
#include "Input.h"
#include "Output.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "swz/IR/SwzDialect.h"
#include "swz/Target/Compile.h"
#include "swz/Transforms/Passes.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;

/// Registers the parts of swz that this build has.
static void registerSwz(DialectRegistry &registry) {
  registry.insert<swz::SwzDialect>();
#if SWZ_HAS_BACK_END
  swz::registerDialects(registry);
  swz::registerPassesAndPipelines();
#elif SWZ_CORE_ONLY
  swz::registerCorePasses();
#else
  swz::registerTransformOps(registry);
  swz::registerSwzPasses();
#endif
}

int swz::runOptTool(int argc, char **argv, DialectRegistry &registry) {
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllGPUToLLVMIRTranslations(registry);
  registerAllPasses();
  registerSwz(registry);
  swz::registerDebugOnlyFlag();

  auto [inputPath, outputPath] = registerAndParseCLIOptions(
      argc, argv, "mlir-opt with swizzled shared-memory layouts\n", registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(
        MlirOptMain(argc, argv, inputPath, outputPath, registry));

  config.setPassPipelineSetupFn([original = config](PassManager &pm) {
    pm.addInstrumentation(swz::createEncodingGuard());
    return original.setupPassPipeline(pm);
  });

  // Upstream's driver would truncate the output file before it has a result.
  llvm::InitLLVM init(argc, argv);
  swz::guardProcess();
  swz::FileContents input = swz::readSource(inputPath);
  if (!input)
    return swz::finish(input.takeError());
  if (llvm::Error error = swz::checkMayReplace(
          config.getDebugConfig().getLogActionsTo(), swz::FileKind::Other))
    return swz::finish(std::move(error));
  if (outputPath == "-") {
    LogicalResult result =
        MlirOptMain(llvm::outs(), std::move(*input), registry, config);
    llvm::outs().flush();
    std::error_code error = llvm::outs().error();
    llvm::outs().clear_error();
    return error ? swz::finish(
                       swz::fail("cannot write '-': {0}", error.message()))
                 : asMainReturnCode(result);
  }
  std::string output;
  llvm::raw_string_ostream os(output);
  if (failed(MlirOptMain(os, std::move(*input), registry, config)))
    return 1;
  return swz::finish(
      swz::writeFiles({{outputPath, {output}, swz::FileKind::Source}}));
}

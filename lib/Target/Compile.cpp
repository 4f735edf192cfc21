//===- Compile.cpp - From a module to code and a manifest -----------------===//

#include "swz/Target/Compile.h"

#include "IR/Diagnostics.h"
#include "Layout/Hardware.h"
#include "Target/KernelInfoAttr.h"
#include "Target/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "swz/Transforms/Passes.h"

namespace mlir::swz {

static FailureOr<CompiledModule>
compileCopy(ModuleOp module, const CompileOptions &options, bool skipsMerging) {
  MLIRContext *context = module.getContext();
  PassManager pm(context, ModuleOp::getOperationName());
  addNvvmPasses(pm, options, /*dropsHost=*/true, skipsMerging);
  pm.addNestedPass<gpu::GPUModuleOp>(createCheckConvertedPass());
  if (options.format != OutputFormat::Nvvm)
    pm.addPass(
        createSerializePass({options.arch, options.format, options.toolkit,
                             options.lowering == Lowering::Plain}));
  OwningOpRef<ModuleOp> copy = module.clone();
  if (failed(pm.run(*copy)))
    return failure();

  Operation *only = &copy->getBody()->front();
  if (auto binary = dyn_cast<gpu::BinaryOp>(only))
    return CompiledModule{
        cast<gpu::ObjectAttr>(binary.getObjects()[0]).getObject().str(),
        llvm::cantFail(Manifest::fromJson(
            binary->getAttrOfType<StringAttr>(kManifestAttrName)))};
  CompiledModule result{"",
                        {options.arch, llvm::cantFail(takeKernelInfos(
                                           cast<gpu::GPUModuleOp>(only)))}};
  (*copy)->setAttrs(DictionaryAttr::get(context));
  llvm::raw_string_ostream os(result.code);
  // Some of upstream's NVVM ops do not parse back from their custom form.
  OpPrintingFlags flags;
  if (options.keepsLocations)
    flags.enableDebugInfo().printGenericOpForm();
  copy->print(os, flags);
  return result;
}

/// The names of the buffers that are left to the automatic choice.
static SmallVector<std::string> listAutomatic(ModuleOp module,
                                              const CompileOptions &options) {
  SmallVector<std::string> names;
  for (const SharedBuffer &buffer : listSharedBuffers(module)) {
    auto given = llvm::find_if(options.layouts, [&](const NamedLayout &layout) {
      return layout.buffer == buffer.name;
    });
    if (given == options.layouts.end() ? options.autoSwizzle : given->isAuto())
      names.push_back(buffer.name);
  }
  return names;
}

LogicalResult applyLayoutOptions(ModuleOp module,
                                 const CompileOptions &options) {
  if (failed(setNamedLayouts(module, options.layouts, options.layoutKernel,
                             options.arch)))
    return failure();
  AutoSwizzlePassOptions choice;
  if (!options.layouts.empty())
    choice.onlyBuffers = listAutomatic(module, options);
  if (options.layouts.empty() ? !options.autoSwizzle
                              : choice.onlyBuffers.empty())
    return success();
  PassManager pm(module.getContext(), ModuleOp::getOperationName());
  // With an unlimited `keepBytes`, this pass packs nothing. It only moves the
  // host's shared allocations into their kernels.
  pm.addPass(createPackSharedMemoryPass({/*keepBytes=*/UINT_MAX}));
  llvm::append_range(choice.blockSize, options.blockSize);
  choice.maxPaddingBytes = options.maxPaddingBytes;
  choice.arch = options.arch;
  pm.addPass(createAutoSwizzlePass(choice));
  return pm.run(module);
}

FailureOr<CompiledModule> compile(ModuleOp module,
                                  const CompileOptions &options) {
  MLIRContext *context = module.getContext();
  if (failed(report(Arch::get(options.arch).takeError(),
                    UnknownLoc::get(context))))
    return failure();
  OwningOpRef<ModuleOp> chosen;
  if (options.autoSwizzle || !options.layouts.empty()) {
    chosen = module.clone();
    module = *chosen;
    if (failed(applyLayoutOptions(module, options)))
      return failure();
  }
  FailureOr<CompiledModule> result =
      compileCopy(module, options, /*skipsMerging=*/false);
  if (failed(result) || !options.keepsUnmerged ||
      options.lowering == Lowering::Plain)
    return result;

  // Compile again without merging. The first compilation has already emitted
  // the warnings and remarks.
  ScopedDiagnosticHandler quiet(context, [](Diagnostic &diagnostic) {
    return success(diagnostic.getSeverity() != DiagnosticSeverity::Error);
  });
  FailureOr<CompiledModule> unmerged =
      compileCopy(module, options, /*skipsMerging=*/true);
  if (failed(unmerged))
    return failure();
  if (unmerged->code != result->code)
    result->unmergedCode = std::move(unmerged->code);
  return result;
}

} // namespace mlir::swz

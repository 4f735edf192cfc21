//===- Compile.cpp - From a module to code and a manifest -----------------===//

#include "swz/Target/Compile.h"

#include "IR/Diagnostics.h"
#include "Target/Arch.h"
#include "Target/KernelInfoAttr.h"
#include "Target/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "swz/Transforms/Passes.h"

namespace mlir::swz {

FailureOr<CompiledModule> compile(ModuleOp module,
                                  const CompileOptions &options) {
  MLIRContext *context = module.getContext();
  if (failed(report(Arch::get(options.arch).takeError(),
                    UnknownLoc::get(context))))
    return failure();
  PassManager pm(context, ModuleOp::getOperationName());
  if (options.autoSwizzle) {
    // This only brings the host's allocations into their kernels.
    pm.addPass(createPackSharedMemoryPass({/*keepBytes=*/UINT_MAX}));
    AutoSwizzlePassOptions choice;
    llvm::append_range(choice.blockSize, options.blockSize);
    choice.maxPaddingBytes = options.maxPaddingBytes;
    pm.addPass(createAutoSwizzlePass(choice));
  }
  buildPipeline(pm, {options.arch, /*extractsKernels=*/true, options.format,
                     options.keepsLocations, options.mergesAccesses,
                     options.math, options.toolkit});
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

} // namespace mlir::swz

//===- Compile.cpp - From a module to code and a manifest -----------------===//

#include "swz/Target/Compile.h"

#include "Analysis/Buffers.h"
#include "Target/Stages.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Pass/PassManager.h"
#include "swz/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::swz {

/// Moves the symbols of all of `parts` into the first, renaming where they
/// clash.
static LogicalResult mergeModules(ArrayRef<gpu::GPUModuleOp> parts) {
  SymbolTable merged(parts.front());
  for (gpu::GPUModuleOp part : parts.drop_front()) {
    SymbolTable own(part);
    for (auto symbol :
         llvm::make_early_inc_range(part.getOps<SymbolOpInterface>())) {
      Operation *rival = merged.lookup(symbol.getNameAttr());
      if (rival && symbol.isDeclaration() && isa<FunctionOpInterface>(*symbol))
        own.erase(symbol);
      else if (rival && failed(own.renameToUnique(symbol, {&merged})))
        return failure();
    }
    for (Operation &op : llvm::make_early_inc_range(*part.getBody())) {
      op.remove();
      if (isa<SymbolOpInterface>(op))
        merged.insert(&op);
      else
        op.erase();
    }
  }
  return success();
}

static bool isPtxName(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) && name != "_" &&
         llvm::all_of(name, [](char c) {
           return llvm::isAlnum(c) || c == '_' || c == '$';
         });
}

static LogicalResult checkConverted(gpu::GPUModuleOp kernels) {
  WalkResult result =
      kernels.walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
        // A cast is only the trace of some other op that was left.
        if (op == kernels || isa<UnrealizedConversionCastOp>(op) ||
            isa_and_present<LLVM::LLVMDialect, NVVM::NVVMDialect>(
                op->getDialect()))
          return success();
        return emitError(op->getLoc())
               << "'" << op->getName() << "' cannot be compiled for a GPU";
      });
  return failure(result.wasInterrupted());
}

FailureOr<NvvmModule> compileToNvvm(ModuleOp module,
                                    const CompileOptions &options) {
  MLIRContext *context = module.getContext();
  llvm::Expected<Arch> arch = Arch::get(options.arch);
  if (!arch)
    return emitError(UnknownLoc::get(context))
           << llvm::toString(arch.takeError());

  NvvmModule result{module.clone(), {}, {options.arch}};
  PassManager host(context, ModuleOp::getOperationName());
  AutoSwizzlePassOptions choice;
  llvm::append_range(choice.blockSize, options.blockSize);
  if (options.autoSwizzle)
    host.addPass(createAutoSwizzlePass(choice));
  addHostPasses(host);
  if (failed(host.run(*result.module)))
    return failure();

  SmallVector<Launch> launches = findLaunches(*result.module);
  SmallVector<gpu::GPUModuleOp> parts;
  result.module->walk([&](gpu::GPUModuleOp part) { parts.push_back(part); });
  if (parts.empty())
    return emitError(module.getLoc())
           << "there is nothing to compile: no gpu.module and no gpu.launch";
  if (failed(mergeModules(parts)))
    return failure();
  result.kernels = parts.front();
  result.kernels->remove();
  result.module = ModuleOp::create(module.getLoc());
  result.module->push_back(result.kernels);

  BufferAnalysis buffers(result.kernels);
  for (const Launch &launch : launches) {
    FailureOr<KernelInfo> info = describeKernel(launch, buffers, *arch);
    if (failed(info))
      return failure();
    if (!isPtxName(info->name))
      return emitError(launch.kernel->getLoc())
             << "a kernel's name in PTX is made of letters, digits, '_' and "
                "'$'";
    result.manifest.kernels.push_back(*info);
  }

  PassManager device(context, gpu::GPUModuleOp::getOperationName());
  addDevicePasses(device, options.arch);
  if (failed(device.run(result.kernels)) ||
      failed(checkConverted(result.kernels)))
    return failure();
  return result;
}

FailureOr<CompiledModule> compile(ModuleOp module,
                                  const CompileOptions &options) {
  FailureOr<NvvmModule> nvvm = compileToNvvm(module, options);
  if (failed(nvvm))
    return failure();
  CompiledModule result{"", nvvm->manifest};
  if (options.format == OutputFormat::Nvvm) {
    llvm::raw_string_ostream(result.code) << *nvvm->module << '\n';
    return result;
  }
  llvm::Expected<std::string> code = emitCode(
      nvvm->kernels, llvm::cantFail(Arch::get(options.arch)), options.format);
  if (!code)
    return emitError(UnknownLoc::get(module.getContext()))
           << llvm::toString(code.takeError());
  result.code = std::move(*code);
  return result;
}

} // namespace mlir::swz

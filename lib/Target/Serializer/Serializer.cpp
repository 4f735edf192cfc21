//===- Serializer.cpp - From NVVM to LLVM IR, PTX and cubin ---------------===//
//
// Upstream's `ModuleToObject` translates, links, optimizes and writes PTX, with
// a hook at each step. Its NVVM subclass does not serve: that reports an error
// for a CUDA_HOME without libdevice even if the kernels need none, and leaves
// calls unresolved if there is no CUDA_HOME.
//
//===----------------------------------------------------------------------===//

#include "Target/Serializer/Serializer.h"

#include "IR/Diagnostics.h"
#include "Layout/Hardware.h"
#include "Target/Serializer/Assembler.h"
#include "Target/Serializer/CompareExchange.h"
#include "Target/Serializer/Indices/Indices.h"
#include "Target/Serializer/InlineForms.h"
#include "Target/Serializer/MaskedLoads.h"
#include "Target/Serializer/Names.h"
#include "Target/Serializer/Prefetch.h"
#include "Target/Serializer/PtxasBugs.h"
#include "Target/Serializer/WmmaLoads.h"
#include "Target/SharedBytes.h"
#include "mlir/Target/LLVM/ModuleToObject.h"
#include "mlir/Target/LLVM/NVVM/Utils.h"
#include "swz/IR/SwzDialect.h"
#include "swz/Target/Toolkit.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::swz {

namespace {

class Serializer : public LLVM::ModuleToObject {
public:
  Serializer(gpu::GPUModuleOp module, NVVM::NVVMTargetAttr target,
             OutputFormat format, StringRef toolkit, bool isPlain,
             MutableArrayRef<KernelInfo> kernels)
      : ModuleToObject(*module, target.getTriple(), target.getChip(),
                       target.getFeatures(), target.getO()),
        target(target), format(format), toolkit(toolkit), isPlain(isPlain),
        kernels(kernels) {}

private:
  using Libraries = SmallVector<std::unique_ptr<llvm::Module>>;

  void handleModulePreLink(llvm::Module &code) override;
  std::optional<Libraries> loadBitcodeFiles(llvm::Module &code) override;
  void handleModulePostLink(llvm::Module &code) override;
  LogicalResult optimizeModule(llvm::Module &code, int level) override;
  FailureOr<SmallVector<char, 0>> moduleToObject(llvm::Module &code) override;

  Location locate(const llvm::GlobalValue &symbol) {
    Operation *op = SymbolTable::lookupSymbolIn(&module, symbol.getName());
    return (op ? op : &module)->getLoc();
  }

  NVVM::NVVMTargetAttr target;
  OutputFormat format;
  StringRef toolkit;
  bool isPlain;
  MutableArrayRef<KernelInfo> kernels;
  /// LLVM's first error.
  std::string problem;
};

} // namespace

/// Without a handler, an error in LLVM ends the process.
void Serializer::handleModulePreLink(llvm::Module &code) {
  code.getContext().setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo *info, void *text) {
        llvm::raw_string_ostream os(*static_cast<std::string *>(text));
        llvm::DiagnosticPrinterRawOStream printer(os);
        if (info->getSeverity() == llvm::DS_Error && os.str().empty())
          info->print(printer);
      },
      &problem);
}

std::optional<Serializer::Libraries>
Serializer::loadBitcodeFiles(llvm::Module &code) {
  Libraries libraries;
  if (target.getLink() &&
      failed(loadBitcodeFilesFromList(code.getContext(),
                                      target.getLink().getValue(), libraries)))
    return std::nullopt;
  auto needed = llvm::find_if(code, [&](llvm::Function &function) {
    return function.isDeclaration() &&
           function.getName().starts_with("__nv_") &&
           llvm::none_of(libraries, [&](const auto &library) {
             return library->getFunction(function.getName());
           });
  });
  if (needed == code.end())
    return libraries;
  std::optional<std::string> path = findLibdevice(toolkit);
  if (!path) {
    emitError(locate(*needed))
        << "the kernel calls " << needed->getName()
        << " from CUDA's libdevice, which was not found; set CUDA_HOME";
    return std::nullopt;
  }
  if (!libraries.emplace_back(loadBitcodeFile(code.getContext(), *path)))
    return std::nullopt;
  return libraries;
}

/// libdevice asks whether square roots and divisions are to be rounded
/// correctly. nvcc says yes, but LLVM answers 0 to what it does not know.
void Serializer::handleModulePostLink(llvm::Module &code) {
  llvm::Function *reflect = code.getFunction("__nvvm_reflect");
  if (!reflect)
    return;
  for (llvm::User *user : llvm::make_early_inc_range(reflect->users())) {
    auto *call = dyn_cast<llvm::CallInst>(user);
    StringRef question;
    if (!call || call->arg_empty() ||
        !llvm::getConstantStringInfo(call->getArgOperand(0), question) ||
        !llvm::is_contained({"__CUDA_PREC_SQRT", "__CUDA_PREC_DIV"}, question))
      continue;
    call->replaceAllUsesWith(llvm::ConstantInt::get(call->getType(), 1));
    call->eraseFromParent();
  }
}

LogicalResult Serializer::optimizeModule(llvm::Module &code, int level) {
  if (!isPlain)
    prepareIndices(code);
  if (failed(ModuleToObject::optimizeModule(code, level)))
    return failure();
  if (!isPlain)
    simplifyIndices(code);
  fuseCompareExchanges(code);
  splitMaskedLoads(code);
  for (KernelInfo &kernel : kernels)
    if (const llvm::Function *function = code.getFunction(kernel.name))
      kernel.staticSharedBytes = countSharedBytes(*function);
  return success();
}

FailureOr<SmallVector<char, 0>> Serializer::moduleToObject(llvm::Module &code) {
  SmallVector<char, 0> object;
  if (format == OutputFormat::LlvmIr) {
    llvm::raw_svector_ostream(object) << code;
    return object;
  }
  for (llvm::GlobalValue &symbol : code.global_values())
    if (llvm::Error error = givePtxName(symbol))
      return report(std::move(error), locate(symbol));
  FailureOr<llvm::TargetMachine *> machine = getOrCreateTargetMachine();
  if (failed(machine))
    return failure();
  std::optional<Arch> arch = llvm::expectedToOptional(Arch::get(chip));
  if (arch)
    useInlineForms(code, *arch);
  FailureOr<SmallString<0>> ptx = translateModuleToISA(
      code, **machine, [&] { return emitError(module.getLoc()); });
  if (failed(ptx))
    return failure();
  if (!problem.empty())
    return emitError(module.getLoc())
           << "LLVM cannot compile the kernels: " << StringRef(problem).trim();
  // Prefetch sizes are added only from Hopper on. The PTX version that swz
  // writes for most older GPUs lacks them.
  constexpr int kHopper = 90;
  for (auto kernel : module.getRegion(0).getOps<LLVM::LLVMFuncOp>())
    if (kernel->hasAttr(SwzDialect::kPrefetchAttrName) && arch &&
        arch->version >= kHopper)
      addPrefetchSize(*ptx, kernel.getName());
  std::string result = avoidPtxasBugs(*ptx);
  if (failed(report(checkPtx(result, chip, toolkit, &module), module.getLoc())))
    return failure();
  if (format != OutputFormat::Ptx &&
      failed(report(assemble(result, chip, toolkit).moveInto(result),
                    module.getLoc())))
    return failure();
  object.assign(result.begin(), result.end());
  return object;
}

FailureOr<std::string> serialize(gpu::GPUModuleOp module,
                                 NVVM::NVVMTargetAttr target,
                                 OutputFormat format, StringRef toolkit,
                                 bool isPlain,
                                 MutableArrayRef<KernelInfo> kernels) {
  NVVM::SerializeGPUModuleBase::init();
  unwrapWmmaLoads(module);
  std::optional<SmallVector<char, 0>> object =
      Serializer(module, target, format, toolkit, isPlain, kernels).run();
  if (!object)
    return failure();
  return std::string(object->begin(), object->end());
}

} // namespace mlir::swz

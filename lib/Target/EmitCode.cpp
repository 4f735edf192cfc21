//===- EmitCode.cpp - From NVVM to LLVM IR, PTX and cubin -----------------===//
//
// Upstream's serializer would do, but it lets LLVM's diagnostics end the
// process and fails on a CUDA_HOME without libdevice even for kernels that need
// none.
//
//===----------------------------------------------------------------------===//

#include "Layout/Failure.h"
#include "Target/SharedArrays.h"
#include "Target/Stages.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using llvm::Error;
using llvm::Expected;
namespace fs = llvm::sys::fs;

namespace mlir::swz {

/// `relative` under CUDA_HOME or CUDA_PATH, beside the ptxas on the PATH, or in
/// one of `fallbacks`.
static std::optional<std::string>
findInToolkit(StringRef relative, ArrayRef<StringRef> fallbacks = {}) {
  SmallVector<std::string> roots;
  for (StringRef variable : {"CUDA_HOME", "CUDA_PATH"})
    if (auto root = llvm::sys::Process::GetEnv(variable))
      roots.push_back(*root);
  if (auto ptxas = llvm::sys::findProgramByName("ptxas"))
    roots.push_back(llvm::sys::path::parent_path(*ptxas).str() + "/..");
  roots.append(fallbacks.begin(), fallbacks.end());
  for (const std::string &root : roots)
    if (std::string path = root + "/" + relative.str(); fs::exists(path))
      return path;
  return std::nullopt;
}

static Error linkLibdevice(llvm::Module &module) {
  auto needed = llvm::find_if(module, [](llvm::Function &function) {
    return function.isDeclaration() && function.getName().starts_with("__nv_");
  });
  if (needed == module.end())
    return Error::success();
  std::optional<std::string> path = findInToolkit(
      "nvvm/libdevice/libdevice.10.bc", {"/usr/local/cuda", "/usr/lib/cuda"});
  if (!path)
    return fail(
        "the kernel calls {0} from CUDA's libdevice, which was not found; "
        "set CUDA_HOME",
        needed->getName());
  llvm::SMDiagnostic problem;
  auto library = llvm::getLazyIRFileModule(*path, problem, module.getContext());
  if (!library)
    return fail("cannot read {0}: {1}", *path, problem.getMessage());
  if (llvm::Linker::linkModules(module, std::move(library),
                                llvm::Linker::LinkOnlyNeeded))
    return fail("cannot link {0}", *path);
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && function.getName().starts_with("__nv_"))
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  return Error::success();
}

static Expected<std::string> assemble(StringRef ptx, const Arch &arch) {
  std::optional<std::string> ptxas = findInToolkit("bin/ptxas");
  if (auto onPath = llvm::sys::findProgramByName("ptxas"); onPath && !ptxas)
    ptxas = *onPath;
  if (!ptxas)
    return fail("a cubin needs ptxas, which is neither on the PATH nor in "
                "CUDA_HOME/bin");
  std::array<SmallString<128>, 3> paths;
  std::array<llvm::FileRemover, 3> removers;
  for (auto [path, remover] : llvm::zip(paths, removers)) {
    if (std::error_code error = fs::createTemporaryFile("swz", "", path))
      return fail("cannot create a temporary file: {0}", error.message());
    remover.setFile(path);
  }
  StringRef input = paths[0], output = paths[1], log = paths[2];
  if (Error error = llvm::writeToOutput(input, [&](raw_ostream &os) {
        os << ptx;
        return Error::success();
      }))
    return error;
  int status = llvm::sys::ExecuteAndWait(
      *ptxas, {*ptxas, "-arch", arch.name, input, "-o", output}, std::nullopt,
      {StringRef(), log, log});
  auto result = llvm::MemoryBuffer::getFile(status ? log : output);
  if (!result)
    return fail("cannot read the output of ptxas: {0}",
                result.getError().message());
  if (status)
    return fail("ptxas failed: {0}", (*result)->getBuffer().split('\n').first);
  return (*result)->getBuffer().str();
}

Expected<std::string> emitCode(gpu::GPUModuleOp kernels, const Arch &arch,
                               OutputFormat format) {
  [[maybe_unused]] static const bool isRegistered = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    return true;
  }();
  llvm::Triple triple("nvptx64-nvidia-cuda");
  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return fail("{0}", problem);
  std::unique_ptr<llvm::TargetMachine> machine(target->createTargetMachine(
      triple, arch.name, arch.features, {}, std::nullopt, std::nullopt,
      llvm::CodeGenOptLevel::Aggressive));

  llvm::LLVMContext context;
  context.setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo *info, void *text) {
        llvm::raw_string_ostream os(*static_cast<std::string *>(text));
        llvm::DiagnosticPrinterRawOStream printer(os);
        if (info->getSeverity() == llvm::DS_Error && os.str().empty())
          info->print(printer);
      },
      &problem);
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(kernels, context);
  if (!module)
    return fail("the kernels cannot be translated to LLVM IR");
  module->setTargetTriple(triple);
  module->setDataLayout(machine->createDataLayout());
  padSharedArrays(*module);
  if (Error error = linkLibdevice(*module))
    return error;
  if (Error error =
          makeOptimizingTransformer(3, 0, machine.get())(module.get()))
    return error;
  shareIndexScaling(*module);

  SmallString<0> code;
  llvm::raw_svector_ostream os(code);
  if (format == OutputFormat::LlvmIr) {
    module->print(os, nullptr);
    return code.str().str();
  }
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, os, nullptr,
                                   llvm::CodeGenFileType::AssemblyFile))
    return fail("this LLVM cannot write PTX");
  passes.run(*module);
  if (!problem.empty())
    return fail("LLVM cannot compile the kernels: {0}",
                StringRef(problem).trim());
  if (format == OutputFormat::Cubin)
    return assemble(code, arch);
  return code.str().str();
}

} // namespace mlir::swz

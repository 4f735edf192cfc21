//===- Compile.cpp - swz compile ------------------------------------------===//

#include "swz/Target/Compile.h"

#include "Command.h"

namespace mlir::swz {

llvm::Error compileFile(Command &command) {
  auto &input = command.addInput();
  auto &arch = command.add<std::string>(
      "arch", "sm_NN",
      "sm_75 or later, such as sm_90a or sm_100f (default: sm_90)",
      cl::init(CompileOptions().arch));
  auto &format = command.add<OutputFormat>(
      "emit", "format", "What to write", cl::init(OutputFormat::Ptx),
      cl::values(
          clEnumValN(OutputFormat::Ptx, "ptx", "PTX (default)"),
          clEnumValN(OutputFormat::Cubin, "cubin", "Machine code, by ptxas"),
          clEnumValN(OutputFormat::LlvmIr, "llvm", "Optimised LLVM IR"),
          clEnumValN(OutputFormat::Nvvm, "nvvm",
                     "MLIR in the LLVM and NVVM dialects")));
  auto &manifest = command.add<std::string>(
      "manifest", "file", "Also write how to launch the kernels, as JSON");
  CompileFlags compileFlags(command);
  auto &block = command.add<std::string>(
      "block", "X,Y,Z", "Threads, for --auto-swizzle, if the IR does not say");
  auto &output = command.addOutput();
  if (llvm::Error error = command.parse())
    return error;

  llvm::Expected<SmallVector<int64_t>> threads = parseSizes(block, 1, 3);
  if (!threads)
    return threads.takeError();
  auto module = command.readModule(input);
  if (!module)
    return module.takeError();
  CompileOptions options{arch, format};
  if (llvm::Error error = compileFlags.apply(options))
    return error;
  options.blockSize.assign(threads->begin(), threads->end());
  std::optional<CompiledModule> compiled = compile(**module, options);
  if (!compiled)
    return reported();
  std::string json = compiled->manifest.toJson();
  SmallVector<OutputFile> files = {{output, {compiled->code}}};
  if (!manifest.empty())
    files.push_back({manifest, {json}});
  return writeFiles(files);
}

} // namespace mlir::swz

//===- CompileCommands.h - compile_commands.json ----------------*- C++ -*-===//

#ifndef SWZ_TOOLS_COMMON_COMPILECOMMANDS_H
#define SWZ_TOOLS_COMMON_COMPILECOMMANDS_H

#include "Nvcc.h"

namespace mlir::swz {

struct CudaUnit {
  std::string path;
  NvccOptions nvcc;
};

/// The CUDA C++ files of the compilation database at `path`. Each has the flags
/// of its command that decide what its kernels are, and then those of `nvcc`.
/// Of the command's architectures it has one, which `rankArch` picks for
/// `nvcc.arch`.
llvm::Expected<std::vector<CudaUnit>>
readCompileCommands(llvm::StringRef path, const NvccOptions &nvcc);

} // namespace mlir::swz

#endif // SWZ_TOOLS_COMMON_COMPILECOMMANDS_H

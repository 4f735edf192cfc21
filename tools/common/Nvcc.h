//===- Nvcc.h - CUDA C++ as PTX ---------------------------------*- C++ -*-===//

#ifndef SWZ_TOOLS_COMMON_NVCC_H
#define SWZ_TOOLS_COMMON_NVCC_H

#include "Input.h"

#include <vector>

namespace mlir::swz {

inline bool isCudaSource(llvm::StringRef path) {
  return path.ends_with(".cu") || path.ends_with(".cuh");
}

/// Whether `text` has an `#include` or a `__global__`, as MLIR does not.
bool isCudaText(llvm::StringRef text);

/// How well code for `arch` stands in for code for `wanted`; lower is better.
/// `wanted` comes first, then earlier GPUs from the newest, then later ones.
unsigned rankArch(llvm::StringRef arch, llvm::StringRef wanted);

/// How to compile a file of CUDA C++.
struct NvccOptions {
  std::vector<std::string> flags;
  /// A folder to find nvcc in, unless the environment names one that has it.
  std::string toolkit;
  /// The folder that paths in `flags` start from, if not the current one.
  std::string directory;
  /// The GPU, unless `flags` name one.
  std::string arch = "sm_90";
  /// How many files to compile at once, or 0 for as many as there are cores.
  unsigned jobs = 0;
};

/// Runs `nvcc` on the file `path`, and returns its PTX with line information.
/// What nvcc has to say goes to standard error.
FileContents compileCuda(llvm::StringRef path, const NvccOptions &options);

/// The same for `text`, whose name the line information has. Once that has
/// succeeded, `inspect` gets the temporary file, and the options for it.
FileContents compileCudaText(
    llvm::MemoryBufferRef text, NvccOptions options,
    llvm::function_ref<void(llvm::StringRef, const NvccOptions &)> inspect);

/// The output of `nvcc` with the flags `step`. It prints nothing: a failure has
/// nvcc's first error.
FileContents runNvcc(llvm::StringRef path, const NvccOptions &options,
                     llvm::ArrayRef<llvm::StringRef> step);

} // namespace mlir::swz

#endif // SWZ_TOOLS_COMMON_NVCC_H

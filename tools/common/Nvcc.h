//===- Nvcc.h - CUDA C++ as PTX ---------------------------------*- C++ -*-===//

#ifndef SWZ_TOOLS_COMMON_NVCC_H
#define SWZ_TOOLS_COMMON_NVCC_H

#include "Input.h"

namespace mlir::swz {

inline bool isCudaSource(llvm::StringRef path) {
  return path.ends_with(".cu") || path.ends_with(".cuh");
}

/// Runs `nvcc` on the file `path` with `flags`, and returns its PTX with line
/// information. What nvcc has to say goes to standard error. `toolkit` is a
/// folder to find nvcc in, unless the environment names one that has it.
FileContents compileCuda(llvm::StringRef path,
                         llvm::ArrayRef<const char *> flags,
                         llvm::StringRef toolkit = {});

} // namespace mlir::swz

#endif // SWZ_TOOLS_COMMON_NVCC_H

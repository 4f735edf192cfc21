//===- KernelFile.h - The report on any kind of file ------------*- C++ -*-===//

#ifndef SWZ_TOOLS_COMMON_KERNELFILE_H
#define SWZ_TOOLS_COMMON_KERNELFILE_H

#include "Nvcc.h"
#include "Session.h"

namespace mlir::swz {

/// The report on the kernels in the file at `path`, of any kind that `swz
/// conflicts` reads. `nvcc` is for CUDA C++, and `layouts` is for MLIR.
llvm::Expected<ConflictReport> countFile(Session &session, StringRef path,
                                         const NvccOptions &nvcc,
                                         const ConflictOptions &options,
                                         const CompileOptions &layouts);

} // namespace mlir::swz

#endif // SWZ_TOOLS_COMMON_KERNELFILE_H

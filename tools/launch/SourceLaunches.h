//===- SourceLaunches.h - The launches in a file of CUDA C++ ----*- C++ -*-===//

#ifndef SWZ_TOOLS_LAUNCH_SOURCELAUNCHES_H
#define SWZ_TOOLS_LAUNCH_SOURCELAUNCHES_H

#include "Nvcc.h"
#include "swz/Conflicts/KernelLaunch.h"

namespace mlir::swz {

/// What is constant in each `<<<>>>` of the file `path`, as the host compiler
/// sees it. No code of that file runs.
llvm::Expected<std::vector<KernelLaunch>>
findSourceLaunches(llvm::StringRef path, const NvccOptions &options);

} // namespace mlir::swz

#endif // SWZ_TOOLS_LAUNCH_SOURCELAUNCHES_H

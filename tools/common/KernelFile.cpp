//===- KernelFile.cpp - The report on any kind of file --------------------===//

#include "KernelFile.h"

using llvm::Expected;

namespace mlir::swz {

static Expected<ConflictReport> countCuda(Session &session, StringRef path,
                                          const NvccOptions &nvcc,
                                          const ConflictOptions &options,
                                          const CompileOptions &layouts) {
  FileContents ptx = compileCuda(path, nvcc);
  if (!ptx)
    return ptx.takeError();
  return session.countConflicts(std::move(*ptx), path, options, layouts);
}

Expected<ConflictReport> countFile(Session &session, StringRef path,
                                   const NvccOptions &nvcc,
                                   const ConflictOptions &options,
                                   const CompileOptions &layouts) {
  if (nvcc.isForAnySuffix || isCudaSource(path))
    return countCuda(session, path, nvcc, options, layouts);
  FileContents contents = readSource(path);
  if (!contents)
    return contents.takeError();
  return session.countConflicts(std::move(*contents), path, options, layouts);
}

} // namespace mlir::swz

//===- SampleFlags.h - The launch that a report counts ----------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_SAMPLEFLAGS_H
#define SWZ_TOOLS_SWZ_SAMPLEFLAGS_H

#include "Command.h"

namespace mlir::swz {

/// The flags of `swz conflicts` that name a kernel and describe its launch.
class SampleFlags {
public:
  explicit SampleFlags(Command &command);
  llvm::Error apply(ConflictOptions &options) const;

private:
  cl::opt<std::string> &block, &grid, &kernel;
  cl::list<std::string> &arguments;
  cl::opt<unsigned> &sharedBytes;
};

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_SAMPLEFLAGS_H

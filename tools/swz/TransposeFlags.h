//===- TransposeFlags.h - A transpose's options as flags --------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_TRANSPOSEFLAGS_H
#define SWZ_TOOLS_SWZ_TRANSPOSEFLAGS_H

#include "Command.h"
#include "swz/Kernels/Transpose.h"

namespace mlir::swz {

/// The flags that say what to transpose.
class TransposeFlags {
public:
  explicit TransposeFlags(Command &command);
  llvm::Expected<TransposeOptions> get() const;

private:
  Command &command;
  cl::opt<int64_t> &rows, &cols, &batch;
  cl::opt<std::string> &type;
};

/// The flags of `swz gen transpose` that say how complete `options` do it.
std::string formatTuningFlags(const TransposeOptions &options);

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_TRANSPOSEFLAGS_H

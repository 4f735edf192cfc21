//===- LaunchFlags.h - Which kernel to launch, and how ----------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_LAUNCHFLAGS_H
#define SWZ_TOOLS_SWZ_LAUNCHFLAGS_H

#include "Command.h"
#include "swz/Runtime/Device.h"

namespace mlir::swz {

/// `--kernel`, and the sizes that the IR may leave unstated.
class LaunchFlags {
public:
  explicit LaunchFlags(Command &command);

  /// Empty if the flag is not given.
  llvm::Expected<std::vector<unsigned>> getBlockSize() const;
  llvm::Expected<const KernelInfo &> findKernel(const Manifest &manifest) const;

  /// A launch of `kernel`, still without arguments.
  llvm::Expected<Invocation> getInvocation(const KernelInfo &kernel) const;

private:
  cl::opt<std::string> &name, &grid, &block, &cluster;
  cl::opt<unsigned> &shared;
};

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_LAUNCHFLAGS_H

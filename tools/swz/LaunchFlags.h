//===- LaunchFlags.h - Which kernel to launch, and how ----------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_LAUNCHFLAGS_H
#define SWZ_TOOLS_SWZ_LAUNCHFLAGS_H

#include "Command.h"
#include "swz/Runtime/Device.h"

namespace mlir::swz {

/// Which kernel to launch, and the sizes that its IR may leave unstated. What
/// the user has not given is empty.
struct LaunchOptions {
  std::string kernel;
  /// Up to three sizes each.
  SmallVector<int64_t> grid, block, cluster;
  std::optional<int64_t> dynamicSharedBytes;

  llvm::Expected<const KernelInfo &> findKernel(const Manifest &manifest) const;

  /// A launch of the kernel `info`, still without arguments.
  llvm::Expected<Invocation> getInvocation(const KernelInfo &info) const;
};

class LaunchFlags {
public:
  explicit LaunchFlags(Command &command);
  llvm::Expected<LaunchOptions> get() const;

private:
  cl::opt<std::string> &name, &grid, &block, &cluster;
  cl::opt<unsigned> &shared;
};

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_LAUNCHFLAGS_H

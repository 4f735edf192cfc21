//===- Launches.h - Which launches of a kernel to count ---------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_IMPORT_LAUNCHES_H
#define SWZ_LIB_CONFLICTS_IMPORT_LAUNCHES_H

#include "Conflicts/Import/Import.h"

namespace mlir::swz {

namespace ptx {

struct Function;

/// The arguments of `options` that apply to each of `kernels`, by index and
/// offset. It is an error if one applies to none.
llvm::Expected<std::vector<std::vector<ArgumentValue>>>
resolveArguments(const File &file, ArrayRef<const Function *> kernels,
                 const ConflictOptions &options);

} // namespace ptx

/// The launches of `kernel` in `options`, or one about which nothing is known.
/// The other options and the kernel's directives override what a launch says.
std::vector<KernelLaunch> chooseLaunches(const ImportedKernel &kernel,
                                         const ConflictOptions &options);

/// The block that `.maxntid` suggests, unless that cannot be the kernel's.
std::vector<int64_t> guessBlock(const ImportedKernel &kernel);

/// The origin and the grid of `launch`, and the arguments that the accesses of
/// `kernel` depend on. Empty if only the user has described the launch.
std::string describeLaunch(const KernelLaunch &launch,
                           const ImportedKernel &kernel);

/// Says that no parameter is called `wanted`, and which `names` there are.
std::string describeUnknownName(StringRef wanted, ArrayRef<std::string> names);

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_IMPORT_LAUNCHES_H

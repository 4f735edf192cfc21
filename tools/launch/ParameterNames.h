//===- ParameterNames.h - The names of kernels' parameters ------*- C++ -*-===//

#ifndef SWZ_TOOLS_LAUNCH_PARAMETERNAMES_H
#define SWZ_TOOLS_LAUNCH_PARAMETERNAMES_H

#include "swz/Conflicts/KernelLaunch.h"

namespace mlir::swz {

/// The integers and pointers among the parameters of each function in `ptx`,
/// from the debug information that the flag `-G` adds to it.
std::vector<NamedField> readParameterNames(llvm::StringRef ptx);

} // namespace mlir::swz

#endif // SWZ_TOOLS_LAUNCH_PARAMETERNAMES_H

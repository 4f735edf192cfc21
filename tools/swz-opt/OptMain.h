//===- OptMain.h - The swz-opt command as a function ------------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_OPT_OPTMAIN_H
#define SWZ_TOOLS_SWZ_OPT_OPTMAIN_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::swz {

/// All of `main`, for the executable and for the Python package's script. It
/// adds upstream's dialects and swz's to `registry`.
int runOptTool(int argc, char **argv, DialectRegistry &registry);

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_OPT_OPTMAIN_H

//===- Assembler.h - Running ptxas on what swz writes -----------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_ASSEMBLER_H
#define SWZ_LIB_TARGET_SERIALIZER_ASSEMBLER_H

#include "mlir/IR/Operation.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

/// Has `ptxas` read `ptx`, which was compiled from `module`. Raises its version
/// as far as `ptxas` asks; any other complaint is an error in `module`. Does
/// nothing if there is no `ptxas` that knows this GPU and this version.
llvm::Error checkPtx(std::string &ptx, StringRef arch, StringRef toolkit,
                     Operation *module);

/// Runs `ptxas`, and returns the cubin.
llvm::Expected<std::string> assemble(StringRef ptx, StringRef arch,
                                     StringRef toolkit);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_SERIALIZER_ASSEMBLER_H

//===- Toolkit.h - What swz uses of the CUDA toolkit ------------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_TOOLKIT_H
#define SWZ_LIB_TARGET_SERIALIZER_TOOLKIT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

/// The path of libdevice's bitcode, if there is one.
std::optional<std::string> findLibdevice(llvm::StringRef toolkit);

/// Runs `ptxas`, and returns the cubin.
llvm::Expected<std::string> assemble(llvm::StringRef ptx, llvm::StringRef arch,
                                     llvm::StringRef toolkit);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_SERIALIZER_TOOLKIT_H

//===- Toolkit.h - What swz uses of the CUDA toolkit ------------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_TOOLKIT_H
#define SWZ_LIB_TARGET_SERIALIZER_TOOLKIT_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace mlir::swz {

/// The path of libdevice's bitcode, if there is one.
std::optional<std::string> findLibdevice(llvm::StringRef toolkit);

/// The path of `ptxas`, if there is one.
std::optional<std::string> findPtxas(llvm::StringRef toolkit);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_SERIALIZER_TOOLKIT_H

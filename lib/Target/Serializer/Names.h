//===- Names.h - Symbols that PTX can spell ---------------------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_NAMES_H
#define SWZ_LIB_TARGET_SERIALIZER_NAMES_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace llvm {
class GlobalValue;
} // namespace llvm

namespace mlir::swz {

/// Refuses `name` unless PTX has it as an identifier. `owner` is for the
/// message, as in "a kernel's".
llvm::Error checkPtxName(llvm::StringRef owner, llvm::StringRef name);

/// Renames `symbol` if PTX cannot spell it, as with `@tile.load`. That is an
/// error for those that others find by name: kernels and external symbols.
llvm::Error givePtxName(llvm::GlobalValue &symbol);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_SERIALIZER_NAMES_H

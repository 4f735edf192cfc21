//===- Indices.h - Cheaper index arithmetic in LLVM IR ----------*- C++ -*-===//
//
// MLIR's `index` has 64 bits, and a GPU's registers have 32. These rewrites
// work on LLVM IR, because most of them need the constants that only unrolling
// reveals, and because LLVM's optimizer would undo them.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_INDICES_INDICES_H
#define SWZ_LIB_TARGET_SERIALIZER_INDICES_INDICES_H

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::swz {

/// To run before the optimizer. Expands the divisions of small numbers, and
/// asks for some short loops to be unrolled.
void prepareIndices(llvm::Module &module);

/// To run after the optimizer. Narrows integers to 32 bits where their ranges
/// allow it, and rebuilds global and shared addresses from 32-bit offsets.
void simplifyIndices(llvm::Module &module);

/// The name of a function attribute whose value is a number of bytes. It says
/// that every access through pointer `parameter` is within that many bytes of
/// the pointer.
inline std::string getArrayBytesAttrName(unsigned parameter) {
  return "swz-array-bytes-" + std::to_string(parameter);
}

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_SERIALIZER_INDICES_INDICES_H

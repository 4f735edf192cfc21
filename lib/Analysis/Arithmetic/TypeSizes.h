//===- TypeSizes.h - LLVM's types in a GPU's memory -------------*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_ARITHMETIC_TYPESIZES_H
#define SWZ_LIB_ANALYSIS_ARITHMETIC_TYPESIZES_H

#include "mlir/IR/Types.h"

namespace mlir::swz {

/// MLIR's default layout aligns `i64` to 4 bytes, but NVPTX aligns every scalar
/// and vector to its size.
struct TypeSize {
  int64_t bytes = 0, alignment = 1;

  /// The size includes the padding between array elements of `type`. An unsized
  /// type has no bytes.
  static TypeSize get(Type type);

  /// Appends `fields` as a struct would. Returns the offset of the last field.
  int64_t append(ArrayRef<Type> fields, bool isPacked);
};

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_ARITHMETIC_TYPESIZES_H

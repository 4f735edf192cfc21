//===- Declaration.h - A shared array as its source declares it -*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_ARRAYS_DECLARATION_H
#define SWZ_LIB_AUTOLAYOUT_ARRAYS_DECLARATION_H

#include "AutoLayout/Arrays/SourceText.h"
#include "mlir/IR/Location.h"

namespace mlir::swz {

/// `__shared__ float tile[ROWS][COLUMNS + 1]`, in CUDA C++.
struct ArrayDeclaration {
  const SourceToken *name;
  /// Such as "float", and its size, which is 0 if it is unknown.
  std::string type;
  int64_t elementBytes = 0;
  /// The expression in each pair of brackets.
  SmallVector<SourceTokens, 2> extents;
  /// The expression for the distance between rows, if there is one: the last
  /// extent, or a factor of the only one. `row` is its value, or 0.
  SourceTokens pitch;
  int64_t row = 0;
};

/// The subscripts that follow `name`.
SmallVector<SourceTokens, 2> getSubscripts(const SourceToken &name);

/// The uses of the array's name that may reach past one element, and so depend
/// on its pitch: a cast, a row, an address, its size, or `tile[0][i]` on a line
/// that `mayLeaveFirstRow`.
SmallVector<const SourceToken *>
findIndirectUses(const ArrayDeclaration &declaration,
                 function_ref<bool(unsigned line)> mayLeaveFirstRow);

/// The declaration of the array `name`, which has `bytes`, or 0 if its size is
/// dynamic or not known. `accesses` are the locations of its accesses in the
/// kernel `kernelName`, whose template arguments become bindings of `sources`.
std::optional<ArrayDeclaration> findDeclaration(SourceTexts &sources,
                                                StringRef name, int64_t bytes,
                                                ArrayRef<Location> accesses,
                                                StringRef kernelName);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_ARRAYS_DECLARATION_H

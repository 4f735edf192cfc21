//===- MatrixUses.h - wmma loads and stores under a layout ------*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_MATRIXUSES_H
#define SWZ_LIB_ANALYSIS_MATRIXUSES_H

#include "Analysis/AccessPlanner.h"

namespace mlir::swz {

/// The alignment in bytes that wmma needs of a buffer's address.
inline constexpr int64_t kMatrixAlignment = 32;

struct MatrixUse {
  Position position;
  /// The physical distance between the matrix's rows, in elements.
  int64_t pitch;
  /// The logical distance between rows, the number of rows, and their length.
  int64_t lead, rows, width;
};

/// Whether `use` is the memref of a `gpu.subgroup_mma_*` load or store.
bool isMatrixUse(OpOperand &use);

/// The index operands of the wmma load or store that has `use`.
MutableOperandRange getMatrixIndices(OpOperand &use);

/// wmma needs a constant physical distance between rows, the pitch. Finds it,
/// or says why `layout` has none.
llvm::Expected<MatrixUse>
describeMatrixUse(OpOperand &use, const Layout &layout, AccessPlanner &planner);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_MATRIXUSES_H

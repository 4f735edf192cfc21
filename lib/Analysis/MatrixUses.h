//===- MatrixUses.h - wmma loads and stores under a layout ------*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_MATRIXUSES_H
#define SWZ_LIB_ANALYSIS_MATRIXUSES_H

#include "Analysis/AccessPlanner.h"

namespace mlir::swz {

/// What wmma needs of a buffer's address.
inline constexpr int64_t kMatrixAlignment = 32;

struct MatrixUse {
  Position position;
  /// The physical distance between the matrix's rows, in elements.
  int64_t pitch;
  /// The logical distance between them, their number, and their length.
  int64_t lead, rows, width;
};

/// Whether `use` is the memref of a `gpu.subgroup_mma_*` load or store.
bool isMatrixUse(OpOperand &use);

/// The operands that say where that matrix starts.
MutableOperandRange getMatrixIndices(OpOperand &use);

/// The hardware steps from row to row by one pitch. Finds it, or says why
/// `layout` has none.
llvm::Expected<MatrixUse>
describeMatrixUse(OpOperand &use, const Layout &layout, AccessPlanner &planner);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_MATRIXUSES_H

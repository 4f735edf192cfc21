//===- IndexRelations.h - Bounds from the relations between indices -*- C++
//-*-===//
//
// Intervals forget how two values relate. In a triangular loop,
//
//     scf.for %i = 0 to 24
//       scf.for %j = 0 to %i
//         memref.load %tile[%t, %i - %j]
//
// they put `%i - %j` in [-22, 23]. So the loops, the conditions and the sums
// are written as linear inequalities, and MLIR's simplex solver finds [1, 23].
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_ANALYSIS_INDEXRELATIONS_H
#define SWZ_LIB_ANALYSIS_INDEXRELATIONS_H

#include "Analysis/Position.h"
#include "llvm/IR/ConstantRange.h"

namespace mlir::swz {

class IndexRanges;

/// The values that one of `position`'s expressions can have inside `branch`, a
/// block of an `scf.if` or null. `ranges` bounds each single value.
llvm::ConstantRange boundByRelations(AffineExpr expr, const Position &position,
                                     Block *branch, IndexRanges &ranges);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_INDEXRELATIONS_H

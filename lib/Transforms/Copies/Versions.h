//===- Versions.h - Plans that a test at run time picks among ---*- C++ -*-===//
//
// A copy whose alignment or extents are dynamic gets up to four plans:
//
//     if (aligned and whole)                   wide vectors
//     else if (aligned, and whole patches)     wide vectors, each under a test
//     else if (whole)                          the vectors that are proved
//     else                                     those, each under a test
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_COPIES_VERSIONS_H
#define SWZ_LIB_TRANSFORMS_COPIES_VERSIONS_H

#include "Transforms/Copies/Copies.h"
#include "Transforms/Copies/Emitter.h"

namespace mlir::swz {

struct CopyVersion {
  /// What the plan takes for granted.
  CopyProblem problem;
  CopyPlan plan;
};

/// The versions of `copy`, the fastest first. The last needs no test.
SmallVector<CopyVersion, 1> planVersions(const CopyOperands &copy,
                                         const CopyOptions &options);

/// Builds the test of what `version` needs and is not proved, and describes it
/// in `words`.
Int buildVersionTest(IntBuilder &b, const CopyOperands &copy,
                     const CopyValues &values, const CopyVersion &version,
                     std::string &words);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_COPIES_VERSIONS_H

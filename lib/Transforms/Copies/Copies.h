//===- Copies.h - swz.copy as ordinary accesses -----------------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_COPIES_COPIES_H
#define SWZ_LIB_TRANSFORMS_COPIES_COPIES_H

#include "Layout/TimeModel.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

struct CopyOptions {
  /// 90 for sm_90.
  int archVersion = 90;
  /// Takes the plans that would be best if a swizzle removed their conflicts.
  bool ignoresConflicts = false;
  /// Moves single elements in a loop, and relies on no alignment.
  bool isPlain = false;
  /// Surrounds each copy with the marks that the CPU device checks it by.
  bool addsMarks = false;
  /// Passes over this many of the cheapest plans.
  unsigned rank = 0;
  /// See Assertions.h.
  bool assertsFacts = false;
};

/// What became of one copy.
struct ExpandedCopy {
  /// One of the branches among which tests at run time choose.
  struct Version {
    /// Each in words. The last version has no condition.
    std::string condition, plan;
    Work work;
  };

  Location loc;
  /// The fastest first.
  SmallVector<Version, 1> versions;
};

/// Plans each `swz.copy` under `top` for the layouts that its operands have,
/// and replaces it by accesses with logical indices. Commits and waits become
/// upstream's. After an error, which has a location, the IR is unchanged.
llvm::Expected<SmallVector<ExpandedCopy>>
expandCopies(RewriterBase &rewriter, Operation *top,
             const CopyOptions &options = {});

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_COPIES_COPIES_H

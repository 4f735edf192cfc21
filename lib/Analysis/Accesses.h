//===- Accesses.h - One description for every memory op ---------*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_ACCESSES_H
#define SWZ_LIB_ANALYSIS_ACCESSES_H

#include "swz/IR/SwzInterfaces.h"

namespace mlir::swz {

/// An access to one run of consecutive elements. The lowering, the conflict
/// analysis and the automatic choice all see ops through this; ops that do more
/// are first expanded into ops that have such a description.
struct Access : MemoryAccess {
  /*implicit*/ Access(MemoryAccess access) : MemoryAccess(std::move(access)) {}

  /// Whether the op is a 1-D vector access that can be split into shorter ones.
  bool isSplittable = false;
  /// The vector of `i1` that says which elements are touched, if any.
  Value mask;
};

std::optional<Access> describeAccess(OpOperand &memref);

/// Whether `use` reads or changes no element: `memref.dim`, `memref.dealloc`.
bool touchesNoElement(OpOperand &use);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_ACCESSES_H

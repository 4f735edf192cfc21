//===- PrivateArrays.h - Small arrays of indices in each thread -*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_INTERPRETER_PRIVATEARRAYS_H
#define SWZ_LIB_CONFLICTS_INTERPRETER_PRIVATEARRAYS_H

#include "Conflicts/Interpreter/WarpValues.h"

namespace mlir::swz {

/// The contents of the private integer arrays that a kernel fills once, such as
/// a table of offsets. Other memory holds random numbers.
class PrivateArrays {
public:
  explicit PrivateArrays(Operation *kernel);

  /// Whether `op` is a loop that fills one of the arrays.
  bool isFilledBy(Operation *op) const { return fillers.contains(op); }

  /// Gives up on the arrays that `loop` fills, since it is not run in full.
  void forget(Operation *loop);

  /// Runs `op` for the lanes of `mask`. Returns false unless it is a store to
  /// one of the arrays, or a load of what is known.
  bool run(Operation *op, WarpValues &values, uint32_t mask);

private:
  /// An element that has not been written is unknown.
  DenseMap<Value, SmallVector<WarpValue, 0>> contents;
  DenseMap<Operation *, SmallVector<Value, 1>> fillers;
};

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_PRIVATEARRAYS_H

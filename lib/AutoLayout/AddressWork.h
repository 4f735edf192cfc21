//===- AddressWork.h - The instructions of a layout's addresses -*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_ADDRESSWORK_H
#define SWZ_LIB_AUTOLAYOUT_ADDRESSWORK_H

#include "AutoLayout/BufferTrace.h"
#include "Layout/TimeModel.h"
#include "Transforms/Addresses/AddressPlanner.h"

namespace mlir::swz {

/// Counts the arithmetic that `swz-lower` would write for the accesses of a
/// buffer, under layouts that the buffer does not have.
class AddressCounter {
public:
  /// The accesses must belong to `traced`.
  AddressCounter(TracedModule &traced, const BufferTrace &buffer);

  /// `layout` is for the shape that the buffer has in the original module.
  Work count(const Layout &layout);

  /// Whether every access can be lowered under `layout`.
  bool canLower(const Layout &layout);

private:
  struct Use {
    OpOperand *operand;
    /// `runs[d]` is how often the block's warps reach the code inside `d` of
    /// the loops around the access. The last entry counts the access itself.
    SmallVector<double, 4> runs;
    /// Whether the innermost of those `d` loops stays a loop.
    SmallVector<bool, 4> isRolled;
  };

  Layout getTracedLayout(const Layout &layout) const;
  SmallVector<Formula, 1> getAddresses(OpOperand &use, const Layout &layout);
  Formula expand(Value value, int depthLeft);
  bool comesFromSharedMemory(Value value);
  double getSerialLength(Formula formula);

  AccessPlanner &planner;
  AddressPlanner addresses;
  SmallVector<Use> uses;
  /// The dimensions of the original, in the order that the traced buffer has.
  SmallVector<int64_t, 4> dimensions;
  /// The ops that KernelWork.h leaves to this class, and formulas for them.
  DenseSet<Operation *> addressOps;
  Formulas programFormulas;
  DenseMap<Value, Formula> expansions;
  DenseMap<Value, bool> loaded;
  DenseMap<const FormulaNode *, double> serialLengths;
};

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_ADDRESSWORK_H

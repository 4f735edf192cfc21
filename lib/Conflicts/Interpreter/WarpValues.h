//===- WarpValues.h - The values of one warp's lanes ------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_INTERPRETER_WARPVALUES_H
#define SWZ_LIB_CONFLICTS_INTERPRETER_WARPVALUES_H

#include "Analysis/Launch.h"
#include "Analysis/Views.h"
#include "Conflicts/Interpreter/WarpValue.h"
#include "mlir/IR/AffineMap.h"

namespace mlir::swz {

/// Stands in for what only a real launch knows.
struct Sample {
  int64_t blockId;
  /// For integer arguments, dynamic extents and the size of the grid.
  int64_t argument;
};

/// Evaluates ops without regions for all lanes of a warp at once.
class WarpValues {
public:
  WarpValues(const Launch &launch, Dim3 block, Sample sample)
      : launch(launch), block(block), sample(sample) {}

  /// Whether values of `type` can be known.
  static bool isTracked(Type type);

  void startWarp(int64_t index);

  /// The reference stays valid while this object lives.
  const WarpValue &get(Value value);
  WarpValue get(OpFoldResult value);
  void set(Value value, WarpValue result);

  /// Sets the results of `op`; they are unknown if swz does not know the op.
  void evaluate(Operation *op);

  /// One part for each result of `map`.
  WarpValue evaluate(AffineMap map, ValueRange operands);

  /// The root that part `kRoot` of a memref names.
  Value getRoot(int64_t number) const { return roots[number]; }

private:
  WarpValue getUndefined(Value value);
  WarpValue getLaunchValue(LaunchQuery query) const;
  WarpValue makeRoot(Value root, ValueRange dynamicSizes, bool isSampled);
  WarpValue evaluateInteger(OpResult result);
  WarpValue evaluateSelect(Operation *op);
  WarpValue evaluateShuffle(OpResult result);
  WarpValue evaluateId(Operation *op);
  WarpValue evaluateVector(Operation *op);
  WarpValue evaluateMemRef(OpResult result);
  WarpValue applyView(const ViewModel &model, const WarpValue &source);

  const Launch &launch;
  Dim3 block;
  Sample sample;
  int64_t warp = 0;
  int lazyDepth = 0;
  DenseMap<Value, std::unique_ptr<WarpValue>> values;
  SmallVector<Value> roots;
  DenseMap<Value, int64_t> rootNumbers;
};

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_WARPVALUES_H

//===- WarpValues.h - The values of one warp's lanes ------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_INTERPRETER_WARPVALUES_H
#define SWZ_LIB_CONFLICTS_INTERPRETER_WARPVALUES_H

#include "Analysis/Arithmetic/Affine.h"
#include "Analysis/Launch.h"
#include "Analysis/SharedArrays.h"
#include "Analysis/Views.h"
#include "Conflicts/Interpreter/Arguments.h"
#include "Conflicts/Interpreter/WarpValue.h"

namespace mlir::swz {

/// Stands in for what only a real launch knows.
struct Sample {
  /// Each id is clamped to the grid, so the largest number means the last
  /// block.
  Dim3 blockId;
  /// The grid's size in each dimension, if the IR does not give it.
  int64_t grid;
  /// The value of each integer argument and dynamic extent.
  int64_t argument;
  /// What each of the kernel's parameters adds to the one before it.
  int64_t step = 0;

  /// The grid of `launch`, or else `grid` rounded up to whole clusters.
  Dim3 getGrid(const Launch &launch) const;
};

/// Evaluates ops without regions for all lanes of a warp at once.
class WarpValues {
public:
  WarpValues(const Launch &launch, Dim3 block, Sample sample,
             const SharedArrays &arrays)
      : launch(launch), block(block), sample(sample), arrays(arrays) {}

  /// Whether values of `type` can be known.
  static bool isTracked(Type type);

  /// Gives the kernel's parameters their values. `given` must outlive this.
  void setArguments(ArrayRef<ArgumentValue> given);

  /// Whether `address` adds up several arguments that swz took for pointers.
  /// All but one of them are offsets, whose alignment is not known.
  static bool isSumOfPointers(const WarpValue &address);

  void startWarp(int64_t index);
  int64_t getWarp() const { return warp; }
  const Sample &getSample() const { return sample; }

  /// The reference stays valid while this object lives.
  const WarpValue &get(Value value) { return *find(value); }
  WarpValue get(OpFoldResult value);
  void set(Value value, WarpValue result);

  /// Sets the results of `op`, which the lanes of `mask` run. They are unknown
  /// if swz does not know the op.
  void evaluate(Operation *op, uint32_t mask = ~0U);

  /// A fast `evaluate`, for an `op` that is already known to be arithmetic or a
  /// constant. Returns false for any other.
  bool reevaluate(Operation *op);

  /// One part for each result of `map`.
  WarpValue evaluate(AffineMap map, ValueRange operands);

  /// The address of `base[indices]` in bytes, as if it had no encoding. `base`
  /// is a memref, or a pointer with no indices.
  WarpValue getAddress(Value base, ValueRange indices);

  /// The address of the root of `memref`.
  static Lanes getStart(const WarpValue &memref);

  /// The root that part `kRoot` of a memref names.
  Value getRoot(int64_t number) const { return roots[number]; }

  /// The clock ticks whenever a value changes. The reference that
  /// `getLastChange` returns stays valid.
  uint64_t getClock() const { return clock; }
  const uint64_t &getLastChange(Value value) { return getSlot(value).changed; }

  /// Whether the sample's argument has stood in for anything.
  bool usesArgument() const { return isArgumentUsed; }

  /// 32 random bits.
  uint32_t tossCoins();

private:
  struct Slot : WarpValue {
    uint64_t changed = 0;
  };

  /// An op with one result, decoded once so that it can be evaluated quickly.
  struct Decoded {
    Slot *result;
    /// Null for a constant or an affine form.
    const Slot *lhs = nullptr, *rhs = nullptr;
    IntegerOp op = IntegerOp::Add;
    unsigned width = 0, resultWidth = 0;
    std::unique_ptr<AffineForm> form;
  };

  bool comesFromData(Value value);
  Slot &getSlot(Value value);
  const Slot *find(Value value);
  int64_t getRootNumber(Value root);
  WarpValue getUndefined(Value value);
  WarpValue getLaunchValue(LaunchQuery query, Value value);
  WarpValue makeRoot(Value root, ValueRange dynamicSizes, bool isSampled);
  WarpValue evaluate(const AffineForm &form);
  WarpValue evaluateInteger(OpResult result);
  WarpValue evaluateSelect(Operation *op, uint32_t mask);
  WarpValue evaluateCollective(OpResult result, uint32_t mask);
  WarpValue evaluateStated(Value value);
  WarpValue evaluateClusterId(Operation *op);
  WarpValue evaluateId(OpResult result);
  WarpValue evaluateVector(Operation *op);
  WarpValue evaluateAggregate(Operation *op);
  WarpValue evaluateMemRef(OpResult result);
  int64_t pickArgument(ParameterByte start);
  WarpValue evaluateParameterLoad(OpResult result, uint32_t mask);
  WarpValue evaluateFloat(Operation *op);
  WarpValue evaluateData(OpResult result);
  WarpValue applyView(const ViewModel &model, const WarpValue &source);

  const Launch &launch;
  Dim3 block;
  Sample sample;
  const SharedArrays &arrays;
  ArrayRef<ArgumentValue> arguments;
  int64_t warp = 0;
  int lazyDepth = 0;
  uint64_t draws = 0, clock = 0;
  bool isArgumentUsed = false;
  DenseMap<Value, std::unique_ptr<Slot>> values;
  DenseMap<Operation *, Decoded> decoded;
  DenseMap<Value, bool> fromData;
  SmallVector<Value> roots;
  DenseMap<Value, int64_t> rootNumbers;
};

/// The numbers in a value of `type`, or 0 if it is not made of a few numbers.
int64_t countParts(Type type);

/// Applies `op` to `lhs` and `rhs`, in place of `lhs`.
void computeValue(IntegerOp op, WarpValue &lhs, const WarpValue &rhs,
                  unsigned width = 64, unsigned resultWidth = 64);

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_WARPVALUES_H

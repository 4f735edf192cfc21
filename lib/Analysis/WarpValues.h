//===- WarpValues.h - The values of one warp's lanes ------------*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_WARPVALUES_H
#define SWZ_LIB_ANALYSIS_WARPVALUES_H

#include "Analysis/Launch.h"
#include "mlir/IR/AffineMap.h"
#include "swz/Layout/BankModel.h"

namespace mlir::swz {

/// How far a figure can be trusted; later is worse.
enum class Certainty { Exact, Sampled, Unknown };

using Lanes = std::array<int64_t, kWarpLanes>;

inline Lanes splat(int64_t value) {
  Lanes lanes;
  lanes.fill(value);
  return lanes;
}

/// An integer, a vector of them, or a memref's metadata, in every lane.
struct WarpValue {
  /// The parts of a memref. Its sizes follow, then its strides.
  enum { kRoot, kBaseByte, kOffset, kSizes };

  /// Empty if the value is unknown. Integers are sign-extended.
  SmallVector<Lanes, 1> parts;
  Certainty certainty = Certainty::Unknown;

  explicit operator bool() const { return certainty != Certainty::Unknown; }

  /// Takes the lanes in `mask` from `other`.
  void blend(const WarpValue &other, uint32_t mask);

  /// A bit for each lane in which part `part` is not zero.
  uint32_t getTrueLanes(size_t part = 0) const;
};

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
  WarpValue getLaunchValue(char kind, unsigned dim) const;
  WarpValue makeRoot(Value root, ValueRange dynamicSizes, bool isSampled);
  WarpValue evaluateScalar(Operation *op);
  WarpValue evaluateId(Operation *op);
  WarpValue evaluateVector(Operation *op);
  WarpValue evaluateView(Operation *op);
  bool evaluateMultiResult(Operation *op);

  const Launch &launch;
  Dim3 block;
  Sample sample;
  int64_t warp = 0;
  int lazyDepth = 0;
  DenseMap<Value, std::unique_ptr<WarpValue>> values;
  SmallVector<Value> roots;
  DenseMap<Value, int64_t> rootNumbers;
};

/// Lane by lane, wrapping on overflow.
Lanes multiplyAdd(const Lanes &a, const Lanes &b, const Lanes &sum);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_WARPVALUES_H

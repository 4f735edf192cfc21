//===- Cost.h - The time that a permutation takes ---------------*- C++ -*-===//
//
// Counts.cpp lists what a plan asks of the GPU. Weights.inc has a weight for
// each count, on each GPU, and says which limit the count belongs to. A limit's
// time is the weighted sum of its counts. The estimate is
//
//     (serial + norm(memory, issue, shared, latency, dispatch)) * exp(factor)
//
// The 3-norm lets the limits overlap, so the largest one counts most. If both
// arrays fit in the L2 cache, the kernel is too short for that, and the limits
// add up. Such kernels have weights of their own.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_COST_H
#define SWZ_LIB_KERNELS_PERMUTE_COST_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

#include <array>

namespace mlir::swz::permute {

enum class Limit { Memory, Issue, Shared, Latency, Dispatch, Serial, Factor };

/// Counts.cpp says what each of these counts.
struct Counts {
#define TERM(limit, count, ...) double count = 0;
#include "Kernels/Permute/Weights.inc"
#undef TERM
};

/// An estimate, in microseconds.
struct PermuteCost {
  double total = 0;
  std::array<double, llvm::to_underlying(Limit::Factor) + 1> limits{};

  double operator[](Limit limit) const {
    return limits[llvm::to_underlying(limit)];
  }
};

class CostModel {
public:
  /// The weights for the GPU that the driver calls `gpu`. `changes` replaces
  /// some of them, as in "bytes=0.2,waves=1".
  static llvm::Expected<CostModel> get(StringRef gpu, bool isCached,
                                       StringRef changes);

  PermuteCost estimate(const Counts &counts) const;
  /// The name and the value of each count.
  static std::vector<std::pair<std::string, double>> list(const Counts &counts);

  /// The GPU that the weights are for.
  StringRef table;

private:
  bool isCached = false;
  Counts weights;
};

} // namespace mlir::swz::permute

#endif // SWZ_LIB_KERNELS_PERMUTE_COST_H

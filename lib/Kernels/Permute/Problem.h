//===- Problem.h - A permutation in its simplest form -----------*- C++ -*-===//
//
// Axes of one element go, and neighbours in the output become one if they are
// neighbours in the input too. So 8x1x3x5x7 under (3, 4, 1, 0, 2) is a
// transpose of 24x35. An axis keeps only its extent and its stride on each
// side.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_PROBLEM_H
#define SWZ_LIB_KERNELS_PERMUTE_PROBLEM_H

#include "swz/Kernels/Permute.h"

namespace mlir::swz {

/// A constant times some of the input's run-time numbers.
struct Size {
  /*implicit*/ Size(int64_t factor = 1) : factor(factor) {}

  int64_t factor;
  /// Sorted. The extent of dimension `d` is `2 * d`, and its stride `2 * d +
  /// 1`.
  SmallVector<unsigned, 2> symbols;

  bool isStatic() const { return symbols.empty(); }
  /// A value to plan with.
  double getTypical() const;
  std::string str() const;

  Size operator*(const Size &other) const;
  bool operator==(const Size &other) const {
    return factor == other.factor && symbols == other.symbols;
  }
};

struct Axis {
  Size extent, inStride, outStride;
};

struct PermuteProblem : PermuteOptions {
  /// Checks `options`, and simplifies them.
  static llvm::Expected<PermuteProblem> get(const PermuteOptions &options);

  /// In the order of the output, innermost first. There is at least one.
  SmallVector<Axis> axes;
  /// Their numbers in the order of the input, innermost first.
  SmallVector<unsigned> inputOrder;
  /// The types of the kernel's arguments.
  MemRefType inputType, outputType;
  /// The types that it moves, and their sizes. A complex number is an axis of
  /// two floats, and a bool is a byte.
  Type source, target;
  int64_t sourceBytes = 0, targetBytes = 0;
  Size elements;
  /// The elements up to the input's last, or one that it is a multiple of if
  /// that is not static.
  int64_t span = 0;
  bool hasStaticSpan = true;
};

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_PERMUTE_PROBLEM_H

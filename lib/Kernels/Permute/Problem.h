//===- Problem.h - A permutation in its simplest form -----------*- C++ -*-===//
//
// Axes of one element go, and neighbours in the output become one if they are
// neighbours in the input too. So 8x1x3x5x7 under (3, 4, 1, 0, 2) is a
// transpose of 24x35. An axis keeps only its extent and its stride on each
// side.
//
// Neighbours in the output can also be joined if they are not neighbours in the
// input. A tile can then be cut anywhere along them, however short each is. The
// price is a division for each, wherever a place in the input is needed.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_PROBLEM_H
#define SWZ_LIB_KERNELS_PERMUTE_PROBLEM_H

#include "swz/Kernels/Permute.h"
#include "swz/Kernels/Transpose.h"

#include <map>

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

/// Where a joined axis goes on with another of its parts: after each `period`
/// elements, the input is `inStride` further than it was at their start.
struct Carry {
  int64_t period;
  Size inStride;
};

struct Axis {
  Size extent, inStride, outStride;
  /// With growing periods, each a multiple of the one before.
  SmallVector<Carry, 0> carries;

  /// What all distances along it in the input are multiples of.
  int64_t getInputStep() const;
};

struct PermuteProblem : PermuteOptions {
  /// Checks `options`, and simplifies them.
  static llvm::Expected<PermuteProblem> get(const PermuteOptions &options);

  /// Valid `options` with the axes of rows, columns and any batch, however
  /// short.
  static PermuteProblem get(const TransposeOptions &options);

  /// The merged extents in the order of the input, as 3x?x5.
  std::string describeShape() const;
  /// Whether it is a batch of dense, static matrices, with no conversion.
  bool isTranspose() const;
  bool allows(PermuteMethod other) const {
    return method == PermuteMethod::Auto
               ? allowsBlocks || other != PermuteMethod::Blocks
               : method == other;
  }

  /// The same problem with `count` axes from `first` on joined. All but the
  /// last of them must be static. It lives as long as this one.
  const PermuteProblem &join(unsigned first, unsigned count) const;
  const PermuteProblem &getWhole() const { return whole ? *whole : *this; }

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
  /// What only a transpose's options can say.
  int64_t bandHeight = 0;
  bool allowsBlocks = true;
  /// The problem before `join`, if this one comes from that.
  const PermuteProblem *whole = nullptr;
  mutable std::map<std::pair<unsigned, unsigned>,
                   std::shared_ptr<PermuteProblem>>
      joined;
};

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_PERMUTE_PROBLEM_H

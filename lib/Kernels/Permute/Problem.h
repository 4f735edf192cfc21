//===- Problem.h - A permutation in its simplest form -----------*- C++ -*-===//
//
// Axes of extent 1 are dropped, and axes that are adjacent in both the input
// and the output are merged. So 8x1x3x5x7 under (3, 4, 1, 0, 2) is a transpose
// of 24x35. An axis keeps only its extent and its stride in each array.
//
// Axes that are adjacent only in the output can be joined. A tile can then be
// cut anywhere along the joined axis, however short its parts are. The price is
// a division for each part, wherever an offset in the input is needed.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_KERNELS_PERMUTE_PROBLEM_H
#define SWZ_LIB_KERNELS_PERMUTE_PROBLEM_H

#include "Kernels/Permute/Cost.h"
#include "swz/Kernels/Permute.h"
#include "swz/Layout/Layout.h"

#include <map>

namespace mlir::swz::permute {

/// A constant times some of the input's dynamic extents and strides.
struct Size {
  /*implicit*/ Size(int64_t factor = 1) : factor(factor) {}

  int64_t factor;
  /// The dynamic factors, sorted. `2 * d` stands for the extent of dimension
  /// `d`, and `2 * d + 1` for its stride.
  SmallVector<unsigned, 2> symbols;

  bool isStatic() const { return symbols.empty(); }
  /// The value if each symbol stands for `extent`.
  double assume(double extent) const;
  std::string str() const;

  Size operator*(const Size &other) const;
  bool operator==(const Size &other) const {
    return factor == other.factor && symbols == other.symbols;
  }
};

/// An outer part of a joined axis. After each `period` elements, the inner
/// parts wrap around and the input offset advances by `inStride`. Joining an
/// axis of extent 3 and stride 100 to one of stride 7 gives the period 3, and
/// the offsets 0, 100, 200, 7, 107, 207, 14 and so on.
struct Carry {
  Size period, inStride;
  /// The extent of the part just inside this one.
  Size radix;
};

struct Axis {
  Size extent, inStride, outStride;
  /// Empty unless the axis is joined. Each period is a multiple of the one
  /// before.
  SmallVector<Carry, 0> carries;

  /// A common divisor of all distances along this axis in the input.
  int64_t getInputStep() const;
};

struct PermuteProblem : PermuteOptions {
  /// Checks `options`, and simplifies them. `keepsMatrices` sets the field of
  /// that name.
  static llvm::Expected<PermuteProblem> get(const PermuteOptions &options,
                                            bool keepsMatrices = false);

  /// The merged extents in the order of the input, as 3x?x5.
  std::string describeShape() const;
  /// Whether it is a batch of dense, static matrices, with no conversion.
  bool isTranspose() const;
  /// The value of `size` that the planner optimizes for, and a short value of
  /// `extent` that it has to allow for.
  double getTypical(const Size &size) const;
  double getShort(const Size &extent) const;
  /// Whether both arrays stay in the L2 cache from one launch to the next.
  bool isCached() const;
  /// The bytes of the input's sectors that each element accounts for.
  int64_t getFetchedBytes() const;
  /// Whether the method is one of the textbook kernels, which need no plan.
  bool isTextbook() const { return method >= PermuteMethod::Naive; }
  /// Whether the planner must not choose the tile: for TMA, for the textbook
  /// methods, and for `Blocks` under a layout, which is written for one tile.
  bool hasFixedTile() const {
    return method >= PermuteMethod::Tma ||
           (method == PermuteMethod::Blocks && !layout.empty());
  }
  /// Whether the planner may make a plan with the method `other`. A TMA kernel
  /// is planned as `Blocks`.
  bool allows(PermuteMethod other) const;

  /// Checks that a block can have a shared tile with these extents.
  llvm::Error checkTileBytes(ArrayRef<int64_t> extents) const;
  /// The layout of a shared tile: the user's `layout`, or else `fallback`.
  llvm::Expected<Layout>
  getSharedLayout(ArrayRef<int64_t> extents,
                  const std::optional<SharedParams> &fallback) const;

  /// The same problem with `count` axes from `first` on joined. The result
  /// lives as long as this problem.
  const PermuteProblem &join(unsigned first, unsigned count) const;
  const PermuteProblem &getWhole() const { return whole ? *whole : *this; }

  /// The weights of the cost, for `gpu` and under `weights`.
  CostModel model;
  /// The axes in the output's order, innermost first. There is at least one.
  SmallVector<Axis> axes;
  /// The indices of `axes` in the order of the input, innermost first.
  SmallVector<unsigned> inputOrder;
  /// The types of the kernel's arguments.
  MemRefType inputType, outputType;
  /// The element types that the kernel loads and stores, and their sizes. A
  /// complex number is an axis of two floats, and a bool is a byte.
  Type source, target;
  int64_t sourceBytes = 0, targetBytes = 0;
  Size elements;
  /// The stride of the input's innermost axis, if no sector lies wholly between
  /// two of its elements, or else 1. Runs of the input include such gaps.
  int64_t step = 1;
  /// The number of elements from the input's first to its last, gaps included.
  /// Without `hasStaticSpan`, it is only a divisor of that number.
  int64_t span = 0;
  bool hasStaticSpan = true;
  /// Set for `generateTranspose`, whose options speak of rows and columns. Both
  /// stay axes even if their extent is 1, and `Blocks` does not clip the user's
  /// tile to the matrix.
  bool keepsMatrices = false;
  /// Whether the method `Auto` may pick `Blocks`.
  bool allowsBlocks = true;
  /// The problem that `join` made this one from, or null.
  const PermuteProblem *whole = nullptr;
  /// The results of `join`.
  mutable std::map<std::pair<unsigned, unsigned>,
                   std::shared_ptr<PermuteProblem>>
      joined;
};

} // namespace mlir::swz::permute

#endif // SWZ_LIB_KERNELS_PERMUTE_PROBLEM_H

//===- Plan.h - How the threads of a block share a copy ---------*- C++ -*-===//
//
// A plan cuts the view into equal *patches*, each moved by one thread. Each
// side accesses a patch with its own vectors. A transpose of f32 has patches of
// 4x4: the source's four vectors are rows, and the target's are columns.
//
// Patches are numbered in a mixed radix. With the digits (dimension 1, 8),
// (dimension 0, 4), (dimension 1, 2), the 32 lanes of a warp take 4 rows of 8
// patches, and the next warp takes those to their right:
//
//      0  1 ...  7 | 32 33 ... 39
//      8  9 ... 15 | 40 41 ... 47
//     16 17 ... 23 | 48 49 ... 55
//     24 25 ... 31 | 56 57 ... 63
//
// In step k, thread t moves the patch with the number `k * threads + t`.
//
// Nothing here depends on MLIR. The formulas are templates on the type of a
// number, so that the code which is counted is the code which is built.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_COPIES_PLAN_H
#define SWZ_LIB_TRANSFORMS_COPIES_PLAN_H

#include "Layout/TimeModel.h"
#include "swz/Layout/BankModel.h"
#include "swz/Layout/Layout.h"

namespace mlir::swz {

/// One number for each dimension of a copy.
using Coordinates = llvm::SmallVector<int64_t, 4>;

/// The indices of a copy's two sides in arrays.
inline constexpr size_t kSource = 0, kTarget = 1;

/// What is known of one operand of a copy. All numbers count elements.
struct CopySide {
  bool isShared = false;
  const Layout *layout = nullptr;
  /// The logical offset of the first element and the size of each stride. For a
  /// dynamic one this is a sample, with no more alignment than is known.
  int64_t start = 0;
  Coordinates strides;
  /// The dimensions whose static stride is negative. No vector runs along one.
  Coordinates reversed;
  /// The widest vector that the first element's alignment and the layout allow.
  int64_t maxWidth = 1;
  /// Whether the smallest stride is known to be 1, and vectors can be used.
  bool isContiguous = false;
  /// For each dimension, 0 if the side has the copy's whole extent, and
  /// otherwise a divisor of its own extent.
  Coordinates divisors;

  /// The dimensions from the smallest stride to the largest.
  Coordinates getOrder() const;
  bool isRagged() const;
};

/// A copy with its unit dimensions dropped and its contiguous ones collapsed.
struct CopyProblem {
  /// The upper bound of each extent.
  Coordinates extents;
  std::array<CopySide, 2> sides;
  int64_t elementBytes = 1;
  /// The threads of the block, or 0 if only the launch knows.
  int64_t threads = 0;
  /// The registers that a thread may fill before it stores any.
  int64_t registers = 0;
  bool allowsAsync = false, allowsLdMatrix = false, allowsStMatrix = false;
  /// Whether any plan with `cp.async` is better than any without.
  bool prefersAsync = false;
  /// Whether the target gets a value outside the source, and whether that is 0.
  bool fills = false, fillsZero = false;
};

/// Lets the lanes of a warp make the accesses to their patches in different
/// orders, so that they meet in fewer banks. The thread's index in the patch
/// along `dim` is XORed with `getFlip(thread)`.
struct Stagger {
  int64_t dim = 0, unit = 1, orders = 1, firstLaneBit = 0;

  template <typename T>
  T getFlip(const T &thread) const {
    return (thread >> T(firstLaneBit) & T(orders - 1)) * T(unit);
  }
};

/// How one side accesses a patch.
struct SidePlan {
  /// The elements in each piece of the patch. A piece is a vector, or with
  /// `isMatrix` the thread's word of one matrix.
  int64_t width = 1;
  /// The dimensions that a piece runs through, innermost first.
  Coordinates run;
  /// Whether one `ldmatrix` or `stmatrix` moves all four pieces.
  bool isMatrix = false;
  Stagger stagger;
};

struct CopyPlan {
  /// One digit of a patch's number. It counts `scale` elements along `dim`.
  struct Digit {
    int64_t dim, radix, scale;
  };

  Coordinates patch;
  /// Least significant first.
  llvm::SmallVector<Digit, 4> digits;
  /// The threads that take part.
  int64_t threads = 1;
  /// The steps whose loads are all issued before their stores.
  int64_t batch = 1;
  /// Whether `cp.async` moves each piece.
  bool isAsync = false;
  std::array<SidePlan, 2> sides;

  /// The two memories share a data path. So these wavefronts include one for
  /// each global request, and for each cache line that a group of its lanes
  /// touches.
  Work work;
  /// The wavefronts of shared memory alone, and the excess among them.
  double sharedWavefronts = 0, excessWavefronts = 0;

  int64_t countPatches() const;
  int64_t countSteps() const;
  int64_t countPieces(size_t side) const;
  /// The registers that hold the loads of one step.
  int64_t countRegisters(int64_t elementBytes) const;
  /// The iterations of the loop over batches, or 0 if there is none.
  int64_t countIterations() const;

  /// The indices in the patch of all its elements, piece after piece.
  llvm::SmallVector<Coordinates> getElements(size_t side) const;

  /// Whether `getOrigin(first + offset)` is the sum of the two origins, where
  /// `first` is the number of any thread's first patch in any batch.
  bool addsWithoutCarry(int64_t offset, bool isInLoop) const;

  /// The indices of the first element of the patch with this `number`.
  template <typename T>
  llvm::SmallVector<T, 4> getOrigin(const T &number) const {
    llvm::SmallVector<T, 4> origin(patch.size(), T(0));
    int64_t weight = 1;
    for (const Digit &digit : digits) {
      T value = number / T(weight);
      if (&digit != &digits.back())
        value = value % T(digit.radix);
      origin[digit.dim] = origin[digit.dim] + value * T(digit.scale);
      weight *= digit.radix;
    }
    return origin;
  }
};

/// The matrices that one instruction moves.
inline constexpr int64_t kCopyMatrices = 4;

/// In a matrix instruction, each lane gives the address of a row that other
/// lanes receive. This is the first of those lanes, and the index in its patch
/// of the element that starts the row.
template <typename T>
std::pair<T, T> getMatrixRow(const T &lane, int64_t wordElements) {
  T row = lane % T(8), matrix = lane / T(8);
  if (wordElements == 1)
    return {row * T(4), matrix};
  // With .trans, a lane's word has one element from each of two rows.
  return {row / T(2), matrix * T(2) + row % T(2)};
}

/// The dimensions that vectors of `width` run through, innermost first, if
/// they can cover `patch` on `side` and are all aligned.
std::optional<Coordinates> findRun(const CopyProblem &problem,
                                   const CopySide &side,
                                   const Coordinates &patch, int64_t width);

/// Whether `plan` leaves it to `cp.async` to zero the part of a vector that
/// lies outside the source in `dim`.
bool clipsVectors(const CopyProblem &problem, const CopyPlan &plan, size_t dim);

/// The plan in words.
std::string describePlan(const CopyProblem &problem, const CopyPlan &plan);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_COPIES_PLAN_H

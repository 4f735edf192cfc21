//===- TimeModel.h - How long a block keeps a multiprocessor busy -*- C++
//-*-===//
//
// The one cost by which layouts and tile copies are ranked.
//
// A multiprocessor's units work side by side: shared memory, the path to global
// memory, the schedulers and the integer units. Waiting is a fifth limit, which
// more resident warps hide better. Each limit alone would take some time, and a
// block takes a little longer than the longest: their p-norm. So a wavefront
// saved is worth little in a kernel that is bound by its integer instructions,
// and the XOR that saves it costs much.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_LAYOUT_TIMEMODEL_H
#define SWZ_LIB_LAYOUT_TIMEMODEL_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <utility>

namespace mlir::swz {

/// The share of a kernel's time below which the model cannot tell two layouts
/// apart by their instructions.
inline constexpr double kModelError = 0.01;

/// What a block, or a part of its code, does. Each count is summed over the
/// block's warps.
struct Work {
  /// Wavefronts of shared memory.
  double wavefronts = 0;
  /// 32-byte sectors of global memory. A sector counts once for each request
  /// that touches it.
  double sectors = 0;
  /// Warp instructions of all kinds.
  double instructions = 0;
  /// Those of `instructions` that compute on integers, as addresses do.
  double integerInstructions = 0;
  /// Those of `instructions` that lie between a load from shared memory and an
  /// access whose address depends on the loaded value.
  double serialInstructions = 0;
  /// How often a warp has to wait for global memory.
  double roundTrips = 0;
  /// How often a warp waits at a barrier of the block.
  double barriers = 0;
  /// Those of `instructions` that access shared memory.
  double requests = 0;
  /// The most 32-bit values that one thread holds at once. This is no sum.
  double liveWords = 0;

  /// Every count with its name.
  using Field = std::pair<llvm::StringLiteral, double Work::*>;
  static llvm::ArrayRef<Field> getFields();

  Work &operator+=(const Work &other);
  Work operator+(const Work &other) const { return Work(*this) += other; }
  Work operator-(const Work &other) const { return *this + other * -1; }
  Work operator*(double factor) const;
};

/// The cycles that `work` takes on a multiprocessor that holds `residentWarps`
/// warps of the kernel.
double estimateTime(const Work &work, double residentWarps = 32);

/// `work` after a `change`. Counts are not exact, so savings are taken to be a
/// little smaller than they seem, and added work a little larger.
Work addCautiously(Work work, const Work &change);

/// The registers that `ptxas` is likely to give each thread.
double estimateRegisters(const Work &work);

} // namespace mlir::swz

#endif // SWZ_LIB_LAYOUT_TIMEMODEL_H

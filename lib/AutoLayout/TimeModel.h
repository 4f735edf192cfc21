//===- TimeModel.h - What a layout costs in time ----------------*- C++ -*-===//
//
// A multiprocessor serves one wavefront in a cycle, and starts up to four warp
// instructions. It hides latency with the blocks that fit on it. So
//
//     time = (wavefronts + a * instructions) * (blocks before / blocks after)^b
//
// The wavefronts are those of the whole kernel. docs/auto-swizzle.md tells how
// a and b were fitted.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_AUTOLAYOUT_TIMEMODEL_H
#define SWZ_LIB_AUTOLAYOUT_TIMEMODEL_H

#include "Conflicts/TracedModule.h"
#include "Layout/Hardware.h"
#include "Transforms/Addresses/AddressPlanner.h"

namespace mlir::swz {

/// The cost of one buffer to one thread block, under one layout.
struct BufferWork {
  double wavefronts = 0;
  /// The warp instructions that compute its addresses and access it.
  double instructions = 0;
  /// What its gaps add to each allocation.
  int64_t extraBytes = 0;
};

/// The properties of the rest of the kernel that affect a block's time.
struct Surroundings {
  double otherWavefronts = 0;
  int64_t threads = 1, sharedBytes = 0, allocations = 1;
  const Gpu *gpu = nullptr;
};

/// The blocks that fit on one multiprocessor if each allocation grows by
/// `extraBytes`, as far as threads and shared memory decide.
int64_t getOccupancy(const Surroundings &kernel, int64_t extraBytes);

/// The time of one block by the formula at the top of this file, in wavefronts.
double estimateTime(const BufferWork &work, const Surroundings &kernel);

/// Counts the instructions that `swz-lower` would make for a buffer.
class InstructionCounter {
public:
  InstructionCounter(TracedModule &traced, ArrayRef<Value> roots);

  double count(const Layout &layout);

private:
  struct Use {
    OpOperand *operand;
    /// `runs[d]` is how often the block's warps reach the code inside `d` of
    /// the loops around the access. The last entry counts the access itself.
    SmallVector<double, 4> runs;
  };

  AccessPlanner &planner;
  AddressPlanner addresses;
  SmallVector<Use> uses;
};

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_TIMEMODEL_H

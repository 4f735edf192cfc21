//===- Effects.h - What an op does to memory --------------------*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_EFFECTS_H
#define SWZ_LIB_ANALYSIS_EFFECTS_H

#include "mlir/IR/Operation.h"

namespace mlir::swz {

struct Effects {
  /// Memrefs and pointers.
  SmallVector<Value, 2> reads, writes;
  /// Whether the op may do anything else, as a barrier, a call or an allocation
  /// does.
  bool isFence = false;

  bool isEmpty() const { return !isFence && reads.empty() && writes.empty(); }
};

/// Whether `op` waits for all threads of the block, and orders their accesses
/// to shared memory.
bool isBlockBarrier(Operation *op);

/// What `op` itself does. The ops in its regions have effects of their own.
Effects getEffects(Operation *op);

/// The nearest op before `op` in its block that has a memory effect, or null.
/// With `matters`, it passes over the ops for which that is false.
Operation *findPreviousEffect(Operation *op,
                              function_ref<bool(Operation *)> matters = {});

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_EFFECTS_H

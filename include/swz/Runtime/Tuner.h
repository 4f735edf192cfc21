//===- Tuner.h - Timing candidate kernels -----------------------*- C++ -*-===//

#ifndef SWZ_RUNTIME_TUNER_H
#define SWZ_RUNTIME_TUNER_H

#include "swz/Kernels/Transpose.h"
#include "swz/Runtime/Device.h"

namespace mlir::swz {

struct TimedTranspose {
  /// Complete, as `completeTransposeOptions` leaves them.
  TransposeOptions options;
  /// Infinite if the GPU cannot launch it.
  double milliseconds = 0;
  /// For a copy of as many bytes.
  double copyMilliseconds = 0;
};

/// Times transposes of the shape, batch and type of `problem` on `device`, and
/// returns the fastest once its result has been checked. `progress` sees each.
llvm::Expected<TimedTranspose>
tuneTranspose(Device &device, const TransposeOptions &problem,
              function_ref<void(const TimedTranspose &)> progress = {});

} // namespace mlir::swz

#endif // SWZ_RUNTIME_TUNER_H

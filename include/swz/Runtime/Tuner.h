//===- Tuner.h - Timing candidate kernels -----------------------*- C++ -*-===//

#ifndef SWZ_RUNTIME_TUNER_H
#define SWZ_RUNTIME_TUNER_H

#include "swz/Kernels/Transpose.h"
#include "swz/Runtime/Device.h"
#include "swz/Transforms/Variants.h"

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

/// The launch on which variants are compared.
struct Trial {
  /// Empty if the module has only one.
  std::string kernel;
  /// Its arguments are the numbers; those of arrays are ignored.
  Invocation invocation;
  /// For each argument, the bytes that an array starts with, or nothing.
  std::vector<std::optional<ArrayRef<char>>> arrays;
};

struct TimedVariant {
  size_t index = 0;
  double milliseconds = 0;
  /// False if its results could not be compared, because those of the first
  /// variant change from run to run.
  bool isChecked = true;
};

/// Times each of `variants` on `device`, and returns the fastest. It is an
/// error if one writes other bits than the first. `progress` sees each.
llvm::Expected<TimedVariant>
tuneLayouts(Device &device, ArrayRef<LayoutVariant> variants,
            const Trial &trial,
            function_ref<void(const TimedVariant &)> progress = {});

} // namespace mlir::swz

#endif // SWZ_RUNTIME_TUNER_H

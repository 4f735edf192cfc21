//===- Tuner.h - Timing candidate kernels -----------------------*- C++ -*-===//

#ifndef SWZ_RUNTIME_TUNER_H
#define SWZ_RUNTIME_TUNER_H

#include "swz/Kernels/Permute.h"
#include "swz/Kernels/Transpose.h"
#include "swz/Runtime/Device.h"
#include "swz/Transforms/Variants.h"

namespace mlir::swz {

struct TimedTranspose {
  /// With the method, the tile, the threads and the order filled in.
  TransposeOptions options;
  /// Infinite if the GPU cannot launch it.
  double milliseconds = 0;
  /// The time of a plain copy of the same bytes.
  double copyMilliseconds = 0;
};

/// Times transposes of the shape, batch and type of `problem` on `device`, and
/// returns the fastest. It is an error if one gives a wrong result. `progress`
/// sees each.
llvm::Expected<TimedTranspose>
tuneTranspose(Device &device, const TransposeOptions &problem,
              function_ref<void(const TimedTranspose &)> progress = {});

/// The launch on which variants are compared.
struct Trial {
  /// The kernel's name. It can be empty if the module has only one.
  std::string kernel;
  /// Gives the arguments that are numbers. Its entries for arrays are ignored.
  Invocation invocation;
  /// For each argument, the bytes that an array starts with, or nothing.
  std::vector<std::optional<ArrayRef<char>>> arrays;
  /// How to compile the variants, if not by the device's own options.
  std::optional<CompileOptions> options;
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

/// Checks that the arrays of `options` have a static size, and are not empty.
llvm::Error checkTunable(const PermuteOptions &options);

/// Like `tuneLayouts`, for plans of one static permutation on random data.
llvm::Expected<TimedVariant>
tunePermute(Device &device, ArrayRef<PermutePlan> plans,
            function_ref<void(const TimedVariant &)> progress = {});

} // namespace mlir::swz

#endif // SWZ_RUNTIME_TUNER_H

//===- Permute.h - The permutation generator --------------------*- C++ -*-===//

#ifndef SWZ_KERNELS_PERMUTE_H
#define SWZ_KERNELS_PERMUTE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

/// How a block moves its tile.
enum class PermuteMethod {
  Auto,
  /// Each thread loads what it stores. It suits a long innermost axis that is
  /// kept, and an input with no contiguous axis.
  Direct,
  /// The tile goes through shared memory. The input needs an axis of stride 1.
  Staged,
  /// `TransposeMethod::Blocks`, for a batch of dense, static matrices.
  Blocks
};

struct PermuteOptions {
  /// The input's extents, with `ShapedType::kDynamic` for those that come at
  /// run time.
  std::vector<int64_t> shape;
  /// As for NumPy's `transpose`: axis `i` of the output is `perm[i]` of the
  /// input, and a negative one counts from the end.
  std::vector<int64_t> perm;
  /// An integer or a float of 1, 2, 4, 8 or 16 bytes, `i1`, or a complex number
  /// of up to 16 bytes.
  Type elementType;
  /// A float to convert floats to, or null.
  Type resultType;
  /// The input's, in elements: not negative, or dynamic. Empty if it is dense.
  std::vector<int64_t> strides;
  /// The bytes that the address of each array is a multiple of.
  int64_t alignment = 16, outputAlignment = 16;
  std::string name = "permute";

  // The planner chooses each of these that is left as it is.
  PermuteMethod method = PermuteMethod::Auto;
  /// What one block moves: an extent for each axis that remains once neighbours
  /// are merged, in the order of the input. An axis with a 0 is joined to the
  /// one after it in the output, whose extent then counts along both.
  std::vector<int64_t> tile;
  int64_t threads = 0;
  /// The bytes that a thread stores at a time.
  int64_t storeBytes = 0;

  /// Whether the conversion to `resultType` stops at its largest finite number,
  /// also for an infinity. NaN stays NaN.
  bool saturates = false;
};

struct PermutePlan {
  /// With all that is needed to get this plan again.
  PermuteOptions options;
  /// The merged axes, the choices and their cost, in a few lines.
  std::string explanation;
};

/// The most promising plans, best first: at least one, and at most `count`.
llvm::Expected<std::vector<PermutePlan>>
planPermute(const PermuteOptions &options, size_t count = 1);

/// A module with one kernel, which takes the input and the output. Print it
/// with `printNameLocAsPrefix` to keep its value names.
llvm::Expected<OwningOpRef<ModuleOp>>
generatePermute(const PermuteOptions &options);

} // namespace mlir::swz

#endif // SWZ_KERNELS_PERMUTE_H

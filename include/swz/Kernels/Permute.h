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
  /// kept.
  Direct,
  /// The tile goes through shared memory. The input needs a static stride of 1
  /// to 32 bytes.
  Staged,

  // The methods below take only a batch of dense, static matrices.

  /// Threads transpose squares with 16-byte rows in registers. The input's rows
  /// must be multiples of 16 bytes.
  Blocks,
  /// Like `Blocks`, with TMA copies in both directions. `Auto` never picks this
  /// method or those after it.
  Tma,
  /// The textbook kernels, which move one element at a time: with no shared
  /// memory, or through a plain, a padded or a swizzled tile.
  Naive,
  Conflicted,
  Padded,
  Swizzled
};

struct PermuteOptions {
  /// The input's extents, with `ShapedType::kDynamic` for each dynamic one.
  std::vector<int64_t> shape;
  /// As for NumPy's `transpose`: axis `i` of the output is `perm[i]` of the
  /// input, and a negative one counts from the end.
  std::vector<int64_t> perm;
  /// An integer or a float of 1, 2, 4, 8 or 16 bytes, `i1`, or a complex number
  /// of up to 16 bytes.
  Type elementType;
  /// A float to convert floats or integers to, or null. A signless integer
  /// counts as signed.
  Type resultType;
  /// The input's strides in elements: not negative, or dynamic. Empty means
  /// dense.
  std::vector<int64_t> strides;
  /// The alignment in bytes of the input's address, and of the output's.
  int64_t alignment = 16, outputAlignment = 16;
  std::string name = "permute";

  // The planner chooses each of the following fields that keeps its default.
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

  /// Blocks go down bands of this many tiles along the output's innermost axis.
  /// So 1 follows the order of the input. With 0, the planner chooses.
  int64_t bandHeight = 0;
  /// The shared tile's layout, in any notation that `swz layout` reads. It
  /// needs the method `Staged`, `Blocks` or `Swizzled`.
  std::string layout;

  /// The rest of a plan, as `planPermute` fills it in: "load=16,halo=1" and so
  /// on. It needs `method`, `tile`, `threads` and `storeBytes`, and leaves
  /// nothing to the planner.
  std::string details;
  /// The name of the GPU to plan for, as the driver gives it. A GPU with no
  /// weights of its own gets those of the H100.
  std::string gpu;
  /// Replaces weights of the planner's cost, as in "bytes=0.2,waves=1".
  std::string weights;
};

struct PermutePlan {
  /// Options from which `generatePermute` makes exactly this plan.
  PermuteOptions options;
  /// The merged axes, the choices and their cost, in a few lines.
  std::string explanation;
  /// The estimated time, and the counts that it is computed from.
  double microseconds = 0;
  std::vector<std::pair<std::string, double>> counts;
  /// Whether the estimate assumes that both arrays stay in the L2 cache.
  bool isCached = false;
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

//===- Transpose.h - The transpose generator --------------------*- C++ -*-===//
//
// A shorter way to ask Permute.h for the transpose of a batch of matrices.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_KERNELS_TRANSPOSE_H
#define SWZ_KERNELS_TRANSPOSE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

enum class TransposeVariant { Tuned, Naive, Conflicted, Padded, Swizzled, Tma };

/// How the tuned variant moves a tile.
enum class TransposeMethod {
  Auto,
  /// Transposes squares with 16-byte rows in registers. Rows of the input must
  /// be multiples of 16 bytes.
  Blocks,
  /// Copies the input to shared memory as it is aligned, and gathers aligned
  /// runs of the output from it. Works for every shape.
  Gather,
  /// Gathers the output straight from the input. Suits small matrices.
  Direct
};

/// Fields that are zero or empty are chosen by the generator.
struct TransposeOptions {
  /// The input's shape. With a batch, both arrays get it as a first dimension.
  int64_t rows = 0, cols = 0;
  std::optional<int64_t> batch;
  /// An integer or floating-point type of 1, 2, 4 or 8 bytes.
  Type elementType;
  TransposeVariant variant = TransposeVariant::Tuned;
  TransposeMethod method = TransposeMethod::Auto;
  /// The part of the input that one block moves.
  int64_t tileRows = 0, tileCols = 0;
  int64_t threads = 0;
  /// Blocks walk down bands of this many rows of tiles, a column at a time. So
  /// 1 follows the rows of the input, and `kWholeColumns` its columns.
  int64_t bandHeight = 0;
  static constexpr int64_t kWholeColumns = INT64_MAX;
  /// For `Gather` and `Direct`: the bytes that a thread stores at a time.
  int64_t storeBytes = 0;
  /// The shared tile's layout, in any notation that `swz layout` reads.
  std::string layout;
  /// The GPU to plan for, as in `PermuteOptions`.
  std::string gpu;
};

/// A module with one kernel, `transpose(input, output)`, that uses logical
/// indices. Print it with `printNameLocAsPrefix` to keep its value names.
llvm::Expected<OwningOpRef<ModuleOp>>
generateTranspose(const TransposeOptions &options);

/// The most promising options of the tuned variant for the shape, batch and
/// type of `problem`, best first: at least one, and at most `count`.
llvm::Expected<std::vector<TransposeOptions>>
planTranspose(const TransposeOptions &problem, size_t count = 1);

} // namespace mlir::swz

#endif // SWZ_KERNELS_TRANSPOSE_H

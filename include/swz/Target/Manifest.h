//===- Manifest.h - What it takes to launch compiled kernels ----*- C++ -*-===//

#ifndef SWZ_TARGET_MANIFEST_H
#define SWZ_TARGET_MANIFEST_H

#include "llvm/Support/Error.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mlir::swz {

/// One parameter of a compiled kernel.
struct KernelArgument {
  enum class Kind {
    /// A pointer to the first element of a memref.
    Buffer,
    /// A value of `type`.
    Scalar,
    /// 64-bit integers that follow a buffer, one for each dynamic size, dynamic
    /// offset and dynamic stride of its type, in that order.
    Size,
    Offset,
    Stride,
    /// A `CUtensorMap`, by value.
    TensorMap,
    /// A pointer to a `CUtensorMap` that the IR does not describe.
    TensorMapPointer
  };

  Kind kind = Kind::Scalar;
  /// The scalar's or the element's type, as MLIR writes it.
  std::string type;
  /// For buffers and tensor maps: the array's extents, -1 where dynamic.
  std::vector<int64_t> shape;
  /// For buffers: whether the type is row-major, with no offset.
  bool isDense = true;
  /// For buffers and tensor maps: the alignment in bytes that the array needs,
  /// and whether the kernel may write to it.
  int64_t alignment = 1;
  bool isWritten = false;
  /// For sizes and strides: the dimension.
  int64_t dim = 0;
  /// For tensor maps: the box, outermost extent first; the swizzle mode and the
  /// L2 promotion in bytes, 0 for none; and whether the padding is NaN.
  std::vector<int64_t> box;
  int64_t swizzleBytes = 0;
  int64_t l2PromotionBytes = 0;
  bool fillsWithNan = false;
  /// For buffers that are not dense: the type's strides and offset in elements,
  /// empty where dynamic.
  std::vector<std::optional<int64_t>> strides;
  std::optional<int64_t> offset = 0;
  /// For buffers: whether the IR says `llvm.noalias`.
  bool isNoAlias = false;
  /// For sizes: the index of a parameter that must have the same value.
  std::optional<int64_t> equals;
  /// For arrays: whether the kernel may read it.
  bool isRead = true;
};

/// `multiplier` times the product of some parameters of a kernel, divided by
/// `divisor` and rounded up.
struct GridFactor {
  int64_t multiplier = 1;
  /// Their indices in the kernel's `arguments`.
  std::vector<int64_t> parameters;
  int64_t divisor = 1;
};

struct KernelInfo {
  std::string name;
  /// Empty where the IR does not say.
  std::optional<std::array<int64_t, 3>> grid, block;
  std::optional<int64_t> dynamicSharedBytes;
  /// As `ptxas` counts them, with mbarriers and alignment.
  int64_t staticSharedBytes = 0;
  std::vector<KernelArgument> arguments;
  /// If this is not empty, the grid's size in x is the product of these
  /// factors.
  std::vector<GridFactor> gridFactors;
  /// The blocks in a cluster, where the IR says. The code has them compiled in.
  std::optional<std::array<int64_t, 3>> cluster;
  /// Whether the IR launches the kernel in clusters whose size is not one
  /// constant, so that each launch must give the size.
  bool hasDynamicCluster = false;
};

struct Manifest {
  std::string arch;
  std::vector<KernelInfo> kernels;

  std::string toJson() const;

  /// Reads what this or an earlier release wrote.
  static llvm::Expected<Manifest> fromJson(llvm::StringRef text);
};

} // namespace mlir::swz

#endif // SWZ_TARGET_MANIFEST_H

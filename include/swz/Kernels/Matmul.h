//===- Matmul.h - The matrix-product generator ------------------*- C++ -*-===//

#ifndef SWZ_KERNELS_MATMUL_H
#define SWZ_KERNELS_MATMUL_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

/// The first three use `cp.async`, `ldmatrix` and `mma.sync`, for sm_80 and up,
/// and differ in their tiles. `Wgmma` uses TMA and wgmma, for sm_90a.
enum class MatmulVariant { Swizzled, Padded, Plain, Wgmma };

/// Fields that are zero or null are chosen by the generator.
struct MatmulOptions {
  /// C[m, n] = A[m, k] * B[k, n], all row-major, accumulated in f32.
  int64_t m = 0, n = 0, k = 0;
  /// f16 or bf16.
  Type elementType;
  /// C's type: `elementType`, the default, or f32.
  Type resultType;
  MatmulVariant variant = MatmulVariant::Swizzled;
  /// What one block computes, and how much of K one stage holds.
  int64_t tileM = 0, tileN = 0, tileK = 0;
  int64_t stages = 0;
};

/// A module with one kernel, `matmul(a, b, c)`, that uses logical indices.
llvm::Expected<OwningOpRef<ModuleOp>>
generateMatmul(const MatmulOptions &options);

} // namespace mlir::swz

#endif // SWZ_KERNELS_MATMUL_H

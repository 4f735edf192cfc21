//===- Variants.h - What the matrix-product kernels share -------*- C++ -*-===//

#ifndef SWZ_LIB_KERNELS_MATMUL_VARIANTS_H
#define SWZ_LIB_KERNELS_MATMUL_VARIANTS_H

#include "Kernels/KernelBuilder.h"
#include "swz/Kernels/Matmul.h"

namespace mlir::swz {

/// The M and the K of one `mma.sync`, and the side of what one `ldmatrix`
/// loads.
inline constexpr int64_t kMmaSide = 16;

/// The part of a block's tile of C that each warp computes with `mma.sync`.
struct WarpPatch {
  WarpPatch(int64_t tileM, int64_t tileN);

  int64_t rows, cols, warps = 1;
};

/// The first row and column of C that this block computes.
std::pair<Int, Int> getOutputCorner(KernelBuilder &b,
                                    const MatmulOptions &options);

/// The generator of each variant. `options` must be complete and valid.
OwningOpRef<ModuleOp> generateMmaSyncMatmul(const MatmulOptions &options);
OwningOpRef<ModuleOp> generateWgmmaMatmul(const MatmulOptions &options);

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_MATMUL_VARIANTS_H

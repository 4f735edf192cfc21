//===- Refusals.h - Valid IR that cannot be compiled rightly ----*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_REFUSALS_H
#define SWZ_LIB_TARGET_REFUSALS_H

#include "mlir/IR/Operation.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

/// Refuses the first type, access or affine expression under `top` on which
/// upstream's conversions or LLVM would crash or run for minutes.
llvm::Error checkLimits(Operation *top);

/// Refuses a function whose vectors, all together, are too much for LLVM.
llvm::Error checkVectorWork(Operation *function);

/// Refuses `op` if it is one of nvgpu's warpgroup ops, in a form that upstream
/// lowers wrongly.
llvm::Error checkWarpgroupOp(Operation *op);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_REFUSALS_H

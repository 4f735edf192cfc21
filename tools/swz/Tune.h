//===- Tune.h - Timing a kernel under its best layouts ----------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_TUNE_H
#define SWZ_TOOLS_SWZ_TUNE_H

#include "RunFlags.h"
#include "swz/Transforms/Variants.h"

namespace mlir::swz {

/// Up to `count` variants of `module`, for the block and the padding budget of
/// `options`.
llvm::Expected<std::vector<LayoutVariant>>
listVariants(ModuleOp module, const RunOptions &options, unsigned count);

/// Times `variants` on `gpu`, writes a line to `log` for each, and returns the
/// fastest one's module. Without `bind`, the arguments are random.
llvm::Expected<ModuleOp> findFastest(Device &gpu,
                                     ArrayRef<LayoutVariant> variants,
                                     const RunOptions &options,
                                     const Binder &bind, raw_ostream &log);

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_TUNE_H

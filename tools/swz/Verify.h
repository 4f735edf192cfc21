//===- Verify.h - Comparing a kernel with its plain lowering ----*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_VERIFY_H
#define SWZ_TOOLS_SWZ_VERIFY_H

#include "RunFlags.h"

namespace mlir::swz {

/// The flags of `swz verify`.
struct VerifyOptions : RunOptions {
  /// The module whose plain lowering is the reference, if it is another one,
  /// and what messages call it.
  ModuleOp against;
  std::string againstName;
  unsigned blocks = 3, seed = 0, size = 75;
  /// Gives all arguments. Without it the arrays are random, and so are the
  /// numbers unless `scalars` has them.
  Binder bind;
  std::vector<std::string> scalars;
};

/// Fails unless the kernels of `module` agree with their references. Writes a
/// line to `results` for each that does.
llvm::Error verifyKernels(ModuleOp module, const VerifyOptions &options,
                          raw_ostream &results, raw_ostream &diagnostics);

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_VERIFY_H

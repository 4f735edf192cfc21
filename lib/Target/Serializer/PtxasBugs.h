//===- PtxasBugs.h - Avoiding PTX that ptxas miscompiles --------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_PTXASBUGS_H
#define SWZ_LIB_TARGET_SERIALIZER_PTXASBUGS_H

#include "llvm/ADT/StringRef.h"

namespace mlir::swz {

/// Replaces each instruction from LLVM that `ptxas` 13.0 is known to
/// miscompile with an equivalent sequence.
std::string avoidPtxasBugs(llvm::StringRef ptx);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_SERIALIZER_PTXASBUGS_H

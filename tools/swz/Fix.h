//===- Fix.h - swz conflicts --fix ------------------------------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_FIX_H
#define SWZ_TOOLS_SWZ_FIX_H

#include "Nvcc.h"
#include "Session.h"

namespace mlir::swz {

/// A unified diff that gives the arrays of the CUDA file `path` their advised
/// pitches, where a declaration or a constant is all that has to change. It has
/// been compiled and counted. The counts, and why any array is left out, go to
/// `notes`. No source file is changed.
llvm::Expected<std::string> findFix(Session &session, StringRef path,
                                    const NvccOptions &nvcc,
                                    ConflictOptions options,
                                    raw_ostream &notes);

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_FIX_H

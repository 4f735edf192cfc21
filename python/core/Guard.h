//===- Guard.h - Crashes as errors ------------------------------*- C++ -*-===//
//
// LLVM ends the process if it cannot select an instruction, some of MLIR's
// verifiers crash on ops that they should refuse, and its parser recurses. None
// of that may take the interpreter along. llvm::CrashRecoveryContext does not
// serve, since its handlers need space on the stack that has overflowed.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_PYTHON_CORE_GUARD_H
#define SWZ_PYTHON_CORE_GUARD_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

/// Runs `work` on a thread of its own, and waits for it. If it crashes, runs
/// out of stack or meets a fatal error of LLVM, that is the result, and what it
/// has allocated is lost.
llvm::Error runGuarded(llvm::function_ref<llvm::Error()> work);

} // namespace mlir::swz

#endif // SWZ_PYTHON_CORE_GUARD_H

//===- CrashGuard.h - Crashes that the input is to blame for ----*- C++ -*-===//
//-*-===//

#ifndef SWZ_TOOLS_COMMON_CRASHGUARD_H
#define SWZ_TOOLS_COMMON_CRASHGUARD_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::swz {

/// From now on, an overflow of this thread's stack is an error and exit status
/// 1. MLIR recurses on expressions and aliases, which need no brackets to be
/// deep. Call it from `main`, after `InitLLVM`.
void guardStack();

/// While `work` runs, any other crash is the error `message`.
void runBlamingInput(llvm::StringRef message, llvm::function_ref<void()> work);

} // namespace mlir::swz

#endif // SWZ_TOOLS_COMMON_CRASHGUARD_H

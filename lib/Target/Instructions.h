//===- Instructions.h - The instructions that each GPU has ------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_INSTRUCTIONS_H
#define SWZ_LIB_TARGET_INSTRUCTIONS_H

#include "Target/Arch.h"
#include "mlir/IR/Operation.h"

namespace mlir::swz {

/// The oldest PTX version, 78 for 7.8, in which `arch` has every instruction
/// under `top`. It is an error at the first one that it has in none.
llvm::Expected<int> choosePtxVersion(Operation *top, const Arch &arch);

/// Adds what that needs: the translations of NVVM to LLVM IR.
void registerNvvmTranslations(DialectRegistry &registry);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_INSTRUCTIONS_H

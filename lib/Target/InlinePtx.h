//===- InlinePtx.h - Reading the text of inline PTX -------------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_INLINEPTX_H
#define SWZ_LIB_TARGET_INLINEPTX_H

#include "Target/Requirement.h"

namespace mlir::swz {

/// What the instructions and special registers in `code` are known to need.
llvm::SmallVector<NamedRequirement> getPtxRequirements(llvm::StringRef code);

/// Checks that `constraints` are PTX's, and that there is one for each result
/// and operand, and for each `$N` in `code`. LLVM would crash on some others.
llvm::Error checkConstraints(llvm::StringRef code, llvm::StringRef constraints,
                             size_t results, size_t operands);

/// Whether `code` declares an array or a function, and not only registers.
bool declaresSymbols(llvm::StringRef code);

/// Whether a line of the inline PTX `code` can become `line` once LLVM has
/// filled in its operands.
bool canBecome(llvm::StringRef code, llvm::StringRef line);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_INLINEPTX_H

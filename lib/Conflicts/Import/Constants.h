//===- Constants.h - The constant expressions of PTX ------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_IMPORT_CONSTANTS_H
#define SWZ_LIB_CONFLICTS_IMPORT_CONSTANTS_H

#include "Conflicts/Import/Lexer.h"

namespace mlir::swz::ptx {

/// Whether the next token is not the name of a register, variable or label.
bool startsConstant(const Lexer &lexer);

/// Parses an expression such as `(1 << 7) + WARP_SZ`. `isAfterNot` says that
/// its leading `!` has been consumed. The result is a `Name` if it is a decimal
/// float, or is computed from floats.
Operand parseConstant(Lexer &lexer, bool isAfterNot = false);

} // namespace mlir::swz::ptx

#endif // SWZ_LIB_CONFLICTS_IMPORT_CONSTANTS_H

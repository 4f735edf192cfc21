//===- Diff.h - Edits within lines, as a unified diff -----------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_DIFF_H
#define SWZ_TOOLS_SWZ_DIFF_H

#include "llvm/Support/raw_ostream.h"

namespace mlir::swz {

/// Prints the unified diff from `before` to `after`, two texts of the file
/// `name` with equally many lines. Prints nothing if they are equal.
void printUnifiedDiff(llvm::raw_ostream &os, llvm::StringRef name,
                      llvm::StringRef before, llvm::StringRef after);

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_DIFF_H

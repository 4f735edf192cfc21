//===- Input.h - How the tools read files -----------------------*- C++ -*-===//

#ifndef SWZ_TOOLS_COMMON_INPUT_H
#define SWZ_TOOLS_COMMON_INPUT_H

#include "Errors.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::swz {

using FileContents = llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>;

/// The bytes of `path`, or of standard input for "-".
FileContents readFile(llvm::StringRef path);

/// The same for MLIR or a trace, without a byte-order mark. Reading stops as
/// soon as the text is too long or nested too deeply.
FileContents readSource(llvm::StringRef path);

/// The same for text that is in memory.
FileContents copySource(llvm::StringRef text, llvm::StringRef name);

} // namespace mlir::swz

#endif // SWZ_TOOLS_COMMON_INPUT_H

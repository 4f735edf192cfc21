//===- Files.h - How the tools read and write files -------------*- C++ -*-===//

#ifndef SWZ_TOOLS_COMMON_FILES_H
#define SWZ_TOOLS_COMMON_FILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::swz {

using FileContents = llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>;

/// The bytes of `path`, or of standard input for "-".
FileContents readFile(llvm::StringRef path);

/// The same for MLIR or a trace: at most 1 GiB, without a byte-order mark.
FileContents readSource(llvm::StringRef path);

struct OutputFile {
  /// "-" is standard output.
  std::string path;
  llvm::SmallVector<llvm::StringRef, 2> parts;
};

/// Writes each file under a temporary name, and renames them only once all are
/// complete. So a failure leaves existing files as they were.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> files);

/// Prints `error`, if there is one, as one line. Returns the exit status.
int finish(llvm::Error error);

} // namespace mlir::swz

#endif // SWZ_TOOLS_COMMON_FILES_H

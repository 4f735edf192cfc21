//===- Edits.h - Advice as edits of CUDA C++ --------------------*- C++ -*-===//

#ifndef SWZ_CONFLICTS_EDITS_H
#define SWZ_CONFLICTS_EDITS_H

#include "swz/Conflicts/Report.h"

namespace mlir::swz {

/// Replaces `length` bytes of one line of `file`, from `offset` on, by `text`.
struct SourceEdit {
  /// An absolute path with no links.
  std::string file;
  size_t offset = 0, length = 0;
  std::string text;
};

/// The edits that could each give `buffer` of `kernel` its advised pitch, best
/// first, or why none is enough. `files` are the program's source files.
/// `kernel` must have been counted with `ConflictOptions::hashesAccesses`, and
/// `hasAllKernels` says whether all others of the program were counted too.
///
/// The source is only read as text. So the caller has to compile an edit, and
/// compare the hashes of the new report with the advised ones.
llvm::Expected<std::vector<SourceEdit>>
proposeEdits(const KernelReport &kernel, const BufferReport &buffer,
             ArrayRef<std::string> files, bool hasAllKernels);

} // namespace mlir::swz

#endif // SWZ_CONFLICTS_EDITS_H

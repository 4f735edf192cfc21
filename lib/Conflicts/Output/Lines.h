//===- Lines.h - A report in the terms of its source ------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_OUTPUT_LINES_H
#define SWZ_LIB_CONFLICTS_OUTPUT_LINES_H

#include "swz/Conflicts/Report.h"

namespace mlir::swz {

/// The frames of an access, as a person wants to read them.
struct Frames {
  /// Those in the user's own files, from the innermost. A file is a library's
  /// if it is in a folder such as the toolkit's, `cutlass` or `site-packages`,
  /// and the kernel's own file is not.
  SmallVector<FileLineColLoc> own;
  /// The innermost frame, if it is in a library.
  FileLineColLoc library;
  /// PTX does not always say which call an inlined access stems from. These are
  /// then the lines that `own[uncertain]` may be, itself first.
  SmallVector<FileLineColLoc, 0> candidates;
  size_t uncertain = 0;
};

Frames getFrames(Location location);

/// A clause that names the candidates of `frames`, or empty.
std::string describeCandidates(const Frames &frames);

/// The accesses to one array on one source line, under one chain of calls.
struct LineReport {
  /// The worst of them, with the counts of all.
  AccessReport access;
  Frames frames;
};

/// First the lines that leave the kernel without a total, and then the others
/// by their excess.
std::vector<LineReport> groupByLine(const KernelReport &kernel);

/// The wavefronts that conflicts add.
inline double getExcess(const Count &count) {
  return std::max(count.wavefronts - count.ideal, 0.0);
}

/// The line `number` of `file` without its end, or nothing if `sources` does
/// not have it.
std::optional<StringRef> getSourceLine(StringRef file, unsigned number,
                                       llvm::SourceMgr *sources);

/// The line of `frame` without its indentation, or else empty.
StringRef quoteLine(FileLineColLoc frame, llvm::SourceMgr *sources);

/// `path` relative to the current directory, if it is in there.
std::string shortenPath(StringRef path);

/// "file:line:column", with a short path.
std::string formatFrame(FileLineColLoc frame);

/// The name of `buffer`, or else where it is.
std::string nameBuffer(const BufferReport &buffer);

/// For each kernel, a name that fits on a line. Long template arguments are
/// left out. Different names that this makes alike are numbered.
std::vector<std::string> shortenNames(ArrayRef<KernelReport> kernels);

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_OUTPUT_LINES_H

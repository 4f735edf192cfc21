//===- Findings.h - Conflicts for CI ----------------------------*- C++ -*-===//

#ifndef SWZ_CONFLICTS_FINDINGS_H
#define SWZ_CONFLICTS_FINDINGS_H

#include "swz/Conflicts/Report.h"

namespace mlir::swz {

/// A source line whose accesses to one array have a conflict or are misaligned.
struct Finding {
  /// The user's own line and then its callers. Empty if there is no location.
  SmallVector<FileLineColLoc> frames;
  /// What is wrong and where in the kernel, and what to do about it.
  std::string message, advice;
  Count count;
  bool isMisaligned = false;
  /// Three hashes, none of a line's number: of the kernel, the kind of access,
  /// and the line's text and the array, only the text, or only the array.
  std::array<std::string, 3> fingerprints;
  /// Whether the baseline has it, if there is one.
  std::optional<bool> isKnown;
};

/// The findings of `report`, whose source files are in `sources`.
std::vector<Finding> listFindings(const ConflictReport &report,
                                  llvm::SourceMgr *sources);

/// A SARIF 2.1.0 log, with paths relative to the current directory.
std::string toSarif(ArrayRef<Finding> findings, StringRef toolVersion);

/// Sets `isKnown` in each of `findings`. `baseline` is what `toSarif` gave
/// earlier. Each of its results accounts for at most one finding, which shares
/// a fingerprint with it and has no more excess wavefronts.
llvm::Error compareWithBaseline(MutableArrayRef<Finding> findings,
                                StringRef baseline);

} // namespace mlir::swz

#endif // SWZ_CONFLICTS_FINDINGS_H

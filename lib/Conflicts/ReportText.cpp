//===- ReportText.cpp - The report for people -----------------------------===//

#include "Conflicts/Format.h"
#include "IR/Diagnostics.h"
#include "swz/Conflicts/Report.h"
#include "swz/Notation/Requests.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::swz {

StringRef stringifyCertainty(Certainty certainty) {
  static constexpr std::array<StringLiteral, 3> kNames = {"exact", "sampled",
                                                          "unknown"};
  return kNames[static_cast<size_t>(certainty)];
}

std::string AccessReport::describe(StringRef separator) const {
  if (count.certainty == Certainty::Unknown)
    return "wavefronts unknown: " + reason;
  std::string text = llvm::formatv(
      "{0} wavefronts, ideal {1} ({2}{3}{4}){5}{6}",
      formatCount(count.wavefronts), formatCount(count.ideal),
      stringifyCertainty(count.certainty), reason.empty() ? "" : ": ", reason,
      count.hasConflict() ? separator : "; ", describeConflict(worst));
  if (cure)
    text += llvm::formatv(
        "{0}{1} wavefronts with {2}", separator, formatCount(cure->wavefronts),
        cure->encoding == "none" ? "no encoding" : cure->encoding);
  return text;
}

/// The text of the line of `source` that `access` comes from, or else its op.
static StringRef getSourceLine(const AccessReport &access,
                               llvm::SourceMgr *source) {
  auto file = access.location->findInstanceOf<FileLineColLoc>();
  for (unsigned id = 1; file && source && id <= source->getNumBuffers(); ++id) {
    if (file.getFilename() !=
        source->getMemoryBuffer(id)->getBufferIdentifier())
      continue;
    if (const char *start =
            source->FindLocForLineAndColumn(id, file.getLine(), 1).getPointer())
      return StringRef(start, strcspn(start, "\n")).trim();
  }
  return access.op;
}

std::string ConflictReport::toText(llvm::SourceMgr *source) const {
  std::string text;
  llvm::raw_string_ostream os(text);
  for (const KernelReport &kernel : kernels) {
    const Count &count = kernel.count;
    os << llvm::formatv("@{0}, for each block of {1:$[x]} threads: ",
                        kernel.name, llvm::iterator_range(kernel.block));
    if (count.certainty != Certainty::Unknown)
      os << llvm::formatv(
          "{0} wavefronts, ideal {1} ({2})\n", formatCount(count.wavefronts),
          formatCount(count.ideal), stringifyCertainty(count.certainty));
    else if (count.wavefronts > 0)
      os << llvm::formatv(
          "wavefronts unknown; the known accesses take {0}, ideal {1}\n",
          formatCount(count.wavefronts), formatCount(count.ideal));
    else
      os << "wavefronts unknown\n";
    for (const AccessReport &access : kernel.accesses)
      os << "\n  " << formatLocation(access.location) << ": "
         << getSourceLine(access, source) << "\n    "
         << access.describe("\n    ") << '\n';
    if (&kernel != &kernels.back())
      os << '\n';
  }
  return text;
}

} // namespace mlir::swz

//===- Sentences.cpp - Wording that the formats share ---------------------===//

#include "Conflicts/Output/Sentences.h"

#include "Conflicts/Format.h"
#include "Conflicts/Output/Lines.h"
#include "swz/Notation/Requests.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::swz {

StringRef stringifyCertainty(Certainty certainty) {
  static constexpr std::array<StringLiteral, 3> kNames = {"exact", "sampled",
                                                          "unknown"};
  return kNames[static_cast<size_t>(certainty)];
}

std::string describeWorst(const AccessReport &access) {
  // A copy's lanes can share a bank even at its ideal, which its source
  // decides.
  if (!access.count.hasConflict())
    return "no conflict";
  if (access.worst.ways < 2)
    return "its global and shared addresses have different alignments";
  return describeConflict(access.worst);
}

std::string describeEncoding(const SuggestedLayout &layout) {
  if (layout.extraBytes)
    return llvm::formatv("{0}, for {1} more bytes", layout.encoding,
                         layout.extraBytes);
  return layout.encoding == "none" ? "no encoding" : layout.encoding;
}

std::vector<std::string> listAdvice(const BufferReport &buffer) {
  if (!buffer.advice.empty())
    return buffer.advice;
  std::vector<std::string> sentences;
  for (const std::optional<SuggestedLayout> &layout :
       {buffer.suggestion, buffer.padded})
    if (layout)
      sentences.push_back(llvm::formatv(
          "The buffer takes {0} wavefronts with {1}.",
          formatCount(layout->wavefronts), describeEncoding(*layout)));
  if (!buffer.interleaving.empty())
    sentences.push_back(buffer.interleaving + ".");
  return sentences;
}

std::vector<std::string> listNotes(const KernelReport &kernel) {
  std::vector<std::string> notes;
  // The reason may quote the kernel's whole name, which can fill a screen.
  if (std::string quoted = "'" + kernel.name + "'"; !kernel.reason.empty())
    notes.push_back(
        "There is no total: " +
        llvm::join(llvm::split(kernel.reason, quoted), "this kernel") + ".");
  // A launch in a source file has the file's path.
  if (size_t slash = kernel.launch.find(" /"); slash != std::string::npos)
    notes.push_back("From " + kernel.launch.substr(0, slash + 1) +
                    shortenPath(kernel.launch.substr(slash + 1)) + ".");
  else if (!kernel.launch.empty())
    notes.push_back("From " + kernel.launch + ".");
  if (!kernel.sample.empty())
    notes.push_back("This is " + kernel.sample + ".");
  if (kernel.architecture != kMeasuredArchitecture && !kernel.accesses.empty())
    notes.push_back("This is the code for sm_" +
                    std::to_string(kernel.architecture) +
                    ". Only Hopper's banks were measured, and this GPU's are "
                    "taken to be the same.");
  return notes;
}

} // namespace mlir::swz

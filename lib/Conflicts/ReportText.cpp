//===- ReportText.cpp - The report for people -----------------------------===//

#include "Conflicts/Format.h"
#include "IR/Diagnostics.h"
#include "swz/Conflicts/Report.h"
#include "swz/Notation/Requests.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"

#include <map>

namespace mlir::swz {

StringRef stringifyCertainty(Certainty certainty) {
  static constexpr std::array<StringLiteral, 3> kNames = {"exact", "sampled",
                                                          "unknown"};
  return kNames[static_cast<size_t>(certainty)];
}

static std::string describeEncoding(const SuggestedLayout &layout) {
  if (layout.extraBytes)
    return llvm::formatv("{0}, for {1} more bytes", layout.encoding,
                         layout.extraBytes);
  return layout.encoding == "none" ? "no encoding" : layout.encoding;
}

/// The suggested layouts as text. Code that uses pointers can change its index
/// expression, and code that uses memrefs can change their type.
static SmallVector<std::string>
describeSuggestions(const AccessReport &access) {
  SmallVector<std::string> suggestions;
  auto add = [&](double wavefronts, const Twine &how) {
    suggestions.push_back(
        (formatCount(wavefronts) + " wavefronts with " + how).str());
  };
  const std::optional<SuggestedLayout> &suggestion = access.suggestion;
  const std::optional<Padding> &padding = access.padding;
  if (access.array.empty()) {
    for (const std::optional<SuggestedLayout> &each :
         {suggestion, access.padded})
      if (each)
        add(each->wavefronts, describeEncoding(*each));
    return suggestions;
  }
  std::string subject = llvm::formatv("{0}-byte element i of {1} at",
                                      access.elementBytes, access.array);
  if (suggestion)
    add(suggestion->wavefronts,
        subject + " " + suggestion->index +
            (suggestion->cute.empty() ? "" : ", which is " + suggestion->cute) +
            (suggestion->vectorBytes
                 ? llvm::formatv(", if it is written as a vector of {0} bytes",
                                 suggestion->vectorBytes)
                       .str()
                 : ""));
  if (padding)
    add(padding->wavefronts,
        llvm::formatv(
            "{0} i + i / {1}{2}, which pads rows of {1} to {3}",
            suggestion ? "that element at" : subject, padding->row,
            padding->extra > 1 ? " * " + std::to_string(padding->extra) : "",
            padding->row + padding->extra));
  return suggestions;
}

std::string AccessReport::describe(StringRef separator) const {
  if (count.certainty == Certainty::Unknown)
    return "wavefronts unknown: " + reason;
  if (mergedInto)
    return "0 wavefronts: merged into the access at " +
           formatLocation(*mergedInto);
  std::string text = llvm::formatv(
      "{0} wavefronts, ideal {1} ({2}{3}{4}){5}{6}",
      formatCount(count.wavefronts), formatCount(count.ideal),
      stringifyCertainty(count.certainty), reason.empty() ? "" : ": ", reason,
      count.hasConflict() ? separator : "; ",
      count.hasConflict() && worst.ways < 2
          ? "its global and shared addresses have different alignments"
          : describeConflict(worst));
  SmallVector<std::string> more = describeSuggestions(*this);
  if (!otherSample.empty())
    more.insert(more.begin(), "not in the total: this is in " + otherSample);
  for (const std::string &part : more)
    text += (separator + part).str();
  return text;
}

/// The text of the line of `source` at `location`, if `source` has that file.
static StringRef getSourceLine(FileLineColLoc location,
                               llvm::SourceMgr *source) {
  constexpr size_t kMaxLength = 200;
  for (unsigned id = 1; source && id <= source->getNumBuffers(); ++id) {
    if (location.getFilename() !=
        source->getMemoryBuffer(id)->getBufferIdentifier())
      continue;
    if (const char *start =
            source->FindLocForLineAndColumn(id, location.getLine(), 1)
                .getPointer())
      return StringRef(start, strcspn(start, "\n"))
          .trim()
          .take_front(kMaxLength);
  }
  return "";
}

/// Adds `more` to `line`, which is on the same line of the source.
static void fold(AccessReport &line, const AccessReport &more) {
  // The line's suggested layout and conflict are those of its worst access.
  AccessReport worst = more.worst.ways > line.worst.ways ? more : line;
  const AccessReport &other = more.worst.ways > line.worst.ways ? line : more;
  auto addSuggested = [&](auto &suggestion, const auto &rival) {
    if (suggestion)
      suggestion->wavefronts += rival && other.array == worst.array
                                    ? rival->wavefronts
                                    : other.count.wavefronts;
  };
  addSuggested(worst.suggestion, other.suggestion);
  addSuggested(worst.padded, other.padded);
  addSuggested(worst.padding, other.padding);
  worst.count.wavefronts += other.count.wavefronts;
  worst.count.ideal += other.count.ideal;
  if (other.count.certainty > worst.count.certainty) {
    worst.count.certainty = other.count.certainty;
    worst.reason = other.reason;
  }
  if (!other.mergedInto)
    worst.mergedInto.reset();
  line = std::move(worst);
}

/// One entry for each source line and each array that it has a suggested layout
/// for: first those without a count, then by the wavefronts that conflicts add.
static std::vector<AccessReport> groupByLine(const KernelReport &kernel) {
  std::vector<AccessReport> lines;
  std::map<std::tuple<std::string, bool, std::string>, SmallVector<size_t>>
      entriesByLine;
  auto hasNone = [](const AccessReport &access) {
    return !access.suggestion && !access.padded && !access.padding;
  };
  auto haveOneSuggestion = [&](const AccessReport &a, const AccessReport &b) {
    return hasNone(a) || hasNone(b) ||
           (a.array == b.array &&
            (!a.suggestion || !b.suggestion ||
             a.suggestion->encoding == b.suggestion->encoding));
  };
  for (const AccessReport &access : kernel.accesses) {
    std::string key;
    if (SmallVector<FileLineColLoc> chain = getCallChain(access.location);
        !chain.empty())
      for (FileLineColLoc location : {chain.front(), chain.back()})
        key += llvm::formatv("{0}:{1} ", location.getFilename().getValue(),
                             location.getLine());
    SmallVector<size_t> &entries = entriesByLine[{
        key, access.count.certainty == Certainty::Unknown, access.otherSample}];
    const size_t *found = llvm::find_if(entries, [&](size_t entry) {
      return haveOneSuggestion(lines[entry], access);
    });
    if (found != entries.end() && !key.empty()) {
      fold(lines[*found], access);
    } else {
      entries.push_back(lines.size());
      lines.push_back(access);
    }
  }
  std::multimap<std::tuple<bool, double, double>, const AccessReport *,
                std::greater<>>
      order;
  for (const AccessReport &line : lines)
    order.insert(
        {{line.count.certainty == Certainty::Unknown &&
              kernel.count.certainty == Certainty::Unknown,
          line.count.wavefronts - line.count.ideal, line.count.wavefronts},
         &line});
  std::vector<AccessReport> sorted;
  for (const auto &[badness, line] : order)
    sorted.push_back(*line);
  return sorted;
}

static void printTotal(raw_ostream &os, const KernelReport &kernel) {
  const Count &count = kernel.count;
  os << (kernel.symbol.empty() ? "@" : "") << kernel.name;
  if (kernel.accesses.empty() && !kernel.symbol.empty()) {
    os << ": no access to shared memory\n";
    return;
  }
  if (kernel.block == std::array<int64_t, 3>{}) {
    os << ": wavefronts unknown\n";
    return;
  }
  os << llvm::formatv(", for each block of {0:$[x]} threads: ",
                      llvm::iterator_range(kernel.block));
  if (count.certainty != Certainty::Unknown)
    os << llvm::formatv("{0} wavefronts, ideal {1} ({2})\n",
                        formatCount(count.wavefronts), formatCount(count.ideal),
                        stringifyCertainty(count.certainty));
  else if (count.wavefronts > 0)
    os << llvm::formatv(
        "wavefronts unknown; the known accesses take {0}, ideal {1}\n",
        formatCount(count.wavefronts), formatCount(count.ideal));
  else
    os << "wavefronts unknown\n";
  if (!kernel.reason.empty())
    os << "There is no total: " << kernel.reason << ".\n";
  if (!kernel.launch.empty())
    os << "From " << kernel.launch << ".\n";
  if (!kernel.sample.empty())
    os << "This is " << kernel.sample << ".\n";
}

static void printBuffer(raw_ostream &os, const BufferReport &buffer,
                        bool hasEncodings) {
  const Count &count = buffer.count;
  os << llvm::formatv("  {0}: {1}{2} wavefronts, ideal {3}",
                      buffer.name.empty()
                          ? "the buffer at " + formatLocation(buffer.location)
                          : buffer.name,
                      count.certainty == Certainty::Unknown ? "at least " : "",
                      formatCount(count.wavefronts), formatCount(count.ideal));
  for (const std::optional<SuggestedLayout> &each :
       {buffer.suggestion, buffer.padded})
    if (each)
      os << "; " << formatCount(each->wavefronts) << " with "
         << (hasEncodings ? describeEncoding(*each)
                          : "element i at " + each->index);
  os << (buffer.interleaving.empty() ? "" : "; ") << buffer.interleaving;
  os << (buffer.reason.empty() ? "" : "; left alone: ") << buffer.reason
     << '\n';
}

static void printLine(raw_ostream &os, const AccessReport &line,
                      llvm::SourceMgr *source) {
  SmallVector<FileLineColLoc> chain = getCallChain(line.location);
  StringRef text = chain.empty() ? "" : getSourceLine(chain.front(), source);
  os << "\n  " << formatLocation(line.location) << ": "
     << (text.empty() ? line.op : text) << '\n';
  if (chain.size() > 1) {
    text = getSourceLine(chain.back(), source);
    os << "  from " << formatLocation(chain.back())
       << (text.empty() ? "" : ": ") << text << '\n';
  }
  os << "    " << line.describe("\n    ") << '\n';
}

std::string ConflictReport::toText(llvm::SourceMgr *source,
                                   size_t maxLines) const {
  std::string text;
  llvm::raw_string_ostream os(text);
  for (const KernelReport &kernel : kernels) {
    printTotal(os, kernel);
    for (const BufferReport &buffer : kernel.buffers)
      printBuffer(os, buffer, kernel.symbol.empty());
    std::vector<AccessReport> lines = groupByLine(kernel);
    for (const AccessReport &line : ArrayRef(lines).take_front(maxLines))
      printLine(os, line, source);
    if (lines.size() > maxLines) {
      Count rest;
      for (const AccessReport &line : ArrayRef(lines).drop_front(maxLines))
        if (line.otherSample.empty()) {
          rest.wavefronts += line.count.wavefronts;
          rest.ideal += line.count.ideal;
        }
      os << llvm::formatv("\n  The other lines, {0} of them, take {1} "
                          "wavefronts, ideal {2}; --all lists them.\n",
                          lines.size() - maxLines, formatCount(rest.wavefronts),
                          formatCount(rest.ideal));
    }
    if (&kernel != &kernels.back())
      os << '\n';
  }
  return text;
}

} // namespace mlir::swz

//===- Text.cpp - The report for people -----------------------------------===//

#include "Conflicts/Format.h"
#include "Conflicts/Output/Lines.h"
#include "Conflicts/Output/Sentences.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <map>

namespace mlir::swz {

/// The count of `access`, its conflict, and its count under the advice. With
/// `namesArrayLayout`, the advice for an array of pointers is spelled out too.
static SmallVector<std::string> listFacts(const AccessReport &access,
                                          bool namesArrayLayout) {
  const Count &count = access.count;
  if (count.certainty == Certainty::Unknown)
    return {"wavefronts unknown: " + access.reason};
  if (const std::optional<Location> &merged = access.mergedInto) {
    SmallVector<FileLineColLoc> frames = getFrames(*merged).own;
    return {"0 wavefronts: merged into the access at " +
            (frames.empty() ? "" : formatFrame(frames.front()))};
  }
  SmallVector<std::string> facts = {llvm::formatv(
      "{0} wavefronts, ideal {1} ({2}{3}{4})", formatCount(count.wavefronts),
      formatCount(count.ideal), stringifyCertainty(count.certainty),
      access.reason.empty() ? "" : ": ", access.reason)};
  if (count.hasConflict())
    facts.push_back(describeWorst(access));
  else
    facts.front() += "; " + describeWorst(access);
  if (!access.otherSample.empty())
    facts.push_back("not in the total: this is in " + access.otherSample);
  auto add = [&](double wavefronts, const Twine &how) {
    facts.push_back(
        (formatCount(wavefronts) + " wavefronts with " + how).str());
  };
  const std::optional<SuggestedLayout> &suggestion = access.suggestion;
  if (access.array.empty() && (suggestion || access.padded)) {
    for (const std::optional<SuggestedLayout> &layout :
         {suggestion, access.padded})
      if (layout)
        add(layout->wavefronts, describeEncoding(*layout));
  } else if (suggestion && namesArrayLayout) {
    add(suggestion->wavefronts,
        llvm::formatv("{0}-byte element i of {1} at {2}", access.elementBytes,
                      access.array, suggestion->index));
  } else if (std::optional<double> advised = access.advised;
             advised &&
             formatCount(*advised) != formatCount(count.wavefronts)) {
    add(*advised, "the advice");
  }
  return facts;
}

std::string AccessReport::describe() const {
  return llvm::join(listFacts(*this, /*namesArrayLayout=*/true), "; ");
}

static raw_ostream &printName(raw_ostream &os, const KernelReport &kernel,
                              StringRef name) {
  os << (kernel.symbol.empty() ? "@" : "") << name;
  if (!kernel.input.empty())
    os << " in " << shortenPath(kernel.input);
  return os;
}

static void printTotal(raw_ostream &os, const KernelReport &kernel,
                       StringRef name) {
  const Count &count = kernel.count;
  printName(os, kernel, name);
  if (kernel.accesses.empty() && !kernel.symbol.empty()) {
    os << ": no access to shared memory\n";
    return;
  }
  if (kernel.block[0])
    os << llvm::formatv(", for each block of {0:$[x]} threads",
                        llvm::iterator_range(kernel.block));
  if (count.certainty != Certainty::Unknown)
    os << llvm::formatv(": {0} wavefronts, ideal {1} ({2})",
                        formatCount(count.wavefronts), formatCount(count.ideal),
                        stringifyCertainty(count.certainty));
  else if (count.wavefronts > 0)
    os << llvm::formatv(
        ": wavefronts unknown; the known accesses take {0}, ideal {1}",
        formatCount(count.wavefronts), formatCount(count.ideal));
  else
    os << ": wavefronts unknown";
  if (std::optional<double> advised = kernel.advised)
    os << "; " << formatCount(*advised) << " with the advice";
  os << '\n';
}

static void printBuffer(raw_ostream &os, const BufferReport &buffer) {
  const Count &count = buffer.count;
  os << llvm::formatv("\n  {0}: {1}{2} wavefronts, ideal {3}",
                      nameBuffer(buffer),
                      count.certainty == Certainty::Unknown ? "at least " : "",
                      formatCount(count.wavefronts), formatCount(count.ideal));
  for (const std::optional<SuggestedLayout> &layout :
       {buffer.suggestion, buffer.padded})
    if (layout)
      os << "; " << formatCount(layout->wavefronts) << " with "
         << (buffer.advice.empty() ? describeEncoding(*layout) : "the advice");
  os << (buffer.interleaving.empty() ? "" : "; ") << buffer.interleaving;
  os << (buffer.reason.empty() ? "" : "; left alone: ") << buffer.reason
     << '\n';
  for (StringRef sentence : buffer.advice)
    os << "    " << sentence << '\n';
}

static void printLine(raw_ostream &os, const LineReport &line,
                      llvm::SourceMgr *sources) {
  // Of a longer chain, the callers just before the kernel's line are left out.
  constexpr size_t kMaxFrames = 4;
  SmallVector<FileLineColLoc> frames = line.frames.own;
  if (frames.size() > kMaxFrames)
    frames.erase(frames.begin() + kMaxFrames - 1, frames.end() - 1);
  StringRef text = frames.empty() ? "" : quoteLine(frames.front(), sources);
  os << "\n    " << (frames.empty() ? "" : formatFrame(frames.front()) + ": ")
     << (text.empty() ? line.access.op : text) << '\n';
  for (FileLineColLoc caller : ArrayRef(frames).drop_front(!frames.empty())) {
    text = quoteLine(caller, sources);
    os << "    from " << formatFrame(caller) << (text.empty() ? "" : ": ")
       << text << '\n';
  }
  if (FileLineColLoc library = line.frames.library)
    os << "      " << line.access.op << " in "
       << llvm::sys::path::filename(library.getFilename()) << ':'
       << library.getLine() << '\n';
  if (!line.frames.candidates.empty())
    os << "      " << describeCandidates(line.frames) << '\n';
  for (StringRef fact : listFacts(line.access, /*namesArrayLayout=*/false))
    os << "      " << fact << '\n';
}

/// Prints each array with its lines. Arrays come in the order of their worst
/// lines.
static void printArrays(raw_ostream &os, const KernelReport &kernel,
                        llvm::SourceMgr *sources, size_t maxLines) {
  std::vector<LineReport> lines = groupByLine(kernel);
  // Accesses whose array is not known have the index after the last.
  size_t others = kernel.buffers.size();
  llvm::MapVector<size_t, SmallVector<const LineReport *>> arrays;
  Count rest;
  for (auto [rank, line] : llvm::enumerate(lines)) {
    SmallVector<const LineReport *> &listed =
        arrays[line.access.buffer.value_or(others)];
    if (rank < maxLines) {
      listed.push_back(&line);
    } else if (line.access.otherSample.empty()) {
      rest.wavefronts += line.access.count.wavefronts;
      rest.ideal += line.access.count.ideal;
    }
  }
  for (size_t index = 0; index < others; ++index)
    arrays.insert({index, {}});
  for (const auto &[index, listed] : arrays) {
    if (index < others)
      printBuffer(os, kernel.buffers[index]);
    else if (others && !listed.empty())
      os << "\n  Other accesses:\n";
    for (const LineReport *line : listed)
      printLine(os, *line, sources);
  }
  if (size_t more = lines.size() - std::min(lines.size(), maxLines))
    os << llvm::formatv(
        "\n  {0} more {1} {2} wavefronts, ideal {3}; --all lists every line.\n",
        more, more > 1 ? "lines take" : "line takes",
        formatCount(rest.wavefronts), formatCount(rest.ideal));
}

namespace {

/// The parts of a report on many kernels, in their order.
enum class KernelGroup { Conflicted, NoTotal, ConflictFree, NoBlock, NoAccess };

} // namespace

static KernelGroup getGroup(const KernelReport &kernel) {
  if (llvm::any_of(kernel.accesses, [](const AccessReport &access) {
        return access.count.hasConflict() || access.isMisaligned;
      }))
    return KernelGroup::Conflicted;
  if (kernel.count.certainty == Certainty::Unknown)
    return kernel.block[0] ? KernelGroup::NoTotal : KernelGroup::NoBlock;
  return kernel.accesses.empty() ? KernelGroup::NoAccess
                                 : KernelGroup::ConflictFree;
}

static void printKernel(raw_ostream &os, const KernelReport &kernel,
                        StringRef name, llvm::SourceMgr *sources,
                        size_t maxLines) {
  printTotal(os, kernel, name);
  for (StringRef note : listNotes(kernel))
    os << note << '\n';
  printArrays(os, kernel, sources, maxLines);
  auto isAdvised = [](const BufferReport &buffer) {
    return !buffer.advice.empty() && (buffer.suggestion || buffer.padded);
  };
  if (llvm::count_if(kernel.buffers, isAdvised) > 1)
    os << "\n  Apply the advice for all these arrays together. A part alone "
          "can "
          "take more registers, and be slower.\n";
}

/// Prints the kernels that need attention in full, by their excess, and lists
/// the others.
static void printDigest(raw_ostream &os, ArrayRef<KernelReport> kernels,
                        ArrayRef<std::string> names, llvm::SourceMgr *sources,
                        size_t maxLines) {
  std::map<KernelGroup, std::multimap<double, size_t, std::greater<>>> groups;
  for (auto [index, kernel] : llvm::enumerate(kernels))
    groups[getGroup(kernel)].emplace(getExcess(kernel.count), index);
  auto getMembers = [&](KernelGroup group) {
    return llvm::make_second_range(groups[group]);
  };
  for (KernelGroup group : {KernelGroup::Conflicted, KernelGroup::NoTotal})
    for (size_t index : getMembers(group)) {
      printKernel(os, kernels[index], names[index], sources, maxLines);
      os << '\n';
    }
  if (!groups[KernelGroup::ConflictFree].empty()) {
    os << "These have no conflict:\n";
    for (size_t index : getMembers(KernelGroup::ConflictFree)) {
      printTotal(os << "  ", kernels[index], names[index]);
      if (std::vector<std::string> notes = listNotes(kernels[index]);
          !notes.empty())
        os << "    " << llvm::join(notes, " ") << '\n';
    }
    os << '\n';
  }
  if (!groups[KernelGroup::NoBlock].empty()) {
    os << "These were not counted, since their block size is unknown; pass "
          "--block, or use swz record:\n";
    for (size_t index : getMembers(KernelGroup::NoBlock))
      printName(os << "  ", kernels[index], names[index]) << '\n';
    os << '\n';
  }
  os << llvm::formatv(
      "{0} kernels: {1} with conflicts, {2} without, {3} without a total, and "
      "{4} with no access to shared memory.\n",
      kernels.size(), groups[KernelGroup::Conflicted].size(),
      groups[KernelGroup::ConflictFree].size(),
      groups[KernelGroup::NoTotal].size() + groups[KernelGroup::NoBlock].size(),
      groups[KernelGroup::NoAccess].size());
}

std::string ConflictReport::toText(llvm::SourceMgr *sources,
                                   size_t maxLines) const {
  constexpr size_t kFewKernels = 8;
  std::string text;
  llvm::raw_string_ostream os(text);
  std::vector<std::string> names = shortenNames(kernels);
  if (kernels.size() > kFewKernels && maxLines != SIZE_MAX) {
    printDigest(os, kernels, names, sources, maxLines);
    return text;
  }
  for (auto [kernel, name] : llvm::zip(kernels, names))
    printKernel(os << (text.empty() ? "" : "\n"), kernel, name, sources,
                maxLines);
  return text;
}

} // namespace mlir::swz

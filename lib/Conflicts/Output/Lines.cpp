//===- Lines.cpp - A report in the terms of its source --------------------===//

#include "Conflicts/Output/Lines.h"

#include "IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

#include <map>

namespace mlir::swz {

static SmallVector<StringRef> listFolders(FileLineColLoc frame) {
  StringRef folder = llvm::sys::path::parent_path(frame.getFilename());
  return {llvm::sys::path::begin(folder), llvm::sys::path::end(folder)};
}

/// Whether the path of `frame` leads into a library after it has left the path
/// of `kernel`.
static bool isInLibrary(FileLineColLoc frame, FileLineColLoc kernel) {
  static constexpr std::array<StringLiteral, 17> kFolders = {
      "3rdparty",      "_deps",       "cccl",        "cooperative_groups",
      "crt",           "cub",         "cute",        "cutlass",
      "dist-packages", "extern",      "external",    "site-packages",
      "targets",       "third-party", "third_party", "thirdparty",
      "thrust"};
  SmallVector<StringRef> folders = listFolders(frame),
                         own = listFolders(kernel);
  auto *parting =
      std::mismatch(folders.begin(), folders.end(), own.begin(), own.end())
          .first;
  // nvcc names the toolkit's headers by way of its own folder.
  return frame.getFilename().getValue().contains("/bin/../") ||
         frame.getFilename().getValue().starts_with("/usr/include/") ||
         std::any_of(parting, folders.end(), [](StringRef folder) {
           return llvm::is_contained(kFolders, folder);
         });
}

Frames getFrames(Location location) {
  SmallVector<FileLineColLoc> chain = getCallChain(location);
  Frames frames;
  for (FileLineColLoc frame : chain)
    if (frame == chain.back() || !isInLibrary(frame, chain.back()))
      frames.own.push_back(frame);
  if (!chain.empty() && chain.front() != frames.own.front())
    frames.library = chain.front();
  return frames;
}

/// Adds `more` to `line`.
static void fold(AccessReport &line, AccessReport more) {
  auto getBadness = [](const AccessReport &access) {
    return std::tuple(access.count.hasConflict(), access.worst.ways,
                      !access.mergedInto);
  };
  if (getBadness(more) > getBadness(line))
    std::swap(line, more);
  auto addSuggested = [&](auto &suggestion, const auto &other) {
    if (suggestion)
      suggestion->wavefronts +=
          other ? other->wavefronts : more.count.wavefronts;
  };
  addSuggested(line.suggestion, more.suggestion);
  addSuggested(line.padded, more.padded);
  if (line.advised || more.advised)
    line.advised = line.advised.value_or(line.count.wavefronts) +
                   more.advised.value_or(more.count.wavefronts);
  line.count.wavefronts += more.count.wavefronts;
  line.count.ideal += more.count.ideal;
  if (more.count.certainty > line.count.certainty) {
    line.count.certainty = more.count.certainty;
    line.reason = more.reason;
  }
}

std::vector<LineReport> groupByLine(const KernelReport &kernel) {
  DenseMap<Location, std::optional<size_t>> buffersByLocation;
  for (const AccessReport &access : kernel.accesses)
    if (access.buffer)
      buffersByLocation.try_emplace(access.location, access.buffer);
  std::vector<AccessReport> lines;
  using Positions = std::vector<std::pair<StringRef, unsigned>>;
  std::map<std::tuple<Positions, std::optional<size_t>, bool, std::string>,
           size_t>
      indices;
  for (AccessReport access : kernel.accesses) {
    if (std::optional<Location> merged = access.mergedInto;
        merged && !access.buffer)
      access.buffer = buffersByLocation.lookup(*merged);
    Positions positions;
    for (FileLineColLoc frame : getFrames(access.location).own)
      positions.emplace_back(frame.getFilename(), frame.getLine());
    auto [entry, isNew] = indices.try_emplace(
        {positions, access.buffer, access.count.certainty == Certainty::Unknown,
         access.otherSample},
        lines.size());
    if (isNew || positions.empty())
      lines.push_back(std::move(access));
    else
      fold(lines[entry->second], std::move(access));
  }
  // Lines that are equally bad stay in program order.
  std::multimap<std::tuple<bool, double, double>, const AccessReport *,
                std::greater<>>
      order;
  for (const AccessReport &line : lines) {
    bool spoilsTotal = line.count.certainty == Certainty::Unknown &&
                       kernel.count.certainty == Certainty::Unknown;
    order.insert(
        {{spoilsTotal, getExcess(line.count), line.count.wavefronts}, &line});
  }
  std::vector<LineReport> sorted;
  for (const auto &[badness, line] : order)
    sorted.push_back({*line, getFrames(line->location)});
  return sorted;
}

std::optional<StringRef> getSourceLine(StringRef file, unsigned number,
                                       llvm::SourceMgr *sources) {
  // Generated code can have lines of any length.
  constexpr size_t kMaxLength = 400;
  for (unsigned id = 1; sources && number && id <= sources->getNumBuffers();
       ++id) {
    const llvm::MemoryBuffer *buffer = sources->getMemoryBuffer(id);
    if (buffer->getBufferIdentifier() != file)
      continue;
    const char *start =
        sources->FindLocForLineAndColumn(id, number, 1).getPointer();
    if (start && start != buffer->getBufferEnd())
      return StringRef(start, buffer->getBufferEnd() - start)
          .take_front(kMaxLength)
          .split('\n')
          .first.rtrim();
  }
  return std::nullopt;
}

StringRef quoteLine(FileLineColLoc frame, llvm::SourceMgr *sources) {
  constexpr size_t kMaxLength = 200;
  return getSourceLine(frame.getFilename(), frame.getLine(), sources)
      .value_or("")
      .ltrim()
      .take_front(kMaxLength);
}

std::string shortenPath(StringRef path) {
  SmallString<128> whole(path), here;
  if (!llvm::sys::path::is_absolute(path) || llvm::sys::fs::current_path(here))
    return path.str();
  llvm::sys::path::remove_dots(whole, /*remove_dot_dot=*/true);
  StringRef rest = whole;
  return (rest.consume_front(here) && rest.consume_front("/") ? rest
                                                              : whole.str())
      .str();
}

std::string formatFrame(FileLineColLoc frame) {
  return llvm::formatv("{0}:{1}:{2}", shortenPath(frame.getFilename()),
                       frame.getLine(), frame.getColumn());
}

std::string nameBuffer(const BufferReport &buffer) {
  SmallVector<FileLineColLoc> chain = getCallChain(buffer.location);
  if (!buffer.name.empty())
    return buffer.name;
  return chain.empty() ? "a buffer"
                       : "the buffer at " + formatFrame(chain.front());
}

/// `name` without the template arguments that are nested deeper than
/// `maxDepth`, and without the namespaces of the others.
static std::string elideArguments(StringRef name, int maxDepth) {
  std::string text;
  int depth = 0;
  for (char next : name) {
    depth -= next == '>' && depth > 0;
    if (depth <= maxDepth)
      text += next;
    if (next == '<' && depth++ == maxDepth)
      text += "...";
    if (StringRef sofar = text; depth > 0 && sofar.consume_back("::"))
      text.resize(sofar.find_last_of("<, (") + 1);
  }
  return text;
}

static std::string shortenName(StringRef whole) {
  constexpr size_t kMaxLength = 100;
  constexpr int kMaxDepth = 3;
  std::string name =
                  llvm::join(llvm::split(whole, "(anonymous namespace)::"), ""),
              text = name;
  for (int depth = kMaxDepth; depth >= 0 && text.size() > kMaxLength; --depth)
    text = elideArguments(name, depth);
  return text.size() > kMaxLength ? text.substr(0, kMaxLength) + "..." : text;
}

std::vector<std::string> shortenNames(ArrayRef<KernelReport> kernels) {
  std::vector<std::string> names;
  // The number of each whole name, among those with the same short name.
  std::map<std::string, std::map<StringRef, size_t>> numbers;
  for (const KernelReport &kernel : kernels) {
    std::map<StringRef, size_t> &alike =
        numbers[names.emplace_back(shortenName(kernel.name))];
    alike.try_emplace(kernel.name, alike.size() + 1);
  }
  for (auto [name, kernel] : llvm::zip(names, kernels))
    if (std::map<StringRef, size_t> &alike = numbers[name]; alike.size() > 1)
      name += " #" + std::to_string(alike[kernel.name]);
  return names;
}

} // namespace mlir::swz

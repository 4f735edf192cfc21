//===- Lines.cpp - A report in the terms of its source --------------------===//

#include "Conflicts/Output/Lines.h"

#include "IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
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
  static constexpr std::array<StringLiteral, 18> kFolders = {
      "3rdparty",
      "_deps",
      "arch",
      "cccl",
      "cooperative_groups",
      "crt",
      "cub",
      "cute",
      "cutlass",
      "dist-packages",
      "extern",
      "external",
      "site-packages",
      "targets",
      "third-party",
      "third_party",
      "thirdparty",
      "thrust"};
  SmallVector<StringRef> folders = listFolders(frame),
                         own = listFolders(kernel);
  auto *parting =
      std::mismatch(folders.begin(), folders.end(), own.begin(), own.end())
          .first;
  // nvcc names the toolkit's headers by way of its own folder.
  StringRef path = frame.getFilename();
  return path.contains("/bin/../") || path.contains("triton/language/") ||
         path.starts_with("/usr/include/") ||
         std::any_of(parting, folders.end(), [](StringRef folder) {
           return llvm::is_contained(kFolders, folder);
         });
}

using CallChain = SmallVector<FileLineColLoc>;

/// The chains that the PTX importer has attached to the frame `location`, of
/// which one is the true chain from that frame on.
static ArrayRef<Attribute> getCandidateChains(Location location) {
  auto fused = dyn_cast<FusedLocWith<ArrayAttr>>(location);
  if (fused && llvm::all_of(fused.getMetadata(), llvm::IsaPred<LocationAttr>))
    return fused.getMetadata().getValue();
  return {};
}

/// Each call chain that `location` may stand for, up to a limit. The latest in
/// the PTX comes first.
static SmallVector<CallChain, 1> listChains(Location location) {
  constexpr size_t kMaxChains = 64;
  SmallVector<CallChain, 1> chains;
  // The start of a chain, and a stack of the locations that follow.
  SmallVector<std::pair<CallChain, SmallVector<Location>>, 1> partial = {
      {{}, {location}}};
  while (!partial.empty() && chains.size() < kMaxChains) {
    auto &[chain, pending] = partial.back();
    if (pending.empty()) {
      chains.push_back(partial.pop_back_val().first);
      continue;
    }
    Location next = pending.pop_back_val();
    auto call = dyn_cast<CallSiteLoc>(next);
    if (ArrayRef<Attribute> candidates =
            getCandidateChains(call ? call.getCallee() : next);
        !candidates.empty()) {
      auto start = partial.pop_back_val();
      for (Attribute candidate : candidates)
        partial.emplace_back(start).second.push_back(
            cast<LocationAttr>(candidate));
    } else if (call) {
      pending.append({call.getCaller(), call.getCallee()});
    } else if (auto frame = next->findInstanceOf<FileLineColLoc>()) {
      chain.push_back(frame);
    }
  }
  return chains;
}

Frames getFrames(Location location) {
  SmallVector<CallChain, 1> chains = listChains(location);
  if (chains.front().empty())
    return {};
  FileLineColLoc innermost = chains.front().front();
  for (CallChain &chain : chains)
    llvm::erase_if(chain, [kernel = chain.back()](FileLineColLoc frame) {
      return frame != kernel && isInLibrary(frame, kernel);
    });
  Frames frames{chains.front(),
                innermost == chains.front().front() ? nullptr : innermost};
  auto isSameLine = [](FileLineColLoc a, FileLineColLoc b) {
    return a.getFilename() == b.getFilename() && a.getLine() == b.getLine();
  };
  for (auto [depth, frame] : llvm::enumerate(frames.own)) {
    SmallVector<FileLineColLoc, 0> lines = {frame};
    for (const CallChain &chain : chains)
      if (FileLineColLoc other = depth < chain.size() ? chain[depth] : frame;
          llvm::none_of(
              lines,
              [&](FileLineColLoc line) { return isSameLine(line, other); }))
        lines.push_back(other);
    if (lines.size() == 1)
      continue;
    frames.candidates = std::move(lines);
    frames.uncertain = depth;
    break;
  }
  // Of the frames outside an uncertain one, only those of every chain stay.
  if (!frames.candidates.empty())
    frames.own.erase(
        std::remove_if(
            frames.own.begin() + frames.uncertain + 1, frames.own.end(),
            [&](FileLineColLoc frame) {
              return llvm::any_of(chains, [&](const CallChain &chain) {
                return !llvm::is_contained(chain, frame);
              });
            }),
        frames.own.end());
  return frames;
}

std::string describeCandidates(const Frames &frames) {
  if (frames.candidates.empty())
    return "";
  FileLineColLoc shown = frames.candidates.front();
  SmallVector<std::string> lines;
  for (FileLineColLoc frame :
       llvm::reverse(llvm::drop_begin(frames.candidates)))
    lines.push_back(
        (frame.getFilename() == shown.getFilename()
             ? ""
             : llvm::sys::path::filename(frame.getFilename()).str() + ":") +
        std::to_string(frame.getLine()));
  return llvm::formatv("the PTX does not tell line {0} from {1}",
                       shown.getLine(), llvm::join(lines, " or "));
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
    Frames frames = getFrames(access.location);
    Positions positions;
    for (FileLineColLoc frame :
         llvm::concat<FileLineColLoc>(frames.own, frames.candidates))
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
      llvm::join(llvm::split(whole, "(anonymous namespace)::"), "");
  // A function that is a template argument comes with its parameters.
  static const llvm::Regex kParameters(R"(([[:alnum:]_>])\([^()]*\))");
  while (kParameters.match(name))
    name = kParameters.sub("\\1", name);
  std::string text = name;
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

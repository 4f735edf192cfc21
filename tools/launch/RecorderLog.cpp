//===- RecorderLog.cpp - From the recorder's log to a recording -----------===//

#include "RecorderLog.h"

#include "Binaries.h"
#include "RecorderLimits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace mlir::swz {

/// The paths of what is in `folder`, in order.
static std::vector<std::string> listFolder(const Twine &folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (sys::fs::directory_iterator entry(folder, error), end;
       entry != end && !error; entry.increment(error))
    paths.push_back(entry->path());
  sort(paths);
  return paths;
}

/// The file's contents, or nothing.
static std::string readIfPresent(const Twine &path) {
  auto contents = MemoryBuffer::getFile(path);
  return contents ? (*contents)->getBuffer().str() : "";
}

/// Triton keeps NAME.ptx beside NAME.cubin, in a folder of its cache. `hint` is
/// such a folder, or a cache.
static std::string findPtxBeside(StringRef cubin, StringRef symbol,
                                 StringRef hint) {
  std::string home = sys::Process::GetEnv("TRITON_HOME")
                         .value_or(sys::Process::GetEnv("HOME").value_or(""));
  std::vector<std::string> folders = {hint.str()};
  append_range(folders, listFolder(hint));
  append_range(folders, listFolder(home + "/.triton/cache"));
  // Triton shortens long names.
  constexpr size_t kMaxName = 150;
  for (const std::string &folder : folders) {
    std::string stem = (folder + "/" + symbol.take_front(kMaxName)).str();
    if (StringRef(readIfPresent(stem + ".cubin")).starts_with(cubin))
      return readIfPresent(stem + ".ptx");
  }
  return "";
}

/// `ptxas -lineinfo` keeps the PTX in the cubin, though without source lines.
static std::string findPtxInside(StringRef cubin) {
  auto file = expectedToOptional(
      object::ObjectFile::createELFObjectFile(MemoryBufferRef(cubin, "")));
  if (!file)
    return "";
  for (object::SectionRef section : (*file)->sections())
    if (expectedToOptional(section.getName()) == ".nv_debug_ptx_txt")
      return join(
          split(expectedToOptional(section.getContents()).value_or(""), '\0'),
          "\n");
  return "";
}

/// The symbol of the kernel that `line` of PTX starts, or nothing.
static StringRef getEntrySymbol(StringRef line) {
  return getToken(line.split("//").first.split(".entry").second, "( \t\r")
      .first;
}

/// `ptx` without the kernels that are not among `symbols`.
static std::string keepKernels(StringRef ptx, const StringSet<> &symbols) {
  std::string kept;
  bool isSkipping = false;
  size_t depth = 0;
  for (StringRef line : split(ptx, '\n')) {
    if (StringRef symbol = getEntrySymbol(line); !symbol.empty())
      isSkipping = !symbols.contains(symbol);
    if (!isSkipping) {
      kept += (line + "\n").str();
      continue;
    }
    StringRef code = line.split("//").first;
    depth += code.count('{') - code.count('}');
    isSkipping = depth || code.find_first_of("};") == StringRef::npos;
  }
  return kept;
}

namespace {

class LogReader {
public:
  explicit LogReader(StringRef folder) : folder(folder) {}

  Error addLine(StringRef line);
  Recording finish();

private:
  const std::vector<std::string> &getPtx(StringRef image, StringRef symbol,
                                         unsigned architecture);
  void setModule(RecordedLaunch &launch, StringRef image,
                 unsigned architecture);

  StringRef folder;
  Recording recording;
  /// For each image, the folder that may have its PTX, and then that PTX.
  StringMap<std::string> hints;
  StringMap<std::vector<std::string>> texts;
  /// The launches so far, by their module and the rest of their line.
  StringSet<> seen;
  std::string lastWarning;
};

} // namespace

const std::vector<std::string> &
LogReader::getPtx(StringRef image, StringRef symbol, unsigned architecture) {
  auto [entry, isNew] = texts.try_emplace(image);
  std::vector<std::string> &found = entry->second;
  if (!isNew || image.empty())
    return found;
  std::string path = (folder + "/" + image).str(), bytes = readIfPresent(path);
  if (StringRef(bytes).starts_with(swz_record::kFatbinMagic)) {
    Expected<DeviceCode> code =
        readDeviceCode(path, "sm_" + utostr(architecture), /*toolkit=*/"");
    if (code)
      for (const PtxModule &module : code->modules)
        found.push_back(module.text->getBuffer().str());
    else if (std::string text =
                 join(split(toString(code.takeError()), path), "a fatbin");
             std::exchange(lastWarning, text) != text)
      errs() << "warning: " << text << '\n';
  } else if (StringRef(bytes).starts_with("\177ELF")) {
    std::string ptx = findPtxBeside(bytes, symbol, hints.lookup(image));
    found.push_back(ptx.empty() ? findPtxInside(bytes) : ptx);
  } else {
    found.push_back(bytes);
  }
  return found;
}

void LogReader::setModule(RecordedLaunch &launch, StringRef image,
                          unsigned architecture) {
  for (const std::string &ptx : getPtx(image, launch.symbol, architecture)) {
    if (none_of(split(ptx, '\n'), [&](StringRef line) {
          return getEntrySymbol(line) == launch.symbol;
        }))
      continue;
    std::vector<std::string> &modules = recording.modules;
    launch.module = find(modules, ptx) - modules.begin();
    if (static_cast<size_t>(*launch.module) == modules.size())
      modules.push_back(ptx);
    unsigned target = 0;
    StringRef(ptx).split(".target").second.drop_until(isDigit).consumeInteger(
        10, target);
    launch.ranOtherCode = target != architecture;
    return;
  }
}

Error LogReader::addLine(StringRef line) {
  auto [kind, rest] = line.split('\t');
  auto [image, details] = rest.split('\t');
  if (kind == "image") {
    hints[image] = details;
    return Error::success();
  }
  if (kind == "more") {
    if (!is_contained(recording.truncated, rest))
      recording.truncated.push_back(rest.str());
    return Error::success();
  }
  SmallVector<StringRef> fields, parameters;
  details.split(fields, '\t');
  std::vector<int64_t> numbers;
  if (fields.size() == 3)
    for (StringRef word : split(fields[1], ' '))
      to_integer(word, numbers.emplace_back());
  constexpr size_t kNumbers = 12;
  if (numbers.size() != kNumbers)
    return fail("the recorder's log is damaged");
  auto getSizes = [&](size_t first) {
    return ArrayRef(numbers).slice(first, 3).vec();
  };
  fields[2].split(parameters, ' ', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  RecordedLaunch launch{
      fields[0].str(), std::nullopt,
      getSizes(0),     getSizes(3),
      getSizes(6),     numbers[9],
      numbers[10],     {parameters.begin(), parameters.end()}};
  setModule(launch, image, numbers[11]);
  if (seen.insert(itostr(launch.module.value_or(-1)) + details.str()).second)
    recording.launches.push_back(std::move(launch));
  return Error::success();
}

Recording LogReader::finish() {
  std::vector<StringSet<>> launched(recording.modules.size());
  for (const RecordedLaunch &launch : recording.launches)
    if (launch.module)
      launched[*launch.module].insert(launch.symbol);
  for (auto [ptx, symbols] : zip(recording.modules, launched))
    ptx = keepKernels(ptx, symbols);
  return std::move(recording);
}

Expected<Recording> readRecorderLogs(StringRef folder) {
  LogReader reader(folder);
  for (const std::string &path : listFolder(folder)) {
    if (!sys::path::filename(path).starts_with("log-"))
      continue;
    std::string log = readIfPresent(path);
    // A process that was killed can leave half a line.
    for (StringRef line :
         split(StringRef(log).take_front(log.rfind('\n') + 1), '\n'))
      if (Error error = line.empty() ? Error::success() : reader.addLine(line))
        return error;
  }
  return reader.finish();
}

} // namespace mlir::swz

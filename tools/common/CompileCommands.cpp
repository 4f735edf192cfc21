//===- CompileCommands.cpp - compile_commands.json ------------------------===//

#include "CompileCommands.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/StringSaver.h"

#include <set>

using namespace llvm;

namespace mlir::swz {

namespace {

/// An entry of the database.
struct CompileCommand {
  std::string directory, file;
  std::optional<std::string> command;
  std::vector<std::string> arguments;
};

// NOLINTNEXTLINE(readability-identifier-naming): LLVM asks for this name.
bool fromJSON(const json::Value &value, CompileCommand &entry,
              json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("directory", entry.directory) &&
         object.map("file", entry.file) &&
         object.map("command", entry.command) &&
         (entry.command || object.map("arguments", entry.arguments));
}

} // namespace

static std::string resolvePath(StringRef directory, StringRef path) {
  SmallString<128> whole(path);
  if (sys::path::is_relative(path))
    sys::path::append(whole = directory, path);
  sys::path::remove_dots(whole);
  return whole.str().str();
}

/// The words of `entry`, with those of its response files.
static Expected<std::vector<std::string>>
getWords(const CompileCommand &entry) {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> given, words;
  if (const std::optional<std::string> &command = entry.command)
    cl::TokenizeGNUCommandLine(*command, saver, given);
  for (const std::string &word : entry.arguments)
    given.push_back(word.c_str());
  for (size_t index = 0; index < given.size(); ++index) {
    auto [flag, files] = StringRef(given[index]).split('=');
    if (flag != "--options-file" && flag != "-optf") {
      words.push_back(given[index]);
      continue;
    }
    if (files.empty() && ++index < given.size())
      files = given[index];
    for (StringRef file : split(files, ','))
      words.push_back(saver.save("@" + file).begin());
  }
  if (Error error = cl::ExpansionContext(allocator, cl::TokenizeGNUCommandLine)
                        .setCurrentDir(entry.directory)
                        .expandResponseFiles(words))
    return error;
  return std::vector<std::string>(words.begin(), words.end());
}

/// Keeps each flag of nvcc, except those that choose the output or the GPU,
/// that write other files, or that turn the optimizer off.
static std::vector<std::string> filterNvccFlags(ArrayRef<std::string> words,
                                                const CompileCommand &entry) {
  static const Regex kWithValue(
      "^--?(o|output-file|odir|output-directory|x|MF|MT|dependency-output|"
      "dependency-target-name|keep-dir|time|t|threads|Werror|"
      "arch|gpu-architecture|code|gpu-code|gencode|generate-code)$");
  static const Regex kAlone(
      "^--?(c|compile|ptx|cubin|fatbin|optix-ir|ltoir|dlto|dlink-time-opt|G|"
      "device-debug|lineinfo|generate-line-info|"
      "MM?D?|MP|generate-(nonsystem-)?dependencies(-with-compile)?|keep|save-"
      "temps|objtemp|objdir-as-tempdir|Werror|t[0-9]+)$");
  // The value of these is a flag for another program.
  static const Regex kForwarding("^(-X[a-z]+|--[a-z]+-options)$");
  std::vector<std::string> flags;
  for (size_t index = 0; index < words.size(); ++index) {
    StringRef word = words[index], flag = word.split('=').first;
    bool hasNext = index + 1 < words.size();
    if (kForwarding.match(word) && hasNext)
      flags.insert(flags.end(), {word.str(), words[++index]});
    else if (word == "-dc" || word == "--device-c")
      flags.emplace_back("-rdc=true");
    else if (kWithValue.match(flag))
      index += flag == word && hasNext && words[index + 1][0] != '-';
    else if (!kAlone.match(flag) &&
             resolvePath(entry.directory, word) != entry.file)
      flags.push_back(word.str());
  }
  return flags;
}

/// Of the flags of another compiler, such as clang, nvcc gets those for the
/// preprocessor and the language standard.
static std::vector<std::string>
filterForeignFlags(ArrayRef<std::string> words) {
  std::vector<std::string> flags;
  for (size_t index = 0; index < words.size(); ++index)
    if (StringRef word = words[index];
        word.consume_front("-std=gnu++") || word.consume_front("-std=c++"))
      flags.push_back("-std=c++" + word.str());
    else
      for (StringRef flag : {"-I", "-D", "-U", "-isystem", "-include"})
        if (word.consume_front(flag) &&
            (!word.empty() || ++index < words.size())) {
          flags.insert(flags.end(),
                       {flag.str(), word.empty() ? words[index] : word.str()});
          break;
        }
  return flags;
}

/// The architecture in `words` that is nearest to `wanted`, or else `wanted`.
static std::string pickArch(ArrayRef<std::string> words, StringRef wanted) {
  static const Regex kArch(
      "^(-[-a-z]+=)?(arch=)?(sm|compute)_([0-9]+[af]?)(,|$)");
  std::set<std::pair<unsigned, std::string>> ranked;
  for (StringRef word : words)
    if (SmallVector<StringRef> parts; kArch.match(word, &parts)) {
      std::string arch = "sm_" + parts[4].str();
      ranked.emplace(rankArch(arch, wanted), arch);
    }
  return ranked.empty() ? wanted.str() : ranked.begin()->second;
}

Expected<std::vector<CudaUnit>> readCompileCommands(StringRef path,
                                                    const NvccOptions &nvcc) {
  FileContents contents = readSource(path);
  if (!contents)
    return contents.takeError();
  auto entries = json::parse<std::vector<CompileCommand>>(
      (*contents)->getBuffer(), "entries");
  if (!entries)
    return fail("'{0}' is not a compilation database: {1}", path,
                toString(entries.takeError()));
  SmallString<128> folder = sys::path::parent_path(path);
  std::ignore = sys::fs::make_absolute(folder);
  std::vector<CudaUnit> units;
  std::set<std::pair<std::string, std::vector<std::string>>> seen;
  for (CompileCommand &entry : *entries) {
    entry.directory = resolvePath(folder, entry.directory);
    entry.file = resolvePath(entry.directory, entry.file);
    std::vector<std::string> words;
    if (Error error = getWords(entry).moveInto(words))
      return fail("{0}: the command for '{1}': {2}", path, entry.file,
                  toString(std::move(error)));
    static const Regex kLanguage(" (-x ?|--?x=|--x )(cu|cuda) ");
    if (!isCudaSource(entry.file) && !kLanguage.match(join(words, " ") + " "))
      continue;
    // A launcher such as ccache may come before the compiler.
    ArrayRef<std::string> fromNvcc = ArrayRef(words).drop_until(
        [](StringRef word) { return sys::path::filename(word) == "nvcc"; });
    CudaUnit unit{entry.file, nvcc};
    unit.nvcc.flags = fromNvcc.empty()
                          ? filterForeignFlags(words)
                          : filterNvccFlags(fromNvcc.drop_front(), entry);
    append_range(unit.nvcc.flags, nvcc.flags);
    unit.nvcc.arch = pickArch(words, nvcc.arch);
    unit.nvcc.directory = entry.directory;
    if (seen.emplace(unit.path, unit.nvcc.flags).second)
      units.push_back(std::move(unit));
  }
  if (units.empty())
    return fail("'{0}' has no command that compiles CUDA C++", path);
  return units;
}

} // namespace mlir::swz

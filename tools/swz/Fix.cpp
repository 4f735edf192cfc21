//===- Fix.cpp - swz conflicts --fix --------------------------------------===//
//
// An edit is tried on a copy of the program's files. It stands if every lane of
// every kernel then touches just the bytes that the advice has for it. Anything
// that still relies on the old pitch, such as a cast to a flat pointer or the
// leading dimension of wmma, touches others.
//
//===----------------------------------------------------------------------===//

#include "Fix.h"

#include "Diff.h"
#include "Project.h"
#include "Scratch.h"
#include "swz/Conflicts/Edits.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

#include <map>
#include <set>

using llvm::Error;
using llvm::Expected;
namespace fs = llvm::sys::fs;

namespace mlir::swz {

namespace {

/// An array with advice, and the edits that are left to try for it.
struct FixableArray {
  const KernelReport *kernel;
  const BufferReport *buffer;
  std::vector<SourceEdit> edits;
};

class Fixer {
public:
  Fixer(Session &session, StringRef path, const NvccOptions &nvcc,
        const ConflictOptions &options, Scratch &scratch, raw_ostream &notes)
      : session(session), path(path), nvcc(nvcc), options(options),
        notes(notes), root(scratch.getPath("copy")) {}

  Expected<std::string> run();

private:
  Expected<ConflictReport> count(StringRef file, const NvccOptions &flags);
  Error readFiles();
  void listArrays();
  void note(const FixableArray &array, const Twine &reason);
  std::string getEdited(const std::string &file) const;
  Expected<ConflictReport> countEdited();
  bool rejectEdits(const ConflictReport *after);

  Session &session;
  StringRef path;
  const NvccOptions &nvcc;
  const ConflictOptions &options;
  raw_ostream &notes;
  /// The copy of the file `/a/b` is `root/a/b`.
  std::string root;
  /// The text of each source file, by its real path.
  std::map<std::string, std::string> texts;
  /// The real path of each file, by the absolute one that it is included as.
  std::map<std::string, std::string> names;
  ConflictReport before;
  std::vector<FixableArray> arrays;
};

} // namespace

Expected<ConflictReport> Fixer::count(StringRef file,
                                      const NvccOptions &flags) {
  Project project(session, options, {flags.arch}, flags);
  if (Error error = project.addFiles(file.str()))
    return error;
  return project.getReport();
}

/// Reads the source files of the program, which nvcc lists as a rule for make.
Error Fixer::readFiles() {
  FileContents rule = runNvcc(path, nvcc, {"-x", "cu", "-MM"});
  if (!rule)
    return rule.takeError();
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  SmallVector<const char *> words;
  llvm::cl::tokenizeConfigFile((*rule)->getBuffer().split(':').second, saver,
                               words);
  for (StringRef word : words) {
    SmallString<128> absolute(word), real;
    if (fs::make_absolute(absolute) || fs::real_path(absolute, real))
      continue;
    if (auto text = llvm::MemoryBuffer::getFile(real)) {
      texts[real.str().str()] = (*text)->getBuffer();
      llvm::sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
      names[absolute.str().str()] = real.str();
    }
  }
  return Error::success();
}

void Fixer::note(const FixableArray &array, const Twine &reason) {
  notes << "note: no edit for '" << array.buffer->name << "' in "
        << array.kernel->name << ": " << reason << '\n';
}

void Fixer::listArrays() {
  std::vector<std::string> files;
  llvm::append_range(files, llvm::make_first_range(texts));
  bool hasAllKernels =
      options.kernel.empty() &&
      llvm::all_of(before.kernels, [](const KernelReport &kernel) {
        return kernel.count.certainty != Certainty::Unknown;
      });
  for (const KernelReport &kernel : before.kernels)
    for (const BufferReport &buffer : kernel.buffers) {
      FixableArray array{&kernel, &buffer, {}};
      if (buffer.advice.empty()) {
        if (!buffer.reason.empty())
          note(array, buffer.reason);
      } else if (Error error =
                     proposeEdits(kernel, buffer, files, hasAllKernels)
                         .moveInto(array.edits)) {
        note(array,
             llvm::toString(std::move(error)) + ". " + buffer.advice.front());
      } else {
        arrays.push_back(std::move(array));
      }
    }
}

/// The text of `file` with the first edit of each array. Of two edits at one
/// offset, the first is made.
std::string Fixer::getEdited(const std::string &file) const {
  std::map<size_t, const SourceEdit *, std::greater<>> edits;
  for (const FixableArray &array : arrays)
    if (const SourceEdit &edit = array.edits.front(); edit.file == file)
      edits.try_emplace(edit.offset, &edit);
  std::string text = texts.at(file);
  for (auto [offset, edit] : edits)
    text.replace(std::min(offset, text.size()), edit->length, edit->text);
  return text;
}

Expected<ConflictReport> Fixer::countEdited() {
  for (const auto &[name, file] : names) {
    std::string copy = root + name;
    std::error_code error =
        fs::create_directories(llvm::sys::path::parent_path(copy));
    if (error)
      return fail("cannot copy '{0}': {1}", name, error.message());
    if (Error problem =
            llvm::writeToOutput(copy, [&, &file = file](raw_ostream &os) {
              os << getEdited(file);
              return Error::success();
            }))
      return problem;
  }
  auto getCopy = [&](StringRef name) {
    SmallString<128> absolute(name);
    std::ignore = fs::make_absolute(absolute);
    llvm::sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
    return root + absolute.str().str();
  };
  // The copy of each folder of headers is searched first. The first run has
  // shown the warnings.
  NvccOptions own = nvcc;
  own.flags = {"-w"};
  for (auto [index, flag] : llvm::enumerate(nvcc.flags)) {
    StringRef folder = flag;
    if ((index &&
         llvm::is_contained({"-I", "--include-path"}, nvcc.flags[index - 1])) ||
        (folder.size() > 2 && folder.consume_front("-I")) ||
        folder.consume_front("--include-path="))
      own.flags.push_back("-I" + getCopy(folder));
  }
  llvm::append_range(own.flags, nvcc.flags);
  return count(getCopy(path), own);
}

/// Drops the first edit of each array that `after` shows to be wrong, or of the
/// last array if it is not known which. Returns whether there was any.
bool Fixer::rejectEdits(const ConflictReport *after) {
  std::set<const BufferReport *> wrong;
  bool isSound = after && after->kernels.size() == before.kernels.size();
  for (size_t index = 0; isSound && index < before.kernels.size(); ++index) {
    const KernelReport &old = before.kernels[index],
                       &now = after->kernels[index];
    isSound = old.buffers.size() == now.buffers.size();
    bool isRight = true;
    for (auto [was, is] : llvm::zip(old.buffers, now.buffers)) {
      bool isEdited = llvm::any_of(arrays, [&, &was = was](const auto &array) {
        return array.buffer == &was;
      });
      if (!was.hashes || !is.hashes ||
          (is.hashes->present ==
               (isEdited ? was.hashes->advised : was.hashes->present) &&
           (!isEdited || is.count.wavefronts < was.count.wavefronts)))
        continue;
      isRight = false;
      // Several kernels can have one declaration.
      for (const FixableArray &array : arrays)
        if (array.buffer == &was ||
            (!isEdited && array.buffer->name == was.name))
          wrong.insert(array.buffer);
    }
    if (wrong.empty())
      isSound &= isRight && now.count.wavefronts <= old.count.wavefronts;
  }
  if (!isSound && wrong.empty())
    wrong.insert(arrays.back().buffer);
  llvm::erase_if(arrays, [&](FixableArray &array) {
    if (!wrong.count(array.buffer))
      return false;
    array.edits.erase(array.edits.begin());
    if (array.edits.empty())
      note(array, "something else depends on its old pitch, such as a cast, a "
                  "leading dimension or another kernel. " +
                      array.buffer->advice.front());
    return array.edits.empty();
  });
  return !wrong.empty();
}

Expected<std::string> Fixer::run() {
  if (Error error = count(path, nvcc).moveInto(before))
    return error;
  if (Error error = readFiles())
    return error;
  listArrays();
  std::optional<ConflictReport> after;
  while (!arrays.empty()) {
    after = llvm::expectedToOptional(countEdited());
    if (!rejectEdits(after ? &*after : nullptr))
      break;
  }
  if (arrays.empty() || !after) {
    notes << "note: there is no diff\n";
    return "";
  }
  for (auto [old, now] : llvm::zip(before.kernels, after->kernels))
    if (now.count.wavefronts < old.count.wavefronts)
      notes << llvm::formatv("note: {0} takes {1:F0} wavefronts with this "
                             "diff, instead of {2:F0}\n",
                             old.name, now.count.wavefronts,
                             old.count.wavefronts);
  SmallString<128> folder;
  std::ignore = fs::real_path(".", folder);
  folder += '/';
  std::string diff;
  llvm::raw_string_ostream os(diff);
  for (const auto &[file, text] : texts) {
    StringRef name = file;
    name.consume_front(folder);
    printUnifiedDiff(os, name, text, getEdited(file));
  }
  return diff;
}

Expected<std::string> findFix(Session &session, StringRef path,
                              const NvccOptions &nvcc, ConflictOptions options,
                              raw_ostream &notes) {
  if (!isCudaSource(path))
    return fail("--fix edits CUDA C++, but '{0}' is no .cu or .cuh file", path);
  Expected<std::unique_ptr<Scratch>> scratch = Scratch::create();
  if (!scratch)
    return scratch.takeError();
  options.hashesAccesses = true;
  return Fixer(session, path, nvcc, options, **scratch, notes).run();
}

} // namespace mlir::swz

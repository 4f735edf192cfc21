//===- Files.cpp - How the tools read and write files ---------------------===//

#include "Files.h"

#include "Layout/Failure.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace mlir::swz {

FileContents readFile(StringRef path) {
  // A device such as /dev/zero has no end.
  if (fs::get_file_type(path) == fs::file_type::character_file &&
      path != "/dev/null" && path != "/dev/stdin")
    return fail("cannot read '{0}': it is a device", path);
  auto buffer = MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    return fail("cannot read '{0}': {1}", path, buffer.getError().message());
  return std::move(*buffer);
}

FileContents readSource(StringRef path) {
  FileContents buffer = readFile(path);
  if (!buffer)
    return buffer;
  StringRef text = (*buffer)->getBuffer();
  if (text.size() > size_t{1} << 30)
    return fail("'{0}' is larger than the limit of 1 GiB", path);
  if (hasUTF16ByteOrderMark({text.data(), text.size()}))
    return fail("'{0}' is UTF-16; save it as UTF-8", path);
  if (text.consume_front("\xEF\xBB\xBF"))
    return MemoryBuffer::getMemBufferCopy(text,
                                          (*buffer)->getBufferIdentifier());
  return buffer;
}

static Error writeParts(raw_fd_ostream &os, const OutputFile &file) {
  for (StringRef part : file.parts)
    os << part;
  os.flush();
  std::error_code error = os.error();
  os.clear_error();
  return errorCodeToError(error);
}

Error writeFiles(ArrayRef<OutputFile> files) {
  auto explain = [](const OutputFile &file, Error error) {
    return fail("cannot write '{0}': {1}", file.path,
                toString(std::move(error)));
  };
  struct Staged {
    const OutputFile *file;
    std::string target;
    fs::TempFile temporary;
  };
  std::vector<Staged> staged;
  scope_exit discard([&] {
    for (Staged &entry : staged)
      consumeError(entry.temporary.discard());
  });

  SmallVector<const OutputFile *> streams;
  StringSet<> targets;
  for (const OutputFile &file : files) {
    fs::file_status status;
    bool exists = file.path != "-" && !fs::status(file.path, status);
    if (exists && fs::is_directory(status))
      return fail("cannot write '{0}': it is a directory", file.path);
    if (file.path == "-" || (exists && !fs::is_regular_file(status))) {
      streams.push_back(&file);
      continue;
    }
    // Write through a symbolic link, not over it.
    SmallString<128> target;
    if (fs::real_path(file.path, target)) {
      target = file.path;
      if (std::error_code error = fs::make_absolute(target))
        return explain(file, errorCodeToError(error));
      sys::path::remove_dots(target);
    }
    if (!targets.insert(target).second)
      return fail("'{0}' is named for two outputs", file.path);
    SmallString<128> model = sys::path::parent_path(target);
    sys::path::append(model, ".swz-%%%%%%%%");
    Expected<fs::TempFile> temporary = fs::TempFile::create(
        model, exists ? status.permissions() : fs::all_read | fs::all_write);
    if (!temporary)
      return explain(file, temporary.takeError());
    staged.push_back({&file, target.str().str(), std::move(*temporary)});
    raw_fd_ostream os(staged.back().temporary.FD, /*shouldClose=*/false);
    if (Error error = writeParts(os, file))
      return explain(file, std::move(error));
  }

  for (const OutputFile *file : streams) {
    std::error_code opened;
    raw_fd_ostream os(file->path, opened);
    if (Error error = opened ? errorCodeToError(opened) : writeParts(os, *file))
      return explain(*file, std::move(error));
  }
  for (; !staged.empty(); staged.pop_back())
    if (Error error = staged.back().temporary.keep(staged.back().target))
      return explain(*staged.back().file, std::move(error));
  return Error::success();
}

int finish(Error error) {
  if (!error)
    return 0;
  // An empty message stands for diagnostics that have been printed.
  if (std::string message = toString(std::move(error)); !message.empty())
    errs() << "error: " << message << '\n';
  return 1;
}

} // namespace mlir::swz

//===- Nvcc.cpp - CUDA C++ as PTX -----------------------------------------===//

#include "Nvcc.h"

#include "Scratch.h"
#include "swz/Target/Toolkit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace mlir::swz {

bool isCudaText(StringRef text) {
  return any_of(split(text, '\n'), [](StringRef line) {
    // MLIR may have either word in a comment or a string.
    StringRef code = line.split("//").first.ltrim();
    code.consume_front("extern \"C\"");
    return code.starts_with("#include ") || code.starts_with("#include<") ||
           code.split('"').first.contains("__global__");
  });
}

unsigned rankArch(StringRef arch, StringRef wanted) {
  constexpr unsigned kLater = 1000;
  auto getNumber = [](StringRef name) {
    unsigned number = 0;
    name.drop_until(isDigit).consumeInteger(10, number);
    return number;
  };
  unsigned own = getNumber(arch), target = getNumber(wanted);
  // A GPU runs code for sm_90a in preference to code for sm_90.
  bool isGeneric = arch.empty() || isDigit(arch.back());
  return 2 * (own <= target ? target - own : kLater + own) + isGeneric;
}

static FileContents compileStep(StringRef path, const NvccOptions &options,
                                ArrayRef<StringRef> step, bool isQuiet) {
  if (std::error_code error = sys::fs::access(path, sys::fs::AccessMode::Exist))
    return fail("cannot read '{0}': {1}", path, error.message());
  std::optional<std::string> nvcc = findNvcc(options.toolkit);
  if (!nvcc)
    return fail("CUDA C++ needs nvcc, which is neither on the PATH nor "
                "in CUDA_HOME/bin");
  // nvcc hands names to a shell within double quotes.
  if (path.find_first_of("$`\"\\") != StringRef::npos)
    return fail("nvcc cannot take a name with $, `, \" or \\; rename '{0}'",
                path);
  rememberInput(path, FileKind::Other);
  Expected<std::unique_ptr<Scratch>> scratch = Scratch::create();
  if (!scratch)
    return scratch.takeError();
  std::string output = (*scratch)->getPath("kernel.out"),
              errors = isQuiet ? (*scratch)->getPath("errors") : "";

  SmallVector<StringRef> words = {*nvcc};
  append_range(words, step);
  words.push_back(path);
  append_range(words, options.flags);
  words.append({"-o", output});
  if (none_of(options.flags, [](StringRef flag) {
        return flag.starts_with("-arch") || flag.starts_with("--gpu-arch") ||
               flag.starts_with("-gencode") ||
               flag.starts_with("--generate-code");
      }))
    words.append({"-arch", options.arch});
  if (!(*scratch)->run(words, {options.directory, {}, errors})) {
    if (auto said = MemoryBuffer::getFile(errors))
      for (StringRef line : split((*said)->getBuffer(), '\n'))
        if (line.contains("error") || line.contains("fatal"))
          return fail("{0}", line);
    return fail("nvcc failed on '{0}'", path);
  }
  auto ptx = MemoryBuffer::getFile(output);
  if (!ptx)
    return fail("nvcc made no PTX of '{0}'", path);
  return MemoryBuffer::getMemBufferCopy((*ptx)->getBuffer(), path + ".ptx");
}

FileContents compileCuda(StringRef path, const NvccOptions &options) {
  return compileStep(path, options, {"-x", "cu", "-ptx", "-lineinfo"},
                     /*isQuiet=*/false);
}

FileContents runNvcc(StringRef path, const NvccOptions &options,
                     ArrayRef<StringRef> step) {
  return compileStep(path, options, step, /*isQuiet=*/true);
}

FileContents
compileCudaText(MemoryBufferRef text, NvccOptions options,
                function_ref<void(StringRef, const NvccOptions &)> inspect) {
  Expected<std::unique_ptr<Scratch>> scratch = Scratch::create();
  if (!scratch)
    return scratch.takeError();
  std::string path = (*scratch)->getPath("source.cu");
  if (Error error = writeToOutput(path, [&](raw_ostream &os) {
        os << text.getBuffer();
        return Error::success();
      }))
    return error;
  options.flags.emplace_back("-I.");
  FileContents ptx = compileCuda(path, options);
  StringRef name = text.getBufferIdentifier();
  auto rename = [&](StringRef named) { return join(split(named, path), name); };
  if (!ptx)
    return fail("{0}", rename(toString(ptx.takeError())));
  inspect(path, options);
  return MemoryBuffer::getMemBufferCopy(rename((*ptx)->getBuffer()),
                                        name + ".ptx");
}

} // namespace mlir::swz

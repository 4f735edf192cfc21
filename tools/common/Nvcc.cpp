//===- Nvcc.cpp - CUDA C++ as PTX -----------------------------------------===//

#include "Nvcc.h"

#include "Scratch.h"
#include "swz/Target/Toolkit.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace mlir::swz {

FileContents compileCuda(StringRef path, const NvccOptions &options) {
  if (std::error_code error = sys::fs::access(path, sys::fs::AccessMode::Exist))
    return fail("cannot read '{0}': {1}", path, error.message());
  std::optional<std::string> nvcc = findNvcc(options.toolkit);
  if (!nvcc)
    return fail("a .cu file needs nvcc, which is neither on the PATH nor "
                "in CUDA_HOME/bin");
  // nvcc hands names to a shell within double quotes.
  if (path.find_first_of("$`\"\\") != StringRef::npos)
    return fail("nvcc cannot take a name with $, `, \" or \\; rename '{0}'",
                path);
  rememberInput(path, FileKind::Other);
  Expected<std::unique_ptr<Scratch>> scratch = Scratch::create();
  if (!scratch)
    return scratch.takeError();
  std::string output = (*scratch)->getPath("kernel.ptx");

  SmallVector<StringRef> words = {*nvcc, "-x", "cu", "-ptx", "-lineinfo", path};
  append_range(words, options.flags);
  words.append({"-o", output});
  if (none_of(options.flags, [](StringRef flag) {
        return flag.starts_with("-arch") || flag.starts_with("--gpu-arch") ||
               flag.starts_with("-gencode") ||
               flag.starts_with("--generate-code");
      }))
    words.push_back("-arch=sm_90");
  if (!(*scratch)->run(words, {options.directory}))
    return fail("nvcc failed on '{0}'", path);
  auto ptx = MemoryBuffer::getFile(output);
  if (!ptx)
    return fail("nvcc made no PTX of '{0}'", path);
  return MemoryBuffer::getMemBufferCopy((*ptx)->getBuffer(), path + ".ptx");
}

} // namespace mlir::swz

//===- Nvcc.cpp - CUDA C++ as PTX -----------------------------------------===//

#include "Nvcc.h"

#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace mlir::swz {

static ErrorOr<std::string> findNvcc(StringRef toolkit) {
  ErrorOr<std::string> nvcc = sys::findProgramByName("nvcc");
  auto get = [](StringRef name) {
    return sys::Process::GetEnv(name).value_or("");
  };
  for (const std::string &root :
       {get("CUDA_HOME"), get("CUDA_PATH"), get("CUDA_ROOT"), toolkit.str(),
        std::string("/usr/local/cuda")})
    if (!nvcc && !root.empty())
      nvcc = sys::findProgramByName("nvcc", {root + "/bin"});
  return nvcc;
}

FileContents compileCuda(StringRef path, ArrayRef<const char *> flags,
                         StringRef toolkit) {
  if (std::error_code error = sys::fs::access(path, sys::fs::AccessMode::Exist))
    return complain("cannot read '{0}': {1}", path, error.message());
  ErrorOr<std::string> nvcc = findNvcc(toolkit);
  if (!nvcc)
    return complain("a .cu file needs nvcc, which is neither on the PATH nor "
                    "in CUDA_HOME/bin");
  // nvcc hands names to a shell within double quotes.
  if (path.find_first_of("$`\"\\") != StringRef::npos)
    return complain("nvcc cannot take a name with $, `, \" or \\; rename '{0}'",
                    path);
  SmallString<128> output;
  if (std::error_code error =
          sys::fs::createTemporaryFile("swz", "ptx", output))
    return complain("cannot create a temporary file: {0}", error.message());
  FileRemover remover(output);

  SmallVector<StringRef> words = {*nvcc, "-x", "cu", "-ptx", "-lineinfo", path};
  append_range(words, flags);
  words.append({"-o", output});
  if (none_of(flags, [](StringRef flag) {
        return flag.starts_with("-arch") || flag.starts_with("--gpu-arch") ||
               flag.starts_with("-gencode") ||
               flag.starts_with("--generate-code");
      }))
    words.push_back("-arch=sm_90");
  if (sys::ExecuteAndWait(*nvcc, words))
    return complain("nvcc failed on '{0}'", path);
  FileContents ptx = readFile(output);
  if (!ptx)
    return ptx;
  return MemoryBuffer::getMemBufferCopy((*ptx)->getBuffer(), path + ".ptx");
}

} // namespace mlir::swz

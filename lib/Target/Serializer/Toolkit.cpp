//===- Toolkit.cpp - What swz uses of the CUDA toolkit --------------------===//

#include "Target/Serializer/Toolkit.h"

#include "Support/Failure.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;
namespace fs = sys::fs;

namespace mlir::swz {

/// `relative` under a root that the environment names, under `toolkit`, beside
/// the ptxas on the PATH, or in one of `fallbacks`.
static std::optional<std::string>
findInToolkit(StringRef relative, StringRef toolkit,
              ArrayRef<StringRef> fallbacks = {}) {
  SmallVector<std::string> roots;
  for (StringRef variable : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"})
    if (auto root = sys::Process::GetEnv(variable))
      roots.push_back(*root);
  if (!toolkit.empty())
    roots.push_back(toolkit.str());
  if (auto ptxas = sys::findProgramByName("ptxas"))
    roots.push_back(sys::path::parent_path(*ptxas).str() + "/..");
  roots.append(fallbacks.begin(), fallbacks.end());
  for (const std::string &root : roots)
    if (std::string path = root + "/" + relative.str(); fs::exists(path))
      return path;
  return std::nullopt;
}

std::optional<std::string> findLibdevice(StringRef toolkit) {
  return findInToolkit("nvvm/libdevice/libdevice.10.bc", toolkit,
                       {"/usr/local/cuda", "/usr/lib/cuda"});
}

Expected<std::string> assemble(StringRef ptx, StringRef arch,
                               StringRef toolkit) {
  std::optional<std::string> ptxas = findInToolkit("bin/ptxas", toolkit);
  if (auto onPath = sys::findProgramByName("ptxas"); onPath && !ptxas)
    ptxas = *onPath;
  if (!ptxas)
    return fail("a cubin needs ptxas, which is neither on the PATH nor in "
                "CUDA_HOME/bin");
  std::array<SmallString<128>, 3> paths;
  std::array<FileRemover, 3> removers;
  for (auto [path, remover] : zip(paths, removers)) {
    if (std::error_code error = fs::createTemporaryFile("swz", "", path))
      return fail("cannot create a temporary file: {0}", error.message());
    remover.setFile(path);
  }
  StringRef input = paths[0], output = paths[1], log = paths[2];
  if (Error error = writeToOutput(input, [&](raw_ostream &os) {
        os << ptx;
        return Error::success();
      }))
    return error;
  int status =
      sys::ExecuteAndWait(*ptxas, {*ptxas, "-arch", arch, input, "-o", output},
                          std::nullopt, {StringRef(), log, log});
  auto result = MemoryBuffer::getFile(status ? log : output);
  if (!result)
    return fail("cannot read the output of ptxas: {0}",
                result.getError().message());
  if (status)
    return fail("ptxas failed: {0}", (*result)->getBuffer().split('\n').first);
  return (*result)->getBuffer().str();
}

} // namespace mlir::swz

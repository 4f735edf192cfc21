//===- Toolkit.cpp - What swz uses of the CUDA toolkit --------------------===//

#include "Target/Serializer/Toolkit.h"

#include "llvm/Support/FileSystem.h"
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

std::optional<std::string> findPtxas(StringRef toolkit) {
  if (std::optional<std::string> path = findInToolkit("bin/ptxas", toolkit))
    return path;
  ErrorOr<std::string> onPath = sys::findProgramByName("ptxas");
  return onPath ? std::optional(*onPath) : std::nullopt;
}

} // namespace mlir::swz

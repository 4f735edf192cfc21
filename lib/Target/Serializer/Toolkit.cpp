//===- Toolkit.cpp - What swz uses of the CUDA toolkit --------------------===//

#include "swz/Target/Toolkit.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace mlir::swz {

/// Finds a file of the CUDA toolkit. `relative` is its path within a toolkit,
/// and `onPath` is the candidate that was found through the PATH.
static std::optional<std::string> findInToolkit(StringRef relative,
                                                StringRef toolkit,
                                                ErrorOr<std::string> onPath,
                                                bool triesSystem = true) {
  SmallVector<std::string> paths;
  auto addRoot = [&](StringRef root) {
    if (!root.empty())
      paths.push_back((root + "/" + relative).str());
  };
  if (onPath)
    paths.push_back(*onPath);
  for (StringRef variable : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"})
    addRoot(sys::Process::GetEnv(variable).value_or(""));
  addRoot(toolkit);
  if (triesSystem)
    for (StringRef root : {"/usr/local/cuda", "/usr/lib/cuda"})
      addRoot(root);
  for (const std::string &path : paths)
    if (sys::fs::exists(path))
      return path;
  return std::nullopt;
}

std::optional<std::string> findCuobjdump(StringRef toolkit) {
  return findInToolkit("bin/cuobjdump", toolkit,
                       sys::findProgramByName("cuobjdump"));
}

std::optional<std::string> findCupti(StringRef toolkit) {
  ErrorOr<std::string> nvcc = sys::findProgramByName("nvcc");
  for (StringRef relative :
       {"lib64/libcupti.so", "extras/CUPTI/lib64/libcupti.so",
        "lib/libcupti.so.13", "lib/libcupti.so.12"}) {
    ErrorOr<std::string> onPath = nvcc;
    if (onPath)
      *onPath = (sys::path::parent_path(*nvcc) + "/../" + relative).str();
    if (std::optional<std::string> path =
            findInToolkit(relative, toolkit, onPath))
      return path;
  }
  return std::nullopt;
}

std::optional<std::string> findLibdevice(StringRef toolkit) {
  constexpr StringLiteral kRelative = "nvvm/libdevice/libdevice.10.bc";
  ErrorOr<std::string> onPath = sys::findProgramByName("ptxas");
  if (onPath)
    *onPath = (sys::path::parent_path(*onPath) + "/../" + kRelative).str();
  return findInToolkit(kRelative, toolkit, onPath);
}

std::optional<std::string> findNvcc(StringRef toolkit) {
  return findInToolkit("bin/nvcc", toolkit, sys::findProgramByName("nvcc"));
}

std::optional<std::string> findPtxas(StringRef toolkit) {
  return findInToolkit("bin/ptxas", toolkit, sys::findProgramByName("ptxas"),
                       /*triesSystem=*/false);
}

} // namespace mlir::swz

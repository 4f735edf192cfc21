//===- Toolkit.h - What swz uses of the CUDA toolkit ------------*- C++ -*-===//
//
// Each function returns the first path that exists: through the PATH, under
// CUDA_HOME, CUDA_PATH, CUDA_ROOT or the folder `toolkit`, or where systems
// install CUDA. `ptxas` skips the last step, since once found it judges all
// PTX.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_TARGET_TOOLKIT_H
#define SWZ_TARGET_TOOLKIT_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace mlir::swz {

std::optional<std::string> findCuobjdump(llvm::StringRef toolkit);
std::optional<std::string> findCupti(llvm::StringRef toolkit);
std::optional<std::string> findLibdevice(llvm::StringRef toolkit);
std::optional<std::string> findNvcc(llvm::StringRef toolkit);
std::optional<std::string> findPtxas(llvm::StringRef toolkit);

} // namespace mlir::swz

#endif // SWZ_TARGET_TOOLKIT_H

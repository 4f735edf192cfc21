//===- Binaries.h - The PTX in objects and libraries ------------*- C++ -*-===//

#ifndef SWZ_TOOLS_COMMON_BINARIES_H
#define SWZ_TOOLS_COMMON_BINARIES_H

#include "Input.h"

#include <vector>

namespace mlir::swz {

/// Whether the file at `path` is an ELF file, an archive or a fatbin.
bool isBinary(llvm::StringRef path);

struct PtxModule {
  /// Its name has the form `libk.so(libk.2.sm_90.ptx)`.
  std::unique_ptr<llvm::MemoryBuffer> text;
  /// The symbols of its kernels that another module has for a nearer GPU.
  std::vector<std::string> superseded;
};

struct DeviceCode {
  /// Those with a kernel that no other module has for a nearer GPU.
  std::vector<PtxModule> modules;
  /// The symbols of the kernels that have only machine code.
  std::vector<std::string> withoutPtx;
};

/// Has `cuobjdump` take the PTX out of a binary. Of several versions of a
/// kernel, the one for `arch` is preferred, by `rankArch`.
llvm::Expected<DeviceCode> readDeviceCode(llvm::StringRef path,
                                          llvm::StringRef arch,
                                          llvm::StringRef toolkit);

/// Says that the binary `path` has no PTX for the kernels `symbols`.
std::string describeMissingPtx(llvm::StringRef path,
                               llvm::ArrayRef<std::string> symbols);

} // namespace mlir::swz

#endif // SWZ_TOOLS_COMMON_BINARIES_H

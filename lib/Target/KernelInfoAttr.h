//===- KernelInfoAttr.h - A kernel's manifest entry, in the IR --*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_KERNELINFOATTR_H
#define SWZ_LIB_TARGET_KERNELINFOATTR_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "swz/Target/Manifest.h"

namespace mlir::swz {

/// A manifest entry is stored on its kernel, as JSON, so that any stage can be
/// dumped and resumed.
void setKernelInfo(Operation *kernel, const KernelInfo &info);
bool hasKernelInfo(Operation *kernel);

/// The entry on `kernel` under its present name, or one that has only the name.
llvm::Expected<KernelInfo> getKernelInfo(FunctionOpInterface kernel);

/// Moves the entries off the kernels of `module`.
llvm::Expected<std::vector<KernelInfo>>
takeKernelInfos(gpu::GPUModuleOp module);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_KERNELINFOATTR_H

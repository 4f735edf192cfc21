//===- Serializer.h - From NVVM to LLVM IR, PTX and cubin -------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_SERIALIZER_H
#define SWZ_LIB_TARGET_SERIALIZER_SERIALIZER_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "swz/Target/Compile.h"

namespace mlir::swz {

/// Compiles `module` for `target`, and sets the static shared bytes of
/// `kernels` to what is left after optimization. With `isPlain`, none of the
/// rewrites in Indices.h run. Errors are diagnostics.
FailureOr<std::string> serialize(gpu::GPUModuleOp module,
                                 NVVM::NVVMTargetAttr target,
                                 OutputFormat format, StringRef toolkit,
                                 bool isPlain,
                                 MutableArrayRef<KernelInfo> kernels);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_SERIALIZER_SERIALIZER_H

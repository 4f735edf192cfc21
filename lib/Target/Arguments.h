//===- Arguments.h - The calling convention of kernels ----------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_ARGUMENTS_H
#define SWZ_LIB_TARGET_ARGUMENTS_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "swz/Target/Manifest.h"

namespace mlir::swz {

/// Reports an argument of `kernel` that the convention has no place for.
LogicalResult checkArguments(gpu::GPUFuncOp kernel);

/// Calls `visit(kind, dim, staticValue, isPassed)` for each size, the offset
/// and each stride of `type`. Those that are passed follow the pointer, in
/// order.
void forEachField(
    MemRefType type,
    function_ref<void(KernelArgument::Kind, unsigned, int64_t, bool)> visit);

/// Replaces memref and tensor-map arguments by the parameters that stand for
/// them.
LogicalResult flattenArguments(gpu::GPUFuncOp kernel);

/// Passes tensor maps by value, in parameter memory where TMA can read them.
/// The conversion of `gpu.func` would drop the attributes for that, so this
/// follows it.
void pinTensorMaps(LLVM::LLVMFuncOp function);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_ARGUMENTS_H

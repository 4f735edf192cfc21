//===- Convention.h - The calling convention of kernels ---------*- C++ -*-===//
//
// Upstream can pass bare pointers only to every function or to none, which
// rules out dynamic arguments and helpers that take views. So kernels get their
// final parameters from swz, and all other functions keep memref descriptors.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TARGET_CONVENTION_H
#define SWZ_LIB_TARGET_CONVENTION_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "swz/Target/Manifest.h"

namespace mlir::swz {

/// Refuses an argument of `kernel` that the convention cannot pass.
llvm::Error checkArguments(gpu::GPUFuncOp kernel);

/// Calls `visit(kind, dim, staticValue, isPassed)` for each size, the offset
/// and each stride of `type`. Those that are passed follow the pointer, in
/// order.
void forEachField(
    MemRefType type,
    function_ref<void(KernelArgument::Kind, unsigned, int64_t, bool)> visit);

/// NVVM's number for the memory space `named`.
unsigned getSpaceNumber(gpu::AddressSpace named);

/// The array that `swz.tensor` names for argument `index`, or null.
MemRefType getMappedTensor(gpu::GPUFuncOp kernel, unsigned index);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_CONVENTION_H

//===- Cpu.h - Running GPU kernels on the CPU -------------------*- C++ -*-===//

#ifndef SWZ_LIB_RUNTIME_CPU_H
#define SWZ_LIB_RUNTIME_CPU_H

#include "Runtime/Invocation.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::swz {

/// JIT-compiles the NVVM module that would have become PTX, and runs it. Arrays
/// must be `HostBuffer`s: the kernel runs in a child process, so that a fault
/// in it is an error and not a crash. Errors are reported as diagnostics.
LogicalResult runOnCpu(gpu::GPUModuleOp kernels, const Invocation &invocation);

} // namespace mlir::swz

#endif // SWZ_LIB_RUNTIME_CPU_H

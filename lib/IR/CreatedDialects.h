//===- CreatedDialects.h - The dialects that the passes create --*- C++ -*-===//

#ifndef SWZ_LIB_IR_CREATEDDIALECTS_H
#define SWZ_LIB_IR_CREATEDDIALECTS_H

// These match `dependentDialects` in Passes.td.
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "swz/IR/SwzDialect.h"

namespace mlir::swz {

/// For code that builds IR outside a pass.
inline void loadCreatedDialects(MLIRContext *context) {
  context->loadDialect<affine::AffineDialect, arith::ArithDialect,
                       gpu::GPUDialect, memref::MemRefDialect, scf::SCFDialect,
                       SwzDialect, vector::VectorDialect, LLVM::LLVMDialect,
                       NVVM::NVVMDialect, nvgpu::NVGPUDialect, ub::UBDialect>();
}

} // namespace mlir::swz

#endif // SWZ_LIB_IR_CREATEDDIALECTS_H

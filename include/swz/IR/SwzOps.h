//===- SwzOps.h - The swz ops -----------------------------------*- C++ -*-===//

#ifndef SWZ_IR_SWZOPS_H
#define SWZ_IR_SWZOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "swz/IR/SwzDialect.h"

#define GET_OP_CLASSES
#include "swz/IR/SwzOps.h.inc"

#endif // SWZ_IR_SWZOPS_H

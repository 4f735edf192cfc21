//===- PassDialects.h - The dialects that the passes create -----*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_PASSDIALECTS_H
#define SWZ_LIB_TRANSFORMS_PASSDIALECTS_H

// These match `dependentDialects` in Passes.td.
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "swz/IR/SwzDialect.h"

#endif // SWZ_LIB_TRANSFORMS_PASSDIALECTS_H

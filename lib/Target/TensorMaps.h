//===- TensorMaps.h - The tensor maps that the driver accepts ---*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_TENSORMAPS_H
#define SWZ_LIB_TARGET_TENSORMAPS_H

#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "llvm/Support/Error.h"

namespace mlir::swz {

/// The rules of `cuTensorMapEncodeTiled`, for `map` over the dense `tensor`.
llvm::Error checkTensorMap(nvgpu::TensorMapDescriptorType map,
                           MemRefType tensor);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_TENSORMAPS_H

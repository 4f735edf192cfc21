//===- HardwareTile.h - Tiles that TMA and wgmma address --------*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_HARDWARETILE_H
#define SWZ_LIB_ANALYSIS_HARDWARETILE_H

#include "Analysis/AccessPlanner.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"

namespace mlir::swz {

/// A slice that the hardware addresses by itself, given only its start.
struct HardwareTile {
  Position position;
  /// The swizzle mode in bytes: 32, 64 or 128, or 0 for no swizzle.
  int64_t modeBytes;
  /// The elements in a row of one panel, and from one panel to the next.
  int64_t panelWidth, panelStride;
  /// The alignment in bytes that the buffer needs.
  int64_t alignment;
};

/// Whether `use` hands a tile to TMA or to a wgmma descriptor.
bool isHardwareUse(OpOperand &use);

/// Checks that the hardware will see the tile as its encoding describes it.
llvm::Expected<HardwareTile> describeHardwareUse(OpOperand &use,
                                                 AccessPlanner &planner);

/// The swizzle mode of `map` in bytes: 32, 64 or 128, or 0 for no swizzle.
int64_t getModeBytes(nvgpu::TensorMapDescriptorType map);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_HARDWARETILE_H

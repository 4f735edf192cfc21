//===- BufferNames.h - What users call a buffer -----------------*- C++ -*-===//
//
// MLIR does not keep the names of SSA values, so a buffer's name is in its
// location. Each of these buffers is called "tile":
//
//     memref.global "private" @tile : memref<32x32xf32, 3>
//     %0 = memref.alloc() : memref<32x32xf32, 3> loc("tile"("k.py":3:5))
//
// The `swz` command and the Python package give such a location to each memref
// of the text that they read, so there `%tile` is enough.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_ANALYSIS_BUFFERNAMES_H
#define SWZ_LIB_ANALYSIS_BUFFERNAMES_H

#include "Analysis/Buffers.h"

namespace mlir::swz {

/// The name of the buffer whose root is `root`, or empty. It lives as long as
/// the context, and need not be unique.
StringRef getBufferName(Value root, const BufferAnalysis &buffers);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_BUFFERNAMES_H

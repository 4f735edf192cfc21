//===- TraceFormat.h - Warp requests as JSON lines --------------*- C++ -*-===//

#ifndef SWZ_LIB_LAYOUT_TRACEFORMAT_H
#define SWZ_LIB_LAYOUT_TRACEFORMAT_H

#include "swz/Layout/BankModel.h"

namespace mlir::swz {

/// Reads `{"op": "load", "bytes": 4, "mask": 3, "offsets": [0, 128, ...]}`.
/// Other keys are ignored. Without a mask, each lane that has an offset is
/// active.
llvm::Expected<WarpRequest> parseTraceLine(llvm::StringRef line);

} // namespace mlir::swz

#endif // SWZ_LIB_LAYOUT_TRACEFORMAT_H

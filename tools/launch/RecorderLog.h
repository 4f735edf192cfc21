//===- RecorderLog.h - From the recorder's log to a recording ---*- C++ -*-===//

#ifndef SWZ_TOOLS_LAUNCH_RECORDERLOG_H
#define SWZ_TOOLS_LAUNCH_RECORDERLOG_H

#include "Recording.h"

namespace mlir::swz {

/// Gathers the logs that the recorder has left in `folder`, one for each
/// process, and finds the PTX of each kernel in them.
llvm::Expected<Recording> readRecorderLogs(llvm::StringRef folder);

} // namespace mlir::swz

#endif // SWZ_TOOLS_LAUNCH_RECORDERLOG_H

//===- Recording.h - The file that swz record writes ------------*- C++ -*-===//

#ifndef SWZ_TOOLS_LAUNCH_RECORDING_H
#define SWZ_TOOLS_LAUNCH_RECORDING_H

#include "Errors.h"
#include "swz/Conflicts/KernelLaunch.h"

namespace mlir::swz {

/// The fields are those of the JSON, which docs/cuda.md describes.
struct RecordedLaunch {
  std::string symbol;
  /// An index into `Recording::modules`, unless the kernel has no PTX.
  std::optional<int64_t> module;
  std::vector<int64_t> grid, block, cluster;
  int64_t dynamicSharedBytes = 0, staticSharedBytes = 0;
  /// The bytes of each parameter, in hexadecimal.
  std::vector<std::string> parameters;
  bool ranOtherCode = false;

  bool hasSharedMemory() const {
    return dynamicSharedBytes || staticSharedBytes;
  }
};

struct Recording {
  /// PTX.
  std::vector<std::string> modules;
  std::vector<RecordedLaunch> launches;
  /// The symbols of kernels that had more distinct launches than were kept.
  std::vector<std::string> truncated;

  std::string toJson() const;
  static llvm::Expected<Recording> parse(llvm::StringRef text,
                                         llvm::StringRef path);

  /// The launches of the kernels in `modules[module]`.
  std::vector<KernelLaunch> getLaunches(int64_t module) const;
  /// The symbols of the kernels that use shared memory and have no PTX.
  std::vector<std::string> listKernelsWithoutPtx() const;
};

/// Whether `text` starts as an object in JSON does.
bool isRecording(llvm::StringRef text);

} // namespace mlir::swz

#endif // SWZ_TOOLS_LAUNCH_RECORDING_H

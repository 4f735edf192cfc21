//===- RecorderLimits.h - What the recorder and swz share -------*- C++ -*-===//

#ifndef SWZ_TOOLS_LAUNCH_RECORDERLIMITS_H
#define SWZ_TOOLS_LAUNCH_RECORDERLIMITS_H

#include <string_view>

namespace swz_record {

/// The distinct launches that are kept of one kernel: in all, and with the same
/// grid, block and shared memory.
inline constexpr int kMaxLaunches = 64, kMaxLaunchesOfAGeometry = 8;

inline constexpr const char *kFolderVariable = "SWZ_RECORD_FOLDER",
                            *kCuptiVariable = "SWZ_CUPTI";

/// A file in the folder that the recorder removes if it has missed a launch.
/// Unlike a write, that works on a full disk.
inline constexpr const char *kIntactFile = "intact";

inline constexpr std::string_view kFatbinMagic = "\x50\xED\x55\xBA";

} // namespace swz_record

#endif // SWZ_TOOLS_LAUNCH_RECORDERLIMITS_H

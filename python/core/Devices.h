//===- Devices.h - GPUs, and the kernels that are loaded --------*- C++ -*-===//

#ifndef SWZ_PYTHON_CORE_DEVICES_H
#define SWZ_PYTHON_CORE_DEVICES_H

#include "Core.h"
#include "swz/Runtime/Device.h"

#include <mutex>

namespace mlir::swz {

using Sizes = std::optional<std::array<int64_t, 3>>;
/// The launch's grid, block, dynamic shared bytes and cluster. Each is
/// optional.
using LaunchSizes = std::tuple<Sizes, Sizes, std::optional<int64_t>, Sizes>;

Invocation getInvocation(std::vector<uint64_t> values,
                         const LaunchSizes &launch);

/// A GPU or a CPU device. Copies refer to the same one.
struct DeviceHandle {
  /// Waits until no other thread allocates, runs or times anything on it. The
  /// caller holds the GIL.
  std::unique_lock<std::mutex> lock() const {
    nb::gil_scoped_release release;
    return std::unique_lock(*mutex);
  }

  std::shared_ptr<Device> device;
  std::shared_ptr<std::mutex> mutex = std::make_shared<std::mutex>();
};

/// A kernel, loaded on a GPU or on a CPU device of its own.
struct Loaded {
  DeviceHandle owner;
  std::shared_ptr<Kernel> kernel;
};

} // namespace mlir::swz

#endif // SWZ_PYTHON_CORE_DEVICES_H

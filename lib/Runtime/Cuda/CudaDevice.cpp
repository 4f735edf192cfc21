//===- CudaDevice.cpp - A GPU, through the CUDA driver --------------------===//

#include "Runtime/Cuda/CudaDevice.h"

#include "Layout/Hardware.h"
#include "llvm/ADT/StringExtras.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

// Values of enumerations in cuda.h.
static constexpr int kComputeCapabilityMajor = 75, kComputeCapabilityMinor = 76;
static constexpr int kCaptureModeRelaxed = 2;

Expected<std::unique_ptr<Device>> Device::openCuda(int ordinal) {
  auto device = std::make_unique<CudaDevice>();
  if (Error error = device->start(ordinal))
    return error;
  return device;
}

Error CudaDevice::start(int ordinal) {
  if (Error error = toError(swz_cuda::getDevice(device, ordinal)))
    return error;

  std::array<char, 256> text{};
  int major = 0, minor = 0;
  if (Error error =
          call("cuDeviceGetName", text.data(), int{text.size() - 1}, device))
    return error;
  for (auto [value, attribute] : {std::pair{&major, kComputeCapabilityMajor},
                                  std::pair{&minor, kComputeCapabilityMinor}})
    if (Error error = call("cuDeviceGetAttribute", value, attribute, device))
      return error;
  name = text.data();
  // The GPU's own target has all of its instructions. Failing that, the driver
  // compiles PTX for an older GPU, so a newer one than swz knows works too.
  int own = 10 * major + minor;
  for (const Arch &known : Arch::getAll())
    if (known.name == "sm_" + std::to_string(own) + "a" ||
        (known.version <= own && llvm::isDigit(known.name.back())))
      arch = known.name;
  if (arch.empty())
    return fail("the {0} is sm_{1}, but swz needs sm_75 or later", name, own);
  return Error::success();
}

CudaDevice::~CudaDevice() {
  if (!context)
    return;
  unloadRetired();
  // After a fault every call fails, and the fault has been reported.
  for (uint64_t address : allocations)
    llvm::consumeError(use("cuMemFree_v2", address));
  for (void *event : events)
    if (event)
      llvm::consumeError(use("cuEventDestroy_v2", event));
  llvm::consumeError(call("cuDevicePrimaryCtxRelease_v2", device));
}

Error CudaDevice::within(function_ref<Error()> action) {
  if (std::lock_guard lock(retaining); !context)
    if (Error error = call("cuDevicePrimaryCtxRetain", &context, device))
      return error;
  swz_cuda::ContextScope scope(context);
  return scope.failure ? toError(scope.failure) : action();
}

Error CudaDevice::besideCaptures(function_ref<Error()> action) {
  int mode = kCaptureModeRelaxed;
  auto exchangeMode = [&] {
    llvm::consumeError(call("cuThreadExchangeStreamCaptureMode", &mode));
  };
  exchangeMode();
  Error error = within(action);
  exchangeMode();
  return error;
}

void CudaDevice::retire(void *module) {
  std::lock_guard lock(retiring);
  retired.push_back(module);
  hasRetired = true;
}

void CudaDevice::unloadRetired() {
  if (!hasRetired)
    return;
  std::vector<void *> modules;
  {
    std::lock_guard lock(retiring);
    modules.swap(retired);
    hasRetired = false;
  }
  for (void *module : modules)
    llvm::consumeError(
        besideCaptures([&] { return call("cuModuleUnload", module); }));
}

Expected<uint64_t> CudaDevice::allocate(uint64_t bytes) {
  uint64_t address = 0;
  if (Error error = use("cuMemAlloc_v2", &address, std::max<size_t>(bytes, 1)))
    return error;
  allocations.insert(address);
  return address;
}

Error CudaDevice::release(uint64_t address) {
  allocations.erase(address);
  return use("cuMemFree_v2", address);
}

Error CudaDevice::upload(uint64_t target, ArrayRef<char> source) {
  return use("cuMemcpyHtoD_v2", target, source.data(), source.size());
}

Error CudaDevice::download(MutableArrayRef<char> target, uint64_t source) {
  return use("cuMemcpyDtoH_v2", target.data(), source, target.size());
}

Expected<double> CudaDevice::timeCopy(uint64_t target, uint64_t source,
                                      uint64_t bytes) {
  return time([&] {
    return call("cuMemcpyDtoDAsync_v2", target, source, size_t{bytes},
                kDefaultStream);
  });
}

Expected<double> CudaDevice::time(function_ref<Error()> action) {
  constexpr int kBatches = 7, kBatchSize = 5;
  for (void *&event : events)
    if (!event)
      if (Error error = use("cuEventCreate", &event, 0U))
        return error;
  std::array<float, kBatches + 1> times{};
  for (float &time : times)
    if (Error error = within([&]() -> Error {
          if (Error error = call("cuEventRecord", events[0], kDefaultStream))
            return error;
          for (int index = 0; index < kBatchSize; ++index)
            if (Error error = action())
              return error;
          if (Error error = call("cuEventRecord", events[1], kDefaultStream))
            return error;
          if (Error error = call("cuEventSynchronize", events[1]))
            return error;
          return call("cuEventElapsedTime", &time, events[0], events[1]);
        }))
      return error;
  std::sort(times.begin() + 1, times.end());
  return times[1 + kBatches / 2] / kBatchSize;
}

} // namespace mlir::swz

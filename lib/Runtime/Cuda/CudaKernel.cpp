//===- CudaKernel.cpp - Loading and launching on a GPU --------------------===//

#include "Runtime/Cuda/CudaDevice.h"
#include "Runtime/Cuda/TensorMap.h"

#include <atomic>
#include <forward_list>

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

// Values of enumerations in cuda.h.
static constexpr int kJitErrorLogBuffer = 5, kJitErrorLogBufferSizeBytes = 6;

namespace {

class CudaKernel : public Kernel {
public:
  CudaKernel(CudaDevice &device, const KernelInfo &info)
      : Kernel(info, device.getCompileOptions().arch), device(device) {}
  ~CudaKernel() override {
    if (module && !isCaptured)
      device.retire(module);
  }

  Error load(const std::string &code);

private:
  using Launcher = function_ref<Error()>;

  Error allowSharedBytes(int bytes);
  Error launch(const Invocation &invocation, void *stream, void **parameters);
  /// Hands `use` an action that launches the kernel, in the device's context.
  Error prepare(const Invocation &invocation, void *stream,
                function_ref<Error(Launcher)> use);

  Error runComplete(const Invocation &invocation) override;
  Error enqueueComplete(const Invocation &invocation, void *stream) override;
  Expected<double> timeComplete(const Invocation &invocation) override;

  CudaDevice &device;
  void *module = nullptr, *function = nullptr;
  std::atomic<bool> isCaptured = false;
  std::mutex raising;
  int allowedSharedBytes = 0;
};

} // namespace

Expected<std::unique_ptr<Kernel>>
CudaDevice::loadKernel(const CompiledModule &module, const KernelInfo &info) {
  auto kernel = std::make_unique<CudaKernel>(*this, info);
  if (Error error = kernel->load(module.code))
    return error;
  return kernel;
}

Error CudaKernel::load(const std::string &code) {
  std::array<char, 512> log{};
  std::array<int, 2> options = {kJitErrorLogBuffer,
                                kJitErrorLogBufferSizeBytes};
  std::array<uintptr_t, 2> settings = {reinterpret_cast<uintptr_t>(log.data()),
                                       log.size() - 1};
  if (Error error = device.use("cuModuleLoadDataEx", &module, code.c_str(), 2U,
                               options.data(), settings.data()))
    return fail("{0} {1}", llvm::toString(std::move(error)),
                StringRef(log.data()).split('\n').first);
  return device.use("cuModuleGetFunction", &function, module,
                    getInfo().name.c_str());
}

/// The limit only rises, since another thread may be about to launch.
Error CudaKernel::allowSharedBytes(int bytes) {
  std::lock_guard lock(raising);
  if (bytes <= allowedSharedBytes)
    return Error::success();
  if (Error error = device.call("cuFuncSetAttribute", function,
                                swz_cuda::kMaxDynamicSharedSizeBytes, bytes))
    return error;
  allowedSharedBytes = bytes;
  return Error::success();
}

static swz_cuda::Sizes narrow(const std::array<int64_t, 3> &sizes) {
  swz_cuda::Sizes narrowed{};
  llvm::copy(sizes, narrowed.begin());
  return narrowed;
}

static int64_t countClusterBlocks(const Invocation &invocation) {
  return invocation.cluster ? llvm::product_of(*invocation.cluster) : 1;
}

Error CudaKernel::launch(const Invocation &invocation, void *stream,
                         void **parameters) {
  swz_cuda::Sizes grid = narrow(*invocation.grid);
  swz_cuda::Sizes block = narrow(*invocation.block);
  auto sharedBytes = static_cast<unsigned>(*invocation.dynamicSharedBytes);
  void **noExtra = nullptr;
  // A cluster size that the manifest has is in the code too.
  if (getInfo().cluster || countClusterBlocks(invocation) == 1)
    return device.call("cuLaunchKernel", function, grid[0], grid[1], grid[2],
                       block[0], block[1], block[2], sharedBytes, stream,
                       parameters, noExtra);
  swz_cuda::ClusterAttribute cluster(narrow(*invocation.cluster));
  swz_cuda::LaunchConfig config{grid, block, sharedBytes, stream, &cluster, 1};
  return device.call("cuLaunchKernelEx", &config, function, parameters,
                     noExtra);
}

Error CudaKernel::prepare(const Invocation &invocation, void *stream,
                          function_ref<Error(Launcher)> use) {
  return device.within([&]() -> Error {
    if (Error error =
            allowSharedBytes(static_cast<int>(*invocation.dynamicSharedBytes)))
      return error;
    if (countClusterBlocks(invocation) > swz_cuda::kPortableClusterBlocks)
      if (Error error =
              device.call("cuFuncSetAttribute", function,
                          swz_cuda::kNonPortableClusterSizeAllowed, 1))
        return error;

    SmallVector<uint64_t, 16> values(ArrayRef(invocation.arguments));
    std::forward_list<swz_cuda::TensorMap> maps;
    SmallVector<void *, 16> parameters(llvm::make_pointer_range(values));
    for (auto [argument, value, parameter] :
         llvm::zip(getInfo().arguments, values, parameters)) {
      if (argument.kind != KernelArgument::Kind::TensorMap)
        continue;
      parameter = &maps.emplace_front();
      if (Error error = encodeTensorMap(device, maps.front(), argument, value))
        return error;
    }
    return use([&] { return launch(invocation, stream, parameters.data()); });
  });
}

Error CudaKernel::runComplete(const Invocation &invocation) {
  device.unloadRetired();
  return prepare(invocation, kDefaultStream, [&](Launcher start) {
    if (Error error = start())
      return error;
    return device.call("cuCtxSynchronize");
  });
}

Error CudaKernel::enqueueComplete(const Invocation &invocation, void *stream) {
  return prepare(invocation, stream, [&](Launcher start) {
    int status = 0;
    if (Error error = device.call("cuStreamIsCapturing", stream, &status))
      return error;
    if (status)
      isCaptured = true;
    else
      device.unloadRetired();
    return start();
  });
}

Expected<double> CudaKernel::timeComplete(const Invocation &invocation) {
  device.unloadRetired();
  double milliseconds = 0;
  if (Error error = prepare(invocation, kDefaultStream, [&](Launcher start) {
        return device.time(start).moveInto(milliseconds);
      }))
    return error;
  return milliseconds;
}

} // namespace mlir::swz

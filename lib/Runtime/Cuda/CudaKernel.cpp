//===- CudaKernel.cpp - Loading and launching on a GPU --------------------===//

#include "Runtime/Cuda/CudaDevice.h"
#include "Runtime/Cuda/TensorMap.h"

#include <atomic>

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

// Values of enumerations in cuda.h.
static constexpr int kMaxDynamicSharedSizeBytes = 8;
static constexpr int kJitErrorLogBuffer = 5, kJitErrorLogBufferSizeBytes = 6;

namespace {

class CudaKernel : public Kernel {
public:
  CudaKernel(CudaDevice &device, const KernelInfo &info)
      : Kernel(info, device.getCompileOptions().arch), device(device) {}
  ~CudaKernel() override {
    if (module && !isCaptured)
      llvm::consumeError(device.use("cuModuleUnload", module));
  }

  Error load(const std::string &code);

private:
  using Launcher = function_ref<Error()>;

  Error allowSharedBytes(int bytes);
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
                                kMaxDynamicSharedSizeBytes, bytes))
    return error;
  allowedSharedBytes = bytes;
  return Error::success();
}

Error CudaKernel::prepare(const Invocation &invocation, void *stream,
                          function_ref<Error(Launcher)> use) {
  return device.within([&]() -> Error {
    auto sharedBytes = static_cast<int>(*invocation.dynamicSharedBytes);
    if (Error error = allowSharedBytes(sharedBytes))
      return error;

    struct alignas(128) Parameter {
      std::array<uint64_t, 16> words;
    };
    SmallVector<Parameter, 4> parameters(invocation.arguments.size());
    SmallVector<void *> pointers;
    for (auto [argument, value, parameter] :
         llvm::zip(getInfo().arguments, invocation.arguments, parameters)) {
      pointers.push_back(&parameter);
      parameter.words[0] = value;
      if (argument.kind == KernelArgument::Kind::TensorMap)
        if (Error error = encodeTensorMap(device, &parameter, argument, value))
          return error;
    }
    auto grid = llvm::to_vector_of<unsigned>(*invocation.grid);
    auto block = llvm::to_vector_of<unsigned>(*invocation.block);
    return use([&] {
      return device.call("cuLaunchKernel", function, grid[0], grid[1], grid[2],
                         block[0], block[1], block[2],
                         static_cast<unsigned>(sharedBytes), stream,
                         pointers.data(), static_cast<void **>(nullptr));
    });
  });
}

Error CudaKernel::runComplete(const Invocation &invocation) {
  return prepare(invocation, kDefaultStream, [&](Launcher launch) {
    if (Error error = launch())
      return error;
    return device.call("cuCtxSynchronize");
  });
}

Error CudaKernel::enqueueComplete(const Invocation &invocation, void *stream) {
  return prepare(invocation, stream, [&](Launcher launch) {
    int status = 0;
    if (Error error = device.call("cuStreamIsCapturing", stream, &status))
      return error;
    if (status)
      isCaptured = true;
    return launch();
  });
}

Expected<double> CudaKernel::timeComplete(const Invocation &invocation) {
  double milliseconds = 0;
  if (Error error = prepare(invocation, kDefaultStream, [&](Launcher launch) {
        return device.time(launch).moveInto(milliseconds);
      }))
    return error;
  return milliseconds;
}

} // namespace mlir::swz

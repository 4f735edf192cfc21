//===- CudaDevice.cpp - Launching through the CUDA driver -----------------===//

#include "Runtime/Cuda/TensorMap.h"
#include "Target/Arch.h"
#include "swz/Runtime/Device.h"
#include "llvm/ADT/StringExtras.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

// Values of enumerations in cuda.h.
static constexpr int kComputeCapabilityMajor = 75, kComputeCapabilityMinor = 76;
static constexpr int kMaxDynamicSharedSizeBytes = 8;
static constexpr int kJitErrorLogBuffer = 5, kJitErrorLogBufferSizeBytes = 6;
static constexpr void *kDefaultStream = nullptr;

namespace {

class CudaDevice : public Device, public Driver {
public:
  using Driver::Driver;
  ~CudaDevice() override;
  Error start();

  StringRef getName() const override { return name; }
  CompileOptions getCompileOptions() const override { return {arch}; }

  Expected<uint64_t> allocate(uint64_t bytes) override {
    uint64_t address = 0;
    if (Error error =
            use("cuMemAlloc_v2", &address, std::max<size_t>(bytes, 1)))
      return error;
    allocations.insert(address);
    return address;
  }
  Error release(uint64_t address) override {
    allocations.erase(address);
    return use("cuMemFree_v2", address);
  }
  Error upload(uint64_t target, ArrayRef<char> source) override {
    return use("cuMemcpyHtoD_v2", target, source.data(), source.size());
  }
  Error download(MutableArrayRef<char> target, uint64_t source) override {
    return use("cuMemcpyDtoH_v2", target.data(), source, target.size());
  }
  Expected<double> timeCopy(uint64_t target, uint64_t source,
                            uint64_t bytes) override {
    return time([&] {
      return call("cuMemcpyDtoDAsync_v2", target, source, size_t{bytes},
                  kDefaultStream);
    });
  }

  /// Like `call`, on any thread.
  template <typename... Args>
  Error use(const char *function, Args... args) {
    if (Error error = call("cuCtxSetCurrent", context))
      return error;
    return call(function, args...);
  }

  Expected<double> time(function_ref<Error()> action);

private:
  Expected<std::unique_ptr<Kernel>> loadKernel(const CompiledModule &module,
                                               const KernelInfo &info) override;

  int device = 0;
  void *context = nullptr;
  std::array<void *, 2> events{};
  DenseSet<uint64_t> allocations;
  std::string name, arch;
};

class CudaKernel : public Kernel {
public:
  CudaKernel(CudaDevice &device, const KernelInfo &info, void *module)
      : Kernel(info, device.getCompileOptions().arch), device(device),
        module(module) {}
  ~CudaKernel() override {
    llvm::consumeError(device.use("cuModuleUnload", module));
  }

private:
  using Launcher = function_ref<Error()>;

  /// Hands `use` an action that launches the kernel.
  Error prepare(const Invocation &invocation,
                function_ref<Error(Launcher)> use);

  Error runComplete(const Invocation &invocation) override {
    return prepare(invocation, [&](Launcher launch) {
      if (Error error = launch())
        return error;
      return device.call("cuCtxSynchronize");
    });
  }

  Expected<double> timeComplete(const Invocation &invocation) override {
    double milliseconds = 0;
    if (Error error = prepare(invocation, [&](Launcher launch) {
          return device.time(launch).moveInto(milliseconds);
        }))
      return error;
    return milliseconds;
  }

  CudaDevice &device;
  void *module;
};

} // namespace

Expected<std::unique_ptr<Device>> Device::openCuda() {
  auto library = llvm::sys::DynamicLibrary::getPermanentLibrary("libcuda.so.1");
  if (!library.isValid())
    return fail("no CUDA driver was found (libcuda.so.1)");
  auto device = std::make_unique<CudaDevice>(library);
  if (Error error = device->start())
    return error;
  return device;
}

Error CudaDevice::start() {
  if (Error error = call("cuInit", 0U))
    return error;
  if (Error error = call("cuDeviceGet", &device, 0))
    return error;
  if (Error error = call("cuDevicePrimaryCtxRetain", &context, device))
    return error;
  for (void *&event : events)
    if (Error error = use("cuEventCreate", &event, 0U))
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
  // After a fault every call fails, and the fault has been reported.
  for (uint64_t address : allocations)
    llvm::consumeError(use("cuMemFree_v2", address));
  for (void *event : events)
    if (event)
      llvm::consumeError(use("cuEventDestroy_v2", event));
  llvm::consumeError(call("cuDevicePrimaryCtxRelease_v2", device));
}

Expected<std::unique_ptr<Kernel>>
CudaDevice::loadKernel(const CompiledModule &module, const KernelInfo &info) {
  std::array<char, 512> log{};
  std::array<int, 2> options = {kJitErrorLogBuffer,
                                kJitErrorLogBufferSizeBytes};
  std::array<uintptr_t, 2> settings = {reinterpret_cast<uintptr_t>(log.data()),
                                       log.size() - 1};
  void *loaded = nullptr;
  if (Error error = use("cuModuleLoadDataEx", &loaded, module.code.c_str(), 2U,
                        options.data(), settings.data()))
    return fail("{0} {1}", llvm::toString(std::move(error)),
                StringRef(log.data()).split('\n').first);
  return std::make_unique<CudaKernel>(*this, info, loaded);
}

Error CudaKernel::prepare(const Invocation &invocation,
                          function_ref<Error(Launcher)> use) {
  void *function = nullptr;
  if (Error error = device.use("cuModuleGetFunction", &function, module,
                               getInfo().name.c_str()))
    return error;
  auto sharedBytes = static_cast<int>(*invocation.dynamicSharedBytes);
  if (Error error = device.call("cuFuncSetAttribute", function,
                                kMaxDynamicSharedSizeBytes, sharedBytes))
    return error;

  struct alignas(128) Parameter {
    std::array<uint64_t, 16> words;
  };
  std::vector<Parameter> parameters(invocation.arguments.size());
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
                       static_cast<unsigned>(sharedBytes), kDefaultStream,
                       pointers.data(), static_cast<void **>(nullptr));
  });
}

Expected<double> CudaDevice::time(function_ref<Error()> action) {
  constexpr int kBatches = 7, kBatchSize = 5;
  std::array<float, kBatches + 1> times{};
  for (float &time : times) {
    if (Error error = use("cuEventRecord", events[0], kDefaultStream))
      return error;
    for (int index = 0; index < kBatchSize; ++index)
      if (Error error = action())
        return error;
    if (Error error = call("cuEventRecord", events[1], kDefaultStream))
      return error;
    if (Error error = call("cuEventSynchronize", events[1]))
      return error;
    if (Error error = call("cuEventElapsedTime", &time, events[0], events[1]))
      return error;
  }
  std::sort(times.begin() + 1, times.end());
  return times[1 + kBatches / 2] / kBatchSize;
}

} // namespace mlir::swz

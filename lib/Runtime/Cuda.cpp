//===- Cuda.cpp - Launching through the CUDA driver -----------------------===//

#include "Runtime/Cuda.h"

#include "Layout/Failure.h"
#include "Runtime/Npy.h"
#include "Target/Arch.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSwitch.h"

#include <dlfcn.h>

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

// Values of enumerations in cuda.h.
static constexpr int kComputeCapabilityMajor = 75, kComputeCapabilityMinor = 76;
static constexpr int kMaxDynamicSharedSizeBytes = 8;
static constexpr int kJitErrorLogBuffer = 5, kJitErrorLogBufferSizeBytes = 6;
static constexpr void *kDefaultStream = nullptr;

/// The types of `args` must be exactly those of the function's parameters.
template <typename... Args>
Error CudaDevice::call(const char *function, Args... args) {
  void *&symbol = functions[function];
  if (!symbol)
    symbol = dlsym(library, function);
  if (!symbol)
    return fail("the CUDA driver is too old: it has no {0}", function);
  int status = reinterpret_cast<int (*)(Args...)>(symbol)(args...);
  if (status == 0)
    return Error::success();
  const char *text = nullptr;
  if (void *describe = dlsym(library, "cuGetErrorString"))
    reinterpret_cast<int (*)(int, const char **)>(describe)(status, &text);
  return fail("{0} failed: {1} (CUDA error {2})", function,
              text ? text : "unknown error", status);
}

Expected<std::unique_ptr<CudaDevice>> CudaDevice::open() {
  std::unique_ptr<CudaDevice> self(new CudaDevice);
  self->library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!self->library)
    return fail("no CUDA driver was found (libcuda.so.1)");
  if (Error error = self->call("cuInit", 0U))
    return error;
  if (Error error = self->call("cuDeviceGet", &self->device, 0))
    return error;
  if (Error error =
          self->call("cuDevicePrimaryCtxRetain", &self->context, self->device))
    return error;
  if (Error error = self->call("cuCtxSetCurrent", self->context))
    return error;
  for (void *&event : self->events)
    if (Error error = self->call("cuEventCreate", &event, 0U))
      return error;

  std::array<char, 256> name{};
  int major = 0, minor = 0;
  if (Error error = self->call("cuDeviceGetName", name.data(),
                               int{name.size() - 1}, self->device))
    return error;
  for (auto [value, attribute] : {std::pair{&major, kComputeCapabilityMajor},
                                  std::pair{&minor, kComputeCapabilityMinor}})
    if (Error error =
            self->call("cuDeviceGetAttribute", value, attribute, self->device))
      return error;
  self->name = name.data();
  // The driver compiles PTX for an older GPU, so a newer one than swz knows
  // works.
  int own = 10 * major + minor;
  for (int version = own; version > 0 && self->arch.empty(); --version) {
    std::string arch = "sm_" + std::to_string(version) + (own == 90 ? "a" : "");
    if (!llvm::errorToBool(Arch::get(arch).takeError()))
      self->arch = arch;
  }
  if (self->arch.empty())
    return fail("the {0} is sm_{1}, but swz needs sm_75 or later", self->name,
                own);
  return self;
}

CudaDevice::~CudaDevice() {
  // After a fault every call fails, and the fault has been reported.
  if (context)
    llvm::consumeError(call("cuDevicePrimaryCtxRelease_v2", device));
}

Expected<uint64_t> CudaDevice::allocate(uint64_t bytes) {
  uint64_t address = 0;
  if (Error error = call("cuMemAlloc_v2", &address, std::max<size_t>(bytes, 1)))
    return error;
  return address;
}

Error CudaDevice::upload(uint64_t target, const HostBuffer &source) {
  return call("cuMemcpyHtoD_v2", target, source.data(), source.size());
}

Error CudaDevice::download(const HostBuffer &target, uint64_t source) {
  return call("cuMemcpyDtoH_v2", target.data(), source, target.size());
}

Error CudaDevice::encodeTensorMap(void *map, const KernelArgument &argument,
                                  uint64_t address) {
  int64_t bytes = Dtype::get(argument.type).value_or(Dtype{'u', 1}).bytes;
  // CUtensorMapDataType. Only the padding with NaN cares about more than size.
  int type = llvm::StringSwitch<int>(argument.type)
                 .Case("f16", 6)
                 .Case("f32", 7)
                 .Case("f64", 8)
                 .Case("bf16", 9)
                 .Default(bytes == 8 ? 4 : static_cast<int>(bytes / 2));
  // The driver lists dimensions fastest first, and omits the first stride.
  SmallVector<uint64_t> sizes(llvm::reverse(argument.shape)), strides;
  SmallVector<uint32_t> box(llvm::reverse(argument.box)), steps(box.size(), 1);
  for (uint64_t size : sizes)
    strides.push_back(size * (strides.empty() ? bytes : strides.back()));
  if (sizes.size() > 1 && strides.front() % 16)
    return fail("a tensor map needs rows of a multiple of 16 bytes, but this "
                "array's have {0}",
                strides.front());
  auto encode = [](int64_t size, int smallest) {
    return size ? static_cast<int>(llvm::Log2_64(size / smallest)) + 1 : 0;
  };
  return call("cuTensorMapEncodeTiled", map, type,
              static_cast<uint32_t>(sizes.size()), address, sizes.data(),
              strides.data(), box.data(), steps.data(),
              /*interleave=*/0, encode(argument.swizzleBytes, 32),
              encode(argument.l2PromotionBytes, 64),
              static_cast<int>(argument.fillsWithNan));
}

Error CudaDevice::withKernel(const std::string &ptx,
                             const Invocation &invocation,
                             function_ref<Error(Action)> use) {
  std::array<char, 512> log{};
  std::array<int, 2> options = {kJitErrorLogBuffer,
                                kJitErrorLogBufferSizeBytes};
  std::array<uintptr_t, 2> settings = {reinterpret_cast<uintptr_t>(log.data()),
                                       log.size() - 1};
  void *module = nullptr, *function = nullptr;
  if (Error error = call("cuModuleLoadDataEx", &module, ptx.c_str(), 2U,
                         options.data(), settings.data()))
    return fail("{0} {1}", llvm::toString(std::move(error)),
                StringRef(log.data()).split('\n').first);
  llvm::scope_exit unload(
      [&] { llvm::consumeError(call("cuModuleUnload", module)); });
  if (Error error = call("cuModuleGetFunction", &function, module,
                         invocation.kernel.name.c_str()))
    return error;
  auto sharedBytes = static_cast<int>(invocation.getSharedBytes());
  if (Error error = call("cuFuncSetAttribute", function,
                         kMaxDynamicSharedSizeBytes, sharedBytes))
    return error;

  struct alignas(128) Parameter {
    std::array<uint64_t, 16> words;
  };
  std::vector<Parameter> parameters(invocation.values.size());
  SmallVector<void *> pointers;
  for (auto [argument, value, parameter] :
       llvm::zip(invocation.kernel.arguments, invocation.values, parameters)) {
    pointers.push_back(&parameter);
    parameter.words[0] = value;
    if (argument.kind == KernelArgument::Kind::TensorMap)
      if (Error error = encodeTensorMap(&parameter, argument, value))
        return error;
  }
  auto grid = llvm::to_vector_of<unsigned>(invocation.getGrid());
  auto block = llvm::to_vector_of<unsigned>(invocation.getBlock());
  return use([&] {
    return call("cuLaunchKernel", function, grid[0], grid[1], grid[2], block[0],
                block[1], block[2], static_cast<unsigned>(sharedBytes),
                kDefaultStream, pointers.data(), static_cast<void **>(nullptr));
  });
}

Error CudaDevice::run(const std::string &ptx, const Invocation &invocation) {
  return withKernel(ptx, invocation, [&](Action launch) {
    if (Error error = launch())
      return error;
    return call("cuCtxSynchronize");
  });
}

Expected<double> CudaDevice::time(Action action) {
  constexpr int kBatches = 7, kBatchSize = 5;
  std::array<float, kBatches + 1> times{};
  for (float &time : times) {
    if (Error error = call("cuEventRecord", events[0], kDefaultStream))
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

Expected<double> CudaDevice::time(const std::string &ptx,
                                  const Invocation &invocation) {
  double milliseconds = 0;
  if (Error error = withKernel(ptx, invocation, [&](Action launch) {
        return time(launch).moveInto(milliseconds);
      }))
    return error;
  return milliseconds;
}

Expected<double> CudaDevice::timeCopy(uint64_t target, uint64_t source,
                                      uint64_t bytes) {
  return time([&] {
    return call("cuMemcpyDtoDAsync_v2", target, source, size_t{bytes},
                kDefaultStream);
  });
}

} // namespace mlir::swz

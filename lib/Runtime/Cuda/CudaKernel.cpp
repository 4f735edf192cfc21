//===- CudaKernel.cpp - Loading and launching on a GPU --------------------===//

#include "Runtime/Cuda/CudaDevice.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <atomic>
#include <forward_list>

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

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
  Expected<int64_t> countRegisters() override;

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
  return device.besideCaptures([&]() -> Error {
    if (Error error = toError(swz_cuda::loadModule(module, code)))
      return error;
    return CudaDevice::call("cuModuleGetFunction", &function, module,
                            getInfo().name.c_str());
  });
}

Expected<int64_t> CudaKernel::countRegisters() {
  // A value of `CUfunction_attribute`.
  constexpr int kNumRegisters = 4;
  int count = 0;
  if (Error error =
          device.use("cuFuncGetAttribute", &count, kNumRegisters, function))
    return error;
  return count;
}

/// Raises the kernel's limit on dynamic shared memory. The limit never falls,
/// since another thread may be about to launch.
Error CudaKernel::allowSharedBytes(int bytes) {
  std::lock_guard lock(raising);
  if (bytes <= allowedSharedBytes)
    return Error::success();
  if (Error error = toError(swz_cuda::allowSharedBytes(function, bytes)))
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
  // If the manifest has a cluster size, it is compiled into the code, and a
  // plain launch will do.
  if (getInfo().cluster || countClusterBlocks(invocation) == 1)
    return CudaDevice::call("cuLaunchKernel", function, grid[0], grid[1],
                            grid[2], block[0], block[1], block[2], sharedBytes,
                            stream, parameters, noExtra);
  swz_cuda::ClusterAttribute cluster(narrow(*invocation.cluster));
  swz_cuda::LaunchConfig config{grid, block, sharedBytes, stream, &cluster, 1};
  return CudaDevice::call("cuLaunchKernelEx", &config, function, parameters,
                          noExtra);
}

/// Writes to `map` the tensor map that `argument` describes, over the array at
/// `address`.
static Error encodeTensorMap(swz_cuda::TensorMap &map,
                             const KernelArgument &argument, uint64_t address) {
  // A type's name has its width first: i8, bf16, f8E4M3FN.
  StringRef width = StringRef(argument.type).drop_until(llvm::isDigit);
  int bits = 64;
  (void)width.consumeInteger(10, bits);
  int bytes = bits / 8;
  if (argument.shape.empty() || argument.box.size() != argument.shape.size())
    return fail("a tensor map needs a box of the rank of its array");
  // The value of CUtensorMapDataType. Only the element's size matters, except
  // for floats, which TMA can pad with NaN.
  int type = llvm::StringSwitch<int>(argument.type)
                 .Case("f16", 6)
                 .Case("f32", 7)
                 .Case("f64", 8)
                 .Case("bf16", 9)
                 .Default(bytes == 8 ? 4 : bytes / 2);
  auto encode = [](int64_t size, int smallest) {
    return size ? static_cast<int>(llvm::Log2_64(size / smallest)) + 1 : 0;
  };
  return toError(swz_cuda::encodeTensorMap(
      map, address, bytes, argument.shape.size(), argument.shape.data(),
      computeStrides(argument.shape).data(), argument.box.data(),
      {type, /*interleave=*/0, encode(argument.swizzleBytes, 32),
       encode(argument.l2PromotionBytes, 64), argument.fillsWithNan}));
}

Error CudaKernel::prepare(const Invocation &invocation, void *stream,
                          function_ref<Error(Launcher)> use) {
  // The CPU device reports an access past the end, but a GPU may not.
  if (invocation.dynamicSharedBytes < getInfo().dynamicSharedBytes)
    return fail("@{0} needs {1} bytes of dynamic shared memory, but the launch "
                "gives {2}",
                getInfo().name, *getInfo().dynamicSharedBytes,
                *invocation.dynamicSharedBytes);
  return device.within([&]() -> Error {
    if (Error error =
            allowSharedBytes(static_cast<int>(*invocation.dynamicSharedBytes)))
      return error;
    if (Error error = toError(swz_cuda::allowClusterBlocks(
            function, countClusterBlocks(invocation))))
      return error;

    SmallVector<uint64_t, 16> values(ArrayRef(invocation.arguments));
    std::forward_list<swz_cuda::TensorMap> maps;
    SmallVector<void *, 16> parameters(llvm::make_pointer_range(values));
    for (auto [argument, value, parameter] :
         llvm::zip(getInfo().arguments, values, parameters)) {
      if (argument.kind != KernelArgument::Kind::TensorMap)
        continue;
      parameter = &maps.emplace_front();
      if (Error error = encodeTensorMap(maps.front(), argument, value))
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
    return CudaDevice::call("cuCtxSynchronize");
  });
}

Error CudaKernel::enqueueComplete(const Invocation &invocation, void *stream) {
  return prepare(invocation, stream, [&](Launcher start) {
    int status = 0;
    if (Error error = CudaDevice::call("cuStreamIsCapturing", stream, &status))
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

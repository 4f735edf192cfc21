//===- CudaDevice.h - A GPU, through the CUDA driver ------------*- C++ -*-===//

#ifndef SWZ_LIB_RUNTIME_CUDA_CUDADEVICE_H
#define SWZ_LIB_RUNTIME_CUDA_CUDADEVICE_H

#include "Runtime/Cuda/Driver.h"
#include "swz/Layout/Failure.h"
#include "swz/Runtime/Device.h"

#include <atomic>

namespace mlir::swz {

inline constexpr void *kDefaultStream = nullptr;

inline llvm::Error toError(const swz_cuda::Failure &failure) {
  return failure ? llvm::createStringError(*failure) : llvm::Error::success();
}

class CudaDevice : public Device {
public:
  ~CudaDevice() override;
  llvm::Error start(int ordinal);

  StringRef getName() const override { return name; }
  CompileOptions getCompileOptions() const override { return {arch}; }

  llvm::Expected<uint64_t> allocate(uint64_t bytes) override;
  llvm::Error release(uint64_t address) override;
  llvm::Error upload(uint64_t target, ArrayRef<char> source) override;
  llvm::Error download(MutableArrayRef<char> target, uint64_t source) override;
  llvm::Expected<double> timeCopy(uint64_t target, uint64_t source,
                                  uint64_t bytes) override;

  /// Runs `action` with the GPU's primary context as the current one.
  llvm::Error within(function_ref<llvm::Error()> action);

  /// Like `within`, for loading and unloading modules. In the default capture
  /// mode, that can invalidate a CUDA graph which any thread is capturing.
  llvm::Error besideCaptures(function_ref<llvm::Error()> action);

  template <typename... Args>
  static llvm::Error call(const char *function, Args... args) {
    return toError(swz_cuda::call(function, args...));
  }

  /// Like `call`, in the GPU's primary context.
  template <typename... Args>
  llvm::Error use(const char *function, Args... args) {
    return within([&] { return call(function, args...); });
  }

  /// As `Kernel::time`, for what `action` puts on the default stream.
  llvm::Expected<double> time(function_ref<llvm::Error()> action);

  /// Keeps `module` loaded until `unloadRetired`. Unloading it now could break
  /// the capture of a CUDA graph. Only a launch can detect a capture, since it
  /// has the stream.
  void retire(void *module);
  void unloadRetired();

private:
  llvm::Expected<std::unique_ptr<Kernel>>
  loadKernel(const CompiledModule &module, const KernelInfo &info) override;

  int device = 0;
  std::mutex retaining;
  void *context = nullptr;
  std::array<void *, 2> events{};
  DenseSet<uint64_t> allocations;
  std::string name, arch;
  std::mutex retiring;
  std::vector<void *> retired;
  /// Whether `retired` has entries, so that most launches need not take the
  /// lock.
  std::atomic<bool> hasRetired = false;
};

} // namespace mlir::swz

#endif // SWZ_LIB_RUNTIME_CUDA_CUDADEVICE_H

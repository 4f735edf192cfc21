//===- Cuda.h - Launching through the CUDA driver ---------------*- C++ -*-===//

#ifndef SWZ_LIB_RUNTIME_CUDA_H
#define SWZ_LIB_RUNTIME_CUDA_H

#include "Runtime/HostBuffer.h"
#include "Runtime/Invocation.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::swz {

/// The first visible GPU. The driver is loaded at run time, so that swz builds
/// and starts without CUDA. Memory is freed with the device.
class CudaDevice {
public:
  static llvm::Expected<std::unique_ptr<CudaDevice>> open();
  ~CudaDevice();

  llvm::StringRef getName() const { return name; }

  /// The best architecture to compile for.
  llvm::StringRef getArch() const { return arch; }

  llvm::Expected<uint64_t> allocate(uint64_t bytes);
  llvm::Error upload(uint64_t target, const HostBuffer &source);
  llvm::Error download(const HostBuffer &target, uint64_t source);

  /// Launches the kernel in `ptx` once and waits for it.
  llvm::Error run(const std::string &ptx, const Invocation &invocation);

  /// The milliseconds for one launch: the median of 7 batches of 5, between
  /// events, after a batch to warm up.
  llvm::Expected<double> time(const std::string &ptx,
                              const Invocation &invocation);

  /// The same for a copy within the device.
  llvm::Expected<double> timeCopy(uint64_t target, uint64_t source,
                                  uint64_t bytes);

private:
  using Action = llvm::function_ref<llvm::Error()>;

  CudaDevice() = default;

  template <typename... Args>
  llvm::Error call(const char *function, Args... args);
  llvm::Error encodeTensorMap(void *map, const KernelArgument &argument,
                              uint64_t address);
  /// Loads the kernel, and hands `use` an action that launches it.
  llvm::Error withKernel(const std::string &ptx, const Invocation &invocation,
                         llvm::function_ref<llvm::Error(Action)> use);
  llvm::Expected<double> time(Action action);

  void *library = nullptr;
  llvm::StringMap<void *> functions;
  int device = 0;
  void *context = nullptr;
  std::array<void *, 2> events{};
  std::string name, arch;
};

} // namespace mlir::swz

#endif // SWZ_LIB_RUNTIME_CUDA_H

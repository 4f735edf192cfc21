//===- Device.h - Running kernels on a GPU or on the CPU --------*- C++ -*-===//
//
//     std::unique_ptr<Device> device = Device::openCpu();
//     FailureOr<CompiledModule> code =
//         compile(module, device->getCompileOptions());
//     llvm::Expected<std::unique_ptr<Kernel>> kernel = device->load(*code);
//     llvm::Error error = (*kernel)->run({{input, output}});
//
// where `input` and `output` come from `device->allocate`.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_RUNTIME_DEVICE_H
#define SWZ_RUNTIME_DEVICE_H

#include "swz/Layout/BankModel.h"
#include "swz/Target/Compile.h"

#include <functional>

namespace mlir::swz {

/// A location in a kernel's source. The line is 0 if it is not known.
struct SourceLocation {
  std::string file;
  unsigned line = 0, column = 0;

  /// "file:line:column", or empty.
  std::string str() const;
};

/// The `llvm::Error` for a problem that has a location in the source, such as a
/// race. Its message has the location and the notes as well.
struct KernelError : llvm::ErrorInfo<KernelError> {
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM asks for this name.
  static char ID;

  struct Message {
    SourceLocation location;
    std::string text;
  };
  Message error;
  std::vector<Message> notes;

  void log(raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override;
};

/// One launch. What is left empty comes from the manifest.
struct Invocation {
  /// For each of the manifest's arguments: the bits of a number, or the address
  /// of an array on the device, also for a tensor map.
  std::vector<uint64_t> arguments;
  std::optional<std::array<int64_t, 3>> grid, block;
  std::optional<int64_t> dynamicSharedBytes;
  /// The blocks in a cluster.
  std::optional<std::array<int64_t, 3>> cluster;
  /// If not empty, the CPU device runs only these blocks of the grid. A GPU
  /// runs them all.
  std::vector<std::array<int64_t, 3>> onlyBlocks;
  /// The CPU device stops a block whose threads together pass this many
  /// iterations of loops.
  uint64_t maxIterations = UINT64_MAX;
};

/// A loaded kernel. It must not outlive its device. Destroying it does not call
/// the driver: its code is unloaded by the device's next launch that no CUDA
/// graph is capturing.
class Kernel {
public:
  virtual ~Kernel();

  const KernelInfo &getInfo() const { return info; }

  /// Launches the kernel and waits for it.
  llvm::Error run(Invocation invocation);

  /// Launches the kernel on a `CUstream` of a GPU, and does not wait. The
  /// arrays can be any in the GPU's primary context, such as PyTorch's. Many
  /// threads can call this at once. Once a CUDA graph has captured a launch,
  /// the kernel's code stays loaded.
  llvm::Error enqueue(Invocation invocation, void *stream);

  /// The milliseconds for one launch on a GPU: the median of 7 batches of 5,
  /// between events, after a batch to warm up.
  llvm::Expected<double> time(Invocation invocation);

  /// The registers of a thread, by a GPU's driver.
  virtual llvm::Expected<int64_t> countRegisters();

protected:
  Kernel(KernelInfo info, std::string arch)
      : info(std::move(info)), arch(std::move(arch)) {}

private:
  llvm::Error complete(Invocation &invocation) const;
  virtual llvm::Error runComplete(const Invocation &invocation) = 0;
  virtual llvm::Error enqueueComplete(const Invocation &invocation,
                                      void *stream);
  virtual llvm::Expected<double> timeComplete(const Invocation &invocation);

  KernelInfo info;
  std::string arch;
};

/// What one warp asked of shared memory on the CPU device.
struct RecordedRequest {
  /// Offsets are from the start of the array.
  WarpRequest request;
  SourceLocation location;
  std::array<int64_t, 3> block;
};

struct CpuOptions {
  /// Bounds and alignment are always checked.
  bool checksRaces = true;
  /// If set, it gets the requests of each block when that block has ended.
  std::function<void(const RecordedRequest &)> record;
};

/// Only swz derives from this class and from `Kernel`: both will gain methods.
/// One thread uses a device at a time, but many can load kernels on a GPU.
class Device {
public:
  /// One of the visible GPUs. The driver is loaded now, so that swz builds and
  /// starts without CUDA. No call changes the thread's current context, and
  /// none is created until memory or a kernel needs it.
  static llvm::Expected<std::unique_ptr<Device>> openCuda(int ordinal = 0);

  /// An emulation that checks each access. It is for testing, not for speed.
  static std::unique_ptr<Device> openCpu(CpuOptions options = {});

  /// Frees whatever is still allocated.
  virtual ~Device();

  virtual StringRef getName() const = 0;

  /// What `compile` needs to make code for `load`.
  virtual CompileOptions getCompileOptions() const = 0;

  /// The address of `bytes` new bytes, aligned to 256.
  virtual llvm::Expected<uint64_t> allocate(uint64_t bytes) = 0;
  virtual llvm::Error release(uint64_t address) = 0;
  virtual llvm::Error upload(uint64_t target, ArrayRef<char> source) = 0;
  virtual llvm::Error download(MutableArrayRef<char> target,
                               uint64_t source) = 0;

  /// Like `Kernel::time`, for a copy within the device.
  virtual llvm::Expected<double> timeCopy(uint64_t target, uint64_t source,
                                          uint64_t bytes);

  /// The kernel `name` of `module`, or its only one if `name` is empty.
  llvm::Expected<std::unique_ptr<Kernel>> load(const CompiledModule &module,
                                               StringRef name = "");

private:
  virtual llvm::Expected<std::unique_ptr<Kernel>>
  loadKernel(const CompiledModule &module, const KernelInfo &info) = 0;
};

/// What the CPU device puts in memory that nothing has written: NaN in every
/// floating-point type, and -1 in every integer type.
inline constexpr char kPoisonByte = '\xff';

} // namespace mlir::swz

#endif // SWZ_RUNTIME_DEVICE_H

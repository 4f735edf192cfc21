//===- Run.cpp - swz run --------------------------------------------------===//

#include "Bindings.h"
#include "Runtime/Cpu.h"
#include "Runtime/Cuda.h"
#include "Target/Stages.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

static Expected<KernelInfo> pickKernel(const Manifest &manifest,
                                       StringRef name) {
  SmallVector<StringRef> names;
  for (const KernelInfo &kernel : manifest.kernels) {
    if (kernel.name == name || (name.empty() && manifest.kernels.size() == 1))
      return kernel;
    names.push_back(kernel.name);
  }
  if (names.empty())
    return fail("the file has no kernel");
  return fail("pick one of the file's kernels with --kernel: {0}",
              llvm::iterator_range(names));
}

/// A size in the IR is compiled into the kernel, so a flag cannot overrule it.
static Error applySizeFlag(const cl::opt<std::string> &flag,
                           std::optional<Dim3> &size) {
  Expected<SmallVector<int64_t>> given = parseSizes(flag, 1, 3);
  if (!given)
    return given.takeError();
  if (given->empty())
    return size ? Error::success()
                : fail("the IR does not give the {0} size; pass --{0}=X,Y,Z",
                       flag.ArgStr);
  Dim3 wanted{1, 1, 1};
  llvm::copy(*given, wanted.begin());
  if (size && *size != wanted)
    return fail("--{0}={1} contradicts the IR, which says {2:$[,]}",
                flag.ArgStr, flag.getValue(), llvm::iterator_range(*size));
  size = wanted;
  return Error::success();
}

static Error checkLaunch(const Invocation &invocation, const Arch &arch) {
  Dim3 grid = invocation.getGrid();
  if (*llvm::min_element(grid) < 1 || !llvm::isInt<32>(grid[0]) ||
      !llvm::isUInt<16>(std::max(grid[1], grid[2])))
    return fail(
        "a grid has 1 to 2^31 - 1 blocks in x, and 1 to 65535 in y and z");
  if (!invocation.kernel.dynamicSharedBytes)
    return fail("the IR does not give the size of dynamic shared memory; pass "
                "--dynamic-shared-bytes");
  int64_t total =
      invocation.getSharedBytes() + invocation.kernel.staticSharedBytes;
  if (invocation.getSharedBytes() < 0 || total > arch.maxSharedBytes)
    return fail("the kernel needs {0} bytes of shared memory, but {1} has {2} "
                "for a block",
                total, arch.name, arch.maxSharedBytes);
  return getBlockSize(invocation.getBlock()).takeError();
}

static Error runOnCuda(CudaDevice &device, const std::string &ptx,
                       Invocation &invocation, ArrayRef<Binding> bindings,
                       bool shouldTime) {
  for (auto [binding, value] : llvm::zip(bindings, invocation.values))
    if (const std::optional<HostBuffer> &array = binding.array) {
      if (Error error = device.allocate(array->size()).moveInto(value))
        return error;
      if (Error error = device.upload(value, *array))
        return error;
    }
  if (Error error = device.run(ptx, invocation))
    return error;
  for (auto [binding, value] : llvm::zip(bindings, invocation.values))
    if (const std::optional<HostBuffer> &array = binding.array;
        array && !binding.outputPath.empty())
      if (Error error = device.download(*array, value))
        return error;
  if (!shouldTime)
    return Error::success();
  Expected<double> milliseconds = device.time(ptx, invocation);
  if (!milliseconds)
    return milliseconds.takeError();
  llvm::outs() << llvm::formatv("{0}: {1:F4} ms on {2}\n",
                                invocation.kernel.name, *milliseconds,
                                device.getName());
  llvm::outs().flush();
  return Error::success();
}

Error runFile(Command &command) {
  enum class Device { Auto, Cuda, Cpu };
  auto &input = command.addInput();
  auto &wanted = command.add<Device>(
      "device", "name", "Where to run", cl::init(Device::Auto),
      cl::values(
          clEnumValN(Device::Auto, "auto", "The GPU if there is one (default)"),
          clEnumValN(Device::Cuda, "cuda", "The first GPU"),
          clEnumValN(Device::Cpu, "cpu", "An emulation on the CPU")));
  BindingFlags flags(command);
  auto &name = command.add<std::string>("kernel", "name",
                                        "Which kernel, if there are several");
  auto &grid = command.add<std::string>("grid", "X,Y,Z",
                                        "Blocks, if the IR does not say");
  auto &block = command.add<std::string>("block", "X,Y,Z",
                                         "Threads, if the IR does not say");
  auto &shared =
      command.add<unsigned>("dynamic-shared-bytes", "n",
                            "Dynamic shared memory, if the IR does not say");
  auto &autoSwizzle = command.add<bool>("auto-swizzle", "",
                                        "Choose each shared buffer's layout");
  auto &shouldTime =
      command.add<bool>("time", "", "Then time the kernel with CUDA events");
  command.parse();

  auto module = command.readModule(input);
  if (!module)
    return module.takeError();
  if (shouldTime && wanted == Device::Cpu)
    return fail("--time needs --device=cuda; the CPU device only emulates");
  std::unique_ptr<CudaDevice> device;
  if (wanted != Device::Cpu)
    if (Error error = CudaDevice::open().moveInto(device)) {
      if (wanted == Device::Cuda || shouldTime)
        return error;
      llvm::errs() << "note: running on the CPU: "
                   << llvm::toString(std::move(error)) << '\n';
    }

  // The automatic choice needs the block size that the flag gives.
  Expected<SmallVector<int64_t>> threads = parseSizes(block, 1, 3);
  if (!threads)
    return threads.takeError();
  Arch arch = llvm::cantFail(Arch::get(device ? device->getArch() : "sm_90a"));
  std::optional<NvvmModule> nvvm =
      compileToNvvm(**module, {arch.name.str(),
                               OutputFormat::Ptx,
                               autoSwizzle,
                               {threads->begin(), threads->end()}});
  if (!nvvm)
    return reported();
  Invocation invocation;
  KernelInfo &kernel = invocation.kernel;
  if (Error error = pickKernel(nvvm->manifest, name).moveInto(kernel))
    return error;
  if (shared.getNumOccurrences())
    kernel.dynamicSharedBytes = shared;
  if (Error error = applySizeFlag(grid, kernel.grid))
    return error;
  if (Error error = applySizeFlag(block, kernel.block))
    return error;
  if (Error error = checkLaunch(invocation, arch))
    return error;

  Expected<std::vector<Binding>> bindings = flags.bind(kernel);
  if (!bindings)
    return bindings.takeError();
  for (const Binding &binding : *bindings)
    invocation.values.push_back(
        binding.array ? llvm::bit_cast<uint64_t>(binding.array->data())
                      : binding.bits);
  if (device) {
    Expected<std::string> ptx =
        emitCode(nvvm->kernels, arch, OutputFormat::Ptx);
    if (!ptx)
      return ptx.takeError();
    if (Error error =
            runOnCuda(*device, *ptx, invocation, *bindings, shouldTime))
      return error;
  } else if (failed(runOnCpu(nvvm->kernels, invocation))) {
    return reported();
  }
  return writeOutputs(*bindings);
}

} // namespace mlir::swz

//===- Run.cpp - swz run --------------------------------------------------===//

#include "Bindings.h"
#include "swz/Notation/Requests.h"
#include "swz/Runtime/Device.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

using Sizes = std::array<int64_t, 3>;

namespace {

enum class DeviceChoice { Auto, Cuda, Cpu };

} // namespace

static Expected<std::unique_ptr<Device>> openDevice(DeviceChoice choice,
                                                    CpuOptions options) {
  if (choice != DeviceChoice::Cpu) {
    Expected<std::unique_ptr<Device>> gpu = Device::openCuda();
    if (gpu || choice == DeviceChoice::Cuda)
      return gpu;
    llvm::errs() << "note: running on the CPU: "
                 << llvm::toString(gpu.takeError()) << '\n';
  }
  return Device::openCpu(std::move(options));
}

static Error checkKernelName(const Manifest &manifest, StringRef name) {
  auto names = llvm::map_range(manifest.kernels, [](const KernelInfo &kernel) {
    return StringRef(kernel.name);
  });
  if (manifest.kernels.empty())
    return complain("the file has no kernel");
  if (name.empty() ? manifest.kernels.size() == 1
                   : llvm::is_contained(names, name))
    return Error::success();
  return complain("pick one of the file's kernels with --kernel: {0}", names);
}

/// A size in the IR is compiled into the kernel, so a flag cannot overrule it.
static Expected<Sizes> readSizeFlag(const cl::opt<std::string> &flag,
                                    const std::optional<Sizes> &known) {
  Expected<SmallVector<int64_t>> given = parseSizes(flag, 1, 3);
  if (!given)
    return given.takeError();
  if (given->empty() && !known)
    return complain("the IR does not give the {0} size; pass --{0}=X,Y,Z",
                    flag.ArgStr);
  Sizes sizes{1, 1, 1};
  llvm::copy(*given, sizes.begin());
  if (known && !given->empty() && *known != sizes)
    return complain("--{0}={1} contradicts the IR, which says {2:$[,]}",
                    flag.ArgStr, flag.getValue(), llvm::iterator_range(*known));
  return known.value_or(sizes);
}

/// Copies the arrays to the device, runs the kernel, and copies the outputs
/// back.
static Error launch(Device &device, Kernel &kernel, Invocation &invocation,
                    ArrayRef<Binding> bindings) {
  for (const Binding &binding : bindings) {
    uint64_t &value = invocation.arguments.emplace_back(binding.bits);
    if (!binding.array)
      continue;
    if (Error error =
            device.allocate(binding.array->getBufferSize()).moveInto(value))
      return error;
    if (Error error = device.upload(value, binding.array->getBuffer()))
      return error;
  }
  if (Error error = kernel.run(invocation))
    return error;
  for (auto [binding, value] : llvm::zip(bindings, invocation.arguments))
    if (!binding.outputPath.empty())
      if (Error error = device.download(binding.array->getBuffer(), value))
        return error;
  return Error::success();
}

/// Prints an error that has a place as diagnostics are printed.
static Error printPlaced(Error error) {
  return llvm::handleErrors(std::move(error), [](const KernelError &placed) {
    llvm::errs() << placed.message() << '\n';
    return reported();
  });
}

static std::string formatTraceLine(const RecordedRequest &recorded) {
  return toJson(
             recorded.request,
             llvm::json::Object{{"line", recorded.place.line},
                                {"column", recorded.place.column},
                                {"block", llvm::json::Array(recorded.block)}}) +
         '\n';
}

Error runFile(Command &command) {
  auto &input = command.addInput();
  auto &wanted = command.add<DeviceChoice>(
      "device", "name", "Where to run", cl::init(DeviceChoice::Auto),
      cl::values(clEnumValN(DeviceChoice::Auto, "auto",
                            "The GPU if there is one (default)"),
                 clEnumValN(DeviceChoice::Cuda, "cuda", "The first GPU"),
                 clEnumValN(DeviceChoice::Cpu, "cpu",
                            "An emulation that checks each access")));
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
  auto &arch = command.add<std::string>(
      "arch", "sm_NN",
      "What to compile for (default: the GPU's own, or sm_90a on the CPU)");
  auto &allowsRaces =
      command.add<bool>("allow-races", "", "On the CPU: do not look for races");
  auto &tracePath = command.add<std::string>(
      "trace", "file",
      "On the CPU: write each warp's shared-memory requests, as JSON lines");
  command.parse();

  auto module = command.readModule(input);
  if (!module)
    return module.takeError();
  if (shouldTime && (wanted == DeviceChoice::Cpu || !tracePath.empty()))
    return complain("--time needs --device=cuda; the CPU device only emulates");
  if (wanted == DeviceChoice::Cuda && !tracePath.empty())
    return complain("--trace needs --device=cpu");
  std::string trace;
  CpuOptions cpu{!allowsRaces};
  DeviceChoice choice = shouldTime ? DeviceChoice::Cuda : wanted;
  if (!tracePath.empty()) {
    choice = DeviceChoice::Cpu;
    cpu.record = [&](const RecordedRequest &recorded) {
      trace += formatTraceLine(recorded);
    };
  }
  std::unique_ptr<Device> device;
  if (Error error = openDevice(choice, cpu).moveInto(device))
    return error;

  // The automatic choice needs the block size that the flag gives.
  Expected<SmallVector<int64_t>> threads = parseSizes(block, 1, 3);
  if (!threads)
    return threads.takeError();
  CompileOptions options = device->getCompileOptions();
  options.arch = arch.empty() ? options.arch : arch;
  options.autoSwizzle = autoSwizzle;
  options.blockSize.assign(threads->begin(), threads->end());
  std::optional<CompiledModule> compiled = compile(**module, options);
  if (!compiled)
    return reported();
  if (Error error = checkKernelName(compiled->manifest, name))
    return error;
  std::unique_ptr<Kernel> kernel;
  if (Error error = device->load(*compiled, name).moveInto(kernel))
    return printPlaced(std::move(error));

  const KernelInfo &info = kernel->getInfo();
  Invocation invocation;
  if (Error error = readSizeFlag(grid, info.grid).moveInto(invocation.grid))
    return error;
  if (Error error = readSizeFlag(block, info.block).moveInto(invocation.block))
    return error;
  if (shared.getNumOccurrences())
    invocation.dynamicSharedBytes = shared;
  else if (!info.dynamicSharedBytes)
    return complain("the IR does not give the size of dynamic shared memory; "
                    "pass --dynamic-shared-bytes");
  Expected<std::vector<Binding>> bindings = flags.bind(info);
  if (!bindings)
    return bindings.takeError();
  if (Error error = launch(*device, *kernel, invocation, *bindings))
    return printPlaced(std::move(error));
  if (shouldTime) {
    Expected<double> milliseconds = kernel->time(invocation);
    if (!milliseconds)
      return milliseconds.takeError();
    llvm::outs() << llvm::formatv("{0}: {1:F4} ms on {2}\n", info.name,
                                  *milliseconds, device->getName());
    llvm::outs().flush();
  }
  SmallVector<OutputFile> others;
  if (!tracePath.empty())
    others.push_back({tracePath, {trace}});
  return writeOutputs(*bindings, others);
}

} // namespace mlir::swz

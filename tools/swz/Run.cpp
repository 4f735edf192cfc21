//===- Run.cpp - swz run --------------------------------------------------===//

#include "RunFlags.h"
#include "swz/Notation/Requests.h"
#include "swz/Runtime/Device.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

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

/// Copies the arrays to the device, runs the kernel, and copies the outputs
/// back.
static Error launch(Device &device, Kernel &kernel, Invocation &invocation,
                    ArrayRef<Binding> bindings) {
  if (Error error = uploadArguments(device, bindings, invocation))
    return error;
  if (Error error = kernel.run(invocation))
    return error;
  for (auto [binding, value] : llvm::zip(bindings, invocation.arguments))
    if (!binding.outputPath.empty())
      if (Error error = device.download(binding.array->getBuffer(), value))
        return error;
  return Error::success();
}

static std::string formatTraceLine(const RecordedRequest &recorded) {
  const std::string &file = recorded.location.file;
  return toJson(
             recorded.request,
             llvm::json::Object{{"file", llvm::json::isUTF8(file)
                                             ? file
                                             : llvm::json::fixUTF8(file)},
                                {"line", recorded.location.line},
                                {"column", recorded.location.column},
                                {"block", llvm::json::Array(recorded.block)}}) +
         '\n';
}

Error runFile(Command &command) {
  auto &input = command.addInput();
  RunFlags flags(command, "The GPU if there is one (default)");
  auto &shouldTime =
      command.add<bool>("time", "", "Then time the kernel with CUDA events");
  auto &tracePath = command.add<std::string>(
      "trace", "file",
      "On the CPU: write each warp's shared-memory requests, as JSON lines");
  if (Error error = command.parse())
    return error;

  auto module = command.readModule(input);
  if (!module)
    return module.takeError();
  if (shouldTime && (flags.device == DeviceChoice::Cpu || !tracePath.empty()))
    return fail("--time needs --device=cuda; the CPU device only emulates");
  if (flags.device == DeviceChoice::Cuda && !tracePath.empty())
    return fail("--trace needs --device=cpu");
  std::string trace;
  CpuOptions cpu{!flags.allowsRaces};
  DeviceChoice choice = shouldTime ? DeviceChoice::Cuda : flags.device;
  if (!tracePath.empty()) {
    choice = DeviceChoice::Cpu;
    cpu.record = [&](const RecordedRequest &recorded) {
      trace += formatTraceLine(recorded);
    };
  }
  std::unique_ptr<Device> device;
  if (Error error = openDevice(choice, cpu).moveInto(device))
    return error;

  Expected<RunOptions> options = flags.get();
  if (!options)
    return options.takeError();
  std::optional<CompiledModule> compiled =
      compile(**module, options->getCompileOptions(*device));
  if (!compiled)
    return reported();
  Expected<const KernelInfo &> found =
      options->launch.findKernel(compiled->manifest);
  if (!found)
    return found.takeError();
  std::unique_ptr<Kernel> kernel;
  if (Error error = device->load(*compiled, found->name).moveInto(kernel))
    return printLocated(std::move(error));

  const KernelInfo &info = kernel->getInfo();
  Invocation invocation;
  if (Error error = options->launch.getInvocation(info).moveInto(invocation))
    return error;
  Expected<std::vector<Binding>> bindings = flags.bindings.bind(info);
  if (!bindings)
    return bindings.takeError();
  if (Error error = launch(*device, *kernel, invocation, *bindings))
    return printLocated(std::move(error));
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

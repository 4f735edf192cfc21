//===- RunFlags.cpp - The flags of the commands that run a kernel ---------===//

#include "RunFlags.h"

namespace mlir::swz {

using llvm::Error;

RunFlags::RunFlags(Command &command, StringRef automatic)
    : device(command.add<DeviceChoice>(
          "device", "name", "Where to run", cl::init(DeviceChoice::Auto),
          cl::values(clEnumValN(DeviceChoice::Auto, "auto", automatic),
                     clEnumValN(DeviceChoice::Cuda, "cuda", "The first GPU"),
                     clEnumValN(DeviceChoice::Cpu, "cpu",
                                "An emulation that checks each access")))),
      bindings(command), launch(command), compile(command),
      arch(command.add<std::string>("arch", "sm_NN",
                                    "What to compile for (default: the GPU's "
                                    "own, or sm_90a on the CPU)")),
      allowsRaces(command.add<bool>("allow-races", "",
                                    "On the CPU: do not look for races")) {}

llvm::Expected<RunOptions> RunFlags::get() const {
  RunOptions options{device, {}, {arch}, allowsRaces};
  if (Error error = launch.get().moveInto(options.launch))
    return error;
  if (Error error = compile.apply(options.compile))
    return error;
  return options;
}

CompileOptions RunOptions::getCompileOptions(const Device &target) const {
  CompileOptions options = compile, own = target.getCompileOptions();
  if (options.arch.empty())
    options.arch = own.arch;
  options.format = own.format;
  options.keepsLocations = own.keepsLocations;
  options.keepsUnmerged = own.keepsUnmerged;
  options.blockSize.assign(launch.block.begin(), launch.block.end());
  options.layoutKernel = launch.kernel;
  return options;
}

Error printLocated(Error error, raw_ostream &os) {
  return llvm::handleErrors(std::move(error), [&](const KernelError &located) {
    os << located.message() << '\n';
    return reported();
  });
}

} // namespace mlir::swz

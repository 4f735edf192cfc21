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

llvm::Expected<CompileOptions>
RunFlags::getCompileOptions(const Device &target) const {
  CompileOptions options = target.getCompileOptions();
  if (!arch.empty())
    options.arch = arch;
  compile.apply(options);
  // The automatic choice needs the block size that the flag gives.
  if (Error error = launch.getBlockSize().moveInto(options.blockSize))
    return error;
  return options;
}

Error printLocated(Error error) {
  return llvm::handleErrors(std::move(error), [](const KernelError &located) {
    llvm::errs() << located.message() << '\n';
    return reported();
  });
}

} // namespace mlir::swz

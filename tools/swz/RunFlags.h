//===- RunFlags.h - The flags of the commands that run a kernel -*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_RUNFLAGS_H
#define SWZ_TOOLS_SWZ_RUNFLAGS_H

#include "Bindings.h"
#include "LaunchFlags.h"

namespace mlir::swz {

enum class DeviceChoice { Auto, Cuda, Cpu };

/// Where and how to run a kernel.
struct RunOptions {
  DeviceChoice device = DeviceChoice::Auto;
  LaunchOptions launch;
  /// An empty `arch` stands for the device's own.
  CompileOptions compile{""};
  bool allowsRaces = false;

  /// `compile`, completed for `target` and for the launch.
  CompileOptions getCompileOptions(const Device &target) const;
};

/// What `swz run` and `swz verify` both take.
struct RunFlags {
  /// `automatic` says which device `--device=auto` picks.
  RunFlags(Command &command, StringRef automatic);

  llvm::Expected<RunOptions> get() const;

  cl::opt<DeviceChoice> &device;
  BindingFlags bindings;
  LaunchFlags launch;
  CompileFlags compile;
  cl::opt<std::string> &arch;
  cl::opt<bool> &allowsRaces;
};

/// Prints an error that has a source location as diagnostics are printed.
llvm::Error printLocated(llvm::Error error, raw_ostream &os = llvm::errs());

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_RUNFLAGS_H

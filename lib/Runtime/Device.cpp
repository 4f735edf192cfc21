//===- Device.cpp - What all devices have in common -----------------------===//

#include "swz/Runtime/Device.h"

#include "Analysis/Launch.h"
#include "Layout/Hardware.h"
#include "Target/Clusters.h"
#include "Target/GridFormula.h"
#include "swz/Layout/Failure.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

char KernelError::ID;

std::string SourceLocation::str() const {
  return line ? llvm::formatv("{0}:{1}:{2}", file, line, column).str() : "";
}

void KernelError::log(raw_ostream &os) const {
  auto print = [&](const Message &message, StringRef severity) {
    if (message.location.line)
      os << message.location.str() << ": ";
    os << severity << ": " << message.text;
  };
  print(error, "error");
  for (const Message &note : notes) {
    os << '\n';
    print(note, "note");
  }
}

std::error_code KernelError::convertToErrorCode() const {
  return llvm::inconvertibleErrorCode();
}

Kernel::~Kernel() = default;
Device::~Device() = default;

/// A size in the IR is compiled into the kernel, so a launch cannot overrule
/// it.
static Error completeSize(StringRef what, std::optional<Dim3> &given,
                          const std::optional<Dim3> &known) {
  if (!given && !known)
    return fail("the IR does not give the {0} size, so the launch must give it",
                what);
  if (given && known && given != known)
    return fail("a {0} of {1:$[x]} contradicts the IR, which says {2:$[x]}",
                what, llvm::iterator_range(*given),
                llvm::iterator_range(*known));
  given = given ? given : known;
  return Error::success();
}

Error Kernel::complete(Invocation &invocation) const {
  if (invocation.arguments.size() != info.arguments.size())
    return fail("@{0} has {1} parameters, but gets {2}", info.name,
                info.arguments.size(), invocation.arguments.size());
  for (auto [argument, value] : llvm::zip(info.arguments, invocation.arguments))
    if (uint64_t other = argument.equals.value_or(-1);
        other < info.arguments.size() && value != invocation.arguments[other])
      return fail("@{0} needs {1} elements along dimension {2} of its second "
                  "array, as along dimension {3} of its first, but it has {4}",
                  info.name, invocation.arguments[other], argument.dim,
                  info.arguments[other].dim, value);
  std::optional<Dim3> known = info.grid;
  if (!info.gridFactors.empty())
    if (Error error = countBlocks(info.gridFactors, invocation.arguments)
                          .moveInto(known.emplace(Dim3{1, 1, 1})[0]))
      return error;
  if (Error error = completeSize("grid", invocation.grid, known))
    return error;
  if (Error error = completeSize("block", invocation.block, info.block))
    return error;
  if (Error error = getBlockSize(*invocation.block).takeError())
    return error;
  Dim3 grid = *invocation.grid;
  if ((*llvm::min_element(grid) < 1 && info.gridFactors.empty()) ||
      !llvm::isInt<32>(grid[0]) ||
      !llvm::isUInt<16>(std::max(grid[1], grid[2])))
    return fail(
        "a grid has 1 to 2^31 - 1 blocks in x, and 1 to 65535 in y and z");
  if (invocation.cluster || info.cluster || info.hasDynamicCluster) {
    if (Error error = completeSize("cluster", invocation.cluster, info.cluster))
      return error;
    if (Error error = checkCluster(*invocation.cluster, grid))
      return error;
  }
  for (auto [index, argument, value] :
       llvm::enumerate(info.arguments, invocation.arguments))
    if (argument.alignment > 1 && value % argument.alignment)
      return fail("parameter {0} of @{1} must be aligned to {2} bytes", index,
                  info.name, argument.alignment);

  std::optional<int64_t> &dynamic = invocation.dynamicSharedBytes;
  dynamic = dynamic ? dynamic : info.dynamicSharedBytes;
  if (!dynamic)
    return fail(
        "the IR does not give the size of dynamic shared memory, so the "
        "launch must");
  Expected<Arch> gpu = Arch::get(arch);
  return gpu ? gpu->checkSharedBytes(info.name, info.staticSharedBytes,
                                     *dynamic)
             : gpu.takeError();
}

Error Kernel::run(Invocation invocation) {
  if (Error error = complete(invocation))
    return error;
  // An array with no elements needs no blocks.
  return invocation.grid->front() ? runComplete(invocation) : Error::success();
}

Error Kernel::enqueue(Invocation invocation, void *stream) {
  if (Error error = complete(invocation))
    return error;
  return invocation.grid->front() ? enqueueComplete(invocation, stream)
                                  : Error::success();
}

Error Kernel::enqueueComplete(const Invocation &, void *) {
  return fail("only a GPU has streams; the CPU device only emulates");
}

Expected<double> Kernel::time(Invocation invocation) {
  if (Error error = complete(invocation))
    return error;
  return invocation.grid->front() ? timeComplete(invocation) : 0.0;
}

static Error cannotTime() {
  return fail("only a GPU can be timed; the CPU device only emulates");
}

Expected<double> Kernel::timeComplete(const Invocation &) {
  return cannotTime();
}

Expected<int64_t> Kernel::countRegisters() {
  return fail("only a GPU has registers; the CPU device only emulates");
}

Expected<double> Device::timeCopy(uint64_t, uint64_t, uint64_t) {
  return cannotTime();
}

Expected<std::unique_ptr<Kernel>> Device::load(const CompiledModule &module,
                                               StringRef name) {
  ArrayRef<KernelInfo> kernels = module.manifest.kernels;
  for (const KernelInfo &kernel : kernels)
    if (kernel.name == name || (name.empty() && kernels.size() == 1))
      return loadKernel(module, kernel);
  if (kernels.empty())
    return fail("the module has no kernel");
  return fail("name one of the module's kernels: {0}",
              llvm::map_range(kernels, [](const KernelInfo &kernel) {
                return StringRef(kernel.name);
              }));
}

} // namespace mlir::swz

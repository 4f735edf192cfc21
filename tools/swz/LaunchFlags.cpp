//===- LaunchFlags.cpp - Which kernel to launch, and how ------------------===//

#include "LaunchFlags.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

using Sizes = std::array<int64_t, 3>;

LaunchFlags::LaunchFlags(Command &command)
    : name(command.add<std::string>("kernel", "name",
                                    "Which kernel, if there are several")),
      grid(command.add<std::string>("grid", "X,Y,Z",
                                    "Blocks, if the IR does not say")),
      block(command.add<std::string>("block", "X,Y,Z",
                                     "Threads, if the IR does not say")),
      cluster(command.add<std::string>(
          "cluster", "X,Y,Z", "Blocks in a cluster, if the IR does not say")),
      shared(command.add<unsigned>(
          "dynamic-shared-bytes", "n",
          "Dynamic shared memory, if the IR does not say")) {}

Expected<LaunchOptions> LaunchFlags::get() const {
  LaunchOptions options{name};
  for (auto [flag, sizes] : {std::pair{&grid, &options.grid},
                             {&block, &options.block},
                             {&cluster, &options.cluster}})
    if (Error error = parseSizes(*flag, 1, 3).moveInto(*sizes))
      return error;
  if (shared.getNumOccurrences())
    options.dynamicSharedBytes = shared;
  return options;
}

Expected<const KernelInfo &>
LaunchOptions::findKernel(const Manifest &manifest) const {
  if (manifest.kernels.empty())
    return fail("the file has no kernel");
  for (const KernelInfo &info : manifest.kernels)
    if (kernel.empty() ? manifest.kernels.size() == 1 : info.name == kernel)
      return info;
  return fail("pick one of the file's kernels with --kernel: {0}",
              llvm::map_range(manifest.kernels, [](const KernelInfo &info) {
                return StringRef(info.name);
              }));
}

/// A size in the IR is compiled into the kernel, so a flag cannot overrule it.
static Expected<Sizes> completeSizes(StringRef flag, ArrayRef<int64_t> given,
                                     const std::optional<Sizes> &known) {
  if (given.empty() && !known)
    return fail("the IR does not give the {0} size; pass --{0}=X,Y,Z", flag);
  Sizes sizes{1, 1, 1};
  llvm::copy(given, sizes.begin());
  if (known && !given.empty() && *known != sizes)
    return fail("--{0}={1:$[,]} contradicts the IR, which says {2:$[,]}", flag,
                llvm::iterator_range(given), llvm::iterator_range(*known));
  return known.value_or(sizes);
}

Expected<Invocation>
LaunchOptions::getInvocation(const KernelInfo &info) const {
  Invocation invocation;
  if (info.gridFactors.empty() || !grid.empty())
    if (Error error =
            completeSizes("grid", grid, info.grid).moveInto(invocation.grid))
      return error;
  if (Error error =
          completeSizes("block", block, info.block).moveInto(invocation.block))
    return error;
  if (info.hasDynamicCluster || !cluster.empty())
    if (Error error = completeSizes("cluster", cluster, info.cluster)
                          .moveInto(invocation.cluster))
      return error;
  if (!dynamicSharedBytes && !info.dynamicSharedBytes)
    return fail("the IR does not give the size of dynamic shared memory; "
                "pass --dynamic-shared-bytes");
  invocation.dynamicSharedBytes = dynamicSharedBytes;
  return invocation;
}

} // namespace mlir::swz

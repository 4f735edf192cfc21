//===- SampleFlags.cpp - The launch that a report counts ------------------===//

#include "SampleFlags.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

/// `n=64` or `2=64`. `0+8=64` is for the field at byte 8 of a struct.
static Expected<ArgumentValue> parseArgument(StringRef text) {
  ArgumentValue given;
  auto [target, value] = text.split('=');
  if (value == "true" || value == "false")
    value = value == "true" ? "1" : "0";
  if (value.getAsInteger(value.starts_with("0x") ? 0 : 10, given.value) ||
      !parseParameter(target, given))
    return fail("--arg takes a parameter's name or index and an integer, as in "
                "--arg=n=64 or --arg=2=64, not '{0}'",
                text);
  return given;
}

SampleFlags::SampleFlags(Command &command)
    : block(command.add<std::string>("block", "X,Y,Z",
                                     "Threads, if the kernel does not say")),
      grid(command.add<std::string>("grid", "X,Y,Z",
                                    "Blocks, if the kernel does not say")),
      kernel(
          command.add<std::string>("kernel", "name", "Count only this kernel")),
      arguments(command.addList(
          "arg", "NAME=VALUE",
          "The value of an integer parameter or field, by name or by index")),
      sharedBytes(command.add<unsigned>(
          "dynamic-shared-bytes", "N",
          "For PTX: the dynamic shared memory of the launch")) {}

Error SampleFlags::apply(ConflictOptions &options) const {
  options.kernel = kernel;
  if (sharedBytes.getNumOccurrences())
    options.dynamicSharedBytes = sharedBytes;
  for (auto [flag, sizes] : {std::pair{&block, &options.blockSize},
                             std::pair{&grid, &options.gridSize}}) {
    Expected<SmallVector<int64_t>> given = parseSizes(*flag, 1, 3);
    if (!given)
      return given.takeError();
    llvm::append_range(*sizes, *given);
  }
  for (StringRef text : arguments)
    if (Error error =
            parseArgument(text).moveInto(options.arguments.emplace_back()))
      return error;
  return Error::success();
}

} // namespace mlir::swz

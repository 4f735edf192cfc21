//===- SampleFlags.cpp - The launch that a report counts ------------------===//

#include "SampleFlags.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

/// `2=64`, or `0+8=64` for the field at byte 8 of a struct.
static Expected<ArgumentValue> parseArgument(StringRef text) {
  ArgumentValue given;
  StringRef rest = text;
  if (rest.consumeInteger(10, given.index) ||
      (rest.consume_front("+") && rest.consumeInteger(10, given.offset)) ||
      !rest.consume_front("=") ||
      rest.getAsInteger(rest.starts_with("0x") ? 0 : 10, given.value))
    return fail("--arg takes a parameter's index and an integer, as in "
                "--arg=2=64, not '{0}'",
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
          "arg", "INDEX=VALUE",
          "The value of an integer parameter, counting from 0")) {}

Error SampleFlags::apply(ConflictOptions &options) const {
  options.kernel = kernel;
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

//===- Matmul.cpp - swz gen matmul ----------------------------------------===//

#include "swz/Kernels/Matmul.h"

#include "Command.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

Error genMatmul(Command &command) {
  using Variant = MatmulVariant;
  auto &m = command.add<int64_t>("m", "M", "The rows of A and C", cl::Required);
  auto &n =
      command.add<int64_t>("n", "N", "The columns of B and C", cl::Required);
  auto &k = command.add<int64_t>("k", "K", "The columns of A and rows of B",
                                 cl::Required);
  auto &type = command.add<std::string>(
      "type", "type", "A's and B's: f16 (default) or bf16", cl::init("f16"));
  auto &resultType = command.add<std::string>(
      "result-type", "type", "C's: the same (default), or f32");
  auto &variant = command.add<Variant>(
      "variant", "name", "The kind of kernel", cl::init(Variant::Swizzled),
      cl::values(
          clEnumValN(Variant::Swizzled, "swizzled",
                     "mma.sync on swizzled tiles (default)"),
          clEnumValN(Variant::Padded, "padded", "mma.sync on padded tiles"),
          clEnumValN(Variant::Plain, "plain", "mma.sync on plain tiles"),
          clEnumValN(Variant::Wgmma, "wgmma", "TMA and wgmma, for sm_90a")));
  auto &tile = command.add<std::string>("tile", "MxNxK",
                                        "One block's share of one stage");
  auto &stages =
      command.add<int64_t>("stages", "n", "The stages in shared memory");
  auto &output = command.addOutput();
  if (Error error = command.parse())
    return error;

  MatmulOptions options{m, n, k};
  options.variant = variant;
  options.stages = stages;
  if (Error error =
          command.parseElementType(type).moveInto(options.elementType))
    return error;
  if (!resultType.empty())
    if (Error error =
            command.parseElementType(resultType).moveInto(options.resultType))
      return error;
  Expected<SmallVector<int64_t>> sides = parseSizes(tile, 3, 3);
  if (!sides)
    return sides.takeError();
  for (auto [field, side] : llvm::zip(
           std::array{&options.tileM, &options.tileN, &options.tileK}, *sides))
    *field = side;
  return command.printKernel(generateMatmul(options), output);
}

} // namespace mlir::swz

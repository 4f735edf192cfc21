//===- TensorMap.cpp - Building a CUtensorMap -----------------------------===//

#include "Runtime/Cuda/TensorMap.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace mlir::swz {

Error encodeTensorMap(Driver &driver, swz_cuda::TensorMap &map,
                      const KernelArgument &argument, uint64_t address) {
  // A type's name has its width first: i8, bf16, f8E4M3FN.
  StringRef width = StringRef(argument.type).drop_until(isDigit);
  unsigned bits = 64;
  (void)width.consumeInteger(10, bits);
  uint64_t bytes = bits / 8;
  if (argument.shape.empty() || argument.box.size() != argument.shape.size())
    return fail("a tensor map needs a box of the rank of its array");
  // CUtensorMapDataType. Only the padding with NaN cares about more than size.
  int type = StringSwitch<int>(argument.type)
                 .Case("f16", 6)
                 .Case("f32", 7)
                 .Case("f64", 8)
                 .Case("bf16", 9)
                 .Default(bytes == 8 ? 4 : static_cast<int>(bytes / 2));
  // The driver lists dimensions fastest first, and omits the first stride.
  SmallVector<uint64_t> sizes(reverse(argument.shape)), strides;
  SmallVector<uint32_t> box(reverse(argument.box)), steps(box.size(), 1);
  for (uint64_t size : sizes)
    strides.push_back(size * (strides.empty() ? bytes : strides.back()));
  auto encode = [](int64_t size, int smallest) {
    return size ? static_cast<int>(Log2_64(size / smallest)) + 1 : 0;
  };
  return driver.call("cuTensorMapEncodeTiled", &map, type,
                     static_cast<uint32_t>(sizes.size()), address, sizes.data(),
                     strides.data(), box.data(), steps.data(),
                     /*interleave=*/0, encode(argument.swizzleBytes, 32),
                     encode(argument.l2PromotionBytes, 64),
                     static_cast<int>(argument.fillsWithNan));
}

} // namespace mlir::swz

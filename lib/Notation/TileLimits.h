//===- TileLimits.h - The tiles that can be listed in full ------*- C++ -*-===//

#ifndef SWZ_LIB_NOTATION_TILELIMITS_H
#define SWZ_LIB_NOTATION_TILELIMITS_H

#include "Layout/Requests.h"
#include "Support/Failure.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::swz {

/// The bytes in an element of `bits`.
inline llvm::Expected<int64_t> checkElementBits(int64_t bits) {
  if (bits % 8 || !isAccessWidth(bits / 8))
    return fail("a tile here has elements of 1, 2, 4, 8 or 16 bytes");
  return bits / 8;
}

/// The elements in `shape`, if there are few enough to visit them all.
inline llvm::Expected<int64_t> checkListable(llvm::ArrayRef<int64_t> shape) {
  // A block's shared memory holds fewer bytes than this.
  constexpr uint64_t kMaxElements = 1 << 18;
  uint64_t elements = 1;
  for (int64_t size : shape)
    elements = llvm::SaturatingMultiply<uint64_t>(elements, size);
  if (!elements || elements > kMaxElements)
    return fail("a tile here has at most {0} elements, and a static shape that "
                "is not empty",
                kMaxElements);
  return elements;
}

} // namespace mlir::swz

#endif // SWZ_LIB_NOTATION_TILELIMITS_H

//===- PackedAdds.h - Keeping ptxas from dropping a constant ----*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_PACKEDADDS_H
#define SWZ_LIB_TARGET_SERIALIZER_PACKEDADDS_H

#include "llvm/ADT/StringRef.h"

namespace mlir::swz {

/// Turns each `add.s16x2` that LLVM wrote into two `add.s16`. If only one half
/// of its result is used, `ptxas` 13.0 adds zero in place of a constant
/// operand. An operand may become constant inside `ptxas`, so all of them are
/// split.
std::string splitPackedAdds(llvm::StringRef ptx);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_SERIALIZER_PACKEDADDS_H

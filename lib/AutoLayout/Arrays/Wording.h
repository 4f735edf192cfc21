//===- Wording.h - The advice for an array, in words ------------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_ARRAYS_WORDING_H
#define SWZ_LIB_AUTOLAYOUT_ARRAYS_WORDING_H

#include "AutoLayout/Arrays/ArrayAdvice.h"

namespace mlir::swz {

/// Such as "a pitch of 33" or "element i at i ^ ((i >> 5) & 31)".
std::string describeBriefly(const ArrayLayout &layout);

/// Whether an instruction of `kind` and `bytes` has to be written as a vector
/// under `layout`.
bool needsVector(const ArrayLayout &layout, std::optional<AccessKind> kind,
                 int64_t bytes);

/// The chosen layout of `advice`, for accesses that take `wavefronts` under it.
std::pair<std::optional<SuggestedLayout>, std::optional<Padding>>
suggestLayout(const ArrayAdvice &advice, double wavefronts);

/// Why nothing is chosen. `nearest` is the best option that saves wavefronts.
std::string explainNoAdvice(const ArrayAdvice &advice,
                            const ArrayOption *nearest);

BufferReport describeRegion(const ArrayAdvice &advice);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_ARRAYS_WORDING_H

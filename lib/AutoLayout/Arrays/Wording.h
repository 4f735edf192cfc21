//===- Wording.h - The advice for an array, in words ------------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_ARRAYS_WORDING_H
#define SWZ_LIB_AUTOLAYOUT_ARRAYS_WORDING_H

#include "AutoLayout/Arrays/ArrayAdvice.h"

namespace mlir::swz {

/// Such as "a pitch of 33" or "element i at i ^ ((i >> 5) & 31)".
std::string describeBriefly(const ArrayLayout &layout);

/// Why nothing is chosen. `nearest` is the best option that saves wavefronts.
std::string explainNoAdvice(const ArrayAdvice &advice,
                            const ArrayOption *nearest);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_ARRAYS_WORDING_H

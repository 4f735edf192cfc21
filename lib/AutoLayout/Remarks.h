//===- Remarks.h - Why a buffer has the layout that it has ------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_REMARKS_H
#define SWZ_LIB_AUTOLAYOUT_REMARKS_H

#include "AutoLayout/ModuleCost.h"

namespace mlir::swz {

/// What was chosen for `choice`, or why it is left alone and what would help.
std::string describeChoice(const LayoutChoice &choice, const ModuleCost &cost);

/// Why `choice` has no better option than its first, and what would help.
std::string explainNoChange(const LayoutChoice &choice, const ModuleCost &cost);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_REMARKS_H

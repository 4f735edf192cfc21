//===- Advice.h - The report's totals and layouts for each buffer -*- C++
//-*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_ADVICE_H
#define SWZ_LIB_AUTOLAYOUT_ADVICE_H

#include "Conflicts/TracedModule.h"

namespace mlir::swz {

/// The report on each kernel of `traced`, which is the trace of `top`, or of
/// PTX if that is null. `always` makes every count inexact. With `advises`, the
/// report names the layouts that the automatic choice would take.
std::vector<KernelReport> reportKernels(Operation *top, TracedModule &traced,
                                        const ConflictOptions &options,
                                        const InexactReason &always = {},
                                        bool advises = true);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_ADVICE_H

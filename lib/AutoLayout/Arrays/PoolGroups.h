//===- PoolGroups.h - The accesses that share data in a pool ----*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_ARRAYS_POOLGROUPS_H
#define SWZ_LIB_AUTOLAYOUT_ARRAYS_POOLGROUPS_H

#include "AutoLayout/Arrays/Regions.h"

namespace mlir::swz {

/// Numbers `uses`, the accesses with requests to `pool`, so that those which
/// must agree on a layout have the same number. Empty if all must.
llvm::MapVector<OpOperand *, unsigned>
groupPoolAccesses(TracedModule &traced, const TracedKernel &kernel,
                  const SharedRegion &pool, ArrayRef<OpOperand *> uses);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_ARRAYS_POOLGROUPS_H

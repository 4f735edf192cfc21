//===- Enumerate.cpp - The encodings that fit a shape ---------------------===//

#include "Layout/Enumerate.h"

#include "llvm/ADT/bit.h"

using namespace llvm;

namespace mlir::swz {

void forEachSharedParams(ArrayRef<int64_t> shape, ArrayRef<int64_t> order,
                         function_ref<bool(const SharedParams &)> visit) {
  SharedParams params;
  params.order.assign(order.begin(), order.end());
  if (!visit(params) || shape.size() < 2 || shape[order[0]] < 1)
    return;
  int64_t group = int64_t{1} << countr_zero<uint64_t>(shape[order[0]]);
  int64_t rows = shape[order[1]];
  for (params.vec = group / 2; params.vec >= 1; params.vec /= 2)
    for (params.maxPhase = 2; params.vec * params.maxPhase <= group;
         params.maxPhase *= 2)
      for (params.perPhase = 1; params.perPhase * params.maxPhase / 2 < rows;
           params.perPhase *= 2)
        if (!visit(params))
          return;
}

} // namespace mlir::swz

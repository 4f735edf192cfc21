//===- KnownZeros.h - What ptxas knows of alignment -------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_PTXAS_KNOWNZEROS_H
#define SWZ_LIB_CONFLICTS_PTXAS_KNOWNZEROS_H

#include "mlir/IR/Operation.h"

namespace mlir::swz {

/// The low bits of each integer in lifted PTX that `ptxas` knows to be zero. It
/// looks at one instruction at a time, so `126 * t + 2 * t` has one such bit.
class KnownZeros {
public:
  explicit KnownZeros(Operation *top);

  unsigned get(Value value) const;

private:
  unsigned compute(OpResult result) const;

  DenseMap<Value, unsigned> zeros;
};

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_PTXAS_KNOWNZEROS_H

//===- Addresses.h - Physical offsets as IR ---------------------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_LOWER_ADDRESSES_H
#define SWZ_LIB_TRANSFORMS_LOWER_ADDRESSES_H

#include "Analysis/Arithmetic/Int.h"
#include "Transforms/Addresses/AddressPlanner.h"

namespace mlir::swz {

/// Builds the arithmetic that finds a position in memory. Each step is built
/// once, outside as many loops as its inputs allow. The accesses must be
/// rewritten in the order of the program.
class AddressEmitter {
public:
  AddressEmitter(IntRewriter &b, AccessPlanner &planner)
      : b(b), planner(planner), addresses(planner) {}

  /// The physical offset of the element `step` past `position`. The arithmetic
  /// is 32-bit unless the buffer may be too large for that.
  Int getOffset(const Position &position, int64_t step);

  /// A plain memref and the indices in it at which an access starts.
  std::pair<Value, SmallVector<Value>> getStart(const Position &position);

  AddressPlanner &getPlanner() { return addresses; }

  /// The whole buffer behind `base`, unswizzled, with one dimension that is
  /// indexed by physical offsets and `rank - 1` unit dimensions before it.
  Value getFlatBuffer(Value base, int64_t rank = 1);

  /// The address of the element at physical `offset`, as an index.
  Int getSharedAddress(Value base, const Int &offset);

private:
  /// The most places that the buffer behind `base` has, or `kDynamic`.
  int64_t getCapacity(Value base);
  Value emit(Formula formula, unsigned width);
  Value emit(const Symbol &symbol);
  Value build(const Step &step, Value lhs, Value rhs);

  IntRewriter &b;
  AccessPlanner &planner;
  AddressPlanner addresses;
  DenseMap<const Buffer *, int64_t> capacities;
  DenseMap<std::pair<Value, int64_t>, Value> flatBuffers;
  DenseMap<Value, Value> stridedBuffers;
  DenseMap<Value, memref::ExtractStridedMetadataOp> metadata;
  DenseMap<std::pair<const Step *, Block *>, Value> built;
};

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_LOWER_ADDRESSES_H

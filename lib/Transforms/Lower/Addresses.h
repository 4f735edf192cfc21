//===- Addresses.h - Physical offsets as IR ---------------------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_LOWER_ADDRESSES_H
#define SWZ_LIB_TRANSFORMS_LOWER_ADDRESSES_H

#include "Analysis/Arithmetic/Int.h"
#include "Transforms/Addresses/AddressPlanner.h"

namespace mlir::swz {

/// Builds the arithmetic for physical offsets. Each node of a formula is built
/// once, outside as many loops as its inputs allow. The accesses must be
/// rewritten in program order.
class AddressEmitter {
public:
  AddressEmitter(IntRewriter &b, AccessPlanner &planner)
      : b(b), planner(planner), addresses(planner) {}

  /// The physical offset of the element `distance` past `position`. The
  /// arithmetic is 32-bit unless the buffer may be too large for that.
  Int getOffset(const Position &position, int64_t distance);

  /// A plain memref and the indices in it at which an access starts.
  std::pair<Value, SmallVector<Value>> getStart(const Position &position);

  AddressPlanner &getPlanner() { return addresses; }

  /// The whole buffer behind `base`, unswizzled, with one dimension that is
  /// indexed by physical offsets and `rank - 1` unit dimensions before it.
  Value getFlatBuffer(Value base, int64_t rank = 1);

  /// The address of the element at physical `offset`, as an index.
  Int getSharedAddress(Value base, const Int &offset);

private:
  /// An upper bound on the elements of the buffer behind `base`, with its gaps,
  /// or `kDynamic`.
  int64_t getCapacity(Value base);
  Value emit(Formula formula, unsigned width);
  Value emit(const Symbol &symbol);
  Value build(const FormulaNode &node, Value lhs, Value rhs);

  IntRewriter &b;
  AccessPlanner &planner;
  AddressPlanner addresses;
  DenseMap<const Buffer *, int64_t> capacities;
  DenseMap<std::pair<Value, int64_t>, Value> flatBuffers;
  DenseMap<Value, Value> stridedBuffers;
  DenseMap<Value, memref::ExtractStridedMetadataOp> metadata;
  DenseMap<std::pair<const FormulaNode *, Block *>, Value> built;
};

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_LOWER_ADDRESSES_H

//===- Addresses.h - Physical offsets as IR ---------------------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_ADDRESSES_H
#define SWZ_LIB_TRANSFORMS_ADDRESSES_H

#include "Analysis/HardwareTile.h"
#include "IR/Int.h"

namespace mlir::swz {

/// Builds the arithmetic that finds a position in memory.
class AddressEmitter {
public:
  AddressEmitter(IntBuilder &b, AccessPlanner &planner)
      : b(b), planner(planner) {}

  /// The physical offset of the element `step` past `position`. The arithmetic
  /// is 32-bit unless the buffer may be too large for that.
  Int getOffset(const Position &position, int64_t step, bool staysInRow);

  /// The whole buffer behind `base`, unswizzled, with one dimension that is
  /// indexed by physical offsets and `rank - 1` unit dimensions before it.
  Value getFlatBuffer(Value base, int64_t rank = 1);

  /// The address of the element at physical `offset`, as an index.
  Int getSharedAddress(Value base, const Int &offset);

private:
  /// The most elements that the buffer behind `base` has, or `kDynamic`.
  int64_t getCapacity(Value base);
  Int emit(AffineExpr expr, const Position &position, Type type);

  IntBuilder &b;
  AccessPlanner &planner;
  DenseMap<const Buffer *, int64_t> capacities;
  DenseMap<std::pair<Value, int64_t>, Value> flatBuffers;
  DenseMap<Value, memref::ExtractStridedMetadataOp> metadata;
  /// The accesses of a block are rewritten in order, so an index is converted
  /// once in each.
  DenseMap<std::tuple<Block *, Value, Type>, Int> indices;
};

/// Makes the access through `use` go to its physical place, in one op for each
/// piece of `plan`.
void rewriteAccess(OpOperand &use, const AccessPlan &plan, IntBuilder &b,
                   AddressEmitter &addresses);

/// Points a TMA copy or a wgmma descriptor at the physical start of its tile,
/// and replaces it by upstream ops if it is one of swz's.
void rewriteHardwareUse(OpOperand &use, const HardwareTile &tile, IntBuilder &b,
                        AddressEmitter &addresses);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_ADDRESSES_H

//===- Addresses.h - Physical offsets as IR ---------------------*- C++ -*-===//
//
// `AddressBuilder` has the formula; this decides what to feed it. Take
//
//     %rows = memref.subview %tile[%top, 0] [8, 64] [1, 1]
//     memref.load %rows[%r, %c + 32]
//
// in a 64x64 tile under vec = 4, perPhase = 1 and maxPhase = 8. The position is
// (%top + %r, %c + 32) in the tile, and the simplest right address is
//
//     row * 64 + ((c + 32) ^ ((row << 2) & 28))
//
// But LLVM cannot move a sum out of an XOR, so a neighbouring load of column
// `%c` would share none of that. The XOR changes only the low five bits, so
// multiples of 32 can stay outside it:
//
//     row * 64 + (c ^ ((row << 2) & 28)) + 32
//
// Now both loads use one register, with different immediate offsets. Where a
// view has flattened the indices, the address comes from the logical offset.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_TRANSFORMS_LOWER_ADDRESSES_H
#define SWZ_LIB_TRANSFORMS_LOWER_ADDRESSES_H

#include "Analysis/HardwareTile.h"
#include "Arithmetic/Int.h"

namespace mlir::swz {

/// Builds the arithmetic that finds a position in memory.
class AddressEmitter {
public:
  AddressEmitter(IntRewriter &b, AccessPlanner &planner)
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
  Int emit(const Symbol &symbol, Type type);

  IntRewriter &b;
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
void rewriteAccess(OpOperand &use, const AccessPlan &plan, IntRewriter &b,
                   AddressEmitter &addresses);

/// Points a TMA copy or a wgmma descriptor at the physical start of its tile,
/// and replaces it by upstream ops if it is one of swz's.
void rewriteHardwareUse(OpOperand &use, const HardwareTile &tile,
                        IntRewriter &b, AddressEmitter &addresses);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_LOWER_ADDRESSES_H

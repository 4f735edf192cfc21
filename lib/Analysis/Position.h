//===- Position.h - Where an access lands in its buffer ---------*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_POSITION_H
#define SWZ_LIB_ANALYSIS_POSITION_H

#include "mlir/IR/AffineExpr.h"
#include "mlir/IR/ValueRange.h"

namespace mlir::swz {

/// A run-time number that a position depends on.
struct Symbol {
  enum class Kind {
    /// `value` itself.
    Index,
    /// The offset in the metadata of the memref `value`.
    Offset,
    /// The stride of the memref `value` in dimension `dim`.
    Stride,
    /// The extent of `value` in dimension `dim`. Only a layout's formula uses
    /// it.
    Size
  };
  Kind kind;
  Value value;
  unsigned dim = 0;
};

/// Indices composed with the visible chain of views above them. The expressions
/// are sums and products of constants and symbols.
struct Position {
  /// Where the chain ends: a root, or a value that came through control flow.
  Value base;
  /// The indices in `base`, unless a view on the way has flattened them.
  std::optional<SmallVector<AffineExpr, 4>> coordinates;
  /// The logical offset from the start of the buffer.
  AffineExpr offset;
  SmallVector<Symbol, 4> symbols;
};

/// The position of `memref[indices]`, or of its first element if there are no
/// indices. `memref` must be ranked.
Position locate(Value memref, ValueRange indices = {});

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_POSITION_H

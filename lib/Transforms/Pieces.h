//===- Pieces.h - An access as one op for each piece ------------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_PIECES_H
#define SWZ_LIB_TRANSFORMS_PIECES_H

#include "Analysis/AccessPlanner.h"
#include "Analysis/Arithmetic/Int.h"

namespace mlir::swz {

/// A memref and indices in it.
using IndexedMemRef = std::pair<Value, SmallVector<Value>>;

/// Replaces the vector access `op` by one op for each of `pieces`. `getStart`
/// builds the address of a piece.
void splitAccess(IntRewriter &b, Operation *op, const Access &access,
                 ArrayRef<Piece> pieces,
                 function_ref<IndexedMemRef(const Piece &)> getStart);

/// Points `use`, whose access is the one piece `whole`, at `start`.
void redirectAccess(RewriterBase &rewriter, OpOperand &use, Access access,
                    const Piece &whole, const IndexedMemRef &start);

/// Whether a valid program may give `op` an address outside its buffer, which
/// is then not used.
bool mayIgnoreAddress(Operation *op, const Access &access);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_PIECES_H

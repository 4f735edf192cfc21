//===- AccessPlanner.h - How far an access must be split --------*- C++ -*-===//
//
// A layout keeps aligned chunks of elements together, and may send neighbouring
// chunks anywhere. So a vector access can stay whole only inside one chunk. The
// planner finds where it must be cut, from what is known of its start.
//
// Take 8 floats from `%tile[%r, 4 * %i + 2]`, in rows of 32 with chunks of 4.
// The logical offset is `32 * r + 4 * i + 2`, whose low two bits are 10
// whatever `r` and `i` are. That gives three pieces:
//
//     elements    0 1 | 2 3 4 5 | 6 7
//     alignment    8  |   16    |  8     bytes
//
// Were nothing known of the start, any element could begin a chunk, and the
// plan would be 8 single elements. An `alignment` on the op counts as
// knowledge, as far as the buffer's own start is aligned.
//
// Padded rows can be better aligned than their chunks show. Rows of 30 with 2
// more have chunks of 2, but start at multiples of 32. So an access that stays
// in its row is cut by its physical offset, as it would be if padded by hand.
//
// The lowering emits one op for each piece, the report counts the pieces, and
// the automatic choice asks which chunks would leave an access whole.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_ANALYSIS_ACCESSPLANNER_H
#define SWZ_LIB_ANALYSIS_ACCESSPLANNER_H

#include "Analysis/Accesses.h"
#include "Analysis/Buffers.h"
#include "Analysis/IndexRanges.h"
#include "swz/Layout/Layout.h"

namespace mlir::swz {

/// A part of an access that stays contiguous under the layout.
struct Piece {
  int64_t first;
  int64_t elements;
  /// The alignment of its physical address in bytes, once the buffer is aligned
  /// to at least that. It is never less than one element's.
  int64_t alignment;
};

struct AccessPlan {
  Position position;
  SmallVector<Piece, 1> pieces;
  /// Whether the access is split into single elements only because the
  /// alignment of its start could not be proved.
  bool hasUnknownStart = false;
  /// The distance in elements from the first piece to the last. It is 0 if
  /// alignment proves that all pieces lie in one row.
  int64_t reach = 0;
};

/// How well the start of a buffer can be aligned, in bytes.
struct BaseAlignment {
  /// The alignment that can be reached by aligning the buffer's allocations.
  int64_t guaranteed;
  /// Like `guaranteed`, but trusting callers to align what they pass in.
  int64_t assumed;
};

/// Answers questions about the accesses in a module that is not changing.
class AccessPlanner {
public:
  explicit AccessPlanner(Operation *top)
      : buffers(top), bits(buffers.getFlow()), ranges(bits) {}

  const BufferAnalysis &getBuffers() const { return buffers; }
  IndexBits &getBits() { return bits; }
  IndexRanges &getRanges() { return ranges; }

  /// The layout of the buffer behind `memref`, whose encoding must fit.
  const Layout &getLayout(Value memref);

  /// Splits `access` at multiples of `chunk` elements.
  AccessPlan plan(OpOperand &memref, const Access &access, int64_t chunk);

  /// Splits `access` as the buffer's layout demands.
  AccessPlan plan(OpOperand &memref, const Access &access);

  /// The physical offset of `position`, if padding that only lengthens strides
  /// makes its chunks narrower than an access can be, and the `elements` that
  /// `op` accesses there are proved to be in one row. Otherwise null.
  AffineExpr getPitchedOffset(const Position &position, int64_t elements,
                              Operation *op);

  BaseAlignment getBaseAlignment(Value memref);

private:
  BufferAnalysis buffers;
  IndexBits bits;
  IndexRanges ranges;
  DenseMap<Type, std::unique_ptr<Layout>> layouts;
  DenseMap<const Buffer *, BaseAlignment> baseAlignments;
};

/// Whether `root` is a workgroup or private attribution.
bool isAttribution(Value root);

/// Whether aligning `root` would need a change outside the analysed function:
/// `root` is a global, or an attribution that would have to become a global.
bool hasFixedAlignment(Value root, const BufferAnalysis &buffers);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_ACCESSPLANNER_H

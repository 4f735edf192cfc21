//===- AccessPlanner.h - How far an access must be split --------*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_ACCESSPLANNER_H
#define SWZ_LIB_ANALYSIS_ACCESSPLANNER_H

#include "Analysis/Accesses.h"
#include "Analysis/Buffers.h"
#include "Analysis/IndexBits.h"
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
  /// Whether the pieces are single elements only for want of a proof.
  bool hasUnknownStart = false;
  /// Whether every piece starts in the row of the first, at valid coordinates.
  bool staysInRow = false;
};

/// How well the start of a buffer can be aligned, in bytes.
struct BaseAlignment {
  /// What raising the alignment of its allocations can bring about.
  int64_t guaranteed;
  /// The same, but trusting callers to align what they pass in.
  int64_t assumed;
};

/// Answers questions about the accesses in a module that is not changing.
class AccessPlanner {
public:
  explicit AccessPlanner(Operation *top)
      : buffers(top), bits(buffers.getFlow()) {}

  const BufferAnalysis &getBuffers() const { return buffers; }
  IndexBits &getBits() { return bits; }

  /// The layout of the buffer behind `memref`, whose encoding must fit.
  const Layout &getLayout(Value memref);

  /// Splits `access` at multiples of `chunk` elements.
  AccessPlan plan(OpOperand &memref, const Access &access, int64_t chunk);

  /// Splits `access` as the buffer's layout demands.
  AccessPlan plan(OpOperand &memref, const Access &access);

  BaseAlignment getBaseAlignment(Value memref);

private:
  BufferAnalysis buffers;
  IndexBits bits;
  DenseMap<Type, std::unique_ptr<Layout>> layouts;
  DenseMap<const Buffer *, BaseAlignment> baseAlignments;
};

/// Whether `root` is a workgroup or private attribution.
bool isAttribution(Value root);

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_ACCESSPLANNER_H

//===- Shortlist.h - The layouts worth a closer look ------------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_SHORTLIST_H
#define SWZ_LIB_AUTOLAYOUT_SHORTLIST_H

#include "Conflicts/TracedModule.h"

namespace mlir::swz {

struct Shortlist {
  /// Simpler forms first. Where a layout's chunks are too short for a merged
  /// access, its wavefronts count the parts of that access separately.
  std::vector<SearchResult> layouts;
  /// Whether the search for an XOR map stopped before it was sure of the best.
  bool isCutShort = false;
};

/// For each width of chunk, the swizzles and the paddings with the fewest
/// wavefronts: the best of all, and the best that need at most `extraElements`.
/// `minChunk` elements stay together. The roots belong to `traced`'s copy.
Shortlist makeShortlist(TracedModule &traced, ArrayRef<Value> roots,
                        int64_t minChunk, int64_t extraElements,
                        bool canSwizzle);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_SHORTLIST_H

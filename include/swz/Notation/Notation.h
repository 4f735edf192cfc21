//===- Notation.h - Layouts in other projects' notations --------*- C++ -*-===//

#ifndef SWZ_NOTATION_NOTATION_H
#define SWZ_NOTATION_NOTATION_H

#include "swz/Layout/Layout.h"

#include <vector>

namespace mlir::swz {

/// Reads a swz or Triton attribute, `Swizzle<B,M,S>`, a TMA mode (`tma:128B`),
/// a chunk XOR (`chunk:16`) or `none`, for a tile of this shape and type.
llvm::Expected<Layout> parseLayout(llvm::StringRef text,
                                   llvm::ArrayRef<int64_t> shape,
                                   int64_t elementBits);

/// A layout in one notation.
struct Spelling {
  /// Such as "cute", "tma" or "c".
  std::string notation;
  /// Empty if the notation has no exact equivalent.
  std::optional<std::string> text;
};

/// `layout` in every notation. Each spelling has been checked to put every
/// element in the same place, so the shape must be static, with at most 2^18
/// elements.
llvm::Expected<std::vector<Spelling>> spellLayout(const Layout &layout,
                                                  int64_t elementBits);

} // namespace mlir::swz

#endif // SWZ_NOTATION_NOTATION_H

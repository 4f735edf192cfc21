//===- Notation.h - Layouts in other projects' notations --------*- C++ -*-===//

#ifndef SWZ_LIB_LAYOUT_NOTATION_H
#define SWZ_LIB_LAYOUT_NOTATION_H

#include "swz/Layout/Layout.h"

#include <vector>

namespace mlir::swz {

/// Reads a swz or Triton attribute, `Swizzle<B,M,S>`, a TMA mode (`tma:128B`),
/// a chunk XOR (`chunk:16`) or `none`, for a tile of this shape and type.
llvm::Expected<Encoding> parseNotation(llvm::StringRef text,
                                       llvm::ArrayRef<int64_t> shape,
                                       int64_t elementBytes);

/// A layout in one notation.
struct Spelling {
  llvm::StringRef notation;
  /// Empty if the notation has no exact equivalent.
  std::optional<std::string> text;
};

/// `encoding` in every notation. Each spelling has been checked to put every
/// element of the static `shape` in the same place.
std::vector<Spelling> spellEncoding(const Encoding &encoding,
                                    llvm::ArrayRef<int64_t> shape,
                                    int64_t elementBytes);

/// A C expression for the physical offset: in `i` at rank 1, in `row` and `col`
/// at rank 2, and otherwise in `i0`, `i1` and so on.
std::string getCExpression(const Layout &layout);

} // namespace mlir::swz

#endif // SWZ_LIB_LAYOUT_NOTATION_H

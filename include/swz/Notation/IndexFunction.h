//===- IndexFunction.h - A layout as a function of indices ------*- C++ -*-===//
//
// The most general notation gives each element's offset by a formula, in
// Python's syntax and with Python's meaning:
//
//     lambda i, j: i * 32 + (j ^ i)           which an encoding can express
//     lambda i, j: i * 32 + (i + j) % 32      which none can
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_NOTATION_INDEXFUNCTION_H
#define SWZ_NOTATION_INDEXFUNCTION_H

#include "swz/Layout/Layout.h"

#include <array>
#include <vector>

namespace mlir::swz {

/// Fails unless `offsets`, which has the offset of each element of a tile in
/// row-major order, gives each its own and is within the limits of a tile.
llvm::Error checkOffsets(llvm::ArrayRef<int64_t> shape,
                         llvm::ArrayRef<int64_t> offsets);

/// A layout that has exactly the valid `offsets`, if one is found.
std::optional<Layout> findLayoutWithOffsets(llvm::ArrayRef<int64_t> shape,
                                            llvm::ArrayRef<int64_t> offsets);

struct IndexFunction {
  enum class Op {
    Number,
    Index,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Or,
    Xor,
    And,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    FloorDivide,
    Modulo,
    /// The first operand if the third is not 0, and otherwise the second.
    Select
  };

  struct Node {
    Op op;
    /// Earlier nodes.
    std::array<size_t, 3> operands{};
    /// The value of a `Number`, or the dimension of an `Index`.
    int64_t number = 0;
    /// The range of its values over the tile.
    int64_t least = INT64_MAX, most = INT64_MIN;
  };

  /// Whether `text` starts as a function does.
  static bool isOne(llvm::StringRef text);

  /// Reads `text`, and evaluates it for each element of a tile of `shape`. Both
  /// branches of a condition are evaluated. The offsets must be valid.
  static llvm::Expected<IndexFunction> parse(llvm::StringRef text,
                                             llvm::ArrayRef<int64_t> shape);

  /// As `Layout::getChunk`.
  int64_t getChunk() const;

  /// The last is the result.
  std::vector<Node> nodes;
  /// For each element, in row-major order.
  std::vector<int64_t> offsets;
};

} // namespace mlir::swz

#endif // SWZ_NOTATION_INDEXFUNCTION_H

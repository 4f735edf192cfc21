//===- Npy.h - NumPy's file format ------------------------------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_NPY_H
#define SWZ_TOOLS_SWZ_NPY_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace mlir::swz {

/// A NumPy dtype without its byte order: `f4` is kind 'f' of 4 bytes.
struct Dtype {
  char kind;
  int64_t bytes;

  /// The dtype that holds the MLIR type `type`. NumPy has no bf16 and no 8-bit
  /// floats, so those travel as unsigned integers.
  static std::optional<Dtype> get(llvm::StringRef type);

  /// Whether a file of this dtype can stand for the MLIR type `type`.
  bool holds(llvm::StringRef type) const;

  std::string str() const { return kind + std::to_string(bytes); }
};

/// An array in a `.npy` file of version 1, 2 or 3.
struct NpyArray {
  Dtype dtype;
  std::vector<int64_t> shape;
  bool isBigEndian = false, isFortranOrder = false;
  /// Points into the file's contents.
  llvm::StringRef data;

  static llvm::Expected<NpyArray> parse(llvm::StringRef contents);

  /// Writes the elements in row-major order, little-endian.
  void copyTo(char *target) const;
};

/// What precedes the elements of a row-major, little-endian array.
std::string getNpyHeader(Dtype dtype, llvm::ArrayRef<int64_t> shape);

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_NPY_H

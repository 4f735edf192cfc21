//===- Alignment.h - The alignment that addresses inherit -------*- C++ -*-===//
//
// A program states the alignment of a memref's first element on one op, and
// accesses the memref with another. The analysis carries the low bits of each
// memref's address and strides from the one to the other:
//
//     %a = memref.assume_alignment %in, 64 : memref<128x64xf16>     ...0000
//     %row = memref.subview %a[%x, 4] [1, 12] [1, 1]                ...1000
//     vector.load %row[%c0, %c4]                                    ...0000
//
// Where memrefs meet in control flow, it keeps the bits that they share.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_ANALYSIS_ALIGNMENT_H
#define SWZ_LIB_ANALYSIS_ALIGNMENT_H

#include "Analysis/Buffers.h"
#include "Analysis/IndexBits.h"

namespace mlir::swz {

/// Answers questions about a module that is not changing. All alignments are in
/// bytes, and go up to that of the widest access.
class AlignmentAnalysis {
public:
  AlignmentAnalysis(const BufferAnalysis &buffers, IndexBits &bits)
      : buffers(buffers), bits(bits) {}

  /// The alignment of the logical address of `memref[indices]`, or of its first
  /// element if there are no indices.
  int64_t get(Value memref, ValueRange indices = {});

  /// The alignment that a step along `dim` of `memref` keeps.
  int64_t getStride(Value memref, int64_t dim);

  /// The alignment that the program itself promises for the first element of
  /// `memref`: on an allocation, a global, an argument or an
  /// `assume_alignment`. A buffer from elsewhere is aligned to its elements.
  int64_t getStated(Value memref);

private:
  /// The low bits of a first element's address, and of strides in elements.
  struct LowBits {
    /// Starts with no bit known.
    explicit LowBits(Value memref);
    /// Forgets the bits that `other` does not share. Returns whether there were
    /// any.
    bool intersect(const LowBits &other);

    llvm::KnownBits address;
    SmallVector<llvm::KnownBits, 4> strides;
  };

  const LowBits &lookUp(Value memref);
  LowBits compute(Value memref);
  void crossView(const ViewModel &model, Value source, LowBits &result);
  llvm::KnownBits getLow(OpFoldResult number);
  llvm::KnownBits getLowSize(Value memref, int64_t dim);

  const BufferAnalysis &buffers;
  IndexBits &bits;
  DenseMap<Value, LowBits> known;
  DenseSet<const Buffer *> visited;
};

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_ALIGNMENT_H

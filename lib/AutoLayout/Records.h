//===- Records.h - Several buffers as one array of records ------*- C++ -*-===//
//
// Two tables that are read at one index cost two loads. Interleaved, they cost
// one, once the loads have merged:
//
//     %codes : memref<256xi16>                  %both : memref<256x2xi16>
//     %lengths : memref<256xi16>        =>
//     load %codes[%i]                           load %both[%i, 0]
//     load %lengths[%i]                         load %both[%i, 1]
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_AUTOLAYOUT_RECORDS_H
#define SWZ_LIB_AUTOLAYOUT_RECORDS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::swz {

/// Buffers of one kernel that are to be the fields of one array of records.
struct RecordArray {
  /// In the order of their fields.
  SmallVector<Value> roots;
  /// The shape that they have in common. A buffer with one more dimension has
  /// that many fields.
  SmallVector<int64_t> shape;

  int64_t countFields(Value root) const;
};

/// Whether `root` is an allocation that is only loaded from and stored to
/// directly, so that it can become a field.
bool canBeField(Value root);

/// Makes the first buffer of `records` the array of records, erases the others,
/// and returns it. Their names are joined to name it.
Value makeRecords(RewriterBase &rewriter, const RecordArray &records,
                  ArrayRef<StringRef> names);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_RECORDS_H

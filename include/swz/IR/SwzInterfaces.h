//===- SwzInterfaces.h - Memory ops of other dialects -----------*- C++ -*-===//

#ifndef SWZ_IR_SWZINTERFACES_H
#define SWZ_IR_SWZINTERFACES_H

#include "mlir/IR/OpDefinition.h"
#include "swz/Layout/BankModel.h"

namespace mlir::swz {

/// How an op uses one memref operand: each lane touches `elements` consecutive
/// elements, starting at `indices`.
struct MemoryAccess {
  MemoryAccess(AccessKind kind, MutableOperandRange indices,
               int64_t elements = 1, int64_t alignment = 0)
      : kind(kind), indices(std::move(indices)), elements(elements),
        alignment(alignment) {}

  AccessKind kind;
  MutableOperandRange indices;
  int64_t elements;
  /// The alignment in bytes that the op promises for its address, or 0. The
  /// buffer is aligned at least as well.
  int64_t alignment;
  /// A bit for each lane whose indices are used.
  uint32_t lanes = ~uint32_t{0};
};

} // namespace mlir::swz

#include "swz/IR/SwzInterfaces.h.inc"

#endif // SWZ_IR_SWZINTERFACES_H

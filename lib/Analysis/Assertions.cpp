//===- Assertions.cpp - Facts as run-time checks --------------------------===//

#include "Analysis/Assertions.h"

#include "IR/MemRefs.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::swz {

static constexpr StringLiteral kAssumed = "swz assumes: ",
                               kDerived = "swz derived: ";

static void buildAssertion(IntBuilder &b, const Int &condition,
                           const Twine &message) {
  if (!condition.is(1))
    cf::AssertOp::create(b, b.get(condition, b.getI1Type()), message.str());
}

void assertAssumed(IntBuilder &b, const Int &condition, const Twine &what) {
  buildAssertion(b, condition, kAssumed + what);
}

void assertDerived(IntBuilder &b, const Int &premise, const Int &fact,
                   const Twine &what) {
  if (!fact.is(1))
    buildAssertion(b, (premise ^ 1) | fact, kDerived + what);
}

bool isOwnAssertion(Operation *op) {
  auto assertion = dyn_cast<cf::AssertOp>(op);
  return assertion && (assertion.getMsg().starts_with(kAssumed) ||
                       assertion.getMsg().starts_with(kDerived));
}

Int buildLogicalOffset(IntBuilder &b, Value memref, ValueRange indices) {
  auto [strides, first] = getMemRefType(memref).getStridesAndOffset();
  memref::ExtractStridedMetadataOp metadata;
  if (ShapedType::isDynamic(first) || ShapedType::isDynamicShape(strides))
    metadata = memref::ExtractStridedMetadataOp::create(b, memref);
  Int offset =
      ShapedType::isDynamic(first) ? b.wrap(metadata.getOffset()) : first;
  for (auto [dim, index] : llvm::enumerate(indices)) {
    Int stride = ShapedType::isDynamic(strides[dim])
                     ? b.wrap(metadata.getStrides()[dim])
                     : strides[dim];
    offset = offset + b.wrap(index) * stride;
  }
  return offset;
}

} // namespace mlir::swz

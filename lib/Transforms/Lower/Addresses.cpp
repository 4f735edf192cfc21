//===- Addresses.cpp - Physical offsets as IR -----------------------------===//

#include "Transforms/Lower/Addresses.h"

#include "Analysis/IndexParts.h"
#include "Arithmetic/Affine.h"
#include "IR/MemRefs.h"
#include "Layout/AddressBuilder.h"
#include "mlir/Dialect/Affine/Utils.h"

namespace mlir::swz {

int64_t AddressEmitter::getCapacity(Value base) {
  const Buffer &buffer = planner.getBuffers().getBuffer(base);
  auto [entry, isNew] = capacities.try_emplace(&buffer, 0);
  for (Value root : isNew ? ArrayRef<Value>(buffer.roots) : ArrayRef<Value>()) {
    auto type = dyn_cast<MemRefType>(root.getType());
    if (!type || ShapedType::isDynamic(getSpan(type)))
      return entry->second = ShapedType::kDynamic;
    entry->second = std::max(entry->second, getSpan(type));
  }
  return entry->second;
}

Int AddressEmitter::emit(AffineExpr expr, const Position &position, Type type) {
  return foldAffineExpr(
      expr, /*dims=*/0, [](int64_t number) { return Int(number); },
      [&](unsigned symbol) { return emit(position.symbols[symbol], type); },
      [](IntegerOp op, const Int &lhs, const Int &rhs) {
        assert((op == IntegerOp::Add || op == IntegerOp::Mul) &&
               "a position is made of sums and products");
        return op == IntegerOp::Add ? lhs + rhs : lhs * rhs;
      });
}

Int AddressEmitter::emit(const Symbol &symbol, Type type) {
  auto [kind, value, dim] = symbol;
  if (kind == Symbol::Kind::Index) {
    auto [entry, isNew] =
        indices.try_emplace({b.getInsertionBlock(), value, type});
    if (isNew)
      entry->second = b.wrap(value, type);
    return entry->second;
  }
  memref::ExtractStridedMetadataOp &op = metadata[value];
  if (!op) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointAfterValue(value);
    op = memref::ExtractStridedMetadataOp::create(b, value);
  }
  return b.wrap(kind == Symbol::Kind::Offset ? Value(op.getOffset())
                                             : op.getStrides()[dim],
                type);
}

Int AddressEmitter::getOffset(const Position &position, int64_t step,
                              bool staysInRow) {
  Value base = position.base;
  int64_t capacity = getCapacity(base);
  bool isSmall = isShared(base.getType()) ||
                 (ShapedType::isStatic(capacity) && llvm::isInt<32>(capacity));
  Type type = isSmall ? Type(b.getI32Type()) : b.getIndexType();
  auto getExtent = [&](int64_t dim) {
    return b.wrap(memref::DimOp::create(b, base, b.getIndex(dim)), type);
  };
  AddressBuilder<Int> builder(planner.getLayout(base), getExtent);

  if (Value offset =
          builder.isLinear() && !step ? getDelinearized(position) : Value()) {
    // A butterfly's partner, `first ^ span`, then costs one XOR once the loop
    // over the spans is unrolled.
    auto partner = offset.getDefiningOp<arith::XOrIOp>();
    if (!partner || !isKnownWhenUnrolled(partner.getRhs()))
      return builder.fromOffset(b.wrap(offset, type));
    Int first = builder.fromOffset(b.wrap(partner.getLhs(), type));
    return first ^ builder.fromOffset(b.wrap(partner.getRhs(), type));
  }

  // Rows and columns need no division to recover them from the offset.
  if (!staysInRow || !position.coordinates || position.coordinates->empty() ||
      planner.getBuffers().getLayoutSource(base) != base ||
      planner.getLayout(base).isIdentity())
    return builder.fromOffset(emit(position.offset + step, position, type));
  SmallVector<AffineExpr, 4> at = *position.coordinates;
  at.back() = at.back() + step;
  SmallVector<Int, 4> coordinates;
  for (AffineExpr expr : ArrayRef(at).drop_back())
    coordinates.push_back(emit(expr, position, type));

  // Whole groups of columns pass through the XOR unchanged. Outside it, they
  // become the immediate offsets of accesses that share a register.
  int64_t group = builder.getColumnGroup();
  std::optional<IndexSum> column =
      group ? splitMultiples(at.back(), position, group) : std::nullopt;
  if (!column) {
    coordinates.push_back(emit(at.back(), position, type));
    return builder.fromCoordinates(coordinates);
  }
  auto expand = [&](AffineExpr expr) {
    return b.wrap(
        affine::expandAffineExpr(b, b.getLoc(), expr, column->dims, {}), type);
  };
  coordinates.push_back(expand(column->rest));
  Int offset = builder.fromCoordinates(coordinates);
  return offset + expand(column->multiples);
}

Value AddressEmitter::getFlatBuffer(Value base, int64_t rank) {
  Value &flat = flatBuffers[{base, rank}];
  if (flat)
    return flat;
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointAfterValue(base);
  // A view does not say how large its buffer is, and no access asks.
  int64_t capacity = getCapacity(base);
  OpFoldResult size = b.getIndexAttr(capacity);
  if (ShapedType::isDynamic(capacity))
    size = Value(
        arith::ConstantIndexOp::create(b, int64_t{1} << XorMap::kMaxBits));
  SmallVector<int64_t> shape(rank, 1);
  SmallVector<OpFoldResult> sizes(rank, b.getIndexAttr(1)), strides(rank, size);
  shape.back() = capacity;
  sizes.back() = size;
  strides.back() = b.getIndexAttr(1);
  MemRefType type = getMemRefType(base);
  return flat = memref::ReinterpretCastOp::create(
             b, base.getLoc(),
             MemRefType::get(shape, type.getElementType(),
                             MemRefLayoutAttrInterface(),
                             type.getMemorySpace()),
             base, b.getIndexAttr(0), sizes, strides);
}

Int AddressEmitter::getSharedAddress(Value base, const Int &offset) {
  Int start = b.wrap(memref::ExtractAlignedPointerAsIndexOp::create(b, base));
  return start + offset * getElementBytes(getMemRefType(base).getElementType());
}

} // namespace mlir::swz

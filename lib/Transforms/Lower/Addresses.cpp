//===- Addresses.cpp - Physical offsets as IR -----------------------------===//

#include "Transforms/Lower/Addresses.h"

#include "Analysis/Arithmetic/Affine.h"
#include "IR/MemRefs.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::swz {

int64_t AddressEmitter::getCapacity(Value base) {
  const Buffer &buffer = planner.getBuffers().getBuffer(base);
  auto [entry, isNew] = capacities.try_emplace(&buffer, 0);
  for (Value root : isNew ? ArrayRef<Value>(buffer.roots) : ArrayRef<Value>()) {
    auto type = dyn_cast<MemRefType>(root.getType());
    if (!type || ShapedType::isDynamic(getSpan(type)))
      return entry->second = ShapedType::kDynamic;
    entry->second =
        std::max(entry->second, getSpan(type) + getExtraElements(type));
  }
  return entry->second;
}

static Type getType(Builder &b, unsigned width) {
  return width == 64 ? Type(b.getIndexType()) : b.getIntegerType(width);
}

/// The op around `block`, if arithmetic can be hoisted out of it and still run
/// in the same thread.
static Operation *getHoistableParent(Block *block) {
  Operation *parent = block->getParentOp();
  return isa<scf::ForOp, scf::WhileOp, scf::IfOp, affine::AffineForOp,
             affine::AffineIfOp>(parent)
             ? parent
             : nullptr;
}

/// Moves `b` out of the loops in which none of `operands` changes.
static void leaveLoops(OpBuilder &b, ValueRange operands) {
  for (Operation *parent = getHoistableParent(b.getInsertionBlock());
       parent && llvm::none_of(operands,
                               [&](Value operand) {
                                 return parent->isAncestor(getOwner(operand));
                               });
       parent = getHoistableParent(parent->getBlock()))
    if (isa<LoopLikeOpInterface>(parent))
      b.setInsertionPoint(parent);
}

Value AddressEmitter::emit(const Symbol &symbol) {
  auto [kind, value, dim] = symbol;
  if (kind == Symbol::Kind::Index)
    return value;
  memref::ExtractStridedMetadataOp &op = metadata[value];
  if (!op) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointAfterValue(value);
    op = memref::ExtractStridedMetadataOp::create(b, value);
  }
  if (kind == Symbol::Kind::Offset)
    return op.getOffset();
  return kind == Symbol::Kind::Size ? op.getSizes()[dim] : op.getStrides()[dim];
}

Value AddressEmitter::build(const FormulaNode &node, Value lhs, Value rhs) {
  AffineExpr dividend = b.getAffineDimExpr(0);
  int64_t divisor = node.rhs.getConstant().value_or(1);
  auto expand = [&](AffineExpr expr) {
    return affine::expandAffineExpr(b, b.getLoc(), expr, lhs, {});
  };
  switch (node.op) {
  case IntegerOp::FloorDiv:
    return expand(dividend.floorDiv(divisor));
  case IntegerOp::CeilDivS:
    return expand(dividend.ceilDiv(divisor));
  case IntegerOp::Mod:
    return expand(dividend % divisor);
  case IntegerOp::CastS:
  case IntegerOp::CastU: {
    Type type = getType(b, node.width);
    return b.get(node.width == 64 && !node.input ? b.wrap(lhs)
                                                 : b.wrap(lhs, type),
                 type);
  }
  default:
    return b.createBinary(node.op, lhs, rhs);
  }
}

Value AddressEmitter::emit(Formula formula, unsigned width) {
  if (std::optional<int64_t> constant = formula.getConstant())
    return b.getConstant(*constant, getType(b, width));
  const FormulaNode &node = *formula.getNode();
  for (Block *block = b.getInsertionBlock(); block;) {
    if (Value value = built.lookup({&node, block}))
      return value;
    block =
        getHoistableParent(block) ? block->getParentOp()->getBlock() : nullptr;
  }

  // Cast an input straight to the node's width, with no cast in between.
  const FormulaNode *source =
      node.op == IntegerOp::CastU ? node.lhs.getNode() : &node;
  SmallVector<Value, 2> operands = {
      source->input ? emit(*source->input) : emit(node.lhs, source->width)};
  if (!node.input && source == &node)
    operands.push_back(emit(node.rhs, node.width));
  OpBuilder::InsertionGuard guard(b);
  // Do not hoist a division by a dynamic extent, which may be 0 where the
  // access is never reached.
  if (!llvm::is_contained({IntegerOp::DivU, IntegerOp::RemU}, node.op) ||
      node.rhs.getConstant())
    leaveLoops(b, operands);
  Value value = build(node, operands.front(), operands.back());
  return built[{&node, b.getInsertionBlock()}] = value;
}

Int AddressEmitter::getOffset(const Position &position, int64_t distance) {
  Value base = position.base;
  int64_t capacity = getCapacity(base);
  bool isSmall = isShared(base.getType()) ||
                 (ShapedType::isStatic(capacity) && llvm::isInt<32>(capacity));
  unsigned width = isSmall ? 32 : 64;
  Formula offset =
      addresses.getOffset(planner.getLayout(base), position, distance, width);
  if (std::optional<int64_t> constant = offset.getConstant())
    return llvm::SignExtend64(*constant, width);
  return b.wrap(emit(offset, width));
}

/// Padded rows are expressed as longer strides where possible. That gives the
/// same code as a buffer padded by hand, down to the registers `ptxas` assigns.
std::pair<Value, SmallVector<Value>>
AddressEmitter::getStart(const Position &position) {
  Value base = position.base;
  const Layout &layout = planner.getLayout(base);
  auto strides = layout.getGaps().empty() ? std::nullopt : layout.getStrides();
  if (!strides || strides->empty() || strides->back() != 1 ||
      !position.coordinates || !addresses.usesCoordinates(layout, position)) {
    Value index = b.getIndex(getOffset(position, 0));
    return {getFlatBuffer(base), {index}};
  }

  Value &strided = stridedBuffers[base];
  if (!strided) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointAfterValue(base);
    MemRefType type =
        MemRefType::Builder(getMemRefType(base))
            .setLayout(StridedLayoutAttr::get(b.getContext(), 0, *strides));
    strided = memref::ReinterpretCastOp::create(b, base.getLoc(), type, base, 0,
                                                type.getShape(), *strides);
  }
  auto getIndex = [&](AffineExpr coordinate) {
    return b.getIndex(foldAffineExpr(
        coordinate, /*dims=*/0, [](int64_t number) { return Int(number); },
        [&](unsigned symbol) { return b.wrap(emit(position.symbols[symbol])); },
        Int::combine));
  };
  return {strided, llvm::map_to_vector<6>(*position.coordinates, getIndex)};
}

Value AddressEmitter::getFlatBuffer(Value base, int64_t rank) {
  Value &flat = flatBuffers[{base, rank}];
  if (flat)
    return flat;
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointAfterValue(base);
  // A view does not give its buffer's size. No access reads the size, so an
  // unknown one is replaced by an upper bound.
  int64_t capacity = getCapacity(base);
  OpFoldResult size = b.getIndexAttr(capacity);
  if (ShapedType::isDynamic(capacity))
    size = Value(arith::ConstantOp::create(
        b, b.getIndexAttr(int64_t{1} << XorMap::kMaxBits)));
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

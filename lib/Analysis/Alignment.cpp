//===- Alignment.cpp - The alignment that addresses inherit ---------------===//

#include "Analysis/Alignment.h"

#include "IR/MemRefs.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "swz/IR/SwzOps.h"
#include "swz/Layout/BankModel.h"

using llvm::KnownBits;

namespace mlir::swz {

static constexpr unsigned kLowBits = 4;
static_assert(1 << kLowBits == kMaxAccessBytes);

static KnownBits getLowConstant(int64_t number) {
  return KnownBits::makeConstant(APInt(64, number).trunc(kLowBits));
}

/// The low bits of the bytes in `count` elements of `memref`.
static KnownBits toBytes(const KnownBits &count, Value memref) {
  int64_t bytes = getElementBytes(getElementTypeOrSelf(memref));
  return KnownBits::mul(count,
                        bytes ? getLowConstant(bytes) : KnownBits(kLowBits));
}

/// The alignment that an attribute gives to the pointer of `root`, or 1.
static int64_t getPointerAlignment(Value root, const BufferAnalysis &buffers) {
  Attribute stated;
  auto argument = dyn_cast<BlockArgument>(root);
  auto function = dyn_cast<FunctionOpInterface>(getOwner(root));
  if (memref::GlobalOp global = buffers.getGlobal(root))
    stated = global.getAlignmentAttr();
  else if (isa<memref::AllocOp, memref::AllocaOp>(getOwner(root)))
    stated = getOwner(root)->getAttr("alignment");
  else if (argument && function && argument.getOwner()->isEntryBlock() &&
           argument.getArgNumber() < function.getNumArguments())
    stated = function.getArgAttr(argument.getArgNumber(), "llvm.align");
  auto number = dyn_cast_if_present<IntegerAttr>(stated);
  return number && number.getInt() > 0 ? number.getInt() : 1;
}

int64_t AlignmentAnalysis::getStated(Value memref) {
  if (auto assume = memref.getDefiningOp<memref::AssumeAlignmentOp>())
    return llvm::MinAlign(assume.getAlignment(), kMaxAccessBytes);
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (!type || !type.isStrided() || !buffers.getSources(memref).empty() ||
      isa<ViewOp, memref::ViewOp>(getOwner(memref)))
    return 1;
  int64_t bytes = getElementBytes(type.getElementType());
  int64_t pointer = getPointerAlignment(memref, buffers);
  if (type.getElementType().isIntOrIndexOrFloat())
    pointer = std::max(pointer, bytes);
  int64_t offset = type.getStridesAndOffset().second;
  if (ShapedType::isDynamic(offset))
    offset = 1;
  return llvm::MinAlign(
      llvm::MinAlign(pointer, offset * std::max<int64_t>(bytes, 1)),
      kMaxAccessBytes);
}

KnownBits AlignmentAnalysis::getLow(OpFoldResult number) {
  if (std::optional<int64_t> constant = getConstantIntValue(number))
    return getLowConstant(*constant);
  return bits.get(cast<Value>(number)).trunc(kLowBits);
}

void AlignmentAnalysis::crossView(const ViewModel &model, Value source,
                                  LowBits &result) {
  const LowBits &from = known.at(source);
  KnownBits distance = getLowConstant(0);
  for (auto [start, stride] : llvm::zip(model.starts, from.strides))
    distance = KnownBits::add(distance, KnownBits::mul(getLow(start), stride));
  if (model.absoluteOffset)
    distance = KnownBits::sub(getLow(model.absoluteOffset), getLow(source));
  result.address = KnownBits::add(from.address, toBytes(distance, source));

  for (auto [stride, axis] : llvm::zip(result.strides, model.axes)) {
    // A collapsed axis has the stride of one of its dimensions.
    stride = axis.along.empty() ? getLowConstant(1)
                                : from.strides[axis.along.front()];
    for (int64_t dim : axis.along)
      stride = stride.intersectWith(from.strides[dim]);
    for (OpFoldResult factor : axis.step)
      stride = KnownBits::mul(stride, getLow(factor));
  }
}

/// The low bits of `memref`, computed from those of its sources that have been
/// visited so far.
AlignmentAnalysis::LowBits AlignmentAnalysis::compute(Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  LowBits result(memref);
  Operation *op = memref.getDefiningOp();
  if (std::optional<ViewModel> model = describeView(op)) {
    if (known.contains(op->getOperand(0)))
      crossView(*model, op->getOperand(0), result);
  } else if (isa_and_present<ViewOp, memref::CastOp, memref::ReshapeOp>(op)) {
    result.address = lookUp(op->getOperand(0)).address;
  } else if (auto view = dyn_cast_if_present<memref::ViewOp>(op)) {
    KnownBits pool = lookUp(view.getSource()).address;
    result.address = KnownBits::add(pool, getLow(view.getByteShift()));
  } else {
    bool isFirst = true;
    for (OpOperand *source : buffers.getFlow().getSources(memref)) {
      auto from = known.find(source->get());
      if (from == known.end())
        continue;
      if (std::exchange(isFirst, false))
        result = from->second;
      else
        result.intersect(from->second);
    }
  }

  unsigned zeros = llvm::Log2_64(getStated(memref));
  result.address.Zero.setLowBits(zeros);
  result.address.One.clearLowBits(zeros);
  if (!type || !type.isStrided())
    return result;
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  for (auto [stride, fixed] : llvm::zip(result.strides, strides))
    if (ShapedType::isStatic(fixed))
      stride = getLowConstant(fixed);
  if (!type.getLayout().isIdentity())
    return result;
  // A row-major stride is the product of the sizes inside it.
  KnownBits product = getLowConstant(1);
  for (int64_t dim = type.getRank() - 1; dim >= 0; --dim) {
    result.strides[dim] = result.strides[dim].unionWith(product);
    product = KnownBits::mul(product, getLowSize(memref, dim));
  }
  return result;
}

KnownBits AlignmentAnalysis::getLowSize(Value memref, int64_t dim) {
  MemRefType type = getMemRefType(memref);
  if (!type.isDynamicDim(dim))
    return getLowConstant(type.getDimSize(dim));
  // The dynamic sizes are the last operands of these ops.
  Operation *op = memref.getDefiningOp();
  if (!isa_and_present<memref::AllocOp, memref::AllocaOp, memref::ViewOp>(op))
    return {kLowBits};
  return getLow(op->getOperands().take_back(
      type.getNumDynamicDims())[type.getDynamicDimIndex(dim)]);
}

AlignmentAnalysis::LowBits::LowBits(Value memref) : address(kLowBits) {
  if (auto type = dyn_cast<MemRefType>(memref.getType()))
    strides.assign(type.getRank(), KnownBits(kLowBits));
}

bool AlignmentAnalysis::LowBits::intersect(const LowBits &other) {
  LowBits before = *this;
  address = address.intersectWith(other.address);
  for (auto [stride, next] : llvm::zip_equal(strides, other.strides))
    stride = stride.intersectWith(next);
  return address != before.address || strides != before.strides;
}

const AlignmentAnalysis::LowBits &AlignmentAnalysis::lookUp(Value memref) {
  const Buffer &buffer = buffers.getBuffer(memref);
  // Iterate to a fixed point. The first round ignores back edges. Later rounds
  // can only forget bits, so the loop terminates.
  for (bool hasChanged = visited.insert(&buffer).second; hasChanged;) {
    hasChanged = false;
    for (Value value : buffer.values) {
      LowBits next = compute(value);
      auto [entry, isNew] = known.try_emplace(value, next);
      hasChanged |= isNew || entry->second.intersect(next);
    }
  }
  // `memref` has no entry yet if its buffer holds a `memref.view` of itself,
  // and so is still being visited. Assume nothing then.
  return known.try_emplace(memref, memref).first->second;
}

int64_t AlignmentAnalysis::getStride(Value memref, int64_t dim) {
  return getDivisor(toBytes(lookUp(memref).strides[dim], memref));
}

int64_t AlignmentAnalysis::get(Value memref, ValueRange indices) {
  const LowBits &first = lookUp(memref);
  KnownBits distance = getLowConstant(0);
  for (auto [index, stride] : llvm::zip(indices, first.strides))
    distance = KnownBits::add(distance, KnownBits::mul(getLow(index), stride));
  return getDivisor(KnownBits::add(first.address, toBytes(distance, memref)));
}

} // namespace mlir::swz

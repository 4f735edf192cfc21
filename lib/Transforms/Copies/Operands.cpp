//===- Operands.cpp - What is known of a copy's operands ------------------===//

#include "Transforms/Copies/Operands.h"

#include "IR/MemRefs.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "swz/Layout/Failure.h"

#include <numeric>

namespace mlir::swz {

/// The numbers of a copy's patches must fit into 32 bits, with a margin.
static constexpr int64_t kMaxCopyElements = int64_t{1} << 30;

OperandExtent CopyAnalysis::findExtent(Value memref, int64_t dim,
                                       int depthLeft) {
  MemRefType type = getMemRefType(memref);
  auto getStatic = [&](int64_t size) {
    return OperandExtent{getAsIndexOpFoldResult(type.getContext(), size), size,
                         size};
  };
  if (!type.isDynamicDim(dim))
    return getStatic(type.getDimSize(dim));
  OperandExtent extent;
  if (!depthLeft--)
    return extent;

  Operation *op = memref.getDefiningOp();
  std::optional<ViewModel> model = describeView(op);
  if (model) {
    const ViewModel::Axis &axis = model->axes[dim];
    if (!axis.size && axis.along.size() == 1)
      return findExtent(op->getOperand(0), axis.along.front(), depthLeft);
    extent.size = axis.size;
    // An axis is no longer than the dimensions that it runs through, unless a
    // step of 0 repeats an element.
    auto isMoving = [](OpFoldResult step) {
      return getConstantIntValue(step).value_or(0) != 0;
    };
    uint64_t elements = 1;
    for (int64_t inner : axis.along)
      elements = llvm::SaturatingMultiply<uint64_t>(
          elements, findExtent(op->getOperand(0), inner, depthLeft).bound);
    // A buffer of no elements stands for dynamic shared memory.
    if (elements && !axis.along.empty() && llvm::all_of(axis.step, isMoving))
      extent.bound =
          static_cast<int64_t>(std::min<uint64_t>(elements, INT64_MAX));
  } else if (isa_and_present<memref::AllocOp, memref::AllocaOp, memref::ViewOp>(
                 op)) {
    extent.size = op->getOperands().take_back(
        type.getNumDynamicDims())[type.getDynamicDimIndex(dim)];
  } else if (isa_and_present<ViewOp>(op)) {
    return findExtent(op->getOperand(0), dim, depthLeft);
  } else if (auto sources = planner.getBuffers().getFlow().getSources(memref);
             !sources.empty()) {
    extent.bound = extent.divisor = 0;
    for (OpOperand *source : sources) {
      OperandExtent next = findExtent(source->get(), dim, depthLeft / 2);
      extent.bound = std::max(extent.bound, next.bound);
      extent.divisor = std::gcd(extent.divisor, next.divisor);
    }
  }
  if (!extent.size)
    return extent;
  if (std::optional<int64_t> size = getConstantIntValue(extent.size))
    return getStatic(std::max<int64_t>(*size, 0));
  auto size = cast<Value>(extent.size);
  extent.bound = std::clamp<int64_t>(
      ranges.get(size).getSignedMax().getSExtValue(), 0, extent.bound);
  extent.divisor = getDivisor(planner.getBits().get(size));
  return extent;
}

static std::optional<int64_t> getStaticSize(const OperandExtent &extent) {
  return extent.size ? getConstantIntValue(extent.size) : std::nullopt;
}

/// What two extents that must be equal say together.
static OperandExtent combineExtents(const OperandExtent &a,
                                    const OperandExtent &b) {
  if (getStaticSize(a) || getStaticSize(b))
    return getStaticSize(a) ? a : b;
  return {a.size ? a.size : b.size, std::min(a.bound, b.bound),
          std::max(a.divisor, b.divisor)};
}

/// Groups the dimensions that follow each other in both operands.
static SmallVector<Coordinates, 4> groupDimensions(const CopyOperands &copy) {
  ArrayRef<OperandExtent> from = copy.extents[kSource],
                          to = copy.extents[kTarget];
  auto isWhole = [&](int64_t dim) {
    return getStaticSize(from[dim]) == to[dim].bound &&
           getStaticSize(to[dim]) == to[dim].bound;
  };
  auto follows = [&](int64_t outer, int64_t inner) {
    return isWhole(inner) && llvm::all_of(llvm::seq(2), [&](size_t side) {
             MemRefType type = getMemRefType(copy.get(side));
             SmallVector<int64_t> strides = type.getStridesAndOffset().first;
             return !type.isDynamicDim(inner) && strides[inner] > 0 &&
                    strides[outer] == strides[inner] * type.getDimSize(inner);
           });
  };
  SmallVector<Coordinates, 4> groups;
  for (int64_t dim : llvm::seq<int64_t>(to.size()))
    if (to[dim].bound > 1 || !isWhole(dim))
      groups.push_back({dim});
  for (size_t inner = groups.size(); inner--;) {
    auto *outer = llvm::find_if(groups, [&](const Coordinates &group) {
      return follows(group.back(), groups[inner].front());
    });
    if (outer == groups.end())
      continue;
    llvm::append_range(*outer, groups[inner]);
    groups.erase(groups.begin() + inner);
  }
  // A copy of one element still gets a dimension.
  if (groups.empty())
    groups.emplace_back();
  return groups;
}

/// Whether `dim` of `memref` views the last dimension of its buffer.
static bool viewsLastDimension(Value memref, int64_t dim) {
  while (std::optional<ViewModel> model =
             describeView(memref.getDefiningOp())) {
    if (model->axes[dim].along.empty())
      break;
    dim = model->axes[dim].along.back();
    memref = memref.getDefiningOp()->getOperand(0);
  }
  return dim + 1 == getMemRefType(memref).getRank();
}

void CopyAnalysis::describeSide(CopyOperands &copy, size_t side) {
  Value memref = copy.get(side);
  MemRefType type = getMemRefType(memref);
  CopySide &proved = copy.proved.sides[side], &hoped = copy.hoped.sides[side];
  proved.isShared = isShared(type);
  proved.layout = &planner.getLayout(memref);

  int64_t bytes = copy.proved.elementBytes;
  bool hasVectors =
      packsLikeMemory(type.getElementType()) && bytes <= kMaxAccessBytes;
  int64_t widest =
      hasVectors ? std::min(kMaxAccessBytes / bytes, proved.layout->getChunk())
                 : 1;
  auto toWidth = [&](int64_t alignment) {
    return std::clamp<int64_t>(alignment / bytes, 1, widest);
  };
  auto promised = static_cast<int64_t>(
      proved.isShared ? 1 : copy.op.getAlignment().value_or(1));
  llvm::KnownBits offset = planner.getBits().get(memref);
  int64_t offsetWidth = std::min(getDivisor(offset), widest);
  proved.maxWidth = toWidth(std::max(promised, alignments.get(memref)));
  if (proved.isShared) {
    // Shared allocations will be aligned as their accesses need.
    int64_t base = toWidth(planner.getBaseAlignment(memref).guaranteed);
    proved.maxWidth = std::max(proved.maxWidth, std::min(base, offsetWidth));
  }
  if (!proved.layout->isIdentity())
    proved.maxWidth = std::min(proved.maxWidth, offsetWidth);
  proved.start = static_cast<int64_t>(
      offset.One.getLoBits(kAnyAlignmentBits).getZExtValue());
  if (!proved.isShared && offsetWidth < widest)
    proved.start |= offsetWidth;

  // A test is worth making unless the offset is known to be misaligned.
  bool canHope = !proved.isShared && proved.layout->isIdentity();
  hoped = proved;
  if (canHope) {
    hoped.start = static_cast<int64_t>(offset.One.getLoBits(8).getZExtValue());
    hoped.maxWidth =
        std::max<int64_t>(proved.maxWidth, llvm::MinAlign(hoped.start, widest));
  }

  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  for (const Coordinates &group : copy.groups) {
    int64_t dim = group.empty() ? 0 : group.back();
    int64_t stride = group.empty() ? 1 : strides[dim];
    proved.isContiguous |= stride == 1 && hasVectors && !group.empty();
    if (ShapedType::isStatic(stride) && stride < 0)
      proved.reversed.push_back(static_cast<int64_t>(proved.strides.size()));
    proved.strides.push_back(ShapedType::isStatic(stride) ? std::abs(stride)
                                                          : 0);
    hoped.strides.push_back(proved.strides.back());
    if (ShapedType::isStatic(stride))
      continue;
    int64_t sample = (type.getRank() - dim) * kMaxCopyElements;
    int64_t known =
        toWidth(std::max(promised, alignments.getStride(memref, dim)));
    proved.strides.back() = sample + (known < widest ? known : 0);
    hoped.strides.back() = canHope ? sample : proved.strides.back();
    if (!llvm::is_contained(strides, 1) && known == 1 &&
        !llvm::is_contained(proved.strides, 1) &&
        viewsLastDimension(memref, dim)) {
      proved.strides.back() = hoped.strides.back() = 1;
      hoped.isContiguous = canHope && hasVectors;
    }
  }
  hoped.isContiguous |= proved.isContiguous;
  hoped.reversed = proved.reversed;

  for (auto [group, whole] : llvm::zip(copy.groups, copy.proved.extents)) {
    proved.divisors.push_back(0);
    hoped.divisors.push_back(0);
    if (group.empty())
      continue;
    const OperandExtent &extent = copy.extents[side][group.front()];
    int64_t bound = copy.extents[kTarget][group.front()].bound;
    if (getStaticSize(extent) >= bound)
      continue;
    proved.divisors.back() = std::gcd(extent.divisor, bound) * (whole / bound);
    hoped.divisors.back() =
        getStaticSize(extent) ? proved.divisors.back() : whole;
  }
}

llvm::Expected<CopyOperands> CopyAnalysis::describe(CopyOp op,
                                                    const CopyProblem &base) {
  CopyOperands copy{op};
  auto &[from, to] = copy.extents;
  uint64_t elements = 1;
  for (int64_t dim = 0; dim < op.getSource().getType().getRank(); ++dim) {
    from.push_back(findExtent(op.getSource(), dim));
    to.push_back(findExtent(op.getTarget(), dim));
    std::optional<int64_t> read = getStaticSize(from.back()),
                           written = getStaticSize(to.back());
    if (read && written && (op.getFill() ? read > written : read != written))
      return fail("this copies {0} elements to {1} in dimension {2}", *read,
                  *written, dim);
    if (!op.getFill())
      from.back() = to.back() = combineExtents(from.back(), to.back());
    if (to.back().bound > kMaxCopyElements)
      return fail("found no static bound for dimension {0} of this copy; tile "
                  "it, or bound the extent with affine.min or arith.minsi",
                  dim);
    elements = llvm::SaturatingMultiply<uint64_t>(elements, to.back().bound);
  }
  if (elements > kMaxCopyElements)
    return fail("this copy may have more than {0} elements; tile it",
                kMaxCopyElements);

  CopyProblem &problem = copy.proved = base;
  if (!elements) {
    problem.extents = {0};
    return copy;
  }
  for (auto [dim, stride] :
       llvm::enumerate(op.getTarget().getType().getStridesAndOffset().first))
    if (!stride && getStaticSize(to[dim]) > 1)
      return fail("the target has the stride 0 in dimension {0}, so threads "
                  "would race to write each element",
                  dim);
  copy.groups = groupDimensions(copy);
  for (const Coordinates &group : copy.groups) {
    problem.extents.push_back(1);
    for (int64_t dim : group)
      problem.extents.back() *= to[dim].bound;
  }
  Type element = op.getSource().getType().getElementType();
  int64_t bytes = problem.elementBytes =
      std::max<int64_t>(getElementBytes(element), 1);
  if (Value fill = op.getFill()) {
    problem.fills = true;
    problem.fillsZero =
        matchPattern(fill, m_PosZeroFloat()) || matchPattern(fill, m_Zero());
  }
  bool readsShared = isShared(op.getSource().getType()),
       writesShared = isShared(op.getTarget().getType());
  bool viewsShared =
      llvm::any_of(planner.getBuffers().getBuffer(op.getSource()).roots,
                   [](Value root) { return isShared(root.getType()); });
  problem.allowsAsync &=
      !viewsShared && !readsShared && writesShared && element.isIntOrFloat();
  problem.allowsLdMatrix &= readsShared && (bytes == 2 || bytes == 4);
  problem.allowsStMatrix &= writesShared && bytes == 2;

  copy.hoped = problem;
  for (size_t side : {kSource, kTarget})
    describeSide(copy, side);
  return copy;
}

} // namespace mlir::swz

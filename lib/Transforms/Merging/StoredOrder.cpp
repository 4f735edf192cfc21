//===- StoredOrder.cpp - Buffers with their dimensions as stored ----------===//
//
// A vector access runs along a memref's last dimension, and the analyses look
// for neighbours there. So a buffer whose encoding has another order is first
// given the type of its transpose, under which the same bytes are row-major:
//
//     %tile : memref<8x32xf32, order = [0, 1]>
//     load %tile[%r, %c]
//  =>
//     %tile : memref<32x8xf32, order = [1, 0]>
//     load %tile[%c, %r]
//
// Each access goes straight to the transposed buffer. A column that may be past
// its row first carries into the row number: `%tile[%c % 32, %r + %c / 32]`.
// Views are kept for their offsets and strides, which stay the logical ones. A
// `swz.copy` gets a new view of the same elements in the transposed buffer.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Arithmetic/Affine.h"
#include "Analysis/Assertions.h"
#include "IR/MemRefs.h"
#include "Transforms/Merging/MergeAnalysis.h"
#include "Transforms/Merging/StoredUses.h"
#include "Transforms/Pieces.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "swz/IR/EncodingGuard.h"
#include "swz/IR/SwzOps.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "swz-merge-accesses"

namespace mlir::swz {

SmallVector<int64_t, 4> getStoredDimensions(const Layout &layout) {
  const std::optional<SharedParams> &params = layout.getSharedParams();
  if (!params || params->order == getRowMajorOrder(params->order.size()))
    return {};
  return llvm::to_vector<4>(llvm::reverse(params->order));
}

namespace {

/// An access, and what is known of its indices in the logical shape.
struct LogicalAccess {
  OpOperand *use;
  AccessPlan plan;
  /// Whether the index of each dimension is proved to be inside it.
  SmallVector<bool, 4> isInside;
};

/// Transposes one buffer. The constructor asks the analyses, and `apply`
/// changes the IR.
class Transposer {
public:
  Transposer(const Buffer &buffer, AccessPlanner &planner, IntRewriter &b,
             bool assertsFacts);
  void apply();

private:
  MemRefType getStoredType(Value memref) const;
  Value getStoredBuffer(Value base);
  Int build(AffineExpr expr, const Position &position);
  SmallVector<Int> buildIndices(const LogicalAccess &access, int64_t element);
  Int buildValidity(const LogicalAccess &access, const Access &described,
                    const Int &offset);
  void rewrite(const LogicalAccess &access);
  void rewriteCopy(OpOperand &use);
  void retype(Value value);

  const Buffer &buffer;
  AccessPlanner &planner;
  IntRewriter &b;
  bool assertsFacts;
  /// The logical shape, and the encoded values, which all have that shape.
  ArrayRef<int64_t> shape;
  SmallVector<Value> encoded;
  SmallVector<int64_t, 4> dimensions;
  MemRefLayoutAttrInterface storedEncoding;
  std::vector<LogicalAccess> accesses;
  SmallVector<OpOperand *> copies;
  DenseMap<Value, Value> storedBuffers;
  /// The new views, whose indices are in stored order already.
  DenseSet<Operation *> storedViews;
  DenseMap<Value, memref::ExtractStridedMetadataOp> metadata;
};

} // namespace

Transposer::Transposer(const Buffer &buffer, AccessPlanner &planner,
                       IntRewriter &b, bool assertsFacts)
    : buffer(buffer), planner(planner), b(b), assertsFacts(assertsFacts),
      shape(getMemRefType(buffer.roots.front()).getShape()) {
  const Layout &layout = planner.getLayout(buffer.roots.front());
  dimensions = getStoredDimensions(layout);
  SharedParams params = *layout.getSharedParams();
  params.order = getRowMajorOrder(shape.size());
  Layout stored =
      llvm::cantFail(Layout::get(applyPermutation(shape, dimensions), params));
  if (!layout.getGaps().empty())
    stored = llvm::cantFail(stored.withGaps(layout.getGaps()));
  storedEncoding = getEncodingAttr(b.getContext(), stored);

  llvm::copy_if(buffer.values, std::back_inserter(encoded),
                [](Value value) { return hasEncoding(value.getType()); });
  for (OpOperand *use : buffer.uses) {
    if (isa<CopyOp>(use->getOwner()))
      copies.push_back(use);
    std::optional<Access> described = describeAccess(*use);
    if (!described)
      continue;
    LogicalAccess access{use, planner.plan(*use, *described)};
    Position &position = access.plan.position;
    access.isInside.resize(shape.size());
    // The indices in a view that came through control flow are not the
    // buffer's.
    if (!hasEncoding(position.base.getType()))
      position.coordinates.reset();
    for (size_t dim = 0; position.coordinates && dim < shape.size(); ++dim) {
      int64_t reach = dim + 1 == shape.size() ? access.plan.reach : 0;
      access.isInside[dim] =
          planner.getRanges().isInside((*position.coordinates)[dim], position,
                                       use->getOwner(), shape[dim] - reach);
    }
    accesses.push_back(std::move(access));
  }
}

MemRefType Transposer::getStoredType(Value memref) const {
  MemRefType type = getMemRefType(memref);
  return MemRefType::get(applyPermutation(shape, dimensions),
                         type.getElementType(), storedEncoding,
                         type.getMemorySpace());
}

/// Views the whole buffer behind `source` as `type`, whose strides are
/// row-major.
static Value reinterpretWhole(OpBuilder &b, Value source, MemRefType type) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointAfterValue(source);
  return memref::ReinterpretCastOp::create(b, source.getLoc(), type, source, 0,
                                           type.getShape(),
                                           computeStrides(type.getShape()));
}

Value Transposer::getStoredBuffer(Value base) {
  if (hasEncoding(base.getType()))
    return base;
  Value &stored = storedBuffers[base];
  if (!stored)
    stored = reinterpretWhole(b, base, getStoredType(base));
  return stored;
}

Int Transposer::build(AffineExpr expr, const Position &position) {
  auto getSymbol = [&](unsigned number) {
    auto [kind, value, dim] = position.symbols[number];
    if (kind == Symbol::Kind::Index)
      return b.wrap(value);
    memref::ExtractStridedMetadataOp &op = metadata[value];
    if (!op) {
      OpBuilder::InsertionGuard guard(b);
      b.setInsertionPointAfterValue(value);
      op = memref::ExtractStridedMetadataOp::create(b, value);
    }
    return b.wrap(kind == Symbol::Kind::Offset ? Value(op.getOffset())
                                               : op.getStrides()[dim]);
  };
  return foldAffineExpr(
      expr, /*dims=*/0, [](int64_t number) { return Int(number); }, getSymbol,
      Int::combine);
}

/// The logical indices of the element that lies `element` past the start of
/// `access`. If that is in the buffer, each index is inside its dimension.
SmallVector<Int> Transposer::buildIndices(const LogicalAccess &access,
                                          int64_t element) {
  const Position &position = access.plan.position;
  // An index may be negative, so its carry rounds down, which is cheap only for
  // a power of two. The logical offset is never negative.
  bool carries = llvm::is_contained(llvm::drop_begin(access.isInside), false);
  bool usesCoordinates =
      position.coordinates &&
      (!carries || llvm::all_of(shape.drop_front(), llvm::isPowerOf2_64));
  SmallVector<Int> indices(shape.size());
  if (usesCoordinates)
    for (auto [index, expr] : llvm::zip(indices, *position.coordinates))
      index = build(expr, position);
  else
    indices.back() = build(position.offset, position);
  indices.back() = indices.back() + element;

  Int carry = 0;
  for (size_t dim = shape.size() - 1; dim > 0; --dim) {
    if (usesCoordinates && access.isInside[dim] && carry.is(0))
      continue;
    Int index = indices[dim] + carry;
    if (llvm::isPowerOf2_64(shape[dim])) {
      carry = b.wrap(b.createOrFold<arith::ShRSIOp>(
          b.getIndex(index), b.getIndex(llvm::Log2_64(shape[dim]))));
      indices[dim] = index & (shape[dim] - 1);
    } else {
      index = index.to(b.getI32Type());
      carry = (index / shape[dim]).to(b.getIndexType());
      indices[dim] = (index % shape[dim]).to(b.getIndexType());
    }
  }
  indices.front() = indices.front() + carry;
  return indices;
}

/// Whether the indices of `access`, at the logical `offset`, are too small to
/// overflow, and as aligned as the op says.
Int Transposer::buildValidity(const LogicalAccess &access,
                              const Access &described, const Int &offset) {
  Int isValid = 1;
  for (Value index : described.indices.getAsOperandRange())
    isValid = both(isValid, isWithin(b.wrap(index), -INT32_MAX, INT32_MAX));
  int64_t bytes =
      getElementBytes(getMemRefType(access.use->get()).getElementType());
  int64_t promised =
      std::min(described.alignment,
               planner.getBaseAlignment(access.plan.position.base).assumed);
  if (promised > bytes)
    isValid = both(isValid, equal(offset * bytes % promised, 0));
  return isValid;
}

void Transposer::rewrite(const LogicalAccess &access) {
  OpOperand &use = *access.use;
  Operation *op = use.getOwner();
  Access described = *describeAccess(use);
  b.moveTo(op);
  bool isInBuffer = !mayIgnoreAddress(op, described);
  int64_t size = computeProduct(shape);
  Int offset, isValid;
  if (assertsFacts) {
    offset =
        buildLogicalOffset(b, use.get(), described.indices.getAsOperandRange());
    isValid = buildValidity(access, described, offset);
    if (isInBuffer)
      assertAssumed(
          b, both(isValid, isWithin(offset, 0, size - described.elements + 1)),
          "this access is inside its buffer, and as aligned as it says");
  }

  auto getStart = [&](const Piece &piece) -> IndexedMemRef {
    SmallVector<Int> indices = buildIndices(access, piece.first);
    if (assertsFacts) {
      Int sum = 0, areInside = 1;
      for (auto [index, extent] : llvm::zip(indices, shape)) {
        sum = sum * extent + index;
        areInside = both(areInside, isWithin(index, 0, extent));
      }
      assertDerived(
          b, both(isValid, isWithin(offset, -piece.first, size - piece.first)),
          both(areInside, equal(sum, offset + piece.first)),
          "these indices name the same element, and are inside their "
          "dimensions");
    }
    SmallVector<Value> values = b.getIndices(indices);
    // The first index is in range because the access is in its buffer. That no
    // longer shows once it is an inner index, so it is stated.
    if (isInBuffer && dimensions.front() != 0 && !indices[0].getConstant() &&
        llvm::is_contained(access.isInside, false))
      values[0] = affine::AffineLinearizeIndexOp::create(
          b, ValueRange(values[0]), shape.take_front(), /*disjoint=*/true);
    return {getStoredBuffer(access.plan.position.base),
            applyPermutation(values, dimensions)};
  };
  ArrayRef<Piece> pieces = access.plan.pieces;
  if (pieces.size() > 1)
    splitAccess(b, op, described, pieces, getStart);
  else
    redirectAccess(b.rewriter, use, described, pieces[0], getStart(pieces[0]));
}

void Transposer::rewriteCopy(OpOperand &use) {
  b.moveTo(use.getOwner());
  Position position = locate(use.get());
  SmallVector<OpFoldResult> starts;
  for (AffineExpr start : *position.coordinates)
    starts.push_back(getAsOpFoldResult(b.getIndex(build(start, position))));
  auto [subview, view] = buildStoredSlice(
      b, use.get(), starts, getStoredType(position.base), dimensions);
  storedViews.insert(subview);
  b.rewriter.modifyOpInPlace(use.getOwner(),
                             [&, view = view] { use.set(view); });
}

void Transposer::retype(Value value) {
  MemRefType logical = getMemRefType(value), stored = getStoredType(value);
  Operation *owner = getOwner(value);
  b.rewriter.modifyOpInPlace(owner, [&] { value.setType(stored); });
  if (memref::GlobalOp global = planner.getBuffers().getGlobal(value))
    b.rewriter.modifyOpInPlace(global, [&] { global.setType(stored); });
  if (auto view = dyn_cast<ViewOp>(owner); view && !getExtraElements(stored)) {
    Value source = reinterpretWhole(b, view.getSource(), dropEncoding(stored));
    b.rewriter.modifyOpInPlace(view, [&] { view->setOperand(0, source); });
  }
  // Of the ops that pass a value on, only a function repeats its type.
  auto function = value.getParentRegion()->getParentOfType<func::FuncOp>();
  if (function) {
    FunctionType type = function.getFunctionType();
    for (auto exit : function.getOps<func::ReturnOp>())
      type = type.clone(function.getBody().getArgumentTypes(),
                        exit.getOperandTypes());
    b.rewriter.modifyOpInPlace(function, [&] {
      function.setType(
          type.clone(function.getBody().getArgumentTypes(), type.getResults()));
    });
  }

  SmallVector<OpOperand *> needShape;
  for (OpOperand &use : value.getUses())
    if (Operation *user = use.getOwner();
        isa<memref::DimOp>(user) ||
        (isView(user) && !keepsEncoding(user) && !storedViews.contains(user)))
      needShape.push_back(&use);
  if (needShape.empty())
    return;
  Value alias = reinterpretWhole(
      b, value,
      MemRefType::Builder(logical).setLayout(
          StridedLayoutAttr::get(b.getContext(), 0, computeStrides(shape))));
  for (OpOperand *use : needShape)
    b.rewriter.modifyOpInPlace(use->getOwner(), [&] { use->set(alias); });
}

void Transposer::apply() {
  LDBG() << "transposing the buffer at " << buffer.roots.front().getLoc()
         << " to " << getStoredType(buffer.roots.front());
  for (const LogicalAccess &access : accesses)
    rewrite(access);
  for (OpOperand *use : copies)
    rewriteCopy(*use);
  for (Value value : encoded)
    retype(value);
}

void transposeToStoredOrder(RewriterBase &rewriter, Operation *top,
                            bool assertsFacts) {
  AccessPlanner planner(top);
  IntRewriter b(rewriter);
  std::vector<Transposer> transposers;
  for (const Buffer &buffer : planner.getBuffers().getBuffers()) {
    Value root = buffer.roots.front();
    if (!hasEncoding(root.getType()) || !isShared(root.getType()) ||
        getStoredDimensions(planner.getLayout(root)).empty())
      continue;
    if (StringRef obstacle = findObstacleToTransposing(buffer, planner);
        !obstacle.empty())
      LDBG() << "not transposing the buffer at " << root.getLoc() << ": "
             << obstacle;
    else
      transposers.emplace_back(buffer, planner, b, assertsFacts);
  }
  if (transposers.empty())
    return;
  LayoutChange change(top);
  for (Transposer &transposer : transposers)
    transposer.apply();
}

} // namespace mlir::swz

#undef DEBUG_TYPE

//===- Records.cpp - Several buffers as one array of records --------------===//

#include "AutoLayout/Records.h"

#include "Analysis/AccessPlanner.h"
#include "Analysis/Arithmetic/Int.h"
#include "IR/MemRefs.h"
#include "Transforms/Attributions.h"
#include "Transforms/Expansion/Expand.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::swz {

int64_t RecordArray::countFields(Value root) const {
  return llvm::product_of(
      getMemRefType(root).getShape().drop_front(shape.size()));
}

bool canBeField(Value root) {
  Type element = getMemRefType(root).getElementType();
  if (!element.isIntOrFloat() || !packsLikeMemory(element) ||
      !(isAttribution(root) ||
        isa_and_present<memref::AllocOp, memref::AllocaOp>(
            root.getDefiningOp())))
    return false;
  return llvm::all_of(root.getUses(), [](OpOperand &use) {
    Operation *op = use.getOwner();
    bool isPlain =
        isa<memref::LoadOp, memref::StoreOp, affine::AffineLoadOp,
            affine::AffineStoreOp>(op) ||
        (isa<vector::LoadOp, vector::StoreOp>(op) && describeAccess(use));
    return isPlain && op->getDiscardableAttrDictionary().empty();
  });
}

/// The indices in the records of the element `distance` past `indices` in a
/// buffer whose `fields` fields start at field `first`.
static SmallVector<Value> getRecordIndices(IntRewriter &b,
                                           SmallVector<Value> indices,
                                           size_t rank, int64_t distance,
                                           int64_t first, int64_t fields) {
  // An index past the last field means a later record.
  Value last = indices[rank - 1];
  AffineExpr record = b.getAffineDimExpr(0),
             field = b.getAffineConstantExpr(distance);
  SmallVector<Value> operands = {last};
  if (indices.size() > rank) {
    if (std::optional<int64_t> constant = getConstantIntValue(indices.back())) {
      field = field + *constant;
    } else {
      field = field + b.getAffineDimExpr(1);
      operands.push_back(indices.back());
    }
    indices.pop_back();
  }
  auto apply = [&](AffineExpr expr) {
    return b.createOrFold<affine::AffineApplyOp>(
        AffineMap::get(operands.size(), 0, expr), operands);
  };
  indices.back() = apply(record + field.floorDiv(fields));
  indices.push_back(apply(field % fields + first));
  return indices;
}

/// Replaces the access `use` by accesses to single elements of `records`.
static void moveAccess(IntRewriter &b, OpOperand &use, Value records,
                       int64_t first, int64_t fields) {
  Operation *op = use.getOwner();
  Access access = *describeAccess(use);
  SmallVector<Value> indices(access.indices.getAsOperandRange());
  bool isLoad = access.kind == AccessKind::Load;
  Type own = getMemRefType(use.get()).getElementType();
  Type stored = getMemRefType(records).getElementType();
  auto type = dyn_cast<VectorType>(isLoad ? op->getResultTypes()[0]
                                          : op->getOperandTypes()[0]);
  auto convert = [&](Value value, Type to) {
    return value.getType() == to
               ? value
               : arith::BitcastOp::create(b, to, value).getResult();
  };

  b.moveTo(op);
  SmallVector<Value> loaded;
  for (int64_t element = 0; element < access.elements; ++element) {
    SmallVector<Value> at =
        getRecordIndices(b, indices, getMemRefType(records).getRank() - 1,
                         element, first, fields);
    if (isLoad) {
      loaded.push_back(convert(memref::LoadOp::create(b, records, at), own));
      continue;
    }
    Value value = op->getOperand(0);
    if (type)
      value = vector::ExtractOp::create(
          b, value, SmallVector<int64_t>(type.getRank(), element));
    memref::StoreOp::create(b, convert(value, stored), records, at);
  }
  if (isLoad && type)
    loaded = {vector::FromElementsOp::create(b, type, loaded)};
  b.rewriter.replaceOp(op, loaded);
}

Value makeRecords(RewriterBase &rewriter, const RecordArray &records,
                  ArrayRef<StringRef> names) {
  Value leader = records.roots.front();
  Block *block = leader.getParentBlock();
  expandCompoundOps(rewriter, block->getParentOp(), [&](OpOperand &use) {
    return llvm::is_contained(records.roots, use.get());
  });
  SmallVector<int64_t> shape = records.shape;
  shape.push_back(0);
  for (Value root : records.roots)
    shape.back() += records.countFields(root);
  Location loc = leader.getLoc();
  if (auto named = dyn_cast<NameLoc>(loc))
    loc = named.getChildLoc();
  if (!llvm::is_contained(names, ""))
    loc = NameLoc::get(rewriter.getStringAttr(llvm::join(names, "_")), loc);
  MemRefType type = MemRefType::Builder(getMemRefType(leader)).setShape(shape);
  // The accesses go to a stand-in, until the first buffer has none left.
  rewriter.setInsertionPointToStart(block);
  Value all = memref::AllocOp::create(rewriter, loc, type);

  IntRewriter b(rewriter);
  int64_t first = 0;
  for (Value root : records.roots) {
    int64_t fields = records.countFields(root);
    while (!root.use_empty())
      moveAccess(b, *root.use_begin(), all, first, fields);
    first += fields;
    if (root == leader)
      continue;
    if (Operation *op = root.getDefiningOp())
      rewriter.eraseOp(op);
    else
      eraseAttribution(rewriter, cast<BlockArgument>(root));
  }
  rewriter.modifyOpInPlace(getOwner(leader), [&] {
    leader.setType(type);
    leader.setLoc(loc);
  });
  if (Operation *op = leader.getDefiningOp())
    rewriter.moveOpBefore(op, block, block->begin());
  rewriter.replaceOp(all.getDefiningOp(), leader);
  return leader;
}

} // namespace mlir::swz

//===- SwzOps.cpp - The swz ops -------------------------------------------===//

#include "swz/IR/SwzOps.h"

#include "IR/MemRefs.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::swz;

#define GET_OP_CLASSES
#include "swz/IR/SwzOps.cpp.inc"

LogicalResult ViewOp::verify() {
  MemRefType source = getSource().getType();
  MemRefType result = getResult().getType();
  if (!hasEncoding(result))
    return emitOpError("needs a result type with an encoding");
  if (!source.getLayout().isIdentity())
    return emitOpError("needs a source with no layout, but has ") << source;
  if (int64_t extra = getExtraElements(result)) {
    int64_t capacity = result.getNumElements() + extra;
    if (source.hasStaticShape() && countElements(source) >= capacity &&
        getFlatType(source, capacity) == getFlatType(result, capacity))
      return success();
    return emitOpError(
               "needs space for the gaps of its encoding: a source such "
               "as ")
           << getFlatType(result, capacity) << ", but has " << source;
  }
  if (source != dropEncoding(result))
    return emitOpError("must keep the shape, element type and memory space of ")
           << source << "; change those with memref.view first";
  return success();
}

LogicalResult AllocTensorOp::verify() {
  MemRefType buffer = getBuffer();
  if (!hasEncoding(buffer))
    return emitOpError("needs a buffer type with an encoding");
  if (buffer.getShape() != getType().getShape() ||
      buffer.getElementType() != getType().getElementType())
    return emitOpError("needs a buffer with the shape and element type of ")
           << getType();
  if (getSizes().size() != buffer.getNumDynamicDims())
    return emitOpError("needs an operand for each of its ")
           << buffer.getNumDynamicDims() << " dynamic extents";
  return success();
}

LogicalResult CopyOp::verify() {
  MemRefType source = getSource().getType(), target = getTarget().getType();
  if (source.getElementType() != target.getElementType() ||
      source.getRank() != target.getRank())
    return emitOpError("needs one rank and element type, but copies ")
           << source << " to " << target;
  for (MemRefType type : {source, target})
    if (!isGlobalOrShared(type))
      return emitOpError("needs views of global or shared memory, but has ")
             << type;
  if (getAsync() && (isShared(source) || !isShared(target)))
    return emitOpError("can be async only from global to shared memory");
  for (auto [dim, from, to] :
       llvm::enumerate(source.getShape(), target.getShape())) {
    if (ShapedType::isDynamic(from) || ShapedType::isDynamic(to) ||
        from == to || (from < to && getFill()))
      continue;
    return emitOpError("copies ")
           << from << " elements to " << to << " in dimension " << dim
           << (from < to ? "; give a fill value, or" : ";")
           << " take a subview of the larger side";
  }
  return success();
}

static LogicalResult verifyTile(Operation *op, MemRefType tile) {
  if (!isShared(tile))
    return op->emitOpError("needs a tile in workgroup memory");
  if (tile.getRank() < 1 || !tile.isStrided() || !tile.isLastDimUnitStride())
    return op->emitOpError("needs a tile whose last dimension has stride 1");
  return success();
}

LogicalResult StMatrixOp::verify() {
  MemRefType tile = getTile().getType();
  VectorType value = getValue().getType();
  Type element = value.getElementType();
  if (static_cast<int64_t>(getIndices().size()) != tile.getRank())
    return emitOpError("needs ") << tile.getRank() << " indices";
  if (element != tile.getElementType() || !element.isIntOrFloat() ||
      element.getIntOrFloatBitWidth() != 16 || value.getDimSize(1) != 2 ||
      !llvm::is_contained({1, 2, 4}, value.getDimSize(0)))
    return emitOpError("stores a 1x2, 2x2 or 4x2 vector of the tile's 16-bit "
                       "element type, but has ")
           << value;
  return verifyTile(*this, tile);
}

template <typename OpT>
static LogicalResult verifyTmaCopy(OpT op) {
  MemRefType tile = op.getTile().getType();
  MemRefType box = op.getMap().getType().getTensor();
  if (failed(verifyTile(op, tile)))
    return failure();
  if (static_cast<int64_t>(op.getCoordinates().size()) != box.getRank())
    return op.emitOpError("needs ") << box.getRank() << " coordinates";
  if (!tile.hasStaticShape() || !box.hasStaticShape() ||
      box.getNumElements() == 0 || tile.getRank() != box.getRank() ||
      tile.getElementType() != box.getElementType() ||
      tile.getShape().drop_back() != box.getShape().drop_back() ||
      tile.getShape().back() % box.getShape().back())
    return op.emitOpError("needs a tile made of whole boxes side by side, but "
                          "the tile is ")
           << tile << " and the descriptor's box is " << box;
  return success();
}

LogicalResult TmaLoadOp::verify() { return verifyTmaCopy(*this); }

LogicalResult TmaStoreOp::verify() { return verifyTmaCopy(*this); }

bool WgmmaDescriptorOp::isOperand(int64_t lines, int64_t length) {
  int64_t bytes = getElementBytes(getTile().getType().getElementType());
  return getTransposed() ? bytes == 2 && lines == 16 && length % 8 == 0
                         : length * bytes == 32 && lines % 8 == 0;
}

LogicalResult WgmmaDescriptorOp::verify() {
  MemRefType tile = getTile().getType();
  if (failed(verifyTile(*this, tile)))
    return failure();
  int64_t bytes = getElementBytes(tile.getElementType());
  if (!tile.hasStaticShape() || bytes < 1 || bytes > 4)
    return emitOpError("needs a static slice of 1-, 2- or 4-byte elements");
  int64_t rows = tile.getDimSize(0), columns = tile.getDimSize(1);
  // Accept either orientation. Only swz-lower can see whether the tile is
  // column-major.
  if (!isOperand(rows, columns) && !isOperand(columns, rows))
    return emitOpError("needs a slice of 8n rows by 32 bytes or, if "
                       "transposed, of 16 rows by 8n 16-bit elements, but has ")
           << tile;
  return success();
}

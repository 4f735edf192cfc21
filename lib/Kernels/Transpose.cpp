//===- Transpose.cpp - What the transpose kernels share -------------------===//

#include "IR/MemRefs.h"
#include "Kernels/Transposes.h"
#include "Layout/Failure.h"
#include "Layout/Notation.h"

namespace mlir::swz {

TransposeShape::TransposeShape(TransposeOptions options)
    : TransposeOptions(std::move(options)), matrices(batch.value_or(1)),
      elementBytes(getElementBytes(elementType)),
      chunk(kMaxAccessBytes / elementBytes),
      sector(kSectorBytes / elementBytes) {}

TileGrid TileGrid::cover(const TransposeShape &shape) {
  return {shape.matrices, ceilDiv(shape.rows, shape.tileRows),
          ceilDiv(shape.cols, shape.tileCols), shape.bandHeight};
}

llvm::Error TileGrid::verify() const {
  if (llvm::isInt<32>(size()))
    return llvm::Error::success();
  return fail("this needs {0} blocks, but a grid has at most 2^31 - 1; use a "
              "larger tile",
              size());
}

TileGrid::Tile TileGrid::locate(const Int &block) const {
  Int matrix = matrices > 1 ? block / (rows * cols) : 0;
  Int tile = matrices > 1 ? block % (rows * cols) : block;
  if (rows == 1 || cols == 1)
    return {matrix, rows > 1 ? tile : 0, cols > 1 ? tile : 0};
  if (bandHeight == 1)
    return {matrix, tile / cols, tile % cols};
  if (bandHeight >= rows)
    return {matrix, tile % rows, tile / rows};
  Int top = tile / (bandHeight * cols) * bandHeight;
  Int inBand = tile % (bandHeight * cols);
  Int height = rows % bandHeight ? min(rows - top, bandHeight) : bandHeight;
  Int row = top + inBand % height;
  return {matrix, row, inBand / height};
}

llvm::Expected<std::optional<Encoding>>
chooseEncoding(const TransposeShape &shape, ArrayRef<int64_t> tile,
               std::optional<Encoding> fallback) {
  constexpr int64_t kMaxSharedBytes = int64_t{227} * 1024;
  int64_t bytes = ShapedType::getNumElements(tile) * shape.elementBytes;
  if (bytes > kMaxSharedBytes)
    return fail("the tile needs {0} bytes of shared memory; the limit is {1}",
                bytes, kMaxSharedBytes);
  if (shape.layout.empty())
    return fallback;
  if (llvm::Error error = parseNotation(shape.layout, tile, shape.elementBytes)
                              .moveInto(fallback))
    return fail("for the {0:$[x]} shared tile: {1}", llvm::iterator_range(tile),
                llvm::toString(std::move(error)));
  return fallback;
}

Generated generateTranspose(const TransposeOptions &options) {
  llvm::Expected<TransposeOptions> complete = completeTransposeOptions(options);
  if (!complete)
    return complete.takeError();
  TransposeShape shape(*complete);
  if (shape.variant == TransposeVariant::Tma)
    return generateTmaTranspose(shape);
  if (shape.variant != TransposeVariant::Tuned)
    return generateTextbookTranspose(shape);
  return shape.method == TransposeMethod::Blocks
             ? generateBlockTranspose(shape)
             : generateGatherTranspose(shape);
}

} // namespace mlir::swz

//===- Transpose.cpp - What the transpose kernels share -------------------===//

#include "IR/MemRefs.h"
#include "Kernels/Transpose/Methods.h"
#include "Support/Failure.h"
#include "swz/Notation/Notation.h"

namespace mlir::swz {

TransposeShape::TransposeShape(TransposeOptions options)
    : TransposeOptions(std::move(options)), matrices(batch.value_or(1)),
      elementBytes(getElementBytes(elementType)),
      chunk(kMaxAccessBytes / elementBytes),
      sector(kSectorBytes / elementBytes) {}

TileGrid coverWithTiles(const TransposeShape &shape) {
  return {shape.matrices, ceilDiv(shape.rows, shape.tileRows),
          ceilDiv(shape.cols, shape.tileCols), shape.bandHeight};
}

llvm::Expected<std::optional<Encoding>>
chooseEncoding(const TransposeShape &shape, ArrayRef<int64_t> tile,
               std::optional<Encoding> fallback) {
  int64_t bytes = ShapedType::getNumElements(tile) * shape.elementBytes;
  if (bytes > kMaxSharedBytes)
    return fail("the tile needs {0} bytes of shared memory; the limit is {1}",
                bytes, kMaxSharedBytes);
  if (shape.layout.empty())
    return fallback;
  llvm::Expected<Layout> layout =
      parseLayout(shape.layout, tile, 8 * shape.elementBytes);
  if (!layout)
    return fail("for the {0:$[x]} shared tile: {1}", llvm::iterator_range(tile),
                llvm::toString(layout.takeError()));
  return layout->getEncoding();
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

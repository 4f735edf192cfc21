//===- MemRefs.cpp - Questions about memref types -------------------------===//

#include "IR/MemRefs.h"

#include "MlirVersions.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::swz {

bool isShared(Type type) {
  auto memref = dyn_cast<BaseMemRefType>(type);
  Attribute space = memref ? memref.getMemorySpace() : Attribute();
  if (auto number = dyn_cast_if_present<IntegerAttr>(space))
    return number.getValue() == kSharedSpace;
  if (auto named = dyn_cast_if_present<gpu::AddressSpaceAttr>(space))
    return named.getValue() == gpu::AddressSpace::Workgroup;
  return getLlvmAddressSpace(space) == kSharedSpace;
}

static int64_t multiplySizes(int64_t a, int64_t b) {
  return static_cast<int64_t>(
      std::min<uint64_t>(llvm::SaturatingMultiply<uint64_t>(a, b), kHugeSize));
}

bool isGlobalOrShared(MemRefType type) {
  Attribute space = type.getMemorySpace();
  if (auto named = dyn_cast_if_present<gpu::AddressSpaceAttr>(space))
    return named.getValue() != gpu::AddressSpace::Private;
  auto number = dyn_cast_if_present<IntegerAttr>(space);
  return !space || isShared(type) || (number && number.getValue().ule(1));
}

int64_t countElements(ShapedType type) {
  return llvm::accumulate(type.getShape(), int64_t{1}, multiplySizes);
}

static int64_t getScalarBits(Type type) {
  if (type.isIndex())
    return 64;
  return type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 0;
}

int64_t getElementBytes(Type element) {
  auto roundUp = [](int64_t bits) {
    return static_cast<int64_t>(llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8)));
  };
  if (auto complex = dyn_cast<ComplexType>(element))
    return 2 * getElementBytes(complex.getElementType());
  auto vector = dyn_cast<VectorType>(element);
  if (!vector)
    return roundUp(getScalarBits(element));
  if (vector.isScalable() || countElements(vector) > kMaxVectorElements)
    return 0;
  // LLVM pads each innermost vector to a power of two.
  int64_t inner = getRowLength(vector);
  return vector.getNumElements() / inner *
         roundUp(inner * getScalarBits(vector.getElementType()));
}

bool packsLikeMemory(Type element) {
  int64_t bits = getScalarBits(element);
  return bits >= 8 && llvm::isPowerOf2_64(bits);
}

int64_t getSpan(MemRefType type) {
  SmallVector<int64_t> strides;
  int64_t last = 0;
  if (!type.hasStaticShape() ||
      failed(type.getStridesAndOffset(strides, last)) || last < 0)
    return ShapedType::kDynamic;
  if (llvm::is_contained(type.getShape(), 0))
    return 0;
  for (auto [size, stride] : llvm::zip(type.getShape(), strides)) {
    int64_t reach = 0;
    if (stride < 0 || llvm::MulOverflow(size - 1, stride, reach) ||
        llvm::AddOverflow(last, reach, last) || last >> XorMap::kMaxBits)
      return ShapedType::kDynamic;
  }
  return last + 1;
}

int64_t getStaticBytes(MemRefType type) {
  if (!type.hasStaticShape())
    return 0;
  // The strides of a huge type overflow.
  int64_t elements = countElements(type);
  if (elements && elements < kHugeSize)
    elements = std::max<int64_t>(getSpan(type), 0);
  return multiplySizes(elements, getElementBytes(type.getElementType()));
}

int64_t getExtraElements(Type type) {
  std::optional<Layout> layout =
      hasEncoding(type)
          ? llvm::expectedToOptional(getLayout(cast<MemRefType>(type)))
          : std::nullopt;
  return layout ? layout->getExtraElements() : 0;
}

MemRefType getFlatType(MemRefType type, int64_t length) {
  return MemRefType::get(length, type.getElementType(),
                         MemRefLayoutAttrInterface(), type.getMemorySpace());
}

MemRefType dropEncoding(MemRefType type) {
  if (!hasEncoding(type))
    return type;
  return MemRefType::get(type.getShape(), type.getElementType(),
                         MemRefLayoutAttrInterface(), type.getMemorySpace());
}

} // namespace mlir::swz

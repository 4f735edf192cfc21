//===- TypeSizes.cpp - LLVM's types in a GPU's memory ---------------------===//

#include "Analysis/Arithmetic/TypeSizes.h"

#include "IR/MemRefs.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"

namespace mlir::swz {

static int64_t multiply(uint64_t count, int64_t size) {
  return static_cast<int64_t>(std::min<uint64_t>(
      llvm::SaturatingMultiply<uint64_t>(count, size), kHugeSize));
}

int64_t TypeSize::append(ArrayRef<Type> fields, bool isPacked) {
  int64_t start = 0;
  for (Type type : fields) {
    TypeSize field = get(type);
    int64_t needed = isPacked ? 1 : field.alignment;
    start = static_cast<int64_t>(llvm::alignTo(bytes, needed));
    bytes = std::min(start + field.bytes, kHugeSize);
    alignment = std::max(alignment, needed);
  }
  return start;
}

TypeSize TypeSize::get(Type type) {
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type)) {
    TypeSize element = get(array.getElementType());
    return {multiply(array.getNumElements(), element.bytes), element.alignment};
  }
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type)) {
    TypeSize whole;
    whole.append(record.getBody(), record.isPacked());
    whole.bytes =
        static_cast<int64_t>(llvm::alignTo(whole.bytes, whole.alignment));
    return whole;
  }
  auto vector = dyn_cast<VectorType>(type);
  Type element = vector ? vector.getElementType() : type;
  int64_t bits = element.isIntOrFloat() ? element.getIntOrFloatBitWidth()
                 : isa<LLVM::LLVMPointerType>(element) ? 64
                                                       : 0;
  auto bytes = static_cast<int64_t>(llvm::PowerOf2Ceil(llvm::divideCeil(
      multiply(vector ? countElements(vector) : 1, bits), CHAR_BIT)));
  return {bytes, std::max<int64_t>(bytes, 1)};
}

} // namespace mlir::swz

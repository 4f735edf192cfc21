//===- SharedArrays.cpp - Sizes and addresses of shared arrays ------------===//

#include "Analysis/SharedArrays.h"

#include "Analysis/Arithmetic/TypeSizes.h"
#include "Analysis/HardwareTile.h"
#include "Analysis/MatrixUses.h"
#include "IR/MemRefs.h"
#include "Layout/Hardware.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/TypeUtilities.h"
#include "swz/IR/SwzOps.h"
#include "swz/Layout/BankModel.h"

namespace mlir::swz {

bool isInSharedSpace(Type type) {
  auto pointer = dyn_cast<LLVM::LLVMPointerType>(getElementTypeOrSelf(type));
  return isShared(type) ||
         (pointer && (pointer.getAddressSpace() == kSharedSpace ||
                      pointer.getAddressSpace() == kClusterSpace));
}

int64_t getAllocatedBytes(MemRefType type) {
  return getStaticBytes(type) +
         getExtraElements(type) * getElementBytes(type.getElementType());
}

int64_t getOwnAlignment(Value root, const BufferAnalysis &buffers) {
  memref::GlobalOp global = buffers.getGlobal(root);
  Operation *owner = global ? global : getOwner(root);
  auto stated = owner->getAttrOfType<IntegerAttr>("alignment");
  if (auto kernel = dyn_cast<gpu::GPUFuncOp>(owner))
    stated =
        dyn_cast_if_present<IntegerAttr>(kernel.getWorkgroupAttributionAttr(
            cast<BlockArgument>(root).getArgNumber() - kernel.getNumArguments(),
            StringAttr::get(root.getContext(), "llvm.align")));
  auto natural = static_cast<int64_t>(llvm::PowerOf2Ceil(
      getElementBytes(getMemRefType(root).getElementType())));
  return std::max({kMaxAccessBytes, natural, stated ? stated.getInt() : 0});
}

int64_t getNeededAlignment(OpOperand &use) {
  if (isMatrixUse(use))
    return kMatrixAlignment;
  if (isa<CopyOp>(use.getOwner()))
    return kMaxAccessBytes;
  if (!isHardwareUse(use)) {
    auto stated = use.getOwner()->getAttrOfType<IntegerAttr>("alignment");
    return stated ? stated.getInt() : 0;
  }
  for (Type type : use.getOwner()->getOperandTypes())
    if (auto map = dyn_cast<nvgpu::TensorMapDescriptorType>(type))
      return std::max(kMatrixRows * getModeBytes(map), kTmaAlignment);
  return kPoolAlignment;
}

SharedArrays::Array SharedArrays::Array::get(LLVM::GlobalOp global) {
  TypeSize size = TypeSize::get(global);
  return {global, size.bytes, size.alignment};
}

int64_t SharedArrays::layOut(MutableArrayRef<Array> arrays, int64_t start) {
  SmallVector<Array> order;
  for (bool isPool : {false, true})
    llvm::copy_if(arrays, std::back_inserter(order),
                  [&](const Array &array) { return isPool == !array.bytes; });
  llvm::copy(order, arrays.begin());
  int64_t end = start;
  for (Array &array : arrays) {
    array.address = static_cast<int64_t>(
        std::min<uint64_t>(llvm::alignTo(end, array.alignment), kHugeSize));
    end = std::min(array.address + array.bytes, kHugeSize);
  }
  return end;
}

SharedArrays::SharedArrays(Operation *kernel) {
  Operation *module = SymbolTable::getNearestSymbolTable(kernel);
  for (auto global : module->getRegion(0).getOps<LLVM::GlobalOp>())
    if (global.getAddrSpace() == kSharedSpace)
      arrays.push_back(Array::get(global));
  layOut(arrays, kFirstSharedAddress);
  for (auto [index, array] : llvm::enumerate(arrays))
    byName[array.global.getSymNameAttr()] = index;
}

const SharedArrays::Array *SharedArrays::find(StringAttr name) const {
  auto found = byName.find(name);
  return found == byName.end() ? nullptr : &arrays[found->second];
}

const SharedArrays::Array *SharedArrays::find(int64_t address) const {
  const Array *after = llvm::partition_point(
      arrays, [&](const Array &array) { return array.address <= address; });
  if (after == arrays.begin())
    return nullptr;
  const Array *array = std::prev(after);
  return address - array->address <
                 (array->bytes ? array->bytes : kMaxSharedBytes)
             ? array
             : nullptr;
}

} // namespace mlir::swz

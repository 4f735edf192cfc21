//===- Arguments.cpp - The calling convention of kernels ------------------===//
//
// Upstream can pass bare pointers only to every function or to none, which
// rules out dynamic arguments and helpers that take views. So kernels get their
// final parameters here, and all other functions keep memref descriptors.
//
//===----------------------------------------------------------------------===//

#include "Target/Arguments.h"

#include "IR/MemRefs.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "swz/IR/SwzDialect.h"

namespace mlir::swz {

using Kind = KernelArgument::Kind;

void forEachField(MemRefType type,
                  function_ref<void(Kind, unsigned, int64_t, bool)> visit) {
  auto [strides, offset] = type.getStridesAndOffset();
  for (auto [dim, size] : llvm::enumerate(type.getShape()))
    visit(Kind::Size, dim, size, ShapedType::isDynamic(size));
  visit(Kind::Offset, 0, offset, ShapedType::isDynamic(offset));
  for (auto [dim, stride] : llvm::enumerate(strides))
    visit(Kind::Stride, dim, stride,
          ShapedType::isDynamic(stride) && !type.getLayout().isIdentity());
}

LogicalResult checkArguments(gpu::GPUFuncOp kernel) {
  for (auto [index, type] : llvm::enumerate(kernel.getArgumentTypes())) {
    auto memref = dyn_cast<MemRefType>(type);
    if (isa<UnrankedMemRefType>(type) || isShared(type) ||
        (memref && !memref.isStrided()))
      return emitError(kernel.getArgument(index).getLoc())
             << "a kernel cannot take " << type
             << "; pass a ranked, strided memref in global memory";
    // LLVM would write a parameter type that PTX does not have.
    if (type.isIntOrFloat() && !type.isInteger(1) && !packsLikeMemory(type))
      return emitError(kernel.getArgument(index).getLoc())
             << "a kernel cannot take " << type
             << "; pass a number of 8, 16, 32 or 64 bits";
  }
  return success();
}

/// Lists the parameters that are tensor maps, between the two steps below.
static constexpr StringLiteral kByValueAttrName = "swz.by_value";

LogicalResult flattenArguments(gpu::GPUFuncOp kernel) {
  if (failed(checkArguments(kernel)))
    return failure();
  Block &entry = kernel.front();
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &entry);
  LLVMTypeConverter converter(b.getContext());
  unsigned count = kernel.getNumArguments();
  SmallVector<Type> types;
  SmallVector<DictionaryAttr> attrs;
  SmallVector<int32_t> byValue;
  auto add = [&](Type type, const NamedAttrList &list = {}) {
    types.push_back(type);
    attrs.push_back(list.getDictionary(b.getContext()));
    return entry.insertArgument(count + types.size() - 1, type, b.getLoc());
  };

  for (unsigned index = 0; index < count; ++index) {
    BlockArgument old = entry.getArgument(index);
    NamedAttrList list(function_interface_impl::getArgAttrs(kernel, index));
    Value value;
    if (auto type = dyn_cast<MemRefType>(old.getType())) {
      Type converted = converter.convertType(type);
      if (!converted)
        return emitError(old.getLoc()) << "a kernel cannot take " << type;
      auto descriptor = MemRefDescriptor::poison(b, b.getLoc(), converted);
      Value pointer = add(descriptor.getElementPtrType(), list);
      descriptor.setAllocatedPtr(b, b.getLoc(), pointer);
      descriptor.setAlignedPtr(b, b.getLoc(), pointer);
      forEachField(type, [&](Kind kind, unsigned dim, int64_t known,
                             bool isPassed) {
        bool isProduct = !isPassed && ShapedType::isDynamic(known);
        Value field = isPassed ? Value(add(b.getI64Type()))
                               : LLVM::ConstantOp::create(
                                     b, b.getI64Type(), isProduct ? 1 : known);
        for (unsigned inner = dim + 1; isProduct && inner < type.getRank();
             ++inner)
          field = LLVM::MulOp::create(b, field,
                                      descriptor.size(b, b.getLoc(), inner));
        if (kind == Kind::Size)
          descriptor.setSize(b, b.getLoc(), dim, field);
        else if (kind == Kind::Stride)
          descriptor.setStride(b, b.getLoc(), dim, field);
        else
          descriptor.setOffset(b, b.getLoc(), field);
      });
      value = descriptor;
    } else if (isa<nvgpu::TensorMapDescriptorType>(old.getType())) {
      if (list.erase(SwzDialect::kTensorAttrName))
        byValue.push_back(static_cast<int32_t>(types.size()));
      value = add(LLVM::LLVMPointerType::get(b.getContext()), list);
    } else {
      value = add(old.getType(), list);
    }
    if (value.getType() != old.getType())
      value = UnrealizedConversionCastOp::create(b, old.getType(), value)
                  .getResult(0);
    old.replaceAllUsesWith(value);
  }
  entry.eraseArguments(0, count);
  kernel.setFunctionType(b.getFunctionType(types, {}));
  kernel.setAllArgAttrs(attrs);
  kernel->setAttr(kByValueAttrName, b.getDenseI32ArrayAttr(byValue));
  return success();
}

void pinTensorMaps(LLVM::LLVMFuncOp function) {
  auto indices = dyn_cast_if_present<DenseI32ArrayAttr>(
      function->removeAttr(kByValueAttrName));
  if (!indices)
    return;
  Builder b(function);
  for (int32_t index : indices.asArrayRef()) {
    function.setArgAttr(
        index, "llvm.byval",
        TypeAttr::get(LLVM::LLVMArrayType::get(b.getI8Type(), 128)));
    function.setArgAttr(index, "llvm.align", b.getI64IntegerAttr(64));
    function.setArgAttr(index, "nvvm.grid_constant", b.getUnitAttr());
  }
}

} // namespace mlir::swz

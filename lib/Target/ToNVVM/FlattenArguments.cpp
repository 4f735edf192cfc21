//===- FlattenArguments.cpp - The swz-flatten-arguments pass --------------===//

#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "Target/Convention.h"
#include "Target/Passes.h"
#include "Target/Serializer/Indices/Indices.h"
#include "mlir/Conversion/GPUCommon/GPUCommonPass.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"

namespace mlir::swz {

#define GEN_PASS_DEF_FLATTENARGUMENTSPASS
#include "Target/Passes.h.inc"

using Kind = KernelArgument::Kind;

/// Builds the descriptor of a memref from the parameters that `add` makes.
static Value buildDescriptor(ImplicitLocOpBuilder &b, MemRefType type,
                             Type converted, function_ref<Value(Type)> add) {
  auto descriptor = MemRefDescriptor::poison(b, b.getLoc(), converted);
  Value pointer = add(descriptor.getElementPtrType());
  descriptor.setAllocatedPtr(b, b.getLoc(), pointer);
  descriptor.setAlignedPtr(b, b.getLoc(), pointer);
  forEachField(type, [&](Kind kind, unsigned dim, int64_t known,
                         bool isPassed) {
    bool isProduct = !isPassed && ShapedType::isDynamic(known);
    Value field = isPassed ? Value(add(b.getI64Type()))
                           : LLVM::ConstantOp::create(b, b.getI64Type(),
                                                      isProduct ? 1 : known);
    for (unsigned inner = dim + 1; isProduct && inner < type.getRank(); ++inner)
      field =
          LLVM::MulOp::create(b, field, descriptor.size(b, b.getLoc(), inner));
    if (kind == Kind::Size)
      descriptor.setSize(b, b.getLoc(), dim, field);
    else if (kind == Kind::Stride)
      descriptor.setStride(b, b.getLoc(), dim, field);
    else
      descriptor.setOffset(b, b.getLoc(), field);
  });
  return descriptor;
}

/// Whether a valid program accesses only elements of `memref` through it. Some
/// views, and raw pointers, can reach the rest of a larger allocation.
static bool isAccessedInBounds(Value memref) {
  return llvm::all_of(memref.getUsers(), [&](Operation *user) {
    if (isa<memref::SubViewOp, memref::CollapseShapeOp, memref::ExpandShapeOp,
            memref::TransposeOp, memref::CastOp, memref::AssumeAlignmentOp>(
            user))
      return isAccessedInBounds(user->getResult(0));
    return isa<memref::DimOp>(user) ||
           (llvm::none_of(user->getResultTypes(),
                          llvm::IsaPred<BaseMemRefType>) &&
            (hasEffect<MemoryEffects::Read>(user, memref) ||
             hasEffect<MemoryEffects::Write>(user, memref)));
  });
}

/// Tells LLVM the size of the array behind `parameter`, if `array` bounds it.
static void stateArrayBytes(Builder &b, gpu::GPUFuncOp kernel, Value array,
                            unsigned parameter) {
  MemRefType type = getMemRefType(array);
  int64_t bytes = type.getLayout().isIdentity() ? getStaticBytes(type) : 0;
  if (!bytes || bytes >= kHugeSize || !isAccessedInBounds(array))
    return;
  constexpr StringLiteral kLlvmAttrs = "passthrough";
  SmallVector<Attribute> attrs;
  if (auto others = kernel->getAttrOfType<ArrayAttr>(kLlvmAttrs))
    llvm::append_range(attrs, others);
  attrs.push_back(b.getStrArrayAttr(
      {getArrayBytesAttrName(parameter), std::to_string(bytes)}));
  kernel->setAttr(kLlvmAttrs, b.getArrayAttr(attrs));
}

static llvm::Error flattenKernel(RewriterBase &rewriter, gpu::GPUFuncOp kernel,
                                 const LLVMTypeConverter &converter) {
  if (llvm::Error error = checkArguments(kernel))
    return error;
  Block &entry = kernel.front();
  rewriter.setInsertionPointToStart(&entry);
  ImplicitLocOpBuilder b(kernel.getLoc(), rewriter);
  unsigned count = kernel.getNumArguments();
  SmallVector<Type> types;
  SmallVector<DictionaryAttr> attrs;
  SmallVector<int32_t> byValue;
  for (unsigned index = 0; index < count; ++index) {
    BlockArgument old = entry.getArgument(index);
    // An argument's first parameter inherits its attributes.
    NamedAttrList list(function_interface_impl::getArgAttrs(kernel, index));
    auto add = [&](Type type) -> Value {
      types.push_back(type);
      attrs.push_back(std::exchange(list, {}).getDictionary(b.getContext()));
      return entry.insertArgument(count + types.size() - 1, type, old.getLoc());
    };
    Value value;
    if (auto type = dyn_cast<MemRefType>(old.getType())) {
      Type converted = converter.convertType(type);
      if (!converted)
        return failAt(old.getLoc(), "a kernel cannot take '{0}'", type);
      rewriter.modifyOpInPlace(
          kernel, [&] { stateArrayBytes(b, kernel, old, types.size()); });
      value = buildDescriptor(b, type, converted, add);
    } else if (isa<nvgpu::TensorMapDescriptorType>(old.getType())) {
      if (list.erase(SwzDialect::kTensorAttrName))
        byValue.push_back(static_cast<int32_t>(types.size()));
      value = add(LLVM::LLVMPointerType::get(b.getContext()));
    } else {
      value = add(old.getType());
    }
    if (value.getType() != old.getType())
      value = UnrealizedConversionCastOp::create(b, old.getType(), value)
                  .getResult(0);
    rewriter.replaceAllUsesWith(old, value);
  }
  rewriter.modifyOpInPlace(kernel, [&] {
    entry.eraseArguments(0, count);
    kernel.setFunctionType(b.getFunctionType(types, {}));
    kernel.setAllArgAttrs(attrs);
    if (!byValue.empty())
      kernel->setAttr(kByValueAttrName, b.getDenseI32ArrayAttr(byValue));
  });
  return llvm::Error::success();
}

/// Appends the kernel parameters for `memref` to `parameters`, as the host
/// computes them.
static void passMemRef(ImplicitLocOpBuilder &b, Value memref, unsigned space,
                       SmallVectorImpl<Value> &parameters) {
  auto toI64 = [&](Value index) -> Value {
    return arith::IndexCastOp::create(b, b.getI64Type(), index);
  };
  parameters.push_back(LLVM::IntToPtrOp::create(
      b, LLVM::LLVMPointerType::get(b.getContext(), space),
      toI64(memref::ExtractAlignedPointerAsIndexOp::create(b, memref))));
  memref::ExtractStridedMetadataOp metadata;
  forEachField(getMemRefType(memref), [&](Kind kind, unsigned dim, int64_t,
                                          bool isPassed) {
    if (!isPassed)
      return;
    if (!metadata)
      metadata = memref::ExtractStridedMetadataOp::create(b, memref);
    parameters.push_back(toI64(kind == Kind::Size ? metadata.getSizes()[dim]
                               : kind == Kind::Stride
                                   ? metadata.getStrides()[dim]
                                   : Value(metadata.getOffset())));
  });
}

/// Rewrites the operands of `launch` to match `kernel`, whose parameters have
/// been flattened already.
static llvm::Error flattenLaunch(RewriterBase &rewriter,
                                 gpu::LaunchFuncOp launch,
                                 gpu::GPUFuncOp kernel) {
  if (kernel->hasAttr(kByValueAttrName))
    return failAt(launch.getLoc(),
                  "@{0} takes a tensor map by value, but gpu.launch_func would "
                  "pass a pointer to one; drop swz.tensor from the argument",
                  kernel.getName());
  rewriter.setInsertionPoint(launch);
  ImplicitLocOpBuilder b(launch.getLoc(), rewriter);
  SmallVector<Value> parameters;
  for (Value operand : launch.getKernelOperands()) {
    Type type = kernel.getArgumentTypes()[parameters.size()];
    if (isa<MemRefType>(operand.getType()))
      passMemRef(b, operand,
                 cast<LLVM::LLVMPointerType>(type).getAddressSpace(),
                 parameters);
    else if (operand.getType() == type)
      parameters.push_back(operand);
    else
      parameters.push_back(
          UnrealizedConversionCastOp::create(b, type, operand).getResult(0));
  }
  rewriter.modifyOpInPlace(
      launch, [&] { launch.getKernelOperandsMutable().assign(parameters); });
  return llvm::Error::success();
}

namespace {

struct FlattenArgumentsPass
    : impl::FlattenArgumentsPassBase<FlattenArgumentsPass> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    LLVMTypeConverter converter(&getContext());
    populateGpuMemorySpaceAttributeConversions(converter, getSpaceNumber);
    WalkResult kernels = getOperation().walk([&](gpu::GPUFuncOp kernel)
                                                 -> WalkResult {
      if (!kernel.isKernel())
        return success();
      // The passes that follow reach only the `gpu.module`s directly inside the
      // top module.
      if (kernel->getParentOp()->getParentOp() != getOperation())
        return LogicalResult(
            emitError(kernel.getLoc())
            << "this kernel is in a nested module; run the pipeline on that "
               "module, as in builtin.module(builtin.module(swz-to-ptx))");
      ++numKernels;
      return report(flattenKernel(rewriter, kernel, converter),
                    kernel.getLoc());
    });
    if (kernels.wasInterrupted())
      return signalPassFailure();
    SymbolTableCollection symbols;
    WalkResult launches =
        getOperation().walk([&](gpu::LaunchFuncOp launch) -> WalkResult {
          auto kernel = symbols.lookupNearestSymbolFrom<gpu::GPUFuncOp>(
              launch, launch.getKernel());
          if (!kernel)
            return success();
          ++numLaunches;
          return report(flattenLaunch(rewriter, launch, kernel),
                        launch.getLoc());
        });
    if (launches.wasInterrupted())
      signalPassFailure();
  }
};

} // namespace

} // namespace mlir::swz

//===- DescribeKernel.cpp - A kernel's entry in the manifest --------------===//

#include "Analysis/HardwareTile.h"
#include "IR/MemRefs.h"
#include "Target/Arguments.h"
#include "Target/Stages.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "swz/IR/SwzDialect.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

using Kind = KernelArgument::Kind;

static MemRefType getTensor(gpu::GPUFuncOp kernel, unsigned index) {
  auto attr =
      kernel.getArgAttrOfType<TypeAttr>(index, SwzDialect::kTensorAttrName);
  return attr ? cast<MemRefType>(attr.getValue()) : MemRefType();
}

static KernelArgument describeArray(Kind kind, MemRefType type) {
  KernelArgument argument{kind, llvm::formatv("{0}", type.getElementType())};
  for (int64_t size : type.getShape())
    argument.shape.push_back(ShapedType::isDynamic(size) ? -1 : size);
  argument.isDense = type.canonicalizeStridedLayout().getLayout().isIdentity();
  argument.alignment = std::max<int64_t>(
      llvm::MinAlign(getElementBytes(type.getElementType()), kMaxAccessBytes),
      1);
  return argument;
}

/// Adds what the accesses to `memref`, also through views of its bytes, need.
static void addUses(Value memref, const BufferAnalysis &buffers,
                    KernelArgument &argument, DenseSet<const Buffer *> &seen) {
  const Buffer &buffer = buffers.getBuffer(memref);
  if (!seen.insert(&buffer).second)
    return;
  for (Value value : buffer.values)
    if (auto assume = value.getDefiningOp<memref::AssumeAlignmentOp>())
      argument.alignment =
          std::max<int64_t>(argument.alignment, assume.getAlignment());
  for (OpOperand *use : buffer.uses) {
    Operation *op = use->getOwner();
    if (auto view = dyn_cast<memref::ViewOp>(op)) {
      addUses(view, buffers, argument, seen);
      continue;
    }
    std::optional<Access> access = describeAccess(*use);
    auto stated = op->getAttrOfType<IntegerAttr>("alignment");
    argument.alignment =
        std::max({argument.alignment, access ? access->alignment : 0,
                  stated ? stated.getInt() : 0});
    argument.isWritten |= !isa<MemoryEffectOpInterface>(op) ||
                          isa<memref::ExtractAlignedPointerAsIndexOp>(op) ||
                          hasEffect<MemoryEffects::Write>(op, use->get());
  }
}

static KernelArgument describeTensorMap(BlockArgument value,
                                        MemRefType tensor) {
  auto map = cast<nvgpu::TensorMapDescriptorType>(value.getType());
  KernelArgument argument =
      describeArray(tensor ? Kind::TensorMap : Kind::TensorMapPointer,
                    tensor ? tensor : map.getTensor());
  if (!tensor)
    argument.shape.assign(argument.shape.size(), -1);
  argument.alignment = kMaxAccessBytes;
  argument.box = map.getTensor().getShape().vec();
  argument.swizzleBytes = getModeBytes(map);
  auto promotion = static_cast<int>(map.getL2promo());
  argument.l2PromotionBytes = promotion ? 32 << promotion : 0;
  argument.fillsWithNan = map.getOob() == nvgpu::TensorMapOOBKind::OOB_NAN;
  SmallVector<Operation *> users(value.getUsers());
  while (!users.empty()) {
    Operation *user = users.pop_back_val();
    if (isa<UnrealizedConversionCastOp>(user))
      llvm::append_range(users, user->getUsers());
    else
      argument.isWritten |= !isa<nvgpu::TmaAsyncLoadOp, nvgpu::TmaPrefetchOp,
                                 nvgpu::WarpgroupGenerateDescriptorOp>(user);
  }
  return argument;
}

/// Adds up the shared memory of `kernel` and the functions that it calls.
static void measureSharedMemory(gpu::GPUFuncOp kernel,
                                const BufferAnalysis &buffers,
                                KernelInfo &info) {
  auto getBytes = [](Value buffer) {
    return getStaticBytes(getMemRefType(buffer));
  };
  for (Value tile : kernel.getWorkgroupAttributions())
    info.staticSharedBytes += getBytes(tile);

  // The constant views of the dynamic pool show how large it must be.
  std::optional<int64_t> viewed = 0;
  auto addPool = [&](Value pool) {
    for (OpOperand *use : buffers.getBuffer(pool).uses) {
      auto view = dyn_cast<memref::ViewOp>(use->getOwner());
      auto start =
          view ? getConstantIntValue(view.getByteShift()) : std::nullopt;
      if (viewed && start && llvm::isUInt<40>(*start) &&
          view.getType().hasStaticShape())
        viewed = std::max(*viewed, *start + getBytes(view));
      else
        viewed.reset();
    }
  };
  SetVector<Operation *> functions;
  DenseSet<Operation *> globals;
  functions.insert(kernel);
  for (size_t next = 0; next < functions.size(); ++next)
    functions[next]->walk([&](Operation *op) {
      if (auto call = dyn_cast<func::CallOp>(op))
        functions.insert(call.resolveCallable());
      if (!isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp,
               gpu::DynamicSharedMemoryOp>(op) ||
          !isShared(op->getResult(0).getType()))
        return;
      Value buffer = op->getResult(0);
      memref::GlobalOp global = buffers.getGlobal(buffer);
      if (isa<gpu::DynamicSharedMemoryOp>(op) || (global && !getBytes(buffer)))
        addPool(buffer);
      else if (!global || globals.insert(global).second)
        info.staticSharedBytes += getBytes(buffer);
    });
  if (!info.dynamicSharedBytes)
    info.dynamicSharedBytes = viewed;
}

FailureOr<KernelInfo> describeKernel(const Launch &launch,
                                     const BufferAnalysis &buffers,
                                     const Arch &arch) {
  auto kernel = cast<gpu::GPUFuncOp>(launch.kernel);
  if (failed(checkArguments(kernel)))
    return failure();
  KernelInfo info{kernel.getName().str(), launch.grid, launch.block,
                  launch.dynamicSharedBytes};
  if (launch.block)
    if (llvm::Error error = getBlockSize(*launch.block).takeError())
      return emitError(kernel.getLoc()) << llvm::toString(std::move(error));
  measureSharedMemory(kernel, buffers, info);
  if (info.staticSharedBytes > kMaxStaticSharedBytes)
    return emitError(kernel.getLoc())
           << "@" << info.name << " has " << info.staticSharedBytes
           << " bytes of static shared memory, but the limit is "
           << kMaxStaticSharedBytes
           << "; use gpu.dynamic_shared_memory for more";
  if (int64_t total =
          info.staticSharedBytes + info.dynamicSharedBytes.value_or(0);
      total > arch.maxSharedBytes)
    return emitError(kernel.getLoc())
           << "@" << info.name << " needs " << total
           << " bytes of shared memory, but " << arch.name << " has "
           << arch.maxSharedBytes << " for a block";

  for (auto [index, type] : llvm::enumerate(kernel.getArgumentTypes())) {
    BlockArgument value = kernel.getArgument(index);
    if (isa<nvgpu::TensorMapDescriptorType>(type)) {
      info.arguments.push_back(
          describeTensorMap(value, getTensor(kernel, index)));
    } else if (auto memref = dyn_cast<MemRefType>(type)) {
      KernelArgument buffer = describeArray(Kind::Buffer, memref);
      if (auto stated =
              kernel.getArgAttrOfType<IntegerAttr>(index, "llvm.align"))
        buffer.alignment = std::max(buffer.alignment, stated.getInt());
      DenseSet<const Buffer *> seen;
      addUses(value, buffers, buffer, seen);
      info.arguments.push_back(buffer);
      forEachField(memref, [&](Kind kind, unsigned dim, int64_t,
                               bool isPassed) {
        if (isPassed)
          info.arguments.emplace_back(KernelArgument{kind, "i64"}).dim = dim;
      });
    } else {
      info.arguments.push_back({Kind::Scalar, llvm::formatv("{0}", type)});
    }
  }
  return info;
}

} // namespace mlir::swz

//===- DescribeKernels.cpp - The swz-describe-kernels pass ----------------===//

#include "Analysis/HardwareTile.h"
#include "Analysis/Launch.h"
#include "Analysis/Overlap.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "Target/Convention.h"
#include "Target/GridFormula.h"
#include "Target/KernelInfoAttr.h"
#include "Target/Passes.h"
#include "Target/Serializer/Names.h"
#include "Target/TensorMaps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace mlir::swz {

#define GEN_PASS_DEF_DESCRIBEKERNELSPASS
#include "Target/Passes.h.inc"

using Kind = KernelArgument::Kind;

/// Upstream's canonical layout takes any dynamic stride for the row-major one,
/// if that is dynamic too.
static bool isRowMajor(MemRefType type) {
  return type.getLayout().isIdentity() ||
         (type.canonicalizeStridedLayout().getLayout().isIdentity() &&
          ShapedType::isStaticShape(type.getStridesAndOffset().first));
}

static KernelArgument describeArray(Kind kind, MemRefType type) {
  KernelArgument argument{kind, llvm::formatv("{0}", type.getElementType())};
  for (int64_t size : type.getShape())
    argument.shape.push_back(ShapedType::isDynamic(size) ? -1 : size);
  argument.isDense = isRowMajor(type);
  if (!argument.isDense && type.isStrided()) {
    auto ifStatic = [](int64_t number) {
      return ShapedType::isStatic(number) ? std::optional(number)
                                          : std::nullopt;
    };
    auto [strides, offset] = type.getStridesAndOffset();
    llvm::append_range(argument.strides, llvm::map_range(strides, ifStatic));
    argument.offset = ifStatic(offset);
  }
  auto complex = dyn_cast<ComplexType>(type.getElementType());
  Type part = complex ? complex.getElementType() : type.getElementType();
  argument.alignment = std::max<int64_t>(
      llvm::MinAlign(getElementBytes(part), kMaxAccessBytes), 1);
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
    if (isa<memref::ViewOp, UnrealizedConversionCastOp>(op) &&
        op->getNumResults() == 1 && isa<MemRefType>(op->getResultTypes()[0])) {
      addUses(op->getResult(0), buffers, argument, seen);
      continue;
    }
    std::optional<Access> access = describeAccess(*use);
    auto aligned = dyn_cast<AlignmentAttrOpInterface>(op);
    uint64_t stated =
        aligned ? aligned.getMaybeAlign().valueOrOne().value() : 1;
    argument.alignment =
        std::max({argument.alignment, access ? access->alignment : 0,
                  static_cast<int64_t>(stated)});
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

static llvm::Expected<KernelInfo>
describeKernel(const Launch &launch, const BufferAnalysis &buffers) {
  auto kernel = cast<gpu::GPUFuncOp>(launch.kernel);
  if (llvm::Error error = checkPtxName("a kernel's", launch.name))
    return error;
  if (llvm::Error error = checkArguments(kernel))
    return error;
  if (launch.block)
    if (llvm::Error error = getBlockSize(*launch.block).takeError())
      return error;
  KernelInfo info{launch.name, launch.grid, launch.block,
                  launch.dynamicSharedBytes};
  if (!info.dynamicSharedBytes)
    info.dynamicSharedBytes = measurePool(kernel, buffers);

  for (auto [index, type] : llvm::enumerate(kernel.getArgumentTypes())) {
    BlockArgument value = kernel.getArgument(index);
    if (auto map = dyn_cast<nvgpu::TensorMapDescriptorType>(type)) {
      MemRefType tensor = getMappedTensor(kernel, index);
      if (llvm::Error error =
              tensor ? checkTensorMap(map, tensor) : llvm::Error::success())
        return failAt(value.getLoc(),
                      "the driver would reject this tensor map: {0}",
                      llvm::toString(std::move(error)));
      info.arguments.push_back(describeTensorMap(value, tensor));
    } else if (auto memref = dyn_cast<MemRefType>(type)) {
      KernelArgument buffer = describeArray(Kind::Buffer, memref);
      if (auto stated =
              kernel.getArgAttrOfType<IntegerAttr>(index, "llvm.align"))
        buffer.alignment = std::max(buffer.alignment, stated.getInt());
      buffer.isNoAlias = kernel.getArgAttr(index, "llvm.noalias") != nullptr;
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
  if (llvm::Error error = readGridFormula(kernel, info))
    return error;
  if (llvm::Error error = readEqualSizes(kernel, info))
    return error;
  return info;
}

namespace {

struct DescribeKernelsPass
    : impl::DescribeKernelsPassBase<DescribeKernelsPass> {
  using Base::Base;

  void runOnOperation() override {
    // Launches that differ give their kernel no size to be checked.
    auto checkBlock = [](gpu::LaunchFuncOp launch) -> WalkResult {
      auto [x, y, z] = launch.getBlockSizeOperandValues();
      std::optional<SmallVector<int64_t>> sizes =
          getConstantIntValues({x, y, z});
      return sizes ? report(getBlockSize(*sizes).takeError(), launch.getLoc())
                   : success();
    };
    if (getOperation().walk(checkBlock).wasInterrupted())
      return signalPassFailure();
    BufferAnalysis buffers(getOperation());
    for (const Launch &launch : findLaunches(getOperation())) {
      if (!isa<gpu::GPUFuncOp>(launch.kernel))
        continue;
      llvm::Expected<KernelInfo> info = describeKernel(launch, buffers);
      if (failed(report(info.takeError(), launch.kernel->getLoc())))
        return signalPassFailure();
      setKernelInfo(launch.kernel, *info);
      ++numKernels;
    }
  }
};

} // namespace

} // namespace mlir::swz

//===- DescribeKernels.cpp - The swz-describe-kernels pass ----------------===//

#include "Analysis/HardwareTile.h"
#include "Analysis/Launch.h"
#include "Analysis/Overlap.h"
#include "Analysis/Pointers.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "Target/Clusters.h"
#include "Target/Convention.h"
#include "Target/GridFormula.h"
#include "Target/KernelInfoAttr.h"
#include "Target/Passes.h"
#include "Target/Serializer/Names.h"
#include "Target/TensorMaps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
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
  argument.isRead = false;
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

/// Records in `argument` what the accesses to `memref` need, including accesses
/// through views of its bytes.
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
    bool givesPointer = isa<memref::ExtractAlignedPointerAsIndexOp>(op) &&
                        !onlyComparesPointer(*use, buffers);
    bool isOpaque = !isa<MemoryEffectOpInterface>(op) || givesPointer;
    argument.isWritten |=
        isOpaque || hasEffect<MemoryEffects::Write>(op, use->get());
    argument.isRead |=
        isOpaque || hasEffect<MemoryEffects::Read>(op, use->get());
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
  // A pointer to a map has the map's alignment, and not that of its array.
  constexpr int64_t kMapAlignment = 64;
  argument.alignment = tensor ? kMaxAccessBytes : kMapAlignment;
  argument.box = map.getTensor().getShape().vec();
  argument.swizzleBytes = getModeBytes(map);
  auto promotion = static_cast<int>(map.getL2promo());
  argument.l2PromotionBytes = promotion ? 32 << promotion : 0;
  argument.fillsWithNan = map.getOob() == nvgpu::TensorMapOOBKind::OOB_NAN;
  SmallVector<Operation *> users(value.getUsers());
  while (!users.empty()) {
    Operation *user = users.pop_back_val();
    if (isa<UnrealizedConversionCastOp>(user)) {
      llvm::append_range(users, user->getUsers());
    } else if (!isa<nvgpu::TmaPrefetchOp, nvgpu::WarpgroupGenerateDescriptorOp>(
                   user)) {
      argument.isWritten |= !isa<nvgpu::TmaAsyncLoadOp>(user);
      argument.isRead |= !isa<nvgpu::TmaAsyncStoreOp>(user);
    }
  }
  return argument;
}

using Sites = ArrayRef<gpu::LaunchFuncOp>;

static std::optional<Dim3> getConstantSizes(gpu::KernelDim3 sizes) {
  auto values = getConstantIntValues({sizes.x, sizes.y, sizes.z});
  if (!values)
    return std::nullopt;
  return Dim3{(*values)[0], (*values)[1], (*values)[2]};
}

static std::optional<gpu::KernelDim3> getCluster(gpu::LaunchFuncOp site) {
  if (!site.hasClusterSize())
    return std::nullopt;
  return site.getClusterSizeOperandValues();
}

/// Sets `size` if one of the kernel's attributes `names` states it. Such a size
/// is compiled in, so those attributes and the launches must all agree.
static llvm::Error readStatedSize(
    gpu::GPUFuncOp kernel, StringRef what, ArrayRef<StringRef> names,
    Sites sites,
    function_ref<std::optional<gpu::KernelDim3>(gpu::LaunchFuncOp)> getOperands,
    std::optional<Dim3> &size) {
  StringRef source;
  for (StringRef name : names) {
    auto attr = kernel->getAttrOfType<DenseI32ArrayAttr>(name);
    if (!attr)
      continue;
    Dim3 stated{1, 1, 1};
    llvm::copy(attr.asArrayRef().take_front(3), stated.begin());
    if (!source.empty() && size != stated)
      return fail("{0} and {1} give different {2} sizes", source, name, what);
    source = name;
    size = stated;
  }
  for (gpu::LaunchFuncOp site : source.empty() ? Sites() : sites)
    if (std::optional<gpu::KernelDim3> given = getOperands(site))
      for (auto [axis, operand, stated] :
           llvm::zip("xyz", std::array{given->x, given->y, given->z}, *size))
        if (int64_t asked = getConstantIntValue(operand).value_or(stated);
            asked != stated)
          return failAt(site.getLoc(),
                        "this launch has a {0} size of {1} in {2}, but the {3} "
                        "of @{4} says {5}",
                        what, asked, axis, source, kernel.getName(), stated);
  return llvm::Error::success();
}

/// A kernel that states no cluster size takes the one that its launches share.
static llvm::Error describeCluster(gpu::GPUFuncOp kernel, Sites sites,
                                   KernelInfo &info) {
  if (llvm::Error error = readStatedSize(
          kernel, "cluster",
          {"known_cluster_size", "gpu.known_cluster_size", "nvvm.cluster_dim"},
          sites, getCluster, info.cluster))
    return error;
  SmallVector<std::optional<Dim3>> sizes;
  for (gpu::LaunchFuncOp site : sites) {
    std::optional<gpu::KernelDim3> given = getCluster(site);
    std::optional<Dim3> size = given ? getConstantSizes(*given) : info.cluster;
    sizes.push_back(size);
    if (llvm::Error error =
            size ? checkCluster(
                       *size, getConstantSizes(site.getGridSizeOperandValues()))
                 : llvm::Error::success())
      return withLocation(std::move(error), site.getLoc());
  }
  if (!info.cluster && llvm::any_of(sites, getCluster)) {
    info.cluster = llvm::all_equal(sizes) ? sizes.front() : std::nullopt;
    info.hasDynamicCluster = !info.cluster;
  }
  if (!info.cluster)
    return llvm::Error::success();
  if (auto most = kernel->getAttrOfType<IntegerAttr>(
          NVVM::NVVMDialect::getClusterMaxBlocksAttrName());
      most && most.getInt() < llvm::product_of(*info.cluster))
    return fail("a cluster of {0:$[x]} blocks is more than the kernel's "
                "nvvm.cluster_max_blocks",
                llvm::iterator_range(*info.cluster));
  return checkCluster(*info.cluster, info.grid);
}

static llvm::Error describeSizes(gpu::GPUFuncOp kernel, Sites sites,
                                 KernelInfo &info) {
  if (llvm::Error error = readStatedSize(
          kernel, "grid", {"known_grid_size", "gpu.known_grid_size"}, sites,
          [](gpu::LaunchFuncOp site) {
            return site.getGridSizeOperandValues();
          },
          info.grid))
    return error;
  if (llvm::Error error = readStatedSize(
          kernel, "block",
          {"known_block_size", "gpu.known_block_size", "nvvm.reqntid"}, sites,
          [](gpu::LaunchFuncOp site) {
            return site.getBlockSizeOperandValues();
          },
          info.block))
    return error;
  if (info.block)
    if (llvm::Error error = getBlockSize(*info.block).takeError())
      return error;
  return describeCluster(kernel, sites, info);
}

/// Has the PTX ask for the kernel's clusters, so that any launcher gets them.
/// `ptxas` takes an exact size or an upper bound, but not both.
static void setDirectives(gpu::GPUFuncOp kernel, const KernelInfo &info) {
  if (kernel.getKnownBlockSize())
    kernel->removeAttr(NVVM::NVVMDialect::getReqntidAttrName());
  if (!info.cluster)
    return;
  kernel.setKnownClusterSize(llvm::to_vector_of<int32_t>(*info.cluster));
  kernel->removeAttr(NVVM::NVVMDialect::getClusterMaxBlocksAttrName());
}

static llvm::Expected<KernelInfo>
describeKernel(const Launch &launch, Sites sites,
               const BufferAnalysis &buffers) {
  auto kernel = cast<gpu::GPUFuncOp>(launch.kernel);
  if (llvm::Error error = checkPtxName("a kernel's", launch.name))
    return error;
  if (llvm::Error error = checkArguments(kernel))
    return error;
  KernelInfo info{launch.name, launch.grid, launch.block,
                  launch.dynamicSharedBytes};
  if (llvm::Error error = describeSizes(kernel, sites, info))
    return error;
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
    SymbolTableCollection symbols;
    DenseMap<Operation *, SmallVector<gpu::LaunchFuncOp>> sites;
    // Check the block size of each launch here. A kernel whose launches differ
    // has no single block size that could be checked later.
    auto addSite = [&](gpu::LaunchFuncOp site) -> WalkResult {
      sites[symbols.lookupNearestSymbolFrom(site, site.getKernel())].push_back(
          site);
      std::optional<Dim3> block =
          getConstantSizes(site.getBlockSizeOperandValues());
      return block ? report(getBlockSize(*block).takeError(), site.getLoc())
                   : success();
    };
    if (getOperation().walk(addSite).wasInterrupted())
      return signalPassFailure();
    BufferAnalysis buffers(getOperation());
    for (const Launch &launch : findLaunches(getOperation())) {
      auto kernel = dyn_cast<gpu::GPUFuncOp>(launch.kernel);
      if (!kernel)
        continue;
      llvm::Expected<KernelInfo> info =
          describeKernel(launch, sites[kernel], buffers);
      if (failed(report(info.takeError(), kernel.getLoc())))
        return signalPassFailure();
      setKernelInfo(kernel, *info);
      setDirectives(kernel, *info);
      ++numKernels;
    }
  }
};

} // namespace

} // namespace mlir::swz

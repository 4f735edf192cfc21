//===- KernelBuilder.cpp - A compact way to write a kernel ----------------===//

#include "Kernels/KernelBuilder.h"

#include "IR/CreatedDialects.h"
#include "IR/MemRefs.h"
#include "mlir/IR/Iterators.h"
#include "swz/Layout/BankModel.h"

namespace mlir::swz {

KernelBuilder::KernelBuilder(MLIRContext *context, StringRef name,
                             int64_t blocks, std::array<int64_t, 2> threads)
    : IntBuilder(UnknownLoc::get(context), context) {
  loadCreatedDialects(context);
  context->loadDialect<gpu::GPUDialect, nvgpu::NVGPUDialect>();
  module = ModuleOp::create(getLoc());
  (*module)->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                     getUnitAttr());
  setInsertionPointToStart(module->getBody());
  setInsertionPointToStart(
      gpu::GPUModuleOp::create(*this, "kernels").getBody());
  kernel = gpu::GPUFuncOp::create(*this, name, getFunctionType({}, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), getUnitAttr());
  auto toSizes = [&](int64_t x, int64_t y) {
    return getDenseI32ArrayAttr(
        {static_cast<int32_t>(x), static_cast<int32_t>(y), 1});
  };
  kernel.setKnownGridSizeAttr(toSizes(blocks, 1));
  kernel.setKnownBlockSizeAttr(toSizes(threads[0], threads[1]));
  setInsertionPointToStart(&kernel.front());
  setInsertionPoint(gpu::ReturnOp::create(*this));
}

OwningOpRef<ModuleOp> KernelBuilder::finish() {
  // A generator emits values that only some shapes need. Erase the unused ones.
  kernel.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op))
      op->erase();
  });
  return std::move(module);
}

Value KernelBuilder::addArgument(StringRef text, Type type,
                                 const NamedAttrList &attrs) {
  unsigned index = kernel.getNumArguments();
  (void)kernel.insertArgument(index, type, attrs.getDictionary(getContext()),
                              NameLoc::get(getStringAttr(text)));
  return kernel.getArgument(index);
}

Value KernelBuilder::addArray(StringRef text, ArrayRef<int64_t> shape,
                              Type element) {
  return addArray(text, MemRefType::get(shape, element));
}

Value KernelBuilder::addArray(StringRef text, MemRefType type) {
  // The arrays do not overlap, so loads can use the read-only cache.
  return addArgument(
      text, type, NamedAttrList(getNamedAttr("llvm.noalias", getUnitAttr())));
}

Value KernelBuilder::addTensorMap(StringRef text, ArrayRef<int64_t> shape,
                                  ArrayRef<int64_t> box, Type element) {
  auto type = nvgpu::TensorMapDescriptorType::get(
      getContext(), getSharedType(box, element, {}),
      nvgpu::TensorMapSwizzleKind::SWIZZLE_128B,
      nvgpu::TensorMapL2PromoKind::L2PROMO_128B,
      nvgpu::TensorMapOOBKind::OOB_ZERO,
      nvgpu::TensorMapInterleaveKind::INTERLEAVE_NONE);
  return addArgument(text, type,
                     NamedAttrList(getNamedAttr(
                         SwzDialect::kTensorAttrName,
                         TypeAttr::get(MemRefType::get(shape, element)))));
}

MemRefType KernelBuilder::getSharedType(ArrayRef<int64_t> shape, Type element,
                                        MemRefLayoutAttrInterface encoding) {
  return MemRefType::get(
      shape, element, encoding,
      gpu::AddressSpaceAttr::get(getContext(), gpu::AddressSpace::Workgroup));
}

Value KernelBuilder::addShared(StringRef text, const Layout &layout,
                               Type element) {
  return addShared(text, getSharedType(layout.getShape(), element,
                                       getEncodingAttr(getContext(), layout)));
}

Value KernelBuilder::addShared(StringRef text, MemRefType type) {
  int64_t elements = type.getNumElements() + getExtraElements(type);
  if (elements * getElementBytes(type.getElementType()) > kMaxStaticSharedBytes)
    return viewPool(text, 0, type);
  return kernel.addWorkgroupAttribution(type,
                                        NameLoc::get(getStringAttr(text)));
}

Value KernelBuilder::viewPool(StringRef text, int64_t byte,
                              ArrayRef<int64_t> shape, Type element,
                              const std::optional<SharedParams> &swizzle) {
  MemRefLayoutAttrInterface encoding;
  if (swizzle)
    encoding = getEncodingAttr(getContext(), *swizzle);
  return viewPool(text, byte, getSharedType(shape, element, encoding));
}

Value KernelBuilder::viewPool(StringRef text, int64_t byte, MemRefType type) {
  if (!pool)
    pool = name("pool", gpu::DynamicSharedMemoryOp::create(
                            *this, getSharedType({ShapedType::kDynamic},
                                                 getI8Type(), {})));
  int64_t extra = getExtraElements(type);
  MemRefType storage = extra ? getFlatType(type, type.getNumElements() + extra)
                             : dropEncoding(type);
  Value view = memref::ViewOp::create(*this, storage, pool, getIndex(byte),
                                      ValueRange());
  if (hasEncoding(type))
    view = ViewOp::create(*this, type, view);
  return name(text, view);
}

Value KernelBuilder::castElements(Value array, Type element) {
  MemRefType type = getMemRefType(array);
  if (type.getElementType() == element)
    return array;
  return UnrealizedConversionCastOp::create(*this, type.clone(element), array)
      .getResult(0);
}

Value KernelBuilder::slice(Value memref, ArrayRef<Int> offsets,
                           ArrayRef<Int> sizes) {
  auto fold = [&](const Int &number) -> OpFoldResult {
    if (std::optional<int64_t> constant = number.getConstant())
      return getIndexAttr(*constant);
    return getIndex(number);
  };
  SmallVector<OpFoldResult> starts = llvm::map_to_vector(offsets, fold),
                            extents(offsets.size() - sizes.size(),
                                    getIndexAttr(1)),
                            strides(offsets.size(), getIndexAttr(1));
  SmallVector<int64_t> shape;
  for (const Int &size : sizes) {
    extents.push_back(fold(size));
    shape.push_back(size.getConstant().value_or(ShapedType::kDynamic));
  }
  MemRefType type = memref::SubViewOp::inferRankReducedResultType(
      shape, getMemRefType(memref), starts, extents, strides);
  return memref::SubViewOp::create(*this, type, memref, starts, extents,
                                   strides);
}

Value KernelBuilder::transpose(Value matrix) {
  return memref::TransposeOp::create(
      *this, matrix,
      AffineMapAttr::get(AffineMap::getPermutationMap(ArrayRef<unsigned>{1, 0},
                                                      getContext())));
}

Value KernelBuilder::name(StringRef text, Value value) {
  if (isa<UnknownLoc>(value.getLoc()))
    value.setLoc(NameLoc::get(getStringAttr(text)));
  return value;
}

Int KernelBuilder::name(StringRef text, const Int &value) {
  if (Value ssa = value.getValue())
    name(text, ssa);
  return value;
}

Int KernelBuilder::getThreadId(Type type, gpu::Dimension dim) {
  return wrap(gpu::ThreadIdOp::create(*this, dim)).to(type);
}

Int KernelBuilder::getBlockId(Type type) {
  return wrap(gpu::BlockIdOp::create(*this, gpu::Dimension::x)).to(type);
}

Value KernelBuilder::load(Value memref, ArrayRef<Int> indices) {
  return memref::LoadOp::create(*this, memref, getIndices(indices));
}

static llvm::Align getSize(VectorType type) {
  return llvm::Align(type.getNumElements() *
                     getElementBytes(type.getElementType()));
}

Value KernelBuilder::loadVector(Value memref, ArrayRef<Int> indices,
                                int64_t elements) {
  auto type =
      VectorType::get({elements}, getMemRefType(memref).getElementType());
  return vector::LoadOp::create(*this, type, memref, getIndices(indices),
                                /*nontemporal=*/false, getSize(type));
}

void KernelBuilder::store(Value value, Value memref, ArrayRef<Int> indices) {
  if (auto type = dyn_cast<VectorType>(value.getType()))
    vector::StoreOp::create(*this, value, memref, getIndices(indices),
                            /*nontemporal=*/false, getSize(type));
  else
    memref::StoreOp::create(*this, value, memref, getIndices(indices));
}

CopyOp KernelBuilder::copy(Value source, Value target) {
  auto op = CopyOp::create(*this, source, target);
  op.setAlignment(kMaxAccessBytes);
  return op;
}

void KernelBuilder::barrier() { gpu::BarrierOp::create(*this); }

void KernelBuilder::when(const Int &condition, function_ref<void()> body) {
  if (condition.is(0))
    return;
  if (condition.getConstant())
    return body();
  InsertionGuard guard(*this);
  setInsertionPointToStart(
      scf::IfOp::create(*this, condition.getValue()).thenBlock());
  body();
}

void KernelBuilder::repeat(int64_t count, Type type,
                           function_ref<void(Int)> body) {
  if (count == 1)
    return body(0);
  InsertionGuard guard(*this);
  Value start = get(0, type), end = get(count, type);
  auto loop = scf::ForOp::create(*this, start, end, get(1, type));
  auto unroll = LLVM::LoopUnrollAttr::get(
      getContext(), {}, {}, {}, /*full=*/getBoolAttr(true), {}, {}, {});
  loop->setAttr("loop_annotation", LLVM::LoopAnnotationAttr::get(
                                       getContext(), {}, {}, {}, unroll, {}, {},
                                       {}, {}, {}, {}, {}, {}, {}, {}, {}));
  setInsertionPointToStart(loop.getBody());
  body(name("step", wrap(loop.getInductionVar())));
}

KernelBuilder::Carried
KernelBuilder::loop(const Int &start, const Int &end, int64_t step,
                    ValueRange initial,
                    function_ref<Carried(Int, Carried)> body) {
  InsertionGuard guard(*this);
  Value low = get(start, getI32Type()), high = get(end, getI32Type());
  auto loop =
      scf::ForOp::create(*this, low, high, get(step, getI32Type()), initial);
  setInsertionPointToStart(loop.getBody());
  Carried next =
      body(wrap(loop.getInductionVar()), Carried(loop.getRegionIterArgs()));
  if (!initial.empty())
    scf::YieldOp::create(*this, next);
  return loop.getResults();
}

void KernelBuilder::share(const Int &thread, int64_t threads, int64_t count,
                          function_ref<void(Int)> body) {
  if (count <= threads)
    return when(thread < count, [&] { body(thread); });
  loop(thread, count, threads, {}, [&](Int item, const Carried &none) {
    body(item);
    return none;
  });
}

void KernelBuilder::shareUnrolled(const Int &thread, int64_t threads,
                                  int64_t count, function_ref<void(Int)> body) {
  repeat(ceilDiv(count, threads), getI32Type(), [&](Int step) {
    Int item = thread + step * threads;
    when(count % threads ? item < count : 1, [&] { body(item); });
  });
}

Value KernelBuilder::createBarriers(StringRef text, int64_t count) {
  auto space =
      gpu::AddressSpaceAttr::get(getContext(), gpu::AddressSpace::Workgroup);
  return name(text, nvgpu::MBarrierCreateOp::create(
                        *this, nvgpu::MBarrierGroupType::get(getContext(),
                                                             space, count)));
}

void KernelBuilder::fenceAsyncProxy() {
  NVVM::FenceProxyOp::create(
      *this, NVVM::ProxyKind::async_shared,
      NVVM::SharedSpaceAttr::get(getContext(), NVVM::SharedSpace::shared_cta));
}

void KernelBuilder::waitForPhase(Value barriers, const Int &index,
                                 const Int &phase) {
  constexpr int64_t kSuspendNanoseconds = 10'000'000;
  Value parity = get(equal(phase & 1, 1), getI1Type());
  Value limit = getIndex(kSuspendNanoseconds);
  nvgpu::MBarrierTryWaitParityOp::create(*this, barriers, parity, limit,
                                         getIndex(index));
}

void KernelBuilder::storeByTma(Value tile, Value map,
                               ArrayRef<Int> coordinates) {
  TmaStoreOp::create(*this, tile, map, getIndices(coordinates));
  NVVM::CpAsyncBulkCommitGroupOp::create(*this);
  NVVM::CpAsyncBulkWaitGroupOp::create(*this, getI32IntegerAttr(0),
                                       /*read=*/getUnitAttr());
}

} // namespace mlir::swz

//===- PackSharedMemory.cpp - The swz-pack-shared-memory pass -------------===//

#include "Analysis/Launch.h"
#include "Analysis/Overlap.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "Transforms/Aligner.h"
#include "Transforms/Attributions.h"
#include "Transforms/PackSharedMemory/Arrays.h"
#include "Transforms/PackSharedMemory/Sink.h"
#include "swz/IR/SwzOps.h"
#include "swz/Transforms/Passes.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "swz-pack-shared-memory"

namespace mlir::swz {

#define GEN_PASS_DEF_PACKSHAREDMEMORYPASS
#include "swz/Transforms/Passes.h.inc"

namespace {

struct Plan {
  Operation *kernel;
  /// The operand of each launch that gives the size of dynamic shared memory.
  SmallVector<MutableOperandRange> sizes;
  std::vector<PackedArray> arrays;
  int64_t bytes = 0;
};

struct PackSharedMemoryPass
    : impl::PackSharedMemoryPassBase<PackSharedMemoryPass> {
  using Base::Base;
  void runOnOperation() override;
  llvm::Error addPlan(const Launch &launch, const BufferAnalysis &buffers,
                      std::vector<Plan> &plans);
};

} // namespace

/// Whether swz can tell the launches of `kernel` how much dynamic shared memory
/// to ask for. The arrays of other kernels go into one static allocation.
static bool hasDynamicPool(Operation *kernel) {
  return isa<gpu::GPUFuncOp, gpu::LaunchOp>(kernel);
}

static SmallVector<MutableOperandRange> findSizes(Operation *kernel,
                                                  Operation *top) {
  if (auto launch = dyn_cast<gpu::LaunchOp>(kernel))
    return {launch.getDynamicSharedMemorySizeMutable()};
  SmallVector<MutableOperandRange> sizes;
  SymbolTableCollection symbols;
  top->walk([&](gpu::LaunchFuncOp launch) {
    if (symbols.lookupNearestSymbolFrom(launch, launch.getKernel()) == kernel)
      sizes.push_back(launch.getDynamicSharedMemorySizeMutable());
  });
  return sizes;
}

/// The bytes of dynamic shared memory that the kernel uses before packing.
static std::optional<int64_t> getOwnBytes(const Launch &launch,
                                          ArrayRef<MutableOperandRange> sizes,
                                          const BufferAnalysis &buffers) {
  for (OperandRange size : sizes)
    if (!size.empty() && !getConstantIntValue(size.front()))
      return std::nullopt;
  return std::max(launch.dynamicSharedBytes,
                  measurePool(launch.kernel, buffers));
}

llvm::Error PackSharedMemoryPass::addPlan(const Launch &launch,
                                          const BufferAnalysis &buffers,
                                          std::vector<Plan> &plans) {
  Operation *kernel = launch.kernel, *top = getOperation();
  auto [arrays, staticBytes] = findArrays(kernel, buffers);
  if (arrays.empty() || staticBytes <= keepBytes) {
    LDBG() << "not packing @" << launch.name << ": " << arrays.size()
           << " movable arrays, " << staticBytes << " static bytes";
    return llvm::Error::success();
  }
  if (isa<gpu::GPUFuncOp>(kernel) && !isa<ModuleOp>(top))
    return failAt(kernel->getLoc(),
                  "packing @{0} changes the dynamic shared memory that its "
                  "launches ask for, but they lie outside this "
                  "'{1}'; run the pass on the module around it",
                  launch.name, top->getName());
  // Only a launch may start a packed kernel. Two calls in a row would reuse the
  // shared bytes with no barrier between them.
  if (!launch.isEntry) {
    emitWarning(kernel->getLoc())
        << "the shared buffers of @" << launch.name
        << " are not packed, because other code may call it; give it "
           "gpu.known_block_size, and run the pass on the module";
    return llvm::Error::success();
  }
  Plan plan{kernel, {}, std::move(arrays)};
  std::optional<int64_t> start = 0;
  if (hasDynamicPool(kernel)) {
    plan.sizes = findSizes(kernel, top);
    start = getOwnBytes(launch, plan.sizes, buffers);
  }
  if (!start || *start < 0) {
    emitWarning(kernel->getLoc())
        << "the shared buffers of @" << launch.name
        << " stay static, because the size of its dynamic shared memory is not "
           "a known constant";
    return llvm::Error::success();
  }
  plan.bytes = assignOffsets(plan.arrays, kernel, *start, buffers);
  if (plan.bytes > kMaxSharedBytes)
    return failAt(kernel->getLoc(),
                  "@{0} needs {1} bytes of shared memory, but no GPU has more "
                  "than {2} for a block",
                  launch.name, plan.bytes, kMaxSharedBytes);
  LDBG() << "packing @" << launch.name << " into " << plan.bytes << " bytes";
  numPacked += plan.arrays.size();
  numSaved += std::max<int64_t>(*start + staticBytes - plan.bytes, 0);
  plans.push_back(std::move(plan));
  return llvm::Error::success();
}

/// The bytes of `pool` from `offset` on, as a `type`.
static Value viewAs(ImplicitLocOpBuilder &b, Value pool, int64_t offset,
                    MemRefType type) {
  MemRefType plain = dropEncoding(type);
  if (getExtraElements(type) || !plain.getLayout().isIdentity())
    plain = getFlatType(type, getSpan(type) + getExtraElements(type));
  MemRefType inPool = MemRefType::Builder(plain).setMemorySpace(
      getMemRefType(pool).getMemorySpace());
  Value value = memref::ViewOp::create(
      b, inPool, pool, arith::ConstantOp::create(b, b.getIndexAttr(offset)),
      ValueRange());
  if (inPool != plain)
    value = memref::MemorySpaceCastOp::create(b, plain, value);
  if (hasEncoding(type))
    return ViewOp::create(b, type, value);
  if (plain == type)
    return value;
  auto [strides, first] = type.getStridesAndOffset();
  return memref::ReinterpretCastOp::create(b, type, value, first,
                                           type.getShape(), strides);
}

static Value createPool(RewriterBase &rewriter, const Plan &plan) {
  Location loc = plan.kernel->getLoc();
  auto getType = [&](int64_t bytes, Attribute space) {
    return MemRefType::get({bytes}, rewriter.getI8Type(), AffineMap(), space);
  };
  if (hasDynamicPool(plan.kernel))
    return gpu::DynamicSharedMemoryOp::create(
        rewriter, loc,
        getType(ShapedType::kDynamic, rewriter.getAttr<gpu::AddressSpaceAttr>(
                                          gpu::AddressSpace::Workgroup)));
  int64_t alignment = 0;
  for (const PackedArray &array : plan.arrays)
    alignment = std::max(alignment, array.alignment);
  Value first = plan.arrays.front().roots.front();
  return memref::AllocOp::create(
      rewriter, loc, getType(plan.bytes, getMemRefType(first).getMemorySpace()),
      rewriter.getI64IntegerAttr(alignment));
}

static void apply(RewriterBase &rewriter, Plan &plan) {
  rewriter.setInsertionPointToStart(&plan.kernel->getRegion(0).front());
  Value pool = createPool(rewriter, plan);
  for (PackedArray &array : plan.arrays) {
    for (Value root : array.roots) {
      Operation *op = root.getDefiningOp();
      rewriter.setInsertionPointAfterValue(op ? root : pool);
      ImplicitLocOpBuilder b(root.getLoc(), rewriter);
      rewriter.replaceAllUsesWith(
          root, viewAs(b, pool, array.offset, getMemRefType(root)));
      if (op)
        rewriter.eraseOp(op);
      else
        eraseAttribution(rewriter, cast<BlockArgument>(root));
    }
    if (array.global)
      rewriter.eraseOp(array.global);
  }
  for (MutableOperandRange size : plan.sizes) {
    Operation *launch = size.getOwner();
    rewriter.setInsertionPoint(launch);
    Value bytes = arith::ConstantOp::create(
        rewriter, launch->getLoc(),
        rewriter.getIntegerAttr(rewriter.getI32Type(), plan.bytes));
    rewriter.modifyOpInPlace(launch, [&] { size.assign(bytes); });
  }
}

void PackSharedMemoryPass::runOnOperation() {
  Operation *top = getOperation();
  IRRewriter rewriter(&getContext());
  numSunk += sinkAllocations(rewriter, top);
  BufferAnalysis buffers(top);
  std::vector<Plan> plans;
  for (const Launch &launch : buffers.getLaunches())
    if (failed(report(addPlan(launch, buffers, plans), top->getLoc())))
      return signalPassFailure();

  SetVector<Operation *> deallocations, modulesToAlign;
  for (Plan &plan : plans) {
    for (const PackedArray &array : plan.arrays) {
      deallocations.insert_range(array.deallocations);
      if (!array.isAlignedForHardware || !hasDynamicPool(plan.kernel))
        continue;
      if (!buffers.ownsSymbols()) {
        emitError(array.roots.front().getLoc())
            << "aligning this array in dynamic shared memory needs a new "
               "global; "
               "run swz-pack-shared-memory on the module";
        return signalPassFailure();
      }
      modulesToAlign.insert(SymbolTable::getNearestSymbolTable(plan.kernel));
    }
    apply(rewriter, plan);
  }
  for (Operation *op : deallocations)
    rewriter.eraseOp(op);
  for (Operation *module : modulesToAlign)
    alignDynamicPool(rewriter, module);
}

} // namespace mlir::swz

#undef DEBUG_TYPE

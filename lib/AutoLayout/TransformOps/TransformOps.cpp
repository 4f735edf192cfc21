//===- TransformOps.cpp - The transform ops -------------------------------===//

#include "Analysis/Launch.h"
#include "AutoLayout/Report.h"
#include "AutoLayout/TransformOps/Allocations.h"
#include "AutoLayout/TransformOps/Bounds.h"
#include "AutoLayout/TransformOps/Copies.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "Transforms/Copies/Convert.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/IR/TransformTypes.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/Pass/PassManager.h"
#include "swz/IR/EncodingGuard.h"
#include "swz/Transforms/Passes.h"

#include <cmath>

using namespace mlir;
using namespace mlir::swz;
using namespace mlir::transform;

#define GET_OP_CLASSES
#include "AutoLayout/TransformOps.h.inc"
#define GET_OP_CLASSES
#include "AutoLayout/TransformOps.cpp.inc"

/// A failure of `transform`, with a note at the error's location in the
/// payload.
static DiagnosedSilenceableFailure refuse(Operation *transform,
                                          llvm::Error error, Location payload) {
  DiagnosedSilenceableFailure failure = emitSilenceableFailure(transform);
  llvm::handleAllErrors(withLocation(std::move(error), payload),
                        [&](const LocatedError &located) {
                          failure << std::string(located.text);
                          failure.attachNote(located.loc)
                              << "in the payload here";
                        });
  return failure;
}

LogicalResult SwzSetEncodingOp::verify() {
  if (!isa<EncodingAttrInterface>(getEncoding()))
    return emitOpError("needs a #swz.shared, #swz.xor or #swz.padded encoding");
  return success();
}

void SwzSetEncodingOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  onlyReadsHandle(getTargetMutable(), effects);
  producesHandle(getOperation()->getOpResults(), effects);
  modifiesPayload(effects);
}

DiagnosedSilenceableFailure SwzSetEncodingOp::apply(TransformRewriter &rewriter,
                                                    TransformResults &results,
                                                    TransformState &state) {
  SmallVector<Value> values;
  if (isa<TransformValueHandleTypeInterface>(getTarget().getType()))
    llvm::append_range(values, state.getPayloadValues(getTarget()));
  else
    for (Operation *op : state.getPayloadOps(getTarget())) {
      if (!op->getNumResults())
        return refuse(*this, fail("'{0}' makes no buffer", op->getName()),
                      op->getLoc());
      values.push_back(op->getResult(0));
    }
  // Targets may share a buffer, so none is changed until all are followed.
  SetVector<Value> origins;
  for (Value value : values) {
    llvm::Expected<Value> origin = findOrigin(value);
    if (!origin)
      return refuse(*this, origin.takeError(), value.getLoc());
    origins.insert(*origin);
  }
  LayoutChange change(state.getTopLevel());
  SetVector<Operation *> allocations;
  for (Value value : origins) {
    Location loc = value.getLoc();
    llvm::Expected<SmallVector<Operation *>> made = encodeBuffer(
        rewriter, value, cast<MemRefLayoutAttrInterface>(getEncoding()));
    if (!made)
      return refuse(*this, made.takeError(), loc);
    allocations.insert_range(*made);
  }
  results.set(cast<OpResult>(getAllocations()), allocations);
  return DiagnosedSilenceableFailure::success();
}

DiagnosedSilenceableFailure SwzMultiBufferOp::apply(TransformRewriter &rewriter,
                                                    TransformResults &results,
                                                    TransformState &state) {
  LayoutChange change(state.getTopLevel());
  SmallVector<Operation *> staged;
  for (Operation *op : llvm::to_vector(state.getPayloadOps(getTarget()))) {
    auto allocation = dyn_cast<memref::AllocOp>(op);
    Location loc = op->getLoc();
    if (llvm::Error error =
            allocation ? addStages(rewriter, allocation, getFactor(),
                                   getSkipAnalysis())
                             .moveInto(staged.emplace_back())
                       : fail("'{0}' is no memref.alloc", op->getName()))
      return refuse(*this, std::move(error), loc);
  }
  results.set(cast<OpResult>(getTransformed()), staged);
  return DiagnosedSilenceableFailure::success();
}

void SwzConvertCopiesOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  onlyReadsHandle(getTargetMutable(), effects);
  producesHandle(getOperation()->getOpResults(), effects);
  modifiesPayload(effects);
}

/// States `bytes` as the alignment of each array argument that has none.
static void alignArguments(RewriterBase &rewriter, FunctionOpInterface function,
                           IntegerAttr bytes) {
  StringRef name = LLVM::LLVMDialect::getAlignAttrName();
  rewriter.modifyOpInPlace(function, [&] {
    for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
      if (isa<MemRefType>(type) && !function.getArgAttr(index, name))
        function.setArgAttr(index, name, bytes);
  });
}

DiagnosedSilenceableFailure
SwzConvertCopiesOp::apply(TransformRewriter &rewriter,
                          TransformResults &results, TransformState &state) {
  llvm::Expected<SmallVector<CopyOp>> copies =
      convertCopies(rewriter, getOutermostOp(state.getTopLevel()),
                    llvm::to_vector(state.getPayloadOps(getTarget())));
  if (!copies)
    return refuse(*this, copies.takeError(), getLoc());
  for (CopyOp copy : *copies)
    if (auto function = copy->getParentOfType<FunctionOpInterface>();
        function && getAlignment())
      alignArguments(rewriter, function, getAlignmentAttr());
  results.set(cast<OpResult>(getCopies()), *copies);
  return DiagnosedSilenceableFailure::success();
}

void SwzPipelineCopiesOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  onlyReadsHandle(getTargetMutable(), effects);
  modifiesPayload(effects);
}

DiagnosedSilenceableFailure
SwzPipelineCopiesOp::apply(TransformRewriter &rewriter, TransformResults &,
                           TransformState &state) {
  LayoutChange change(state.getTopLevel());
  for (Operation *loop : llvm::to_vector(state.getPayloadOps(getTarget())))
    if (llvm::Error error = pipelineCopies(rewriter, loop, getStages()))
      return refuse(*this, std::move(error), loop->getLoc());
  return DiagnosedSilenceableFailure::success();
}

DiagnosedSilenceableFailure
SwzRewriteCopyAsTmaOp::apply(TransformRewriter &rewriter, TransformResults &,
                             TransformState &state) {
  if (llvm::Error error = rewriteCopiesAsTma(
          rewriter, llvm::to_vector(state.getPayloadOps(getTarget()))))
    return refuse(*this, std::move(error), getLoc());
  return DiagnosedSilenceableFailure::success();
}

void SwzInsertBarrierOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  onlyReadsHandle(getTargetMutable(), effects);
  producesHandle(getOperation()->getOpResults(), effects);
  modifiesPayload(effects);
}

DiagnosedSilenceableFailure
SwzInsertBarrierOp::apply(TransformRewriter &rewriter,
                          TransformResults &results, TransformState &state) {
  SmallVector<Operation *> barriers;
  for (Operation *op : state.getPayloadOps(getTarget())) {
    if (!isDeviceCode(op))
      return refuse(*this, fail("'{0}' is not in a kernel", op->getName()),
                    op->getLoc());
    if (!getBefore() && op->hasTrait<OpTrait::IsTerminator>())
      return refuse(*this, fail("nothing can follow '{0}'", op->getName()),
                    op->getLoc());
    if (getBefore())
      rewriter.setInsertionPoint(op);
    else
      rewriter.setInsertionPointAfter(op);
    barriers.push_back(gpu::BarrierOp::create(rewriter, op->getLoc()));
  }
  results.set(cast<OpResult>(getBarriers()), barriers);
  return DiagnosedSilenceableFailure::success();
}

static DiagnosedSilenceableFailure runPass(Operation *transform,
                                           std::unique_ptr<Pass> pass,
                                           TransformResults &results,
                                           TransformState &state) {
  SmallVector<Operation *> targets(
      llvm::to_vector(state.getPayloadOps(transform->getOperand(0))));
  StringRef name = pass->getArgument();
  PassManager pm(transform->getContext());
  pm.addPass(std::move(pass));
  for (Operation *target : targets) {
    if (!target->hasTrait<OpTrait::IsIsolatedFromAbove>())
      return refuse(transform,
                    fail("{0} runs on a module, a gpu.module or a function, "
                         "not on '{1}'",
                         name, target->getName()),
                    target->getLoc());
    LayoutChange change(target);
    if (failed(pm.run(target)))
      return emitDefiniteFailure(transform) << name << " has failed";
  }
  results.set(transform->getResult(0), targets);
  return DiagnosedSilenceableFailure::success();
}

DiagnosedSilenceableFailure
SwzChooseLayoutsOp::apply(TransformRewriter &rewriter,
                          TransformResults &results, TransformState &state) {
  for (Operation *target : state.getPayloadOps(getTarget())) {
    LayoutChange change(target);
    if (llvm::Error error = boundSharedTiles(rewriter, target))
      return refuse(*this, std::move(error), target->getLoc());
  }
  return runPass(
      *this,
      createAutoSwizzlePass(
          {getRemarks(), static_cast<unsigned>(getMaxPaddingBytes()),
           llvm::to_vector_of<unsigned>(getBlockSize()), getArch().str()}),
      results, state);
}

DiagnosedSilenceableFailure SwzExpandCopiesOp::apply(TransformRewriter &,
                                                     TransformResults &results,
                                                     TransformState &state) {
  ExpandCopiesPassOptions options;
  options.remarks = getRemarks();
  if (std::optional<StringRef> arch = getArch())
    options.arch = arch->str();
  return runPass(*this, createExpandCopiesPass(options), results, state);
}

DiagnosedSilenceableFailure
SwzPackSharedMemoryOp::apply(TransformRewriter &, TransformResults &results,
                             TransformState &state) {
  return runPass(*this, createPackSharedMemoryPass(), results, state);
}

DiagnosedSilenceableFailure SwzLowerOp::apply(TransformRewriter &,
                                              TransformResults &results,
                                              TransformState &state) {
  return runPass(*this, createLowerPass(), results, state);
}

void SwzWavefrontsOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  onlyReadsHandle(getTargetMutable(), effects);
  producesHandle(getOperation()->getOpResults(), effects);
  onlyReadsPayload(effects);
}

static llvm::Error checkCertainty(const KernelReport &kernel, Certainty worst) {
  for (const AccessReport &access : kernel.accesses)
    if (access.count.certainty > worst)
      return failAt(access.location, "the count of @{0} is {1}: {2}",
                    kernel.name, stringifyCertainty(access.count.certainty),
                    access.reason);
  return kernel.count.certainty > worst
             ? fail("the count of @{0} is {1}", kernel.name,
                    stringifyCertainty(kernel.count.certainty))
             : llvm::Error::success();
}

DiagnosedSilenceableFailure SwzWavefrontsOp::apply(TransformRewriter &rewriter,
                                                   TransformResults &results,
                                                   TransformState &state) {
  ConflictOptions options;
  llvm::append_range(options.blockSize, getBlockSize());
  SmallVector<Attribute> counts, ideals;
  for (Operation *target : state.getPayloadOps(getTarget())) {
    // The count also depends on the target's callees, globals and launches.
    Operation *top = getOutermostOp(target);
    SmallVector<Launch> all = findLaunches(top);
    size_t before = counts.size();
    llvm::StringMap<size_t> namesakes;
    for (const Launch &launch : all) {
      size_t index = namesakes[launch.name]++;
      if (!target->isAncestor(launch.kernel))
        continue;
      options.kernel = launch.name;
      std::optional<ConflictReport> report = countConflicts(top, options);
      if (!report)
        return emitDefiniteFailure() << "cannot count @" << launch.name;
      const KernelReport &kernel = report->kernels[index];
      if (llvm::Error error =
              checkCertainty(kernel, getAllowSampled() ? Certainty::Sampled
                                                       : Certainty::Exact))
        return refuse(*this, std::move(error), launch.kernel->getLoc());
      counts.push_back(
          rewriter.getI64IntegerAttr(std::llround(kernel.count.wavefronts)));
      ideals.push_back(
          rewriter.getI64IntegerAttr(std::llround(kernel.count.ideal)));
    }
    if (counts.size() == before)
      return refuse(*this,
                    fail("there is no kernel and no gpu.launch in this '{0}'",
                         target->getName()),
                    target->getLoc());
  }
  results.setParams(cast<OpResult>(getWavefronts()), counts);
  results.setParams(cast<OpResult>(getIdeal()), ideals);
  return DiagnosedSilenceableFailure::success();
}

namespace {

struct SwzExtension : TransformDialectExtension<SwzExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SwzExtension)

  SwzExtension() {
    declareGeneratedDialect<affine::AffineDialect>();
    declareGeneratedDialect<bufferization::BufferizationDialect>();
    declareGeneratedDialect<gpu::GPUDialect>();
    declareGeneratedDialect<LLVM::LLVMDialect>();
    declareGeneratedDialect<nvgpu::NVGPUDialect>();
    declareGeneratedDialect<NVVM::NVVMDialect>();
    declareGeneratedDialect<scf::SCFDialect>();
    declareGeneratedDialect<SwzDialect>();
    declareGeneratedDialect<tensor::TensorDialect>();
    declareGeneratedDialect<ub::UBDialect>();
    declareGeneratedDialect<vector::VectorDialect>();
    registerTransformOps<
#define GET_OP_LIST
#include "AutoLayout/TransformOps.cpp.inc"
        >();
  }
};

} // namespace

void mlir::swz::registerTransformOps(DialectRegistry &registry) {
  registry.addExtensions<SwzExtension>();
}

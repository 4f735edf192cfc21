//===- SiteModels.cpp - The instructions that each access becomes ---------===//

#include "Conflicts/SiteModels.h"

#include "Conflicts/Ptxas/Rules.h"
#include "Conflicts/Ptxas/SeenSums.h"
#include "IR/MemRefs.h"
#include "Layout/Requests.h"
#include "MlirVersions.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "swz/IR/SwzOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::swz {

/// LLVM takes an element apart if it has padding or several rows.
static bool movesWhole(Type element) {
  if (auto complex = dyn_cast<ComplexType>(element))
    return movesWhole(complex.getElementType());
  if (auto vector = dyn_cast<VectorType>(element))
    return vector.getRank() <= 1 &&
           llvm::isPowerOf2_64(vector.getNumElements()) &&
           packsLikeMemory(vector.getElementType());
  return packsLikeMemory(element) || getElementBytes(element) == 1;
}

static void addRun(SiteModel &model, AccessKind kind, ByteRun run,
                   int64_t alignment, uint32_t lanes = ~0U) {
  model.kind = kind;
  for (auto [first, bytes] : splitIntoInstructions(run, alignment))
    model.instructions.push_back({kind, first, bytes, lanes});
}

/// Whether the atomic `op` becomes a compare-and-swap loop. Shared memory has
/// native atomics only on 32-bit integers, and exchanges of 64 bits too.
static bool becomesSwapLoop(Operation *op, int64_t bytes) {
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](memref::AtomicRMWOp atomic) {
        if (atomic.getKind() == arith::AtomicRMWKind::assign)
          return bytes < 4;
        return !atomic.getType().isInteger(32) ||
               atomic.getKind() == arith::AtomicRMWKind::muli;
      })
      .Case([&](LLVM::AtomicRMWOp atomic) {
        if (atomic.getBinOp() == LLVM::AtomicBinOp::xchg)
          return bytes < 4;
        return !atomic.getType().isInteger(32) ||
               atomic.getBinOp() == LLVM::AtomicBinOp::nand;
      })
      .Case([&](LLVM::AtomicCmpXchgOp) { return bytes < 4; })
      .Default(isa<memref::GenericAtomicRMWOp>(op));
}

static AtomicForm getAtomicForm(Operation *op, int64_t bytes) {
  if (becomesSwapLoop(op, bytes))
    return AtomicForm::Loops;
  if (isa<LLVM::AtomicCmpXchgOp>(op))
    return AtomicForm::Swaps;
  Value added;
  if (auto atomic = dyn_cast<memref::AtomicRMWOp>(op);
      atomic && atomic.getKind() == arith::AtomicRMWKind::addi)
    added = atomic.getValue();
  if (auto atomic = dyn_cast<LLVM::AtomicRMWOp>(op);
      atomic && atomic.getBinOp() == LLVM::AtomicBinOp::add)
    added = atomic.getVal();
  return added && op->use_empty() && matchPattern(added, m_One()) &&
                 ArchRules::get(op).countsLanes()
             ? AtomicForm::Counts
             : AtomicForm::Serialized;
}

static bool isExchange(Operation *op) {
  if (auto atomic = dyn_cast<memref::AtomicRMWOp>(op))
    return atomic.getKind() == arith::AtomicRMWKind::assign;
  auto atomic = dyn_cast<LLVM::AtomicRMWOp>(op);
  return atomic && atomic.getBinOp() == LLVM::AtomicBinOp::xchg;
}

static bool isAllOrNothing(Value size, int depth = 0) {
  constexpr int kMaxDepth = 4;
  Operation *choice = size.getDefiningOp();
  return matchPattern(size, m_Constant()) ||
         (isa_and_present<arith::SelectOp, LLVM::SelectOp>(choice) &&
          depth < kMaxDepth &&
          llvm::all_of(
              choice->getOperands().drop_front(),
              [&](Value side) { return isAllOrNothing(side, depth + 1); }));
}

/// Records the source size of a `cp.async`. If the size is either all or
/// nothing, `ptxas` replaces it by a predicate.
static void describeSize(SiteModel &model, Value size, bool bypassesL1) {
  model.sourceSize = size;
  if (!bypassesL1)
    return;
  model.copyForm = !size || isAllOrNothing(size) ? CopyForm::Bypassing
                                                 : CopyForm::BypassingWithSize;
  if (size)
    model.reason = reasons::kCopySize;
}

static SiteModel describeMemRef(OpOperand &use, AccessPlanner &planner) {
  SiteModel model;
  std::optional<Access> access = describeAccess(use);
  if (!access)
    return model;
  model.kind = access->kind;
  Type element = getMemRefType(use.get()).getElementType();
  int64_t bytes = model.elementBytes = getElementBytes(element);
  if (!bytes || !movesWhole(element)) {
    model.reason = reasons::kOddElements.blame(use.getOwner());
    return model;
  }
  llvm::append_range(model.indices, access->indices.getAsOperandRange());
  model.mask = access->mask;
  auto add = [&](int64_t first, int64_t elements, int64_t alignment) {
    addRun(model, access->kind, {first * bytes, elements * bytes}, alignment,
           access->lanes);
  };
  if (access->mask) {
    // NVPTX has no masked shared accesses: each element goes by itself.
    for (int64_t index = 0; index < access->elements; ++index)
      add(index, 1, bytes);
  } else if (access->isSplittable) {
    for (const Piece &piece : planner.plan(use, *access).pieces)
      add(piece.first, piece.elements, piece.alignment);
  } else {
    add(0, access->elements, std::max(access->alignment, bytes));
  }
  // The back end trusts a stated alignment, up to the width of the access's
  // first instruction.
  if (!access->mask && access->alignment &&
      planner.getLayout(use.get()).isIdentity())
    model.alignment =
        getFirstWidth(access->elements * bytes, access->alignment);
  model.isPlain = !access->mask && access->kind != AccessKind::Atomic &&
                  access->kind != AccessKind::AsyncCopy;
  if (auto copy = dyn_cast<nvgpu::DeviceAsyncCopyOp>(use.getOwner())) {
    model.source = {copy.getSrc()};
    llvm::append_range(model.source, copy.getSrcIndices());
    describeSize(model, copy.getSrcElements(),
                 copy.getBypassL1().value_or(false));
  }
  return model;
}

static SiteModel describePointer(OpOperand &use) {
  Operation *op = use.getOwner();
  SiteModel model;
  if (use.getOperandNumber() != (isa<LLVM::StoreOp>(op) ? 1 : 0))
    return model;
  auto addValue = [&](AccessKind kind, Type type,
                      std::optional<uint64_t> alignment) {
    model.kind = kind;
    if (isa<LLVM::LLVMPointerType>(type))
      type = IntegerType::get(op->getContext(), 64);
    int64_t bytes = getElementBytes(type);
    model.elementBytes = getElementBytes(getElementTypeOrSelf(type));
    if (bytes && movesWhole(type))
      addRun(model, kind, {0, bytes},
             static_cast<int64_t>(alignment.value_or(bytes)));
    else
      model.reason = reasons::kOddElements.blame(op);
  };
  auto addPlain = [&](auto access, AccessKind kind, Type type) {
    addValue(kind, type, access.getAlignment());
    model.isPlain = !access.getVolatile_() &&
                    access.getOrdering() == LLVM::AtomicOrdering::not_atomic;
  };
  // Each lane gives the start of one 16-byte row.
  auto addMatrices = [&](auto access, AccessKind kind, int64_t matrices) {
    if (!moves8x8Matrices(access) || matrices > 4)
      return;
    addRun(model, kind, {0, kMaxAccessBytes}, kMaxAccessBytes,
           llvm::maskTrailingOnes<uint32_t>(kMatrixRows * matrices));
    model.elementBytes = 2;
    model.isPlain = true;
  };
  TypeSwitch<Operation *>(op)
      .Case([&](LLVM::LoadOp load) {
        addPlain(load, AccessKind::Load, load.getType());
      })
      .Case([&](LLVM::StoreOp store) {
        addPlain(store, AccessKind::Store, store.getValue().getType());
      })
      .Case<LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>([&](auto atomic) {
        addValue(AccessKind::Atomic, atomic.getVal().getType(), {});
      })
      .Case([&](NVVM::LdMatrixOp load) {
        addMatrices(load, AccessKind::LdMatrix, load.getNum());
      })
      .Case([&](NVVM::StMatrixOp store) {
        addMatrices(store, AccessKind::StMatrix,
                    static_cast<int64_t>(store.getSources().size()));
      })
      .Case([&](NVVM::CpAsyncOp copy) {
        addRun(model, AccessKind::AsyncCopy, {0, copy.getSize()},
               copy.getSize());
        model.source = {copy.getSrc()};
        describeSize(model, copy.getCpSize(),
                     copy.getModifier() == NVVM::LoadCacheModifierKind::CG);
      });
  return model;
}

SiteModel &SiteModels::get(OpOperand &use) {
  std::unique_ptr<SiteModel> &model = models[&use];
  if (model)
    return *model;
  Operation *op = use.getOwner();
  std::optional<SiteModel> described = describeFragment(use);
  if (!described)
    described = isa<LLVM::LLVMPointerType>(use.get().getType())
                    ? describePointer(use)
                    : describeMemRef(use, planner);
  model = std::make_unique<SiteModel>(std::move(*described));
  if (!model->kind)
    model->reason = reasons::kNoModel.blame(op);
  if (model->kind == AccessKind::Atomic && !model->instructions.empty())
    model->atomicForm = getAtomicForm(op, model->instructions.front().bytes);
  model->combinesLanes = model->kind == AccessKind::Atomic && !isExchange(op) &&
                         !mayVaryByThread(use.get()) &&
                         llvm::none_of(model->indices, mayVaryByThread);
  if (model->atomicForm == AtomicForm::Loops)
    model->reason = reasons::kSwapLoop;
  bool isLoadOrStore = !model->pitch && (model->kind == AccessKind::Load ||
                                         model->kind == AccessKind::Store);
  if (model->reason.certainty == Certainty::Exact && !isLoadOrStore &&
      !ArchRules::get(op).isChecked())
    model->reason = reasons::kUncheckedArch;
  if (auto guess = op->getAttrOfType<StringAttr>(kGuessAttrName);
      guess && backEnd == BackEnd::Ptxas && model->kind)
    model->reason = {Certainty::Sampled, guess.data()};
  if (backEnd != BackEnd::Ptxas && model->reason.certainty == Certainty::Exact)
    model->reason = foreseeLlvm(use, *model);
  if (model->kind == AccessKind::Store &&
      isa<MemRefType>(use.get().getType()) && !model->instructions.empty()) {
    const Buffer &buffer = planner.getBuffers().getBuffer(use.get());
    auto [entry, isNew] = neverRead.try_emplace(&buffer);
    if (isNew)
      entry->second = isNeverRead(buffer);
    if (entry->second)
      model->reason = reasons::kUnused;
  }
  return *model;
}

} // namespace mlir::swz

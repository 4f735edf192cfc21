//===- Emitter.cpp - A plan for a copy as loads and stores ----------------===//
//
// Each index is the thread's part, which is computed once in 32 bits, plus a
// constant. So addresses differ by immediate offsets.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Copies/Emitter.h"

#include "IR/CreatedDialects.h"
#include "MlirVersions.h"
#include "Transforms/Copies/SideAccesses.h"

namespace mlir::swz {

namespace {

/// The patch that a thread moves in one step.
struct ThreadPatch {
  /// Its first element has the indices `base + shift`. In a matrix instruction,
  /// a lane gives addresses in the patch of another, so each side has its own.
  std::array<SmallVector<Int, 4>, 2> base;
  Coordinates shift;
  Int exists = 1;
};

class CopyEmitter {
public:
  CopyEmitter(IntBuilder &b, const CopyOperands &copy, const CopyValues &values,
              const CopyProblem &problem, const CopyPlan &plan)
      : b(b), copy(copy), values(values), problem(problem), plan(plan),
        element(getElementTypeOrSelf(copy.get(kSource))),
        views{SideAccesses(b, copy, problem, plan, kSource, values.thread),
              SideAccesses(b, copy, problem, plan, kTarget, values.thread)} {}

  void run();

private:
  Type getPieceType(size_t side) const;
  SmallVector<Value> getIndices(size_t side, const ThreadPatch &patch,
                                int64_t piece) const {
    return views[side].getIndices(patch.base[side], patch.shift, piece);
  }
  Int getRemainder(size_t side, const ThreadPatch &patch, size_t dim);
  Int isInside(size_t side, const ThreadPatch &patch);
  void when(const Int &condition, function_ref<void()> build);
  Pieces regroup(const Pieces &pieces);
  Pieces load(const ThreadPatch &patch);
  Pieces loadOrFill(const ThreadPatch &patch);
  void store(const ThreadPatch &patch, const Pieces &pieces);
  void startAsync(const ThreadPatch &patch);
  void moveBatch(const Int &start, int64_t firstStep, int64_t steps);

  IntBuilder &b;
  const CopyOperands &copy;
  const CopyValues &values;
  const CopyProblem &problem;
  const CopyPlan &plan;
  Type element;
  std::array<SideAccesses, 2> views;
};

} // namespace

Type CopyEmitter::getPieceType(size_t side) const {
  int64_t width = plan.sides[side].width;
  return width > 1 ? VectorType::get({width}, element) : element;
}

/// The elements of `side` along `dim`, from the start of `patch` on.
Int CopyEmitter::getRemainder(size_t side, const ThreadPatch &patch,
                              size_t dim) {
  return values.extents[side][dim] - patch.base[side][dim].to(b.getI32Type()) -
         patch.shift[dim];
}

Int CopyEmitter::isInside(size_t side, const ThreadPatch &patch) {
  Int inside = 1;
  for (auto [dim, divisor] : llvm::enumerate(problem.sides[side].divisors))
    if (divisor)
      inside = both(inside, Int(patch.shift[dim]) <
                                values.extents[side][dim] -
                                    patch.base[side][dim].to(b.getI32Type()));
  return inside;
}

void CopyEmitter::when(const Int &condition, function_ref<void()> build) {
  if (condition.is(0))
    return;
  OpBuilder::InsertionGuard guard(b);
  if (!condition.is(1))
    b.setInsertionPointToStart(
        scf::IfOp::create(b, condition.getValue()).thenBlock());
  build();
}

/// The target's pieces, from the source's.
Pieces CopyEmitter::regroup(const Pieces &pieces) {
  ArrayRef<Coordinates> from = views[kSource].getElements();
  int64_t fromWidth = plan.sides[kSource].width,
          toWidth = plan.sides[kTarget].width;
  if (fromWidth == toWidth && from == views[kTarget].getElements())
    return pieces;
  Pieces result, scalars;
  for (const Coordinates &wanted : views[kTarget].getElements()) {
    int64_t number = llvm::find(from, wanted) - from.begin();
    Value piece = pieces[number / fromWidth];
    scalars.push_back(
        fromWidth > 1 ? vector::ExtractOp::create(b, piece, number % fromWidth)
                      : piece);
    if (static_cast<int64_t>(scalars.size()) < toWidth)
      continue;
    result.push_back(toWidth > 1 ? vector::FromElementsOp::create(
                                       b, getPieceType(kTarget), scalars)
                                 : scalars.front());
    scalars.clear();
  }
  return result;
}

Pieces CopyEmitter::load(const ThreadPatch &patch) {
  const SidePlan &own = plan.sides[kSource];
  Value memref = views[kSource].getMemRef();
  Pieces pieces;
  if (own.isMatrix) {
    Value words = nvgpu::LdMatrixOp::create(
        b, VectorType::get({kCopyMatrices, own.width}, element), memref,
        getIndices(kSource, patch, 0), /*transpose=*/own.width > 1,
        kCopyMatrices);
    for (int64_t matrix : llvm::seq(kCopyMatrices)) {
      Value word = vector::ExtractOp::create(b, words, matrix);
      pieces.push_back(own.width > 1 ? word
                                     : vector::ExtractOp::create(b, word, 0));
    }
    return pieces;
  }
  for (int64_t piece : llvm::seq(plan.countPieces(kSource))) {
    SmallVector<Value> indices = getIndices(kSource, patch, piece);
    if (auto type = dyn_cast<VectorType>(getPieceType(kSource)); own.width > 1)
      pieces.push_back(
          withAlignment(vector::LoadOp::create(b, type, memref, indices),
                        llvm::Align(own.width * problem.elementBytes)));
    else
      pieces.push_back(memref::LoadOp::create(b, memref, indices));
  }
  return pieces;
}

Pieces CopyEmitter::loadOrFill(const ThreadPatch &patch) {
  Int inside = both(patch.exists, isInside(kSource, patch));
  if (inside.is(1))
    return load(patch);
  Type type = getPieceType(kSource);
  Value outside = CopyOp(copy.op).getFill();
  if (!outside)
    outside = ub::PoisonOp::create(b, type);
  else if (type != element)
    outside = vector::BroadcastOp::create(b, type, outside);
  Pieces filled(plan.countPieces(kSource), outside);
  auto choice = scf::IfOp::create(b, TypeRange(ValueRange(filled)),
                                  b.get(inside, b.getI1Type()),
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(choice.thenBlock());
  scf::YieldOp::create(b, load(patch));
  b.setInsertionPointToStart(choice.elseBlock());
  scf::YieldOp::create(b, filled);
  return choice.getResults();
}

void CopyEmitter::store(const ThreadPatch &patch, const Pieces &pieces) {
  const SidePlan &own = plan.sides[kTarget];
  Value memref = views[kTarget].getMemRef();
  if (own.isMatrix) {
    Value words = ub::PoisonOp::create(
        b, VectorType::get({kCopyMatrices, own.width}, element));
    for (auto [matrix, piece] : llvm::enumerate(pieces))
      words = vector::InsertOp::create(b, piece, words,
                                       static_cast<int64_t>(matrix));
    StMatrixOp::create(b, words, memref, getIndices(kTarget, patch, 0),
                       /*transpose=*/true);
    return;
  }
  for (int64_t piece : llvm::seq(plan.countPieces(kTarget))) {
    SmallVector<Value> indices = getIndices(kTarget, patch, piece);
    if (own.width > 1)
      withAlignment(vector::StoreOp::create(b, pieces[piece], memref, indices),
                    llvm::Align(own.width * problem.elementBytes));
    else
      memref::StoreOp::create(b, pieces[piece], memref, indices);
  }
}

void CopyEmitter::startAsync(const ThreadPatch &patch) {
  const SidePlan &own = plan.sides[kSource];
  // The instruction zeroes whatever it does not read.
  Value read;
  if (problem.fills && problem.sides[kSource].isRagged()) {
    Int count = own.width;
    for (auto [dim, divisor] :
         llvm::enumerate(copy.proved.sides[kSource].divisors))
      if (clipsVectors(problem, plan, dim) && divisor % plan.patch[dim])
        count = min(getRemainder(kSource, patch, dim), own.width);
    read = b.getIndex(b.wrap(b.createOrFold<arith::SelectOp>(
        b.get(isInside(kSource, patch), b.getI1Type()),
        b.get(count, b.getI32Type()), b.get(0, b.getI32Type()))));
  }
  SmallVector<Value> from = getIndices(kSource, patch, 0);
  SmallVector<Value> to = getIndices(kTarget, patch, 0);
  bool bypassesL1 = own.width * problem.elementBytes == kMaxAccessBytes;
  nvgpu::DeviceAsyncCopyOp::create(
      b, nvgpu::DeviceAsyncTokenType::get(b.getContext()),
      views[kTarget].getMemRef(), to, views[kSource].getMemRef(), from,
      b.getIndexAttr(own.width), read,
      bypassesL1 ? b.getUnitAttr() : UnitAttr());
}

/// Moves the patches of `steps` steps from `firstStep` on. Their numbers count
/// from `start`, which is 0 outside the loop over batches.
void CopyEmitter::moveBatch(const Int &start, int64_t firstStep,
                            int64_t steps) {
  auto locate = [&](ThreadPatch &patch, const Int &offset) {
    for (size_t side : {kSource, kTarget}) {
      if (side == kTarget && views[side].getOwner().getValue() ==
                                 views[kSource].getOwner().getValue()) {
        patch.base[side] = patch.base[kSource];
        continue;
      }
      patch.base[side] = plan.getOrigin(views[side].getOwner() + offset);
      for (Int &index : patch.base[side])
        index = index.to(b.getIndexType());
    }
    patch.shift.assign(plan.patch.size(), 0);
  };
  ThreadPatch first;
  locate(first, start);
  bool isInLoop = !start.is(0);
  int64_t total = plan.countPatches();
  std::vector<ThreadPatch> patches(steps, first);
  for (auto [index, patch] : llvm::enumerate(patches)) {
    int64_t step = firstStep + static_cast<int64_t>(index);
    int64_t offset = step * plan.threads;
    if (!problem.threads) {
      Int ahead = start + values.threads * step;
      if (step)
        locate(patch, ahead);
      patch.exists = values.thread + ahead < total;
      continue;
    }
    if (plan.addsWithoutCarry(offset, isInLoop))
      patch.shift = plan.getOrigin(offset);
    else
      locate(patch, start + offset);
    if (offset + plan.threads > total)
      patch.exists = values.thread < total - offset;
  }

  SmallVector<Pieces> data;
  for (const ThreadPatch &patch : patches)
    data.push_back(plan.isAsync ? Pieces() : loadOrFill(patch));
  for (auto [index, patch] : llvm::enumerate(patches)) {
    Pieces &pieces = data[index];
    when(both(patch.exists, isInside(kTarget, patch)), [&, &patch = patch] {
      if (plan.isAsync)
        return startAsync(patch);
      views[kSource].swapPieces(pieces);
      pieces = regroup(pieces);
      views[kTarget].swapPieces(pieces);
      store(patch, pieces);
    });
  }
}

void CopyEmitter::run() {
  auto loopOverBatches = [&](int64_t end, const Int &step) {
    Type type = b.getI32Type();
    Value first = b.get(0, type), last = b.get(end, type);
    auto loop = scf::ForOp::create(b, first, last, b.get(step, type));
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(loop.getBody());
    moveBatch(b.wrap(loop.getInductionVar()), 0, plan.batch);
  };
  if (!problem.threads)
    return loopOverBatches(plan.countPatches(), values.threads * plan.batch);
  when(plan.threads < problem.threads ? values.thread < plan.threads : 1, [&] {
    int64_t step = plan.countIterations() * plan.batch;
    if (step)
      loopOverBatches(step * plan.threads, plan.batch * plan.threads);
    for (; step < plan.countSteps(); step += plan.batch)
      moveBatch(0, step, std::min(plan.batch, plan.countSteps() - step));
  });
}

void emitCopy(IntBuilder &b, const CopyOperands &copy, const CopyValues &values,
              const CopyProblem &problem, const CopyPlan &plan) {
  CopyEmitter(b, copy, values, problem, plan).run();
}

} // namespace mlir::swz

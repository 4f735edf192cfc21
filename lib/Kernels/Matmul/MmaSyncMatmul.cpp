//===- MmaSyncMatmul.cpp - swz.copy, ldmatrix and mma.sync ----------------===//
//
// Each warp computes a patch of C in 16x8 fragments. While it works on one
// stage of K, copies to the other stages are in flight.
//
// A stage is multiplied in slices of depth 16. The products lag one slice
// behind the loads, so a warp has work right after a barrier:
//
//     barrier   load slice 0   load slice 1   ...   load slice 3   barrier
//               multiply 3     multiply 0     ...   multiply 2
//               (of the stage before)
//
//===----------------------------------------------------------------------===//

#include "IR/MemRefs.h"
#include "Kernels/Matmul/Variants.h"
#include "Layout/Hardware.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "swz/Layout/BankModel.h"

namespace mlir::swz {
namespace {

/// The elements in a row of one `ldmatrix` matrix.
constexpr int64_t kChunk = 8;

class MmaSyncEmitter : MatmulOptions {
public:
  explicit MmaSyncEmitter(const MatmulOptions &options)
      : MatmulOptions(options), patch(tileM, tileN),
        b(elementType.getContext(), "matmul", m / tileM * (n / tileN),
          {patch.warps * kWarpLanes, 1}) {}

  OwningOpRef<ModuleOp> run();

private:
  Value addTile(StringRef name, int64_t byte, SmallVector<int64_t> shape);
  void startCopies(const Int &step, const Int &stage);
  Value loadMatrices(Value tile, const Int &stage, const Int &row,
                     const Int &col, bool transpose);
  SmallVector<Value> loadSlice(const Int &stage, int64_t depth);
  void multiply(ArrayRef<Value> slice, MutableArrayRef<Value> sums);
  SmallVector<Value> accumulate();
  void storePatch(ArrayRef<Value> sums, Value target, const Int &firstRow,
                  const Int &firstCol);

  WarpPatch patch;
  KernelBuilder b;
  Value matrixA, matrixB, tileA, tileB;
  Int lane, top, left, patchRow, patchCol;
};

} // namespace

WarpPatch::WarpPatch(int64_t tileM, int64_t tileN) : rows(tileM), cols(tileN) {
  // A patch of 64x64 takes half of a thread's registers. A multiprocessor has
  // four tensor cores, and each needs a warp.
  constexpr int64_t kLongestSide = 64, kTensorCores = 4;
  for (; std::max(rows, cols) > kLongestSide ||
         (warps < kTensorCores && std::max(rows, cols) > kMmaSide);
       warps *= 2)
    (rows > cols ? rows : cols) /= 2;
}

Value MmaSyncEmitter::addTile(StringRef name, int64_t byte,
                              SmallVector<int64_t> shape) {
  // To avoid conflicts in ldmatrix, the 8 rows of a matrix must lie in 8
  // different groups of 4 banks.
  std::optional<SharedParams> encoding;
  int64_t phases = std::min(shape.back() / kChunk, kMatrixRows);
  if (variant == MatmulVariant::Swizzled) {
    encoding = SharedParams{kChunk, kMatrixRows / phases, phases, {}};
    llvm::append_range(encoding->order,
                       llvm::reverse(llvm::seq<unsigned>(shape.size())));
  }
  if (variant == MatmulVariant::Padded)
    shape.back() += kChunk;
  return b.viewPool(name, byte, shape, elementType, encoding);
}

/// Starts the copies of A and B for `step`. Always commits a group of copies,
/// even an empty one, so that a wait can count one group for each step.
void MmaSyncEmitter::startCopies(const Int &step, const Int &stage) {
  auto start = [&](Value matrix, ArrayRef<Int> corner, Value tile,
                   ArrayRef<Int> sizes) {
    Value from = b.slice(matrix, corner, sizes);
    b.copy(from, b.slice(tile, {stage, 0, 0}, sizes)).setAsync(true);
  };
  b.when(step < k / tileK, [&] {
    Int depth = b.name("depth", step * tileK);
    start(matrixA, {top, depth}, tileA, {tileM, tileK});
    start(matrixB, {depth, left}, tileB, {tileK, tileN});
  });
  CommitCopiesOp::create(b);
}

/// The 16x16 block at (row, col), as four matrices in column-major order.
Value MmaSyncEmitter::loadMatrices(Value tile, const Int &stage, const Int &row,
                                   const Int &col, bool transpose) {
  return nvgpu::LdMatrixOp::create(
      b, VectorType::get({4, 2}, elementType), tile,
      b.getIndices({stage, row + lane % 16, col + lane / 16 * kChunk}),
      transpose, 4);
}

/// The 16x16 blocks that the patch needs at `depth`: first A's, and then B's.
SmallVector<Value> MmaSyncEmitter::loadSlice(const Int &stage, int64_t depth) {
  SmallVector<Value> slice;
  for (int64_t row = 0; row < patch.rows; row += kMmaSide)
    slice.push_back(
        b.name("a", loadMatrices(tileA, stage, patchRow + row, depth, false)));
  for (int64_t col = 0; col < patch.cols; col += kMmaSide)
    slice.push_back(
        b.name("b", loadMatrices(tileB, stage, depth, patchCol + col, true)));
  return slice;
}

void MmaSyncEmitter::multiply(ArrayRef<Value> slice,
                              MutableArrayRef<Value> sums) {
  SmallVector<Value> halves;
  for (Value block : slice.drop_front(patch.rows / kMmaSide))
    for (int64_t half : {0, 2})
      halves.push_back(b.name(
          "half", vector::ExtractStridedSliceOp::create(b, block, half, 2, 1)));
  for (auto [index, sum] : llvm::enumerate(sums))
    sum = nvgpu::MmaSyncOp::create(b, slice[index / halves.size()],
                                   halves[index % halves.size()], sum,
                                   ArrayRef<int64_t>{16, 8, 16});
}

/// Builds the loop over K. Returns the patch's fragments in row-major order.
SmallVector<Value> MmaSyncEmitter::accumulate() {
  for (int64_t stage = 0; stage < stages - 1; ++stage)
    startCopies(stage, stage);

  // The loop carries the sums, the slice that is not yet multiplied, the stage
  // to read and the stage to refill. The first slice is all zeros.
  auto getZeros = [&](int64_t rows, Type element) -> Value {
    return arith::ConstantOp::create(
        b, b.getZeroAttr(VectorType::get({rows, 2}, element)));
  };
  int64_t fragments = patch.rows / kMmaSide * (patch.cols / kChunk);
  int64_t blocks = (patch.rows + patch.cols) / kMmaSide;
  Value firstStage = b.get(0, b.getI32Type());
  KernelBuilder::Carried state(fragments, getZeros(2, b.getF32Type()));
  state.append(blocks, getZeros(4, elementType));
  state.append({firstStage, b.get(stages - 1, b.getI32Type())});

  state = b.loop(0, k / tileK, 1, state, [&](Int step, auto sums) {
    Int refilled = b.name("refilled", b.wrap(sums.pop_back_val()));
    Int stage = b.name("stage", b.wrap(sums.pop_back_val()));
    SmallVector<Value> slice(ArrayRef(sums).drop_front(fragments));
    sums.truncate(fragments);

    WaitCopiesOp::create(b,
                         b.getI32IntegerAttr(static_cast<int32_t>(stages - 2)));
    // After this barrier no warp still reads the stage that is refilled next.
    b.barrier();
    for (int64_t depth = 0; depth < tileK; depth += kMmaSide) {
      multiply(std::exchange(slice, loadSlice(stage, depth)), sums);
      if (depth == 0)
        startCopies(b.name("ahead", step + (stages - 1)), refilled);
    }
    Value isLast = equal(stage, stages - 1).getValue();
    Value next =
        arith::SelectOp::create(b, isLast, firstStage, (stage + 1).getValue());
    llvm::append_range(sums, slice);
    sums.append({next, stage.getValue()});
    return sums;
  });
  SmallVector<Value> sums(ArrayRef(state).take_front(fragments));
  multiply(ArrayRef(state).slice(fragments, blocks), sums);
  return sums;
}

/// Stores the patch into the block's tile, which starts at the given row and
/// column of `target`.
void MmaSyncEmitter::storePatch(ArrayRef<Value> sums, Value target,
                                const Int &firstRow, const Int &firstCol) {
  Type type = b.getIndexType();
  Int row = b.name("row", (firstRow + patchRow + lane / 4).to(type));
  Int col = b.name("col", (firstCol + patchCol + lane % 4 * 2).to(type));
  int64_t across = patch.cols / kChunk;
  for (int64_t index = 0; index < static_cast<int64_t>(sums.size()); ++index)
    for (int64_t half : {0, 1}) {
      Value pair = vector::ExtractOp::create(b, sums[index], half);
      if (!resultType.isF32())
        pair =
            arith::TruncFOp::create(b, VectorType::get({2}, resultType), pair);
      b.store(pair, target,
              {row + (index / across * kMmaSide + half * kMatrixRows),
               col + index % across * kChunk});
    }
}

OwningOpRef<ModuleOp> MmaSyncEmitter::run() {
  // Shared memory limits the occupancy, so ptxas gains nothing by spilling.
  b.getKernel()->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                         b.getI32IntegerAttr(1));
  matrixA = b.addArray("A", {m, k}, elementType);
  matrixB = b.addArray("B", {k, n}, elementType);
  Value matrixC = b.addArray("C", {m, n}, resultType);
  tileA = addTile("tile_a", 0, {stages, tileM, tileK});
  int64_t bytesOfA =
      getMemRefType(tileA).getNumElements() * getElementBytes(elementType);
  tileB = addTile("tile_b", bytesOfA, {stages, tileK, tileN});
  Int thread = b.name("thread", b.getThreadId(b.getI32Type()));
  lane = b.name("lane", thread % kWarpLanes);
  Int warp = b.name("warp", thread / kWarpLanes);
  patchRow = b.name("patch_row", warp / (tileN / patch.cols) * patch.rows);
  patchCol = b.name("patch_col", warp % (tileN / patch.cols) * patch.cols);
  std::tie(top, left) = getOutputCorner(b, *this);

  SmallVector<Value> sums = accumulate();
  if (resultType.isF32()) {
    storePatch(sums, matrixC, top, left);
    return b.finish();
  }
  // A fragment's row of 16-bit elements is only half a sector. So the result
  // goes through the shared memory of the stages, and leaves it in whole rows.
  Value tileC = addTile("tile_c", 0, {tileM, tileN});
  // The groups that are still pending are empty. Only this wait shows that to
  // the passes, which otherwise cannot give the tiles other layouts.
  WaitCopiesOp::create(b, /*pending=*/IntegerAttr());
  b.barrier();
  storePatch(sums, tileC, 0, 0);
  b.barrier();
  Value from = b.slice(tileC, {0, 0}, {tileM, tileN});
  b.copy(from, b.slice(matrixC, {top, left}, {tileM, tileN}));
  return b.finish();
}

OwningOpRef<ModuleOp> generateMmaSyncMatmul(const MatmulOptions &options) {
  return MmaSyncEmitter(options).run();
}

} // namespace mlir::swz

//===- BlockTranspose.cpp - Transposes of 16-byte-aligned rows ------------===//
//
// A thread reads a square block whose rows are 16 bytes, turns it in registers,
// and writes its columns. So every access, global or shared, moves 16 bytes.
//
//===----------------------------------------------------------------------===//

#include "Kernels/Transposes.h"
#include "Layout/Failure.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::swz {

using llvm::Error;

static Error checkAlignment(const TransposeShape &shape, int64_t tileStep) {
  if (shape.rows % shape.chunk || shape.cols % shape.chunk)
    return fail("this kernel needs rows and cols that are multiples of {0} (16 "
                "bytes); the default kernel takes any shape",
                shape.chunk);
  if (shape.tileRows % tileStep || shape.tileCols % tileStep)
    return fail("this kernel needs a tile whose sides are multiples of {0}",
                tileStep);
  return Error::success();
}

/// Calls `body` with each number below `count`, spread over the threads.
static void distribute(KernelBuilder &b, const Int &thread, int64_t threads,
                       int64_t count, function_ref<void(Int)> body) {
  b.repeat(ceilDiv(count, threads), b.getI32Type(), [&](Int step) {
    Int item = thread + step * threads;
    b.when(count % threads ? item < count : 1, [&] { body(item); });
  });
}

static void turnBlock(KernelBuilder &b, const TransposeShape &shape,
                      function_ref<Value(int64_t)> loadRow,
                      function_ref<void(int64_t, Value)> storeColumn) {
  Value block = arith::ConstantOp::create(
      b, b.getZeroAttr(
             VectorType::get({shape.chunk, shape.chunk}, shape.elementType)));
  for (int64_t row = 0; row < shape.chunk; ++row)
    block = vector::InsertOp::create(b, loadRow(row), block, row);
  block = b.name(
      "turned", vector::TransposeOp::create(b, block, ArrayRef<int64_t>{1, 0}));
  for (int64_t column = 0; column < shape.chunk; ++column)
    storeColumn(column, vector::ExtractOp::create(b, block, column));
}

Generated generateBlockTranspose(const TransposeShape &shape) {
  int64_t chunk = shape.chunk;
  if (Error error = checkAlignment(shape, chunk))
    return error;
  TileGrid grid = TileGrid::cover(shape);
  if (Error error = grid.verify())
    return error;
  // The tile holds the output. Lanes write it a block of rows apart, so each
  // block of rows has a phase of its own.
  int64_t down = shape.tileRows / chunk, across = shape.tileCols / chunk;
  SmallVector<int64_t> tileShape = {shape.tileCols, shape.tileRows};
  std::optional<Encoding> encoding = SharedParams{
      chunk, chunk, static_cast<int64_t>(llvm::MinAlign(down, 8)), {1, 0}};
  if (Error error =
          chooseEncoding(shape, tileShape, encoding).moveInto(encoding))
    return error;

  KernelBuilder b(shape.elementType.getContext(), "transpose", grid.size(),
                  {shape.threads, 1});
  Value input =
      b.addArray("input", shape.batched(shape.matrices, shape.rows, shape.cols),
                 shape.elementType);
  Value output = b.addArray(
      "output", shape.batched(shape.matrices, shape.cols, shape.rows),
      shape.elementType);
  Value tile = b.addShared("tile", tileShape, shape.elementType, encoding);
  Type index = b.getIndexType();
  Int thread = b.name("thread", b.getThreadId(b.getI32Type()));
  TileGrid::Tile at =
      grid.locate(b.name("block", b.getBlockId(b.getI32Type())));
  Int matrix = at.matrix.to(index);
  Int top = b.name("top", at.row.to(index) * shape.tileRows);
  Int left = b.name("left", at.col.to(index) * shape.tileCols);
  bool isShort = shape.rows % shape.tileRows,
       isNarrow = shape.cols % shape.tileCols;

  distribute(b, thread, shape.threads, down * across, [&](Int item) {
    Int r = b.name("r", (item / across * chunk).to(index));
    Int c = b.name("c", (item % across * chunk).to(index));
    // Past the edge, reading the last block again is cheaper than a branch.
    Int row =
        b.name("row", isShort ? min(top + r, shape.rows - chunk) : top + r);
    Int col =
        b.name("col", isNarrow ? min(left + c, shape.cols - chunk) : left + c);
    auto loadRow = [&](int64_t k) {
      return b.loadVector(input, shape.batched(matrix, row + k, col), chunk);
    };
    turnBlock(b, shape, loadRow, [&](int64_t k, Value column) {
      b.store(column, tile, {c + k, r});
    });
  });
  b.barrier();
  distribute(b, thread, shape.threads, shape.tileCols * down, [&](Int item) {
    Int c = b.name("c", (item / down).to(index));
    Int r = b.name("r", (item % down * chunk).to(index));
    Int row = b.name("row", top + r), col = b.name("col", left + c);
    Int hasRow = isShort ? row < shape.rows : 1;
    b.when(both(hasRow, isNarrow ? col < shape.cols : 1), [&] {
      b.store(b.loadVector(tile, {c, r}, chunk), output,
              shape.batched(matrix, col, row));
    });
  });
  return b.finish();
}

Generated generateTmaTranspose(const TransposeShape &shape) {
  int64_t chunk = shape.chunk, panel = 8 * chunk;
  if (Error error = checkAlignment(shape, panel))
    return error;
  int64_t tileBytes = shape.tileRows * shape.tileCols * shape.elementBytes;
  if (shape.tileRows > 256 || shape.tileCols > 256 || tileBytes > 1 << 16)
    return fail("a TMA tile has at most 256 rows and columns, and 64 KiB");
  if (!llvm::isInt<32>(std::max({shape.matrices, shape.rows, shape.cols})))
    return fail("TMA takes extents below 2^31");
  TileGrid grid = TileGrid::cover(shape);
  if (Error error = grid.verify())
    return error;

  Type element = shape.elementType;
  KernelBuilder b(element.getContext(), "transpose", grid.size(),
                  {shape.threads, 1});
  auto ofOne = [&](int64_t rows, int64_t cols) {
    return shape.batched<int64_t>(1, rows, cols);
  };
  Value input = b.addTensorMap(
      "input", shape.batched(shape.matrices, shape.rows, shape.cols),
      ofOne(shape.tileRows, panel), element);
  Value output = b.addTensorMap(
      "output", shape.batched(shape.matrices, shape.cols, shape.rows),
      ofOne(shape.tileCols, panel), element);
  Encoding encoding =
      getHardwareSwizzle(128, shape.elementBytes, shape.batch ? 3 : 2);
  Value source = b.viewPool("source", 0, ofOne(shape.tileRows, shape.tileCols),
                            element, encoding);
  Value target =
      b.viewPool("target", tileBytes, ofOne(shape.tileCols, shape.tileRows),
                 element, encoding);
  Value landed = b.createBarriers("landed", 1);
  Int thread = b.name("thread", b.getThreadId(b.getI32Type()));
  TileGrid::Tile at =
      grid.locate(b.name("block", b.getBlockId(b.getI32Type())));
  Int top = b.name("top", at.row * shape.tileRows);
  Int left = b.name("left", at.col * shape.tileCols);
  // The hardware skips whatever lies past the edge.
  auto fastestFirst = [&](const Int &row, const Int &col) {
    return llvm::to_vector(llvm::reverse(shape.batched(at.matrix, row, col)));
  };
  Int isLeader = b.name("is_leader", equal(thread, 0));
  Value zero = b.getIndex(0);

  b.when(isLeader, [&] {
    nvgpu::MBarrierInitOp::create(b, landed, b.getIndex(1), zero, Value());
    b.fenceAsyncProxy();
    nvgpu::MBarrierArriveExpectTxOp::create(b, landed, b.getIndex(tileBytes),
                                            zero, Value());
    TmaLoadOp::create(b, source, input, landed, zero,
                      b.getIndices(fastestFirst(top, left)));
  });
  b.barrier();
  b.waitForPhase(landed, 0, 0);
  // Eight lanes take a diagonal of blocks, which is free of conflicts both
  // ways.
  int64_t down = shape.tileRows / chunk, across = shape.tileCols / chunk;
  distribute(b, thread, shape.threads, down * across, [&](Int item) {
    Int column = item % across;
    Int r = b.name("r", (item / across + column) % down * chunk);
    Int c = b.name("c", column * chunk);
    turnBlock(
        b, shape,
        [&](int64_t k) {
          return b.loadVector(source, shape.batched<Int>(0, r + k, c), chunk);
        },
        [&](int64_t k, Value turned) {
          b.store(turned, target, shape.batched<Int>(0, c + k, r));
        });
  });
  b.fenceAsyncProxy();
  b.barrier();
  b.when(isLeader,
         [&] { b.storeByTma(target, output, fastestFirst(left, top)); });
  return b.finish();
}

} // namespace mlir::swz

//===- GatherTranspose.cpp - Transposes of any shape ----------------------===//

#include "Kernels/Transpose/GatherGeometry.h"
#include "Kernels/Transpose/RowCuts.h"
#include "Support/Failure.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::swz {
namespace {

class Emitter {
public:
  Emitter(const GatherGeometry &g, const std::optional<Encoding> &encoding);
  OwningOpRef<ModuleOp> run();

private:
  Value flatten(StringRef name, ArrayRef<int64_t> shape);
  void copyChunks();
  void copyArrayEnd();
  void storeRuns();
  void storeFlatEnds();
  void storeRowEnds();

  const GatherGeometry &g;
  KernelBuilder b;
  int64_t total;
  Value input, output, tile;
  Int thread;
  GatherPlace place;
};

} // namespace

Emitter::Emitter(const GatherGeometry &g,
                 const std::optional<Encoding> &encoding)
    : g(g),
      b(g.elementType.getContext(), "transpose", g.grid.size(), {g.threads, 1}),
      total(g.matrices * g.rows * g.cols),
      input(flatten("input", g.batched(g.matrices, g.rows, g.cols))),
      output(flatten("output", g.batched(g.matrices, g.cols, g.rows))),
      tile(b.addShared("tile", {g.getTileSize()}, g.elementType, encoding)),
      thread(b.name("thread", b.getThreadId(g.narrow))),
      place(g.locate(b.name("block", b.getBlockId(g.narrow)))) {
  b.name("origin", place.origin);
  b.name("shift", place.shift);
  b.name("target", place.target);
}

Value Emitter::flatten(StringRef name, ArrayRef<int64_t> shape) {
  ReassociationIndices all =
      llvm::to_vector<2>(llvm::seq<int64_t>(shape.size()));
  return b.name(
      ("flat_" + name).str(),
      memref::CollapseShapeOp::create(b, b.addArray(name, shape, g.elementType),
                                      ArrayRef<ReassociationIndices>(all)));
}

void Emitter::copyChunks() {
  int64_t chunk = g.chunk;
  if (total < chunk)
    return;
  // A chunk outside the block's matrices is replaced by one at their edge,
  // which is in the cache. Nothing gathers from it.
  int64_t span = g.group * g.rows * g.cols;
  Int start = place.tile.matrix.to(g.wide) * span;
  Int last = min((start + (span - 1)) & -chunk, total / chunk * chunk - chunk);
  Int first = start & -chunk;
  bool overhangs = g.rows % g.tileRows || g.cols % g.tileCols ||
                   g.matrices % g.group || g.maxShift || g.cols % chunk;

  int64_t count = g.isFlatIn ? ceilDiv(g.height * g.cols + g.maxShift, chunk)
                             : g.height * g.rowChunks;
  SmallVector<std::tuple<Value, Int, Int>> loaded;
  for (int64_t done = 0; done < count; done += g.threads) {
    Int item = thread + done;
    Int exists = done + g.threads > count ? item < count : 1;
    if (!exists.is(1))
      item = min(item, count - 1);
    Int slot = item * chunk, source;
    if (g.isFlatIn) {
      source = place.origin - place.shift.to(g.wide) + slot.to(g.wide);
    } else {
      Int r = item / g.rowChunks;
      Int along = (item - r * g.rowChunks) * chunk;
      slot = ((place.shift + r * g.pitch) & -chunk) + along;
      source =
          ((place.origin + r.to(g.wide) * g.cols) & -chunk) + along.to(g.wide);
    }
    if (g.halo * (g.isFlatIn ? g.cols : g.rowChunks * chunk) > done * chunk)
      source = max(source, first);
    if (overhangs)
      source = min(source, last);
    loaded.emplace_back(b.loadVector(input, {source}, chunk), slot, exists);
  }
  for (const std::tuple<Value, Int, Int> &entry : loaded)
    b.when(std::get<2>(entry),
           [&] { b.store(std::get<0>(entry), tile, {std::get<1>(entry)}); });
}

/// The input may end in the middle of a chunk, which cannot be loaded whole.
void Emitter::copyArrayEnd() {
  int64_t rest = total % g.chunk;
  Int distance = (total - rest) - place.origin;
  b.when(rest ? distance < g.height * g.cols : 0, [&] {
    b.barrier();
    Int offset = distance + thread.to(g.wide);
    Int c = offset % g.cols;
    Int isMine =
        both(offset >= 0, both(offset < g.height * g.cols, c < g.tileCols));
    b.when(both(thread < rest, isMine), [&] {
      Int slot = place.shift + (offset / g.cols * g.pitch + c).to(g.narrow);
      b.store(b.load(input, {thread.to(g.wide) + (total - rest)}), tile,
              {slot});
    });
  });
}

void Emitter::storeRuns() {
  if (g.group * g.tileCols * g.rows < g.width)
    return;
  for (int64_t step = 0; step * g.threads < g.getRunCount(); ++step) {
    GatherRun run = g.getRun(place, thread, step);
    b.when(run.isWhole, [&] {
      SmallVector<Value> elements;
      for (int64_t element = 0; element < g.width; ++element)
        elements.push_back(b.load(tile, {run.getSource(element)}));
      b.store(vector::FromElementsOp::create(
                  b, VectorType::get({g.width}, g.elementType), elements),
              output, {run.target});
    });
  }
}

/// The runs at the two ends of a contiguous output, where they are not whole.
void Emitter::storeFlatEnds() {
  if (g.maxLead % g.width == 0 && total % g.width == 0)
    return;
  Int size = place.columns * g.rows;
  Int lead = g.getLead(place.target) & (g.width - 1);
  b.share(thread, g.threads, 2 * g.width, [&](Int item) {
    Int isTail = (item / g.width);
    Int start = isTail * ((size + lead) & -g.width) - lead;
    Int offset = start + item % g.width;
    // Where both ends are in one run, the tail has it.
    Int isPartial =
        equal(isTail, 1) | both(start < 0, start + g.width - 1 < size);
    b.when(both(isPartial, both(offset >= 0, offset < size)), [&] {
      b.store(b.load(tile, {g.getFlatSource(place, offset)}), output,
              {place.target + offset.to(g.wide)});
    });
  });
}

void Emitter::storeRowEnds() {
  RowCuts cuts{g.width,      g.sector,
               g.wide,       place.tile.row.to(g.wide) * g.tileRows,
               place.target, place.columns};
  forEachRowEnd(b, g, cuts, thread, [&](Int r, Int c, Int row) {
    b.store(b.load(tile, {place.shift + (r + g.halo) * g.pitch + c}), output,
            {place.target + c.to(g.wide) * g.rows + row});
  });
}

OwningOpRef<ModuleOp> Emitter::run() {
  copyChunks();
  copyArrayEnd();
  b.barrier();
  storeRuns();
  if (g.isFlatOut)
    storeFlatEnds();
  else
    storeRowEnds();
  return b.finish();
}

Generated generateGatherTranspose(const TransposeShape &shape) {
  int64_t line = kLineBytes / shape.elementBytes;
  if ((shape.tileRows < shape.rows && shape.tileRows % line) ||
      (shape.tileCols < shape.cols && shape.tileCols % shape.chunk))
    return fail(
        "this kernel needs a tile of all rows or a multiple of {0}, by all "
        "columns or a multiple of {1}",
        line, shape.chunk);
  GatherGeometry geometry(shape);
  if (llvm::Error error = geometry.grid.verify())
    return error;
  std::optional<Encoding> encoding = geometry.chooseLayout();
  if (llvm::Error error =
          chooseEncoding(shape, {geometry.getTileSize()}, encoding)
              .moveInto(encoding))
    return error;
  return Emitter(geometry, encoding).run();
}

} // namespace mlir::swz

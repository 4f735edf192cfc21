//===- GatherTranspose.cpp - Transposes of any shape ----------------------===//
//
// Global memory is fast only for aligned 16-byte loads and for stores that fill
// whole 32-byte sectors. Shared memory has time to spare for single elements.
// So a block copies aligned chunks of the input into a tile unchanged, and
// gathers each aligned run of the output from there.
//
// The tile's pitch equals the input's modulo 16 bytes, so every chunk keeps its
// alignment, and element (r, c) is at `shift + r * pitch + c`. Each row of the
// output is cut into tiles at its own sector boundaries, up to `halo` elements
// early; a block reads that many rows more.
//
// A tile that spans whole rows of the input, or of the output, is contiguous on
// that side. One that spans both takes several matrices of a batch.
//
//===----------------------------------------------------------------------===//

#include "Kernels/Transposes.h"
#include "Layout/Failure.h"
#include "Layout/Search.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

namespace mlir::swz {

static constexpr int64_t kSectorBytes = 32, kLineBytes = 128;

int64_t getGatherHalo(const TransposeShape &shape) {
  int64_t sector = kSectorBytes / shape.elementBytes;
  return shape.tileRows >= shape.rows ? 0
                                      : sector - std::gcd(sector, shape.rows);
}

namespace {

/// Where a block works. Offsets in the arrays are as wide as those need to be,
/// and everything inside the tile is 32-bit.
struct Place {
  TileGrid::Tile tile;
  /// The input offset of the tile's element (0, 0), and that modulo a chunk.
  Int origin, shift;
  /// The output offset of the first of the tile's rows there.
  Int target;
  /// The tile's columns that exist, over all of its matrices.
  Int columns;
};

/// What one thread stores at a time: `width` elements, if they all exist.
struct Run {
  Int target, isWhole;
  /// The tile index of each element. Building them is left to the user.
  std::function<Int(int64_t)> getSource;
};

/// The arithmetic of the kernel. Given constants it folds to numbers, which is
/// how pitch and swizzle are chosen before any IR exists.
class Geometry : public TransposeShape {
public:
  explicit Geometry(const TransposeShape &shape);

  Place locate(const Int &block) const;
  Run getRun(const Place &place, const Int &thread, int64_t step) const;
  Int getFlatSource(const Place &place, const Int &offset) const;
  Int getLead(const Int &target) const;
  int64_t getTileSize() const;
  std::optional<Encoding> chooseLayout();

  bool isFlatIn, isFlatOut;
  /// Elements in a store and in a sector; matrices in a tile.
  int64_t width, sector, group = 1;
  int64_t halo, height, pitch, rowChunks = 0, maxShift, maxLead;
  /// Lanes that store along one row of the output.
  int64_t lanesAlong = kWarpLanes;
  TileGrid grid;
  Type narrow, wide;

  int64_t getRunCount() const;

private:
  Run getFlatRun(const Place &place, const Int &thread, int64_t step) const;
  SearchProblem getProblem() const;
};

} // namespace

Geometry::Geometry(const TransposeShape &shape)
    : TransposeShape(shape), isFlatIn(tileCols >= cols),
      isFlatOut(tileRows >= rows),
      width(std::max<int64_t>(storeBytes / elementBytes, 1)),
      sector(kSectorBytes / elementBytes), halo(getGatherHalo(shape)) {
  if (isFlatIn && isFlatOut)
    group =
        std::clamp<int64_t>(tileRows * tileCols / (rows * cols), 1, matrices);
  tileRows = std::min(tileRows, rows);
  tileCols = std::min(tileCols, cols);
  height = group * tileRows + halo;
  grid = {ceilDiv(matrices, group), ceilDiv(rows + halo, tileRows),
          ceilDiv(cols, tileCols), bandHeight};

  // Blocks start at multiples of these steps, which bounds their misalignment.
  int64_t matrixStep = grid.matrices > 1 ? group * rows * cols : 0;
  maxShift = chunk - std::gcd(std::gcd(chunk, matrixStep), halo * cols);
  maxLead = sector - std::gcd(std::gcd(sector, matrixStep),
                              !isFlatOut ? rows
                              : isFlatIn ? 0
                                         : tileCols * rows);
  pitch = cols;
  if (!isFlatIn) {
    rowChunks = tileCols / chunk + (cols % chunk != 0);
    pitch = rowChunks * chunk + cols % chunk;
  }
  narrow = IntegerType::get(elementType.getContext(), 32);
  constexpr int64_t kSlack = 1 << 20;
  wide = llvm::isInt<32>((matrices * rows + 2 * height) * cols +
                         tileCols * rows + kSlack)
             ? narrow
             : IndexType::get(elementType.getContext());
}

int64_t Geometry::getTileSize() const {
  return roundUp(height * pitch + maxShift, kLineBytes / elementBytes);
}

int64_t Geometry::getRunCount() const {
  if (isFlatOut)
    return ceilDiv(group * tileCols * rows + maxLead, width);
  return roundUp(tileCols, kWarpLanes / lanesAlong) * (tileRows / width);
}

Place Geometry::locate(const Int &block) const {
  TileGrid::Tile tile = grid.locate(block);
  Int matrix = tile.matrix.to(wide) * group;
  Int left = tile.col.to(wide) * tileCols;
  Int origin =
      (matrix * rows + tile.row.to(wide) * tileRows - halo) * cols + left;
  Int columns = group * tileCols;
  if (matrices % group)
    columns = min((matrices - matrix) * cols, columns).to(narrow);
  else if (cols % tileCols)
    columns = min(cols - left, columns).to(narrow);
  return {tile, origin, maxShift ? origin.to(narrow) & (chunk - 1) : 0,
          (matrix * cols + left) * rows, columns};
}

Int Geometry::getLead(const Int &target) const {
  return maxLead ? target.to(narrow) & (sector - 1) : 0;
}

/// The tile index of the element `offset` into a contiguous output.
Int Geometry::getFlatSource(const Place &place, const Int &offset) const {
  Int column = offset / rows;
  Int source = place.shift + (offset - column * rows) * pitch + column;
  return group > 1 ? source + column / cols * ((rows - 1) * cols) : source;
}

Run Geometry::getFlatRun(const Place &place, const Int &thread,
                         int64_t step) const {
  Int first = thread * width - getLead(place.target);
  int64_t advance = step * threads * width;
  Int offset = first + advance;
  Int isWhole = both(maxLead && !step ? offset >= 0 : 1,
                     offset + (width - 1) < place.columns * rows);
  // Dividing once serves every element, and every step that advances by whole
  // columns. The bias keeps the dividend from being negative.
  int64_t bias = maxLead ? sector : 0;
  Int dividend = first + (advance % rows + bias * rows);
  Int quotient = dividend / rows;
  Int row = dividend - quotient * rows;
  Int column = quotient + (advance / rows - bias);
  Int base = place.shift + row * pitch + column;
  return {place.target + offset.toSigned(wide), isWhole, [=](int64_t element) {
            Int wraps = 0;
            if (rows % width || maxLead % width)
              wraps = rows < width ? (row + element) / rows
                                   : (row >= rows - element).to(narrow);
            Int source = base + element * pitch - wraps * (rows * pitch - 1);
            return group > 1
                       ? source + (column + wraps) / cols * ((rows - 1) * cols)
                       : source;
          }};
}

Run Geometry::getRun(const Place &place, const Int &thread,
                     int64_t step) const {
  if (isFlatOut)
    return getFlatRun(place, thread, step);
  // A warp takes `lanesAlong` runs from each of a few neighbouring rows.
  int64_t spans = tileRows / width / lanesAlong, warps = threads / kWarpLanes;
  Int lane = thread % kWarpLanes, warp = thread / kWarpLanes;
  Int span = warp + step * warps % spans;
  Int c = (span / spans + step * warps / spans) * (kWarpLanes / lanesAlong) +
          lane / lanesAlong;
  Int along = (span % spans * lanesAlong + lane % lanesAlong) * width;
  Int start = place.target + c.to(wide) * rows;
  Int r = along - getLead(start);
  Int row = place.tile.row.to(wide) * tileRows + r.toSigned(wide);
  Int isWhole =
      both(halo ? row >= 0 : 1, rows % tileRows ? row < rows - width + 1 : 1);
  if (cols % tileCols || (step + 1) * threads > tileCols /
                                                    (kWarpLanes / lanesAlong) *
                                                    spans * kWarpLanes)
    isWhole = both(isWhole, c < place.columns);
  Int base = place.shift + (r + halo) * pitch + c;
  return {start + row, isWhole,
          [=](int64_t element) { return base + element * pitch; }};
}

/// The gathers of a few warps of a block from the middle of the grid.
SearchProblem Geometry::getProblem() const {
  SearchProblem problem{{getTileSize()}, elementBytes, chunk};
  Place place = locate(std::min<int64_t>(grid.size() / 2 + 1, grid.size() - 1));
  place.columns = group * tileCols;
  int64_t warps = std::min<int64_t>(ceilDiv(getRunCount(), kWarpLanes), 8);
  for (int64_t warp = 0; warp < warps; ++warp)
    for (int64_t element : {int64_t{0}, width - 1}) {
      WarpRequest request{AccessKind::Load, elementBytes};
      for (unsigned lane = 0; lane < kWarpLanes; ++lane) {
        int64_t item = warp * kWarpLanes + lane;
        int64_t source = getRun(place, item % threads, item / threads)
                             .getSource(element)
                             .getConstant()
                             .value_or(0);
        request.mask |=
            static_cast<uint32_t>(source >= 0 && item < getRunCount()) << lane;
        request.offsets[lane] = source * elementBytes;
      }
      problem.patterns.push_back({request, 0.5 / static_cast<double>(warps)});
    }
  return problem;
}

/// Picks the pitch and the warp's shape with the fewest conflicts. A swizzle
/// adds arithmetic to every element, so it has to earn its place.
std::optional<Encoding> Geometry::chooseLayout() {
  struct Option {
    double cost;
    int64_t pitch, lanesAlong;
    std::optional<Encoding> encoding;
  };
  Option best{std::numeric_limits<double>::infinity(), pitch, lanesAlong,
              std::nullopt};
  double swizzlePenalty = 0.5 * static_cast<double>(elementBytes);
  int64_t tight = pitch,
          fewest = isFlatOut ? kWarpLanes : kLineBytes / (width * elementBytes);
  for (lanesAlong = kWarpLanes; lanesAlong >= fewest; lanesAlong /= 2) {
    if (!isFlatOut && tileRows / width % lanesAlong)
      continue;
    // Lanes without a column of their own are wasted.
    double waste =
        isFlatOut
            ? 1
            : static_cast<double>(roundUp(tileCols, kWarpLanes / lanesAlong)) /
                  static_cast<double>(tileCols);
    for (pitch = tight;
         pitch == tight || (!isFlatIn && pitch <= tight + tight / 8);
         pitch += chunk) {
      SearchProblem problem = getProblem();
      double plain =
          countWavefronts(problem, Layout::getIdentity(problem.shape));
      double size =
          waste * static_cast<double>(pitch) / static_cast<double>(tight);
      if (plain * size < best.cost)
        best = {plain * size, pitch, lanesAlong, std::nullopt};
      for (int64_t bits = 1; bits <= 3; ++bits)
        for (int64_t shift = 3; shift < 12 && best.cost > 1 + swizzlePenalty;
             ++shift) {
          XorMap map = llvm::cantFail(
              XorMap::get(CuteSwizzle{bits, llvm::Log2_64(chunk), shift}));
          double cost =
              size * (swizzlePenalty +
                      countWavefronts(problem, llvm::cantFail(Layout::get(
                                                   problem.shape, map))));
          if (cost < best.cost)
            best = {cost, pitch, lanesAlong, map};
        }
      if (pitch > tight + 7 * chunk)
        break;
    }
  }
  pitch = best.pitch;
  lanesAlong = best.lanesAlong;
  return best.encoding;
}

namespace {

class Emitter {
public:
  Emitter(const Geometry &g, const std::optional<Encoding> &encoding);
  OwningOpRef<ModuleOp> run();

private:
  Value flatten(StringRef name, ArrayRef<int64_t> shape);
  void copyChunks();
  void copyArrayEnd();
  void storeRuns();
  void storeFlatEnds();
  void storeRowEnds();
  void forEachItem(int64_t count, function_ref<void(Int)> body);

  const Geometry &g;
  KernelBuilder b;
  int64_t total;
  Value input, output, tile;
  Int thread;
  Place place;
};

} // namespace

Emitter::Emitter(const Geometry &g, const std::optional<Encoding> &encoding)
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

void Emitter::forEachItem(int64_t count, function_ref<void(Int)> body) {
  if (count <= g.threads)
    return b.when(thread < count, [&] { body(thread); });
  b.loop(thread, count, g.threads, {},
         [&](Int item, const KernelBuilder::Carried &none) {
           body(item);
           return none;
         });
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
    Run run = g.getRun(place, thread, step);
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
  forEachItem(2 * g.width, [&](Int item) {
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

/// The same for each row of the output, in the tiles that hold its ends.
void Emitter::storeRowEnds() {
  if (g.rows % g.width == 0)
    return;
  Int top = place.tile.row.to(g.wide) * g.tileRows;
  for (bool isTail : {false, true})
    b.when(
        isTail ? top + g.tileRows >= g.rows - g.width + 1 : equal(top, 0), [&] {
          forEachItem(g.tileCols * g.width, [&](Int item) {
            Int c = item / g.width;
            Int start = place.target + c.to(g.wide) * g.rows;
            Int lead = g.getLead(start);
            Int end = isTail ? g.rows : 0;
            Int run = end - ((start + end) & (g.width - 1));
            Int row = run + (item % g.width).to(g.wide);
            Int r = (row - top).to(g.narrow);
            Int exists = isTail ? row < g.rows : both(run < 0, row >= 0);
            Int isMine = both(r + lead >= 0, r + lead < g.tileRows);
            b.when(both(both(exists, isMine), c < place.columns), [&] {
              b.store(b.load(tile, {place.shift + (r + g.halo) * g.pitch + c}),
                      output, {start + row});
            });
          });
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
  Geometry geometry(shape);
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

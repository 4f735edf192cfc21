//===- BlocksMethod.cpp - Transposes of 16-byte-aligned rows --------------===//
//
// One `swz.copy` transposes a block's part of the input into the shared tile.
// The tile is swizzled for squares whose rows are chunks of 16 bytes. If rows
// of the output start at sectors, a second copy stores the tile.
//
// Those rows need not be aligned, but stores are fast only if they are
// aligned and fill whole sectors. So each output row is cut into tiles at
// aligned addresses of its own. Take 1001 rows of f32 and tiles of 56 rows:
//
//     output row 0 starts at offset 0       and is cut at 56, 112, ...
//     output row 1 starts at offset 1001    and is cut at 55, 111, ...
//     output row 2 starts at offset 2002    and is cut at 54, 110, ...
//
// The elements by which a cut comes early are its lead. A block loads a halo of
// rows before its tile to cover the lead. The misalignment within a chunk
// repeats every `period` output rows, here 4. A thread stores to that many
// rows, so it knows each row's shift at compile time. It makes an aligned
// vector from two chunks of the tile with a fixed shuffle. Only the two ends of
// an output row are left to store element by element. What a block stores is
// then no strided view, so it cannot be a copy.
//
//===----------------------------------------------------------------------===//

#include "Kernels/Permute/Methods.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

namespace mlir::swz::permute {

namespace {

/// The shared tile holds the output: a row for each column of the input.
struct BlockGeometry : MatrixTiling {
  explicit BlockGeometry(const MatrixTiling &tiling);

  /// An output row is cut into tiles at offsets that are multiples of `unit`. A
  /// cut comes at most `maxLead` elements early. The shared tile starts `halo`
  /// rows before the block's first row.
  int64_t unit, maxLead, halo;
  /// Rows of the output that are this far apart are misaligned alike.
  int64_t period;
  /// The number of squares along the tile's two sides.
  int64_t down, across;
  TileGrid grid;
  /// Whether the last tiles reach past the input's last row, and last column.
  bool isShort, isNarrow;
};

class BlockEmitter {
public:
  BlockEmitter(const BlockGeometry &g, const Layout &layout);
  OwningOpRef<ModuleOp> run();

private:
  void loadRows(const Int &first, const Int &rows);
  void loadTile();
  void storeTile();
  void storeRuns(const Int &item);
  void storeRun(const Int &c, const Int &along, const Int &early,
                int64_t shift);
  void storeRowEnd(const Int &item, bool isTail, const Int &first,
                   const Int &columns);
  void storeRowEnds();

  const BlockGeometry &g;
  KernelBuilder b;
  Value input, output, tile;
  /// The integer type of row and column indices.
  Type type;
  Int thread, matrix, top, left;
  /// How many of the tile's columns lie within the input.
  Int columns;
  /// The offset at which the first output row that the tile writes to starts.
  Int target;
};

} // namespace

BlockGeometry::BlockGeometry(const MatrixTiling &tiling)
    : MatrixTiling(tiling),
      unit(tileRows % sector || tileRows >= rows ? chunk : sector),
      maxLead(unit - std::gcd(unit, rows)), halo(maxLead ? unit : 0),
      period(chunk / std::gcd(chunk, rows)), down((halo + tileRows) / chunk),
      across(tileCols / chunk), grid(tiling.getGrid()),
      isNarrow(cols % tileCols) {
  grid.rows = ceilDiv(rows + maxLead, tileRows);
  isShort = grid.rows * tileRows > rows;
}

BlockEmitter::BlockEmitter(const BlockGeometry &g, const Layout &layout)
    : g(g), b(g.problem.source.getContext(), g.problem.name, g.grid.size(),
              {g.threads, 1}),
      // Bounds checks on each row are cheaper in 32 bits. Without them, 64 bits
      // are better: a constant row distance folds into the address.
      type(g.period > 1 && llvm::isInt<31>(std::max(g.rows, g.cols))
               ? Type(b.getI32Type())
               : b.getIndexType()) {
  std::tie(input, output) = g.addArrays(b);
  tile = b.addShared("tile", layout, g.problem.source);
  thread = b.name("thread", b.getThreadId(b.getI32Type()));
  TileGrid::Tile at =
      g.grid.locate(b.name("block", b.getBlockId(b.getI32Type())));
  Type index = b.getIndexType();
  matrix = at.matrix.to(index);
  top = b.name("top", at.row.to(type) * g.tileRows);
  left = b.name("left", at.col.to(type) * g.tileCols);
  columns = g.isNarrow ? b.name("columns", min(g.cols - left, g.tileCols))
                       : g.tileCols;
  if (g.halo)
    target = b.name("target", (matrix * g.cols + left.to(index)) * g.rows);
}

/// Copies `rows` rows of the input, from row `first` on, into the tile.
void BlockEmitter::loadRows(const Int &first, const Int &rows) {
  Value from = b.slice(input, g.batched(matrix, first, left), {rows, columns});
  Int position = g.halo ? first + g.halo - top : 0;
  b.copy(from, b.transpose(b.slice(tile, {0, position}, {columns, rows})));
}

/// Copies the block's part of the input, with its halo, into the tile.
void BlockEmitter::loadTile() {
  Int first = g.halo ? b.name("first", max(top - g.halo, 0)) : top;
  // Rows after the last whole square get a copy of their own. Otherwise the
  // blocks that have them could store no vector to the tile.
  int64_t rest = g.rows % g.chunk, end = g.rows - rest;
  Int rows = g.halo ? min(top + g.tileRows, g.halo + g.tileRows) : g.tileRows;
  if (end)
    loadRows(first, g.isShort ? b.name("rows", min(end - first, rows)) : rows);
  if (rest)
    b.when(top >= end - g.tileRows + 1, [&] { loadRows(end, rest); });
}

/// Copies a tile that has no halo to the output.
void BlockEmitter::storeTile() {
  Int rows = g.isShort ? min(g.rows - top, g.tileRows) : g.tileRows;
  Value from = b.slice(tile, {0, 0}, {columns, rows});
  b.copy(from, b.slice(output, g.batched(matrix, left, top), {columns, rows}));
}

/// Stores the aligned vector of the tile's row `c` that starts `early + shift`
/// elements before `along`. `early` is a multiple of `chunk`.
void BlockEmitter::storeRun(const Int &c, const Int &along, const Int &early,
                            int64_t shift) {
  Int row = b.name("row", top + along - early - shift);
  b.when(
      both(g.halo ? row >= 0 : 1, g.isShort ? row < g.rows - g.chunk + 1 : 1),
      [&] {
        Int r = along + g.halo - early;
        Value run = b.loadVector(tile, {c, r}, g.chunk);
        if (shift)
          run = vector::ShuffleOp::create(
              b, b.loadVector(tile, {c, r - g.chunk}, g.chunk), run,
              llvm::to_vector(llvm::seq(g.chunk - shift, 2 * g.chunk - shift)));
        b.store(run, output, g.batched(matrix, b.name("col", left + c), row));
      });
}

/// Stores one vector to each of `period` output rows. Lanes whose vector lies
/// in the halo stay idle: renumbering the others would cause bank conflicts.
void BlockEmitter::storeRuns(const Int &item) {
  Int c = b.name("c", (item / g.down * g.period).to(type));
  Int along = b.name("r", (item % g.down * g.chunk).to(type));
  b.when(
      both(g.halo ? along < g.tileRows : 1, g.isNarrow ? left + c < g.cols : 1),
      [&] {
        int64_t chunks = g.maxLead & g.chunk;
        Int early =
            chunks
                ? ((target + c.to(b.getIndexType()) * g.rows) & chunks).to(type)
                : 0;
        for (int64_t k = 0; k < g.period; ++k)
          storeRun(c + k, along, early ^ (k * g.rows & chunks),
                   k * g.rows % g.chunk);
      });
}

/// Stores one element of the partial vector at the head or the tail of an
/// output row, if this block has it. `first` is the tile's first row, and
/// `columns` of its columns lie within the input.
void BlockEmitter::storeRowEnd(const Int &item, bool isTail, const Int &first,
                               const Int &columns) {
  Type index = b.getIndexType();
  Int c = item / g.chunk;
  Int start = target + c.to(index) * g.rows;
  Int lead = start.to(b.getI32Type()) & (g.unit - 1);
  Int end = isTail ? g.rows : 0;
  // The input row at which the partial vector starts. It can be negative.
  Int aligned = end - ((start + end) & (g.chunk - 1));
  Int row = aligned + (item % g.chunk).to(index);
  Int r = (row - first).to(b.getI32Type());
  Int exists = isTail ? row < g.rows : both(aligned < 0, row >= 0);
  // A vector can reach past both ends of a short row.
  if (g.rows < g.chunk)
    exists = both(exists, isTail ? row >= 0 : row < g.rows);
  Int isInTile = both(r + lead >= 0, r + lead < g.tileRows);
  b.when(both(both(exists, isInTile), c < columns), [&] {
    b.store(b.load(tile, {c, r + g.halo}), output,
            g.batched(matrix, left + c.to(type), row));
  });
}

/// Stores the elements that no aligned vector covers.
void BlockEmitter::storeRowEnds() {
  Int first = top.to(b.getIndexType());
  Int columns = min(g.cols - left, g.tileCols).to(b.getI32Type());
  for (bool isTail : {false, true})
    b.when(
        isTail ? first + g.tileRows >= g.rows - g.chunk + 1 : equal(first, 0),
        [&] {
          b.share(thread, g.threads, g.tileCols * g.chunk,
                  [&](Int item) { storeRowEnd(item, isTail, first, columns); });
        });
}

OwningOpRef<ModuleOp> BlockEmitter::run() {
  loadTile();
  b.barrier();
  if (!g.halo) {
    storeTile();
    return b.finish();
  }
  b.shareUnrolled(thread, g.threads, g.tileCols / g.period * g.down,
                  [&](Int item) { storeRuns(item); });
  if (g.period > 1)
    storeRowEnds();
  return b.finish();
}

Generated emitBlocks(const MatrixTiling &tiling) {
  if (llvm::Error error = tiling.checkAlignment(tiling.chunk))
    return error;
  BlockGeometry g(tiling);
  if (llvm::Error error = g.grid.verify())
    return error;
  // Neighbouring lanes write rows of the tile that are `chunk` apart, so each
  // group of `chunk` rows gets its own swizzle phase. A narrow tile has fewer
  // phases, so each phase moves several chunks.
  auto span = static_cast<int64_t>(llvm::MinAlign(g.down, 8));
  int64_t phases = std::min<int64_t>(span, llvm::PowerOf2Ceil(g.across));
  llvm::Expected<Layout> layout = tiling.problem.getSharedLayout(
      {g.tileCols, g.down * g.chunk},
      SharedParams{g.chunk * span / phases, g.chunk, phases, {1, 0}});
  if (!layout)
    return layout.takeError();
  return BlockEmitter(g, *layout).run();
}

} // namespace mlir::swz::permute

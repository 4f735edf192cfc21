//===- GatherGeometry.cpp - The arithmetic of gathering -------------------===//

#include "Kernels/Transpose/GatherGeometry.h"

#include "Kernels/Transpose/RowCuts.h"

#include <numeric>

namespace mlir::swz {

GatherGeometry::GatherGeometry(const TransposeShape &shape)
    : TransposeShape(shape), isFlatIn(tileCols >= cols),
      isFlatOut(tileRows >= rows),
      width(std::max<int64_t>(storeBytes / elementBytes, 1)),
      halo(isFlatOut ? 0 : getMaxLead(rows, sector)) {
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
  int64_t outputStep = !isFlatOut ? rows : isFlatIn ? 0 : tileCols * rows;
  maxShift = getMaxLead(std::gcd(matrixStep, halo * cols), chunk);
  maxLead = getMaxLead(std::gcd(matrixStep, outputStep), sector);
  pitch = cols;
  if (!isFlatIn) {
    rowChunks = tileCols / chunk + (cols % chunk != 0);
    pitch = rowChunks * chunk + cols % chunk;
  }
  narrow = IntegerType::get(elementType.getContext(), 32);
  // Room for what the last threads compute past the end, and then discard.
  constexpr int64_t kSlack = 1 << 20;
  wide = llvm::isInt<32>((matrices * rows + 2 * height) * cols +
                         tileCols * rows + kSlack)
             ? narrow
             : IndexType::get(elementType.getContext());
}

int64_t GatherGeometry::getTileSize() const {
  return roundUp(height * pitch + maxShift, kLineBytes / elementBytes);
}

int64_t GatherGeometry::getRunCount() const {
  if (isFlatOut)
    return ceilDiv(group * tileCols * rows + maxLead, width);
  return roundUp(tileCols, kWarpLanes / lanesAlong) * (tileRows / width);
}

GatherPlace GatherGeometry::locate(const Int &block) const {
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

Int GatherGeometry::getLead(const Int &target) const {
  return maxLead ? target.to(narrow) & (sector - 1) : 0;
}

/// The tile index of the element `offset` into a contiguous output.
Int GatherGeometry::getFlatSource(const GatherPlace &place,
                                  const Int &offset) const {
  Int column = offset / rows;
  Int source = place.shift + (offset - column * rows) * pitch + column;
  return group > 1 ? source + column / cols * ((rows - 1) * cols) : source;
}

GatherRun GatherGeometry::getFlatRun(const GatherPlace &place,
                                     const Int &thread, int64_t step) const {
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

GatherRun GatherGeometry::getRun(const GatherPlace &place, const Int &thread,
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
SearchProblem GatherGeometry::getProblem() const {
  SearchProblem problem{{getTileSize()}, elementBytes, chunk};
  GatherPlace place =
      locate(std::min<int64_t>(grid.size() / 2 + 1, grid.size() - 1));
  place.columns = group * tileCols;
  // Misalignment repeats within this many warps.
  constexpr int64_t kSampledWarps = 8;
  int64_t warps = std::min(ceilDiv(getRunCount(), kWarpLanes), kSampledWarps);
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
std::optional<Encoding> GatherGeometry::chooseLayout() {
  struct Option {
    double cost;
    int64_t pitch, lanesAlong;
    std::optional<Encoding> encoding;
  };
  Option best{std::numeric_limits<double>::infinity(), pitch, lanesAlong,
              std::nullopt};
  // In wavefronts for each gather. Narrow elements have more conflicts to lose.
  double swizzlePenalty = 0.5 * static_cast<double>(elementBytes);
  // A row of banks has 8 chunks: 3 bits to change, and 8 pitches that differ.
  constexpr int64_t kChunkBits = 3, kChunks = 1 << kChunkBits;
  // No tile has rows so long that a larger shift would read their number.
  constexpr int64_t kShiftLimit = 12;
  // Padding may add an eighth to the tile.
  constexpr int64_t kPaddingDivisor = 8;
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
    for (pitch = tight; pitch == tight ||
                        (!isFlatIn && pitch <= tight + tight / kPaddingDivisor);
         pitch += chunk) {
      SearchProblem problem = getProblem();
      double plain =
          countWavefronts(problem, Layout::getIdentity(problem.shape));
      double size =
          waste * static_cast<double>(pitch) / static_cast<double>(tight);
      if (plain * size < best.cost)
        best = {plain * size, pitch, lanesAlong, std::nullopt};
      for (int64_t bits = 1; bits <= kChunkBits; ++bits)
        for (int64_t shift = kChunkBits;
             shift < kShiftLimit && best.cost > 1 + swizzlePenalty; ++shift) {
          XorMap map = llvm::cantFail(
              XorMap::get(CuteSwizzle{bits, llvm::Log2_64(chunk), shift}));
          double cost =
              size * (swizzlePenalty +
                      countWavefronts(problem, llvm::cantFail(Layout::get(
                                                   problem.shape, map))));
          if (cost < best.cost)
            best = {cost, pitch, lanesAlong, map};
        }
      if (pitch > tight + (kChunks - 1) * chunk)
        break;
    }
  }
  pitch = best.pitch;
  lanesAlong = best.lanesAlong;
  return best.encoding;
}

} // namespace mlir::swz

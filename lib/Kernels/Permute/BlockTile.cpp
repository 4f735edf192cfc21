//===- BlockTile.cpp - Where a block's tile lies --------------------------===//

#include "Kernels/Permute/BlockTile.h"

#include "Kernels/KernelBuilder.h"
#include "Kernels/TileGrid.h"

namespace mlir::swz::permute {

/// With this many fraction bits, a reciprocal gives exact quotients up to this
/// bound, and its products fit in 32 bits.
static constexpr int64_t kFractionBits = 19, kReciprocalBound = 512;

Wrap::Wrap(Int period, Int start, int64_t least, int64_t bound, Type narrow)
    : least(std::min(least, bound)), bound(bound), narrow(narrow) {
  // A long period wraps at most once. So does a period of `bound`, if it is
  // started such that it wraps at the same point.
  if (period.getConstant().value_or(INT64_MAX) > bound) {
    Int shorter = least >= bound ? bound : min(period, bound);
    start = max(start - (period - shorter), 0);
    period = shorter;
  }
  this->period = period.to(narrow);
  this->start = start.to(narrow);
  if (!period.getConstant() && bound <= kReciprocalBound)
    reciprocal = (int64_t{1} << kFractionBits) / this->period + 1;
}

Int Wrap::count(const Int &n) const {
  if (least == bound)
    return (start + n >= period).to(narrow);
  if (reciprocal.is(0))
    return (start + n) / period;
  return (start + n) * reciprocal >> kFractionBits;
}

Type BlockTile::getWideType(const PermuteGeometry &g) {
  const PermuteProblem &problem = *g.problem;
  // Threads past the array's edge compute offsets too, so the type needs a
  // margin beyond the array's size.
  constexpr int64_t kOvershoot = 4, kSlack = 1 << 20;
  MLIRContext *context = problem.source.getContext();
  int64_t reach = std::max(problem.span, problem.elements.factor);
  if (problem.hasStaticSpan && problem.elements.isStatic() &&
      llvm::isInt<32>(kOvershoot * reach + kSlack))
    return IntegerType::get(context, 32);
  return IndexType::get(context);
}

/// The index, along each axis, of the tile that `block` moves. `counts` has the
/// number of tiles along each.
static SmallVector<Int> locate(const PermuteGeometry &g, Int block,
                               ArrayRef<Int> counts) {
  SmallVector<Int> indices(counts.size());
  auto take = [&](const Int &count, bool isLast) {
    Int index = count.is(1) ? 0 : block;
    if (!isLast && !count.is(1)) {
      block = block / count;
      index = index - block * count;
    }
    return index;
  };
  auto order = llvm::filter_to_vector(
      g.order, [&](unsigned axis) { return !counts[axis].is(1); });
  ArrayRef<unsigned> rest = order;
  if (g.band && order.size() > 1) {
    TileGrid grid{1, counts[order[0]].getConstant().value_or(0),
                  counts[order[1]].getConstant().value_or(0), g.band};
    if (grid.size()) {
      rest = rest.drop_front(2);
      TileGrid::Tile tile = grid.locate(take(grid.size(), rest.empty()));
      indices[order[0]] = tile.row;
      indices[order[1]] = tile.col;
    }
  }
  for (unsigned axis : rest)
    indices[axis] = take(counts[axis], axis == rest.back());
  return indices;
}

BlockTile::BlockTile(const PermuteGeometry &g, const Int &block,
                     SizeReader read)
    : g(g), narrow(IntegerType::get(g.problem->source.getContext(), 32)),
      wide(getWideType(g)), input{wide}, output{wide}, shared{narrow} {
  if (g.problem->whole || (!g.isStaged() && g.runDigits.size() > 1))
    input.type = IndexType::get(narrow.getContext());
  SmallVector<Int> counts;
  for (auto [axis, side] : llvm::zip(g.problem->axes, g.tile))
    counts.push_back(((read(axis.extent) + (side - 1)) / side).to(narrow));
  indices = locate(g, block, counts);
  for (auto [number, axis, side] : llvm::enumerate(g.problem->axes, g.box)) {
    Int start = indices[number].to(wide) * g.tile[number];
    extents.push_back(g.hasEdge(number)
                          ? min(read(axis.extent) - start, side).to(narrow)
                          : side);
    input.strides.push_back(read(axis.inStride));
    output.strides.push_back(read(axis.outStride));
    output.origin = output.origin + start * output.strides.back();
    if (axis.carries.empty())
      input.origin = input.origin + start * input.strides.back();
    else
      addCarries(axis, start, read);
    if (!g.isStaged())
      continue;
    std::optional<int64_t> known = g.getSourceStride(number);
    shared.strides.push_back(
        known ? *known
              : (input.strides.back().to(narrow) & (g.in.width - 1)) +
                    g.pitches[number]);
  }
  if (g.scatters)
    shared.origin =
        (output.origin.to(narrow) & (g.out.width - 1) & -g.out.alignment) +
        g.getMargin();
  else if (g.isStaged() && !g.in.isAligned())
    shared.origin = input.origin.to(narrow) & (g.in.width - 1);
  input.origin = input.origin.to(input.type);
  listRunWraps();
}

/// Describes the joined `axis`, along which the tile begins at `start`.
void BlockTile::addCarries(const Axis &axis, const Int &start,
                           SizeReader read) {
  Int rest = start, stride = read(axis.inStride), within, scale = 1;
  for (const Carry &carry : axis.carries) {
    Int radix = read(carry.radix), outer = rest / radix;
    Int digit = rest - outer * radix;
    input.origin = input.origin + digit * stride;
    within = within + digit * scale;
    scale = read(carry.period);
    carries.emplace_back(scale, within, carry.period.factor,
                         g.box[g.out.run.back()], narrow);
    input.jumps.push_back(read(carry.inStride) - stride * radix);
    if (g.isStaged() && g.hasSourceCarries())
      shared.jumps.push_back(input.jumps.back().to(narrow) & (g.in.width - 1));
    rest = outer;
    stride = read(carry.inStride);
  }
  input.origin = input.origin + rest * stride;
}

void BlockTile::listRunWraps() {
  const Frame &source = getSource();
  int64_t period = 1;
  for (auto [inner, outer] :
       llvm::zip(g.runDigits, llvm::drop_begin(g.runDigits))) {
    period *= inner.radix;
    // A position can lie past the run, so there is no bound.
    runWraps.emplace_back(Wrap(period, 0, period, INT32_MAX, narrow),
                          source.strides[outer.axis] -
                              source.strides[inner.axis] * inner.radix);
  }
  for (auto [carry, jump] : llvm::zip(carries, source.jumps))
    runWraps.emplace_back(
        period == 1 ? carry
                    : Wrap(carry.period * period, carry.start * period,
                           carry.least * period, carry.bound * period, narrow),
        jump);
}

Int BlockTile::Frame::getStep(ArrayRef<Int> coordinates) const {
  Int sum;
  for (auto [coordinate, stride] : llvm::zip(coordinates, strides))
    sum = sum + coordinate.to(type) * stride;
  return sum;
}

Int BlockTile::Frame::getJump(ArrayRef<Int> counts) const {
  Int sum;
  for (auto [count, jump] : llvm::zip(counts, jumps))
    sum = sum + count.to(type) * jump;
  return sum;
}

SmallVector<Int, 0> BlockTile::getCarries(const Int &coordinate) const {
  return llvm::map_to_vector<0>(
      carries, [&](const Wrap &carry) { return carry.count(coordinate); });
}

Int BlockTile::getLength(const TileSide &side) const {
  unsigned last = side.run.back();
  // A run of the input ends with an element, not with a gap.
  int64_t gap = &side == &g.in ? g.problem->step - 1 : 0;
  return extents[last] * (side.length / g.box[last]) - gap;
}

/// Only the first unit needs divisions. The others compare a remainder with a
/// constant, to see whether they lie beyond a wrap. A period that is longer
/// than the vector wraps at most once within it, and then only together with
/// all shorter periods. So all such periods share one comparison for each unit.
SmallVector<Int> BlockTile::getDistances(const Int &position,
                                         int64_t count) const {
  const Frame &source = getSource();
  const Int &stride = source.strides[g.runDigits.front().axis];
  int64_t reach = (count - 1) * g.unit;
  Int first = position.to(source.type) * stride, sharedJump;
  std::optional<Int> untilWrap;
  SmallVector<Int> jumps(count), fixed(count);
  for (const auto &[wrap, jump] : runWraps) {
    Int wraps = wrap.count(position);
    first = first + wraps.to(source.type) * jump;
    if (count == 1)
      continue;
    Int left = (wraps + 1) * wrap.period - (wrap.start + position);
    if (wrap.least >= reach) {
      Int isCrossed = untilWrap ? left < reach + 1 : 1;
      sharedJump = sharedJump + isCrossed.to(source.type) * jump;
      untilWrap = untilWrap.value_or(left);
      continue;
    }
    std::optional<int64_t> period = wrap.period.getConstant();
    for (int64_t index = 1; index < count; ++index) {
      int64_t later = index * g.unit;
      Int more = !period           ? wrap.count(position + later) - wraps
                 : later % *period ? left < later % *period + 1
                                   : 0;
      jumps[index] = jumps[index] + more.to(source.type) * jump;
      if (period)
        fixed[index] = fixed[index] + jump * (later / *period);
    }
  }
  SmallVector<Int> distances{first};
  for (int64_t index = 1; index < count; ++index) {
    int64_t later = index * g.unit;
    Int isBeyond = untilWrap ? *untilWrap < later + 1 : 0;
    distances.push_back(first + isBeyond.to(source.type) * sharedJump +
                        jumps[index] + (fixed[index] + stride * later));
  }
  return distances;
}

} // namespace mlir::swz::permute

//===- Offsets.cpp - The index arithmetic of a permutation ----------------===//

#include "Kernels/Permute/Offsets.h"

#include "Kernels/KernelBuilder.h"

namespace mlir::swz::permute {

SmallVector<Int> getCoordinates(const PermuteGeometry &g,
                                ArrayRef<TileDigit> digits, Int number) {
  SmallVector<Int> coordinates(g.getVectorAxis() + 1);
  for (const TileDigit &digit : digits) {
    Int value = number;
    if (&digit != &digits.back()) {
      value = number % digit.radix;
      number = number / digit.radix;
    }
    coordinates[digit.axis] = coordinates[digit.axis] + value * digit.scale;
  }
  return coordinates;
}

ThreadWalk::ThreadWalk(const BlockTile &tile, const TileSide &side,
                       const Int &thread)
    : tile(tile), side(side), isInput(&side == &tile.g.in),
      array(isInput ? tile.input : tile.output), source(tile.getSource()),
      most(getCoordinates(tile.g, side.threadDigits, side.activeThreads - 1)),
      isActive(1), length(tile.getLength(side)) {
  Int number = thread;
  if (side.activeThreads < tile.g.threads) {
    isActive = thread < side.activeThreads;
    number = min(thread, side.activeThreads - 1);
  }
  own = getCoordinates(tile.g, side.threadDigits, number);
  arrayRow = array.origin + array.getStep(own);
  sourceRow = source.origin + source.getStep(own);
}

static bool isKnownBelow(const Int &value, const Int &limit) {
  return limit.getConstant() && (value < limit).is(1);
}

Int ThreadWalk::hasRow(ArrayRef<Int> at) const {
  Int exists = 1;
  for (unsigned axis : side.rows)
    if (!isKnownBelow(most[axis] + at[axis], tile.extents[axis]))
      exists = both(exists, own[axis] < tile.extents[axis] - at[axis]);
  return exists;
}

static Int toIndex(const BlockTile &tile, const Int &offset) {
  return offset.toSigned(IndexType::get(tile.narrow.getContext()));
}

Int ThreadWalk::widen(const Int &offset) const {
  return tile.g.isStaged() ? offset : toIndex(tile, offset);
}

ThreadWalk::Phase &ThreadWalk::getPhase(int64_t step, const Int &toRow) {
  int64_t mask = side.isAligned() ? 0 : side.cut - 1;
  Int shift = mask ? toRow.to(tile.narrow) & mask : 0;
  auto [found, isNew] =
      phases.try_emplace(shift.getConstant().value_or(side.cut + step));
  Phase &phase = found->second;
  if (!isNew)
    return phase;
  phase.position = own.back() * side.width;
  if (mask) {
    // Aligns the position. A load rounds down, since it may read outside its
    // run. A store rounds up and leaves the run's ends to `getEnd`, unless it
    // snaps.
    Int start = arrayRow.to(tile.narrow) + shift;
    phase.position = isInput || tile.g.snaps
                         ? phase.position - (start & mask)
                         : phase.position + ((0 - start) & mask);
  }
  phase.offset = toIndex(tile, arrayRow + phase.position.toSigned(array.type));
  return phase;
}

SmallVector<Int> ThreadWalk::locateUnits(const Int &position,
                                         int64_t count) const {
  const PermuteGeometry &g = tile.g;
  // With `snaps`, `position` can be negative although the lane's later steps
  // are inside the run. A bias of whole periods keeps the division unsigned.
  bool isBiased = g.snaps && !g.hasSourceCarries() && &side == &g.out;
  int64_t bias = isBiased ? roundUp(side.cut, g.getPeriod()) : 0;
  Int row = sourceRow - source.getStep(getCoordinates(g, g.runDigits, bias));
  SmallVector<Int> offsets = tile.getDistances(position + bias, count);
  for (Int &offset : offsets)
    offset = g.isStaged() ? row + offset : widen((row + offset).to(tile.wide));
  return offsets;
}

SmallVector<Int, 1> ThreadWalk::getSources(Phase &phase, int64_t later,
                                           const Int &toRow) {
  const PermuteGeometry &g = tile.g;
  int64_t rest = later % g.getPeriod(), units = ceilDiv(side.width, g.unit);
  auto [found, isNew] = phase.sourceOffsets.try_emplace(rest);
  SmallVector<Int> &known = found->second;
  if (isNew)
    known = locateUnits(phase.position + rest, g.isRegular ? 1 : units);
  Int shift = getLinearDistance(later - rest) + toRow;
  SmallVector<Int, 1> offsets;
  for (int64_t index = 0; index < units; ++index)
    offsets.push_back(g.isRegular && index
                          ? offsets.front() + getLinearDistance(index * g.unit)
                          : known[index] + shift);
  return offsets;
}

Int ThreadWalk::getLinearDistance(int64_t elements) const {
  return widen(
      source.getStep(getCoordinates(tile.g, tile.g.runDigits, elements)));
}

Int ThreadWalk::isInRun(Phase &phase, int64_t later) const {
  auto [found, isNew] = phase.isInRun.try_emplace(later, isActive);
  Int &result = found->second;
  Int last = most.back() * side.width + later;
  int64_t needed = isInput || side.isAligned() ? 0 : side.width - 1;
  if (isNew && !isKnownBelow(last + 2 * needed, length))
    result = both(result, phase.position < length - (needed + later));
  if (!isNew || isInput)
    return result;
  if (tile.g.snaps && later < side.cut - side.alignment)
    result = both(result, phase.position >= -later);
  // With a halo, a block stores only the sectors that start in its own tile.
  int64_t ownLength = tile.g.getOwnLength();
  if (tile.g.hasHalo && ownLength % side.cut)
    result = both(result, phase.position - ((own.back() * side.width + later) &
                                            (side.cut - 1)) <
                              ownLength - later);
  else if (tile.g.hasHalo && last.getConstant() >= ownLength)
    result = both(result, own.back() < side.vectors - later / side.width);
  return result;
}

ThreadWalk::Vector ThreadWalk::get(int64_t step) {
  const PermuteGeometry &g = tile.g;
  SmallVector<Int> at = getCoordinates(g, side.stepDigits, step);
  int64_t advance = at.back().getConstant().value_or(0) * side.width;
  Int toRow = array.getStep(at), toSource = widen(source.getStep(at));
  if (isInput && !tile.carries.empty()) {
    unsigned joined = g.out.run.back();
    auto carries = tile.getCarries(own[joined] + at[joined]);
    toRow = toRow + array.getJump(carries);
    toSource = toSource + source.getJump(carries);
  }
  Phase &phase = getPhase(step, toRow);
  Vector vector{isInRun(phase, advance),
                hasRow(at),
                phase.offset + toIndex(tile, toRow + advance),
                {}};
  if (!isInput) {
    vector.sourceOffsets = getSources(phase, advance, toSource);
    return vector;
  }
  if (array.type != tile.wide)
    vector.offset = toIndex(tile, vector.offset.to(tile.wide));
  vector.sourceOffsets = {sourceRow + phase.position * g.getSpacing() +
                          (toSource + advance * g.getSpacing())};
  return vector;
}

Int ThreadWalk::isInBox(int64_t step) const {
  SmallVector<Int> at = getCoordinates(tile.g, side.stepDigits, step);
  Int result = isActive;
  for (auto [axis, index] : llvm::enumerate(at)) {
    int64_t limit = axis < tile.g.box.size() ? tile.g.box[axis] : side.vectors;
    if (!isKnownBelow(most[axis] + index, limit))
      result = both(result, own[axis] < limit - index);
  }
  return result;
}

/// Whether some run of the output may be so short that an element is in both
/// its head and its tail.
static bool canEndsOverlap(const PermuteGeometry &g) {
  unsigned last = g.out.run.back();
  const Size &extent = g.problem->axes[last].extent;
  int64_t shortest =
      g.hasHalo ? extent.factor : (extent.factor - 1) % g.tile[last] + 1;
  return !extent.isStatic() || shortest * (g.out.length / g.box[last]) <
                                   g.heads.vectors + g.tails.vectors;
}

ThreadWalk::Vector ThreadWalk::getEnd(int64_t step) {
  const PermuteGeometry &g = tile.g;
  bool isTail = &side == &g.tails;
  SmallVector<Int> at = getCoordinates(g, side.stepDigits, step);
  auto [found, isNew] = phases.try_emplace(at.back().getConstant().value_or(0));
  Phase &phase = found->second;
  Int slot = own.back() + at.back();
  if (isNew) {
    Int position = isTail ? length - side.vectors + slot : slot;
    Int isMine = both(position >= 0, position < min(length, g.getOwnLength()));
    phase.isInRun[0] = both(both(isActive, isMine), slot < side.vectors);
    phase.position = isTail ? max(position, 0) : position;
    phase.offset = toIndex(tile, arrayRow + phase.position.to(tile.wide));
  }
  Int toRow = array.getStep(at);
  int64_t mask = g.heads.cut - 1;
  Int start = arrayRow.to(tile.narrow) + (toRow.to(tile.narrow) & mask);
  Int headLength = (0 - start) & mask;
  Int isEnd = phase.position < headLength;
  if (isTail) {
    isEnd = ((start + length) & (side.cut - 1)) >= side.vectors - slot;
    // With a halo, only the first tile along the run has a head.
    Int hasNoHead = g.hasHalo ? tile.indices[side.run.back()] >= 1 : 0;
    if (canEndsOverlap(g))
      isEnd = both(isEnd, phase.position + hasNoHead.to(tile.narrow) * mask >=
                              headLength);
  }
  return {phase.isInRun[0], both(hasRow(at), isEnd),
          phase.offset + toIndex(tile, toRow),
          getSources(phase, 0, widen(source.getStep(at)))};
}

} // namespace mlir::swz::permute

//===- Places.cpp - The index arithmetic of a permutation -----------------===//

#include "Kernels/Permute/Places.h"

namespace mlir::swz {

Type TilePlace::getWideType(const PermuteProblem &problem) {
  // Threads past an edge compute offsets too, and then discard them.
  constexpr int64_t kOvershoot = 4, kSlack = 1 << 20;
  MLIRContext *context = problem.source.getContext();
  int64_t reach = std::max(problem.span, problem.elements.factor);
  if (problem.hasStaticSpan && problem.elements.isStatic() &&
      llvm::isInt<32>(kOvershoot * reach + kSlack))
    return IntegerType::get(context, 32);
  return IndexType::get(context);
}

TilePlace::TilePlace(const PermuteGeometry &g, const Int &block,
                     SizeReader read)
    : g(g), narrow(IntegerType::get(g.problem->source.getContext(), 32)),
      wide(getWideType(*g.problem)), input{wide}, output{wide}, shared{narrow} {
  // Blocks follow the output, so that it is written in order.
  Int rest = block;
  for (auto [number, axis, side] : llvm::enumerate(g.problem->axes, g.tile)) {
    Int extent = read(axis.extent), index = rest;
    Int count = ((extent + (side - 1)) / side).to(narrow);
    if (count.is(1)) {
      index = 0;
    } else if (number + 1 < g.tile.size()) {
      rest = rest / count;
      index = index - rest * count;
    }
    Int start = index.to(wide) * side;
    extents.push_back(g.hasEdge(number) ? min(extent - start, side).to(narrow)
                                        : side);
    for (auto [frame, stride] :
         {std::pair{&input, &axis.inStride}, {&output, &axis.outStride}}) {
      frame->strides.push_back(read(*stride));
      frame->origin = frame->origin + start * frame->strides.back();
    }
    if (!g.isStaged)
      continue;
    std::optional<int64_t> known = g.getSourceStride(number);
    shared.strides.push_back(
        known ? *known
              : (input.strides.back().to(narrow) & (g.in.width - 1)) +
                    g.pitches[number]);
  }
  if (g.isStaged && !g.in.isAligned())
    shared.origin = input.origin.to(narrow) & (g.in.width - 1);
}

Int TilePlace::Frame::getStep(ArrayRef<Int> coordinates) const {
  Int sum;
  for (auto [coordinate, stride] : llvm::zip(coordinates, strides))
    sum = sum + coordinate.to(type) * stride;
  return sum;
}

Int TilePlace::getLength(const TileSide &side) const {
  unsigned last = side.run.back();
  return extents[last] * (side.length / g.tile[last]);
}

Int TilePlace::getDistance(const Int &position) const {
  return getSource().getStep(getCoordinates(g, g.runDigits, position));
}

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

Walk::Walk(const TilePlace &place, const TileSide &side, const Int &thread)
    : place(place), side(side), isInput(&side == &place.g.in),
      array(isInput ? place.input : place.output), other(place.getSource()),
      most(getCoordinates(place.g, side.threadDigits, side.activeThreads - 1)),
      isActive(1), length(place.getLength(side)) {
  Int number = thread;
  if (side.activeThreads < place.g.threads) {
    isActive = thread < side.activeThreads;
    number = min(thread, side.activeThreads - 1);
  }
  own = getCoordinates(place.g, side.threadDigits, number);
  arrayRow = array.origin + array.getStep(own);
  otherRow = other.origin + other.getStep(own);
  first = own.back() * side.width;
}

Walk::Vector Walk::get(int64_t step) const {
  SmallVector<Int> at = getCoordinates(place.g, side.stepDigits, step);
  Int exists = isActive;
  auto require = [&](const Int &always, function_ref<Int()> condition) {
    if (!always.is(1))
      exists = both(exists, condition());
  };
  auto isKnownBelow = [](const Int &value, const Int &limit) {
    return limit.getConstant() ? value < limit : 0;
  };
  for (unsigned axis : side.rows)
    require(isKnownBelow(most[axis] + at[axis], place.extents[axis]),
            [&] { return own[axis] < place.extents[axis] - at[axis]; });

  Int start = arrayRow + array.getStep(at);
  Int advance = at.back() * side.width, position = first + advance;
  int64_t mask = side.width - 1;
  // A load may take more than its run. A store leaves the ends for later.
  if (!side.isAligned())
    position = isInput ? position - (start.to(place.narrow) & mask)
                       : position + ((0 - start.to(place.narrow)) & mask);
  int64_t needed = isInput || side.isAligned() ? 0 : mask;
  require(isKnownBelow(most.back() * side.width + advance + 2 * needed, length),
          [&] { return position < length - needed; });
  Int offset = side.isAligned() ? arrayRow + first.to(place.wide) +
                                      (array.getStep(at) + advance)
                                : start + position.toSigned(place.wide);
  return {exists, offset, otherRow + other.getStep(at), position};
}

SmallVector<Int> Walk::getSources(const Vector &vector) const {
  const PermuteGeometry &g = place.g;
  SmallVector<Int> sources{vector.row + place.getDistance(vector.position)};
  for (int64_t next = g.unit; next < side.width; next += g.unit)
    sources.push_back(
        g.isRegular ? sources.front() + place.getDistance(next)
                    : vector.row + place.getDistance(vector.position + next));
  return sources;
}

} // namespace mlir::swz

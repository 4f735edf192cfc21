//===- Geometry.cpp - How a block moves its tile --------------------------===//

#include "Kernels/Permute/Geometry.h"

#include "Kernels/KernelBuilder.h"
#include "Layout/Hardware.h"

namespace mlir::swz {

/// The largest power of two that divides both; `b` may be 0.
static int64_t getCommonPower(int64_t a, int64_t b) {
  return static_cast<int64_t>(llvm::MinAlign(a, b));
}

PermuteGeometry::PermuteGeometry(const PermuteProblem &problem,
                                 PermuteChoice choice)
    : PermuteChoice(std::move(choice)), problem(&problem) {
  in = describeSide(problem.inputOrder, &Axis::inStride);
  in.width = loadWidth;
  in.vectors = ceilDiv(
      in.length + std::max<int64_t>(in.width - in.alignment, 0), in.width);
  out = describeSide(llvm::to_vector(llvm::seq<unsigned>(tile.size())),
                     &Axis::outStride);
  // A run's end is aligned too, also that of the whole array.
  out.alignment = getCommonPower(out.alignment, problem.elements.factor);
  out.width = storeWidth;
  out.vectors = out.length / out.width;

  auto listDigits = [&](const TileSide &side, int64_t along) {
    SmallVector<TileDigit> digits{{getVectorAxis(), along}};
    for (unsigned axis : side.rows)
      digits.push_back({axis, tile[axis]});
    digits.push_back({getVectorAxis(), ceilDiv(side.vectors, along), along});
    return digits;
  };
  if (isStaged) {
    // Lanes on neighbouring rows then gather neighbouring elements.
    out.rows.clear();
    for (unsigned axis : problem.inputOrder)
      if (tile[axis] > 1 && !llvm::is_contained(out.run, axis))
        out.rows.push_back(axis);
    share(in, listDigits(in, in.vectors));
    layOutSharedMemory();
    overhangs = problem.span % in.width;
  }
  if (out.vectors)
    share(out, listDigits(out, lanesAlong ? lanesAlong : out.vectors));
  else
    out.steps = 0;
  describeGathers();
}

bool PermuteGeometry::hasEdge(unsigned axis) const {
  return problem->axes[axis].extent.factor % tile[axis] != 0;
}

TileSide PermuteGeometry::describeSide(ArrayRef<unsigned> order,
                                       Size Axis::*member) const {
  TileSide side;
  side.alignment = kAnyAlignment;
  bool continues = true;
  for (unsigned number : order) {
    const Axis &axis = problem->axes[number];
    const Size &stride = axis.*member;
    bool isWhole = axis.extent == tile[number];
    if (continues && stride == side.length) {
      side.run.push_back(number);
      side.length *= tile[number];
      continues = isWhole;
      if (!isWhole)
        side.alignment = getCommonPower(side.alignment, side.length);
      continue;
    }
    continues = false;
    side.alignment = getCommonPower(side.alignment, stride.factor);
    if (tile[number] > 1)
      side.rows.push_back(number);
    side.rowCount *= tile[number];
  }
  return side;
}

void PermuteGeometry::share(TileSide &side, ArrayRef<TileDigit> digits) const {
  for (TileDigit digit : digits) {
    int64_t room = side.stepDigits.empty() ? threads / side.activeThreads : 1;
    int64_t trips = ceilDiv(digit.radix, room),
            taken = ceilDiv(digit.radix, trips);
    // Of the parts that take as few steps, a power of two is the cheapest.
    if (auto round = static_cast<int64_t>(llvm::PowerOf2Ceil(taken));
        trips > 1 && round <= room && digit.radix % taken)
      taken = round;
    if (taken > 1)
      side.threadDigits.push_back({digit.axis, taken, digit.scale});
    if (trips > 1)
      side.stepDigits.push_back({digit.axis, trips, digit.scale * taken});
    side.activeThreads *= taken;
    side.steps *= trips;
  }
}

void PermuteGeometry::layOutSharedMemory() {
  pitches.assign(tile.size(), 0);
  for (unsigned axis : in.run)
    pitches[axis] = problem->axes[axis].inStride.factor / in.width * in.width;
  sharedElements = (in.vectors + padding) * in.width;
  // In the order of the output, so that its neighbours can be neighbours here.
  for (unsigned axis = 0; axis < tile.size(); ++axis) {
    if (!llvm::is_contained(in.rows, axis))
      continue;
    pitches[axis] = sharedElements;
    int64_t stride =
        getSourceStride(axis).value_or(pitches[axis] + in.width - 1);
    sharedElements += roundUp((tile[axis] - 1) * stride, in.width);
  }
  sharedElements =
      roundUp(sharedElements, kBankRowBytes / problem->sourceBytes);
}

std::optional<int64_t> PermuteGeometry::getSourceStride(unsigned axis) const {
  const Size &stride = problem->axes[axis].inStride;
  int64_t rest = isStaged ? stride.factor % in.width : stride.factor;
  if (!stride.isStatic() && rest)
    return std::nullopt;
  return isStaged ? pitches[axis] + rest : rest;
}

void PermuteGeometry::describeGathers() {
  for (unsigned axis : out.run) {
    std::optional<int64_t> inner, own = getSourceStride(axis);
    if (!runDigits.empty())
      inner = getSourceStride(runDigits.back().axis);
    if (inner && own == *inner * runDigits.back().radix)
      runDigits.back().radix *= tile[axis];
    else if (runDigits.empty() || tile[axis] > 1)
      runDigits.push_back({axis, tile[axis]});
  }

  const Axis &innermost = problem->axes.front();
  if (innermost.inStride == 1) {
    unit = std::min({out.width, in.width, out.alignment});
    unit =
        getCommonPower(getCommonPower(unit, innermost.extent.factor), tile[0]);
    for (const Axis &axis : llvm::drop_begin(problem->axes))
      unit = getCommonPower(unit, axis.inStride.factor);
  }

  // The store's own digits must end where some digits of the run do.
  isRegular = out.width == unit || runDigits.size() == 1 || out.isAligned();
  int64_t rest = out.width;
  for (const TileDigit &digit : ArrayRef(runDigits).drop_back()) {
    if (out.width == unit || digit.radix % rest == 0)
      break;
    isRegular &= rest % digit.radix == 0;
    rest = std::max<int64_t>(rest / digit.radix, 1);
  }
}

} // namespace mlir::swz

//===- Geometry.cpp - How a block moves its tile --------------------------===//

#include "Kernels/Permute/Geometry.h"

#include "Kernels/KernelBuilder.h"
#include "Layout/Hardware.h"
#include "swz/Layout/BankModel.h"

#include <numeric>

namespace mlir::swz::permute {

/// The largest power of two that divides both; `b` may be 0.
static int64_t getCommonPower(int64_t a, int64_t b) {
  return static_cast<int64_t>(llvm::MinAlign(a, b));
}

PermuteGeometry::PermuteGeometry(const PermuteProblem &problem,
                                 PlanSettings settings)
    : PlanSettings(std::move(settings)), problem(&problem), box(tile) {
  describeOutput();
  in = describeSide(problem.inputOrder, &Axis::inStride);
  in.width = in.cut = loadWidth;
  in.vectors = ceilDiv(in.length - (problem.step - 1) +
                           std::max<int64_t>(in.width - in.alignment, 0),
                       in.width);
  if (isStaged()) {
    layOutSharedMemory();
    overhangs = problem.span % in.width;
  }
  describeGathers();
  shareVectors();
  if (order.empty())
    order = llvm::to_vector(llvm::seq<unsigned>(tile.size()));
}

bool PermuteGeometry::hasEdge(unsigned axis) const {
  return box[axis] > tile[axis] ||
         problem->axes[axis].extent.factor % tile[axis] != 0;
}

int64_t PermuteGeometry::getOwnLength() const {
  return out.length / box[out.run.back()] * tile[out.run.back()];
}

bool PermuteGeometry::hasSourceCarries() const {
  const Axis &axis = problem->axes[out.run.back()];
  return !axis.carries.empty() &&
         (!isStaged() || axis.getInputStep() % in.width);
}

int64_t PermuteGeometry::getPeriod() const {
  if (hasSourceCarries())
    return 2 * roundUp(out.length, kSectorBytes);
  int64_t period = 1;
  for (const TileDigit &digit : ArrayRef(runDigits).drop_back())
    period *= digit.radix;
  return period;
}

bool PermuteGeometry::canHaveHalo() const {
  int64_t sector = kSectorBytes / problem->targetBytes;
  const Size &extent = problem->axes[out.run.back()].extent;
  return isStaged() && out.alignment < sector && getOwnLength() >= sector &&
         (!extent.isStatic() || extent.factor > tile[out.run.back()]);
}

bool PermuteGeometry::canSnap() const {
  return out.alignment * problem->targetBytes < kSectorBytes;
}

bool PermuteGeometry::canScatter() const {
  return method == PermuteMethod::Staged && problem->step == 1 &&
         problem->layout.empty() && out.rows.empty() && out.run.size() > 1 &&
         in.run.size() == 1 && in.run.front() == out.run.back();
}

int64_t PermuteGeometry::getMargin() const {
  return in.isAligned() ? 0 : roundUp((in.width - 1) * getSpacing(), out.width);
}

int64_t PermuteGeometry::getMaxTransposedRows() const {
  unsigned inner = problem->inputOrder.front();
  if (unit > 1 || !out.isAligned() || !(problem->axes[inner].inStride == 1) ||
      !llvm::is_contained(out.rows, inner))
    return 1;
  int64_t most = getCommonPower(in.width, tile[inner]);
  for (auto [number, axis] : llvm::enumerate(problem->axes))
    most = getCommonPower(most, number == inner ? axis.extent.factor
                                                : axis.getInputStep());
  return most;
}

int64_t PermuteGeometry::countSquares() const {
  return ceilDiv(box[0], loadWidth) * ceilDiv(box[1], loadWidth);
}

TileSide PermuteGeometry::describeSide(ArrayRef<unsigned> axes,
                                       Size Axis::*member) const {
  TileSide side;
  side.alignment = kAnyAlignment;
  bool continues = true, isInput = member == &Axis::inStride;
  side.length = isInput ? problem->step : 1;
  for (unsigned number : axes) {
    const Axis &axis = problem->axes[number];
    const Size &stride = axis.*member;
    if (continues && stride == side.length &&
        (!isInput || axis.carries.empty())) {
      continues = axis.extent == tile[number];
      if (!continues)
        side.alignment =
            getCommonPower(side.alignment, side.length * tile[number]);
      side.run.push_back(number);
      side.length *= box[number];
      continue;
    }
    continues = false;
    side.alignment = getCommonPower(
        side.alignment, isInput ? axis.getInputStep() : stride.factor);
    if (box[number] > 1)
      side.rows.push_back(number);
    side.rowCount *= box[number];
  }
  return side;
}

void PermuteGeometry::describeOutput() {
  out = describeSide(llvm::to_vector(llvm::seq<unsigned>(tile.size())),
                     &Axis::outStride);
  // The alignment must hold for the end of each run too, even the array's last.
  out.alignment = getCommonPower(out.alignment, problem->elements.factor);
  out.width = out.cut = storeWidth;
  out.vectors = out.length / out.width;
  // Order the rows as the input has them, so that lanes on neighbouring rows
  // gather neighbouring elements.
  out.rows = llvm::filter_to_vector(problem->inputOrder, [&](unsigned axis) {
    return llvm::is_contained(out.rows, axis);
  });
  if (!hasHalo && !snaps)
    return;
  out.cut = kSectorBytes / problem->targetBytes;
  if (snaps) {
    out.vectors = (out.length + out.cut - out.alignment) / out.width;
    return;
  }
  unsigned last = out.run.back();
  int64_t slice = out.length / tile[last];
  out.vectors = roundUp(out.length, out.cut) / out.width;
  box[last] += ceilDiv(out.cut - out.alignment, slice);
  out.length = slice * box[last];
}

void PermuteGeometry::shareVectors() {
  auto shareRuns = [&](TileSide &side, int64_t along, int64_t group = 1) {
    SmallVector<TileDigit> digits{{getVectorAxis(), along}};
    for (unsigned axis : side.rows) {
      digits.push_back({axis, box[axis] / group, group});
      group = 1;
    }
    digits.push_back({getVectorAxis(), ceilDiv(side.vectors, along), along});
    share(side, digits);
  };
  if (isStaged())
    shareRuns(in, scatters && lanesAlong ? lanesAlong : in.vectors);
  for (TileSide *ends : {&heads, &tails}) {
    int64_t cut = hasHalo && ends == &heads ? out.cut : out.width;
    if (cut <= out.alignment) {
      ends->steps = 0;
      continue;
    }
    *ends = out;
    ends->width = 1;
    ends->cut = cut;
    ends->vectors = cut - out.alignment;
    shareRuns(*ends, ends->vectors);
  }

  int64_t along =
      lanesAlong && !scatters ? lanesAlong : std::max<int64_t>(out.vectors, 1);
  if (along > threads) {
    // If each step advances by a multiple of `getPeriod()`, it can reuse the
    // first step's offsets.
    int64_t sector = kSectorBytes / problem->targetBytes;
    int64_t step = std::lcm(getPeriod(), sector) / out.width;
    if (step <= threads)
      along =
          roundUp(ceilDiv(along, ceilDiv(along, threads / step * step)), step);
  }
  shareRuns(out, along, transposedRows);
}

void PermuteGeometry::share(TileSide &side, ArrayRef<TileDigit> digits) const {
  if (!side.vectors) {
    side.steps = 0;
    return;
  }
  for (TileDigit digit : digits) {
    // Threads cover as much of the digit's range as they can, and unrolled
    // steps cover the rest.
    int64_t freeThreads =
        side.stepDigits.empty() ? threads / side.activeThreads : 1;
    int64_t steps = ceilDiv(digit.radix, freeThreads),
            taken = ceilDiv(digit.radix, steps);
    // Prefer a power of two of threads if it needs no more steps, since it is
    // cheaper to divide by.
    if (auto round = static_cast<int64_t>(llvm::PowerOf2Ceil(taken));
        steps > 1 && round <= freeThreads && digit.radix % taken)
      taken = round;
    if (taken > 1)
      side.threadDigits.push_back({digit.axis, taken, digit.scale});
    if (steps > 1)
      side.stepDigits.push_back({digit.axis, steps, digit.scale * taken});
    side.activeThreads *= taken;
    side.steps *= steps;
  }
}

void PermuteGeometry::layOutSharedMemory() {
  if (scatters) {
    sharedElements =
        roundUp(getMargin() + out.width + in.vectors * in.width * getSpacing(),
                kBankRowBytes / problem->sourceBytes);
    return;
  }
  pitches.assign(tile.size(), 0);
  for (unsigned axis : in.run)
    pitches[axis] = problem->axes[axis].inStride.factor / in.width * in.width;
  sharedElements = (in.vectors + padding) * in.width;
  // Rows are laid out in the order of the output, so that axes which are
  // adjacent in the output can be merged in shared memory.
  for (unsigned axis = 0; axis < tile.size(); ++axis) {
    if (!llvm::is_contained(in.rows, axis))
      continue;
    pitches[axis] = sharedElements;
    int64_t stride =
        getSourceStride(axis).value_or(pitches[axis] + in.width - 1);
    int64_t reach = (box[axis] - 1) * stride;
    if (problem->axes[axis].getInputStep() % in.width)
      for (const Carry &carry : problem->axes[axis].carries)
        reach += ceilDiv(box[axis] - 1, carry.period.factor) * (in.width - 1);
    sharedElements += roundUp(reach, in.width);
  }
  sharedElements =
      roundUp(sharedElements, kBankRowBytes / problem->sourceBytes);
}

std::optional<int64_t> PermuteGeometry::getSourceStride(unsigned axis) const {
  if (scatters)
    return llvm::is_contained(out.run, axis)
               ? problem->axes[axis].outStride.factor
               : 0;
  const Size &stride = problem->axes[axis].inStride;
  int64_t rest = isStaged() ? stride.factor % in.width : stride.factor;
  if (!stride.isStatic() && rest)
    return std::nullopt;
  return isStaged() ? pitches[axis] + rest : rest;
}

void PermuteGeometry::describeGathers() {
  for (unsigned axis : out.run) {
    std::optional<int64_t> inner, own = getSourceStride(axis);
    if (!runDigits.empty())
      inner = getSourceStride(runDigits.back().axis);
    if (inner && own == *inner * runDigits.back().radix &&
        problem->axes[axis].carries.empty())
      runDigits.back().radix *= box[axis];
    else if (runDigits.empty() || box[axis] > 1)
      runDigits.push_back({axis, box[axis]});
  }

  const Axis &innermost = problem->axes.front();
  if (scatters) {
    unit = std::min(out.width, kMaxAccessBytes / problem->sourceBytes);
  } else if (innermost.inStride == 1) {
    unit = std::min({out.width, in.width, out.alignment});
    unit =
        getCommonPower(getCommonPower(unit, innermost.extent.factor), tile[0]);
    for (const Axis &axis : llvm::drop_begin(problem->axes))
      unit = getCommonPower(unit, axis.getInputStep());
  }

  // A stored vector is regular only if it never straddles a digit of the run:
  // its width must divide, or be a multiple of, each radix that it reaches.
  isRegular =
      out.width == unit || runDigits.size() == 1 || out.alignment >= out.width;
  int64_t rest = out.width;
  for (const TileDigit &digit : ArrayRef(runDigits).drop_back()) {
    if (out.width == unit || digit.radix % rest == 0)
      break;
    isRegular &= rest % digit.radix == 0;
    rest = std::max<int64_t>(rest / digit.radix, 1);
  }
  if (hasSourceCarries() && out.width > unit) {
    unsigned last = out.run.back();
    int64_t slice = out.length / box[last];
    int64_t step =
        std::gcd(tile[last], problem->axes[last].carries[0].period.factor);
    isRegular &= out.alignment >= out.width && slice * step % out.width == 0;
  }
}

} // namespace mlir::swz::permute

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
//===- Cost.cpp - The time that a permutation takes -----------------------===//

#include "Kernels/Permute/Cost.h"

#include "swz/Layout/Failure.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace mlir::swz::permute {

/// The GPUs that have weights. All others use those of the first.
static constexpr std::array<StringRef, 2> kTables{"H100", "H200"};

namespace {

struct CostTerm {
  Limit limit;
  StringRef name;
  double Counts::*count;
  /// For each of `kTables`: for large arrays, and for cached ones.
  std::array<double, 2 * kTables.size()> weights;
};

} // namespace

static constexpr std::array kTerms{
#define TERM(limit, count, ...)                                                \
  CostTerm{Limit::limit, #count, &Counts::count, {__VA_ARGS__}},
#include "Kernels/Permute/Weights.inc"
#undef TERM
};

llvm::Expected<CostModel> CostModel::get(StringRef gpu, bool isCached,
                                         StringRef changes) {
  size_t table = 0;
  for (auto [index, name] : llvm::enumerate(kTables))
    if (gpu.contains_insensitive(name))
      table = index;
  CostModel model;
  model.table = kTables[table];
  model.isCached = isCached;
  for (const CostTerm &term : kTerms)
    model.weights.*term.count = term.weights[2 * table + isCached];

  SmallVector<StringRef> items;
  changes.split(items, ',', -1, /*KeepEmpty=*/false);
  for (StringRef item : items) {
    std::pair<StringRef, StringRef> parts = item.split('=');
    const auto *term = llvm::find_if(
        kTerms, [&](const CostTerm &own) { return own.name == parts.first; });
    if (term == kTerms.end())
      return fail("the cost has no count called '{0}'", parts.first);
    // These bounds keep every estimate finite.
    bool isFactor = term->limit == Limit::Factor;
    int least = isFactor ? -1 : 0, most = isFactor ? 1 : 1'000'000;
    double &weight = model.weights.*term->count;
    if (parts.second.getAsDouble(weight) ||
        !(weight >= least && weight <= most))
      return fail("the weight of '{0}' must be a number from {1} to {2}",
                  term->name, least, most);
  }
  return model;
}

PermuteCost CostModel::estimate(const Counts &counts) const {
  PermuteCost cost;
  for (const CostTerm &term : kTerms)
    cost.limits[llvm::to_underlying(term.limit)] +=
        weights.*term.count * counts.*term.count;
  double sum = 0;
  for (double time :
       ArrayRef(cost.limits).take_front(llvm::to_underlying(Limit::Serial)))
    sum += isCached ? time : time * time * time;
  cost.total = (cost[Limit::Serial] + (isCached ? sum : std::cbrt(sum))) *
               std::exp(cost[Limit::Factor]);
  return cost;
}

std::vector<std::pair<std::string, double>>
CostModel::list(const Counts &counts) {
  std::vector<std::pair<std::string, double>> all;
  all.reserve(kTerms.size());
  for (const CostTerm &term : kTerms)
    all.emplace_back(term.name, counts.*term.count);
  return all;
}

} // namespace mlir::swz::permute
//===- Details.cpp - A plan as text ---------------------------------------===//

#include "Kernels/Permute/Planner.h"
#include "Layout/Hardware.h"
#include "swz/Layout/BankModel.h"
#include "swz/Layout/Failure.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using llvm::Error;

namespace mlir::swz::permute {

std::string writeDetails(const PermuteGeometry &g) {
  std::string text =
      llvm::formatv("load={0}", g.loadWidth * g.problem->sourceBytes);
  auto add = [&](StringRef name, int64_t value, int64_t usual = 0) {
    if (value != usual)
      text += llvm::formatv(",{0}={1}", name, value);
  };
  add("halo", g.hasHalo);
  add("snap", g.snaps);
  add("scatter", g.scatters);
  add("rows", g.transposedRows, 1);
  add("lanes", g.lanesAlong);
  add("padding", g.padding);
  add("registers", g.registers);
  auto order = llvm::filter_to_vector(
      g.order, [&](unsigned axis) { return countTiles(g, axis) > 1; });
  if (!llvm::is_sorted(order))
    text += llvm::formatv(",order={0:$[x]}", llvm::iterator_range(order));
  if (g.encoding && !g.encoding->getBases().empty())
    text += llvm::formatv(",swizzle={0:$[x]}",
                          llvm::iterator_range(g.encoding->getBases()));
  return text;
}

namespace {

/// The items of `PermuteOptions::details`. Each is removed as it is read.
class DetailReader {
public:
  Error parse(StringRef text);

  SmallVector<int64_t> takeList(StringRef name);
  /// If the item is no number from `usual` to `most`, it stays.
  int64_t take(StringRef name, int64_t usual, int64_t most);
  /// Like `take`, for a power of two that is at least `least`.
  int64_t takePower(StringRef name, int64_t usual, int64_t least, int64_t most);

  std::map<StringRef, SmallVector<int64_t>> items;
};

} // namespace

Error DetailReader::parse(StringRef text) {
  for (StringRef item : llvm::split(text, ',')) {
    auto [name, numbers] = item.split('=');
    SmallVector<StringRef> words;
    numbers.split(words, 'x');
    for (StringRef number : words)
      if (number.getAsInteger(10, items[name].emplace_back()))
        return fail("a detail is a name, '=' and numbers, not '{0}'", item);
  }
  return Error::success();
}

SmallVector<int64_t> DetailReader::takeList(StringRef name) {
  auto item = items.extract(name);
  return item ? item.mapped() : SmallVector<int64_t>();
}

int64_t DetailReader::take(StringRef name, int64_t usual, int64_t most) {
  auto item = items.find(name);
  if (item == items.end() || item->second.size() != 1 ||
      item->second.front() < usual || item->second.front() > most)
    return usual;
  return takeList(name).front();
}

int64_t DetailReader::takePower(StringRef name, int64_t usual, int64_t least,
                                int64_t most) {
  auto item = items.find(name);
  if (item == items.end() || item->second.size() != 1)
    return usual;
  int64_t value = item->second.front();
  if (value < least || value > most || !llvm::isPowerOf2_64(value))
    return usual;
  return takeList(name).front();
}

llvm::Expected<PermuteGeometry> readDetails(const PermuteProblem &problem,
                                            PlanSettings settings) {
  DetailReader reader;
  if (Error error = reader.parse(problem.details))
    return error;
  bool isBlocks = settings.method == PermuteMethod::Blocks;
  bool isStaged = settings.method == PermuteMethod::Staged;
  int64_t widest = std::min(problem.alignment, kMaxAccessBytes);
  settings.loadWidth =
      reader.takePower("load", widest, isBlocks ? widest : problem.sourceBytes,
                       widest) /
      problem.sourceBytes;

  // Each detail is read only where the planner could have chosen it.
  PermuteGeometry plain(problem, settings);
  settings.hasHalo = reader.take("halo", 0, plain.canHaveHalo());
  settings.snaps =
      reader.take("snap", 0, plain.canSnap() && !settings.hasHalo && !isBlocks);
  settings.scatters = reader.take("scatter", 0, plain.canScatter());
  bool isPlain = !settings.hasHalo && !settings.snaps && !isBlocks;
  settings.transposedRows = reader.takePower(
      "rows", 1, 1, isPlain ? plain.getMaxTransposedRows() : 1);
  settings.lanesAlong =
      reader.takePower("lanes", 0, 1, isStaged ? kWarpLanes : 0);
  settings.padding = reader.take(
      "padding", 0, isStaged && !settings.scatters ? kBankRowBytes : 0);
  constexpr int64_t kFewestRegisters = 24, kMostRegisters = 255;
  settings.registers = reader.take("registers", 0, kMostRegisters);
  if (settings.registers && settings.registers < kFewestRegisters)
    return fail("a thread needs at least {0} registers", kFewestRegisters);

  SetVector<unsigned> order;
  for (int64_t axis : reader.takeList("order"))
    if (axis < 0 || axis >= static_cast<int64_t>(settings.tile.size()) ||
        !order.insert(axis))
      return fail("the order lists an axis twice, or one that the tile lacks");
  order.insert_range(llvm::seq<unsigned>(settings.tile.size()));
  settings.order.assign(order.begin(), order.end());

  PermuteGeometry g(problem, settings);
  if (isStaged && reader.items.count("swizzle")) {
    if (Error error = XorMap::get(reader.takeList("swizzle"))
                          .moveInto(g.encoding.emplace()))
      return error;
    if (Error error = Layout::get({g.sharedElements}, *g.encoding).takeError())
      return error;
  }
  if (!reader.items.empty())
    return fail("this plan cannot have that value of the detail '{0}'",
                reader.items.begin()->first);
  return g;
}

std::string explain(const CostedPlan &plan) {
  const auto &[g, work, conflicts, cost] = plan;
  const PermuteProblem &problem = *g.problem;
  auto describe = [&](const TileSide &side, int64_t bytes, int64_t width) {
    return llvm::formatv("{0} of {1} bytes, {2}aligned, in vectors of {3}",
                         side.rowCount == 1
                             ? "1 run"
                             : std::to_string(side.rowCount) + " runs",
                         side.length * bytes,
                         side.alignment >= width ? "" : "not ", width * bytes)
        .str();
  };
  std::string text = llvm::formatv(
      "Loads: {0}\nStores: {1}\n",
      describe(g.in, problem.sourceBytes, g.isStaged() ? g.in.width : g.unit),
      describe(g.out, problem.targetBytes, g.out.width));
  if (g.method == PermuteMethod::Blocks)
    text += llvm::formatv(
        "Shared memory: {0} bytes, swizzled, transposed in registers\n",
        work.sharedBytes);
  else if (g.isStaged())
    text += llvm::formatv(
        "Shared memory: {0} bytes, {1}, {2} {3} at a time\n", work.sharedBytes,
        g.encoding ? toString(*g.encoding) : "with no swizzle",
        g.scatters ? "written" : "read",
        (g.scatters ? 1 : g.unit) * problem.sourceBytes);
  text += llvm::formatv(
      "Work: {0:F0} blocks; {1:F0} instructions and {2:F0} wavefronts for each "
      "warp\nEstimate for an {3}: {4:F1} us, from {5:F1} for memory, {6:F1} "
      "for "
      "instructions, {7:F1} for wavefronts and {8:F1} for latency\n",
      work.blocks, work.instructions, work.lines + work.wavefronts * conflicts,
      problem.model.table, cost.total, cost[Limit::Memory], cost[Limit::Issue],
      cost[Limit::Shared], cost[Limit::Latency]);
  return text;
}

} // namespace mlir::swz::permute
//===- GatherMethods.cpp - The direct and the staged method ---------------===//

#include "Kernels/Permute/Methods.h"

#include "IR/CreatedDialects.h"
#include "IR/MemRefs.h"
#include "Kernels/KernelBuilder.h"
#include "Kernels/Permute/Offsets.h"
#include "Target/GridFormula.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

#include <map>

namespace mlir::swz::permute {

namespace {

class GatherEmitter {
public:
  explicit GatherEmitter(const PermuteGeometry &g);
  OwningOpRef<ModuleOp> run();

private:
  Int read(const Size &size);
  Value flatten(StringRef name, Value array, Type element, const Int &length);
  Value loadIf(const Int &condition, Value memref, const Int &offset,
               int64_t elements);
  Value convert(Value vector);

  void stage();
  void stageVector(Value vector, const Int &offset);
  void stageLastElements();
  void store(const Int &offset, ArrayRef<Value> units);
  void storeAll(ArrayRef<ThreadWalk::Vector> vectors, int64_t elements);
  void storeVectors();
  void storeEnds(const TileSide &ends);

  const PermuteGeometry &g;
  const PermuteProblem &problem;
  KernelBuilder b;
  Value input, output, tile;
  Type wide;
  DenseMap<unsigned, Int> symbols;
  std::map<std::pair<int64_t, SmallVector<unsigned, 2>>, Int> products;
  Int thread, span;
  BlockTile blockTile;
};

} // namespace

static int64_t countBlocks(const PermuteGeometry &g) {
  int64_t blocks = 1;
  for (auto [axis, side] : llvm::zip(g.problem->axes, g.tile))
    blocks *= ceilDiv(axis.extent.factor, side);
  return blocks;
}

GatherEmitter::GatherEmitter(const PermuteGeometry &g)
    : g(g), problem(*g.problem), b(problem.source.getContext(), problem.name,
                                   countBlocks(g), {g.threads, 1}),
      input(b.addArray("input", problem.inputType)),
      output(b.addArray("output", problem.outputType)),
      wide(BlockTile::getWideType(g)),
      thread(b.name("thread", b.getThreadId(b.getI32Type()))),
      blockTile(g, b.name("block", b.getBlockId(b.getI32Type())),
                [&](const Size &size) { return read(size); }) {
  b.getContext()->loadDialect<ub::UBDialect>();
  b.name("from", blockTile.input.origin);
  b.name("to", blockTile.output.origin);
  b.name("shift", blockTile.shared.origin);
  span = 1;
  for (const Axis &axis : problem.getWhole().axes)
    span = span + (read(axis.extent) - 1) * read(axis.inStride);
  std::vector<GridFactor> grid;
  for (auto [axis, side] : llvm::zip(problem.axes, g.tile)) {
    GridFactor &factor =
        grid.emplace_back(GridFactor{axis.extent.factor, {}, side});
    for (unsigned symbol : axis.extent.symbols)
      factor.parameters.push_back(symbol / 2);
  }
  if (!problem.elements.isStatic()) {
    setGridFormula(b.getKernel(), grid);
    setEqualSizes(b.getKernel(),
                  llvm::filter_to_vector(problem.perm, [&](int64_t dim) {
                    return problem.inputType.isDynamicDim(dim);
                  }));
  }
  Int elements = read(problem.elements);
  input = flatten("flat_input", input, problem.source, span);
  output = flatten("flat_output", output, problem.target, elements);
  if (g.isStaged())
    tile = b.addShared("tile", g.getSharedLayout(), problem.source);
}

Int GatherEmitter::read(const Size &size) {
  auto [known, isNew] =
      products.try_emplace({size.factor, size.symbols}, size.factor);
  Int &product = known->second;
  if (!isNew)
    return product;
  for (unsigned symbol : size.symbols) {
    Int &number = symbols[symbol];
    if (number.is(0))
      number = b.wrap(
          symbol % 2
              ? b.name("stride",
                       memref::ExtractStridedMetadataOp::create(b, input)
                           .getStrides()[symbol / 2])
              : b.name("extent",
                       Value(memref::DimOp::create(b, input, symbol / 2))));
    product = product * number;
  }
  return product;
}

Value GatherEmitter::flatten(StringRef name, Value array, Type element,
                             const Int &length) {
  std::optional<int64_t> known = length.getConstant();
  OpFoldResult size =
      known ? OpFoldResult(b.getIndexAttr(*known)) : b.getIndex(length);
  return b.name(
      name,
      memref::ReinterpretCastOp::create(
          b, MemRefType::get({known.value_or(ShapedType::kDynamic)}, element),
          b.castElements(array, element), b.getIndexAttr(0), {size},
          {b.getIndexAttr(1)}));
}

/// Loads only if `condition` holds. Each load gets its own branch, so that no
/// load waits for another.
Value GatherEmitter::loadIf(const Int &condition, Value memref,
                            const Int &offset, int64_t elements) {
  if (condition.is(1))
    return b.loadVector(memref, {offset}, elements);
  Type type = VectorType::get({elements}, problem.source);
  Value nothing = ub::PoisonOp::create(b, type);
  auto branch = scf::IfOp::create(b, type, b.get(condition, b.getI1Type()),
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, b.loadVector(memref, {offset}, elements));
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, nothing);
  return branch.getResult(0);
}

/// `vector`, limited to the finite numbers of `range`. NaN stays NaN.
static Value clamp(ImplicitLocOpBuilder &b, Value vector, FloatType range) {
  auto type = cast<VectorType>(vector.getType());
  auto most = APFloat::getLargest(range.getFloatSemantics()).convertToDouble();
  auto splat = [&](double limit) -> Value {
    Attribute number = b.getFloatAttr(type.getElementType(), limit);
    return arith::ConstantOp::create(b, DenseElementsAttr::get(type, number));
  };
  Value raised = arith::MaximumFOp::create(b, vector, splat(-most));
  return arith::MinimumFOp::create(b, raised, splat(most));
}

/// `vector`, whose signless elements hold values of the type `integer`, as
/// floats. A bool is true if any bit of its byte is set.
static Value convertInteger(ImplicitLocOpBuilder &b, Value vector, Type integer,
                            Type real) {
  auto type = cast<VectorType>(vector.getType());
  if (integer.isInteger(1))
    vector = arith::CmpIOp::create(
        b, arith::CmpIPredicate::ne, vector,
        arith::ConstantOp::create(b, b.getZeroAttr(type)));
  if (integer.isInteger(1) || integer.isUnsignedInteger())
    return arith::UIToFPOp::create(b, type.clone(real), vector);
  return arith::SIToFPOp::create(b, type.clone(real), vector);
}

/// Converts `vector` to the output type, by way of f32 as PyTorch does.
Value GatherEmitter::convert(Value vector) {
  if (problem.source == problem.target)
    return vector;
  auto resize = [&](Type element) {
    auto type = cast<VectorType>(vector.getType());
    if (type.getElementTypeBitWidth() < element.getIntOrFloatBitWidth())
      vector = arith::ExtFOp::create(b, type.clone(element), vector);
    else if (type.getElementType() != element)
      vector = arith::TruncFOp::create(b, type.clone(element), vector);
  };
  Type between = problem.target.isF64() ? problem.target : b.getF32Type();
  if (problem.source.isInteger())
    vector = convertInteger(b, vector, problem.elementType, between);
  resize(between);
  if (problem.saturates)
    vector = clamp(b, vector, cast<FloatType>(problem.target));
  resize(problem.target);
  return vector;
}

/// The furthest that an element can be from the end of `axis`, and still lie
/// within `width` elements of the input's end. Nothing if there is no bound.
static std::optional<int64_t> countNearEnd(const PermuteProblem &problem,
                                           const Axis &axis, int64_t width) {
  int64_t count = 0;
  Carry first{1, axis.inStride, 1};
  for (const Carry &part :
       llvm::concat<const Carry>(ArrayRef(first), axis.carries)) {
    // A dynamic stride can be 0.
    if (!part.inStride.factor ||
        (!part.inStride.isStatic() && !problem.strides.empty()))
      return std::nullopt;
    int64_t steps = (width - 1) / part.inStride.factor;
    if (steps && !part.period.isStatic())
      return std::nullopt;
    count += steps * part.period.factor;
  }
  return count;
}

/// Copies the input's last elements to shared memory one by one, since a vector
/// load would read past the end. Each block near the end checks whether any of
/// its runs contains them.
void GatherEmitter::stageLastElements() {
  Int isLast = 1;
  for (auto [number, axis] : llvm::enumerate(problem.axes))
    if (std::optional<int64_t> near = countNearEnd(problem, axis, g.in.width))
      isLast =
          both(isLast, blockTile.indices[number].to(wide) * g.tile[number] >=
                           read(axis.extent) - (g.box[number] + *near));
  SmallVector<TileDigit> digits{{g.getVectorAxis(), g.in.width}};
  for (unsigned axis : g.in.rows)
    digits.push_back({axis, g.box[axis]});
  auto copy = [&](const Int &item) {
    SmallVector<Int> at = getCoordinates(g, digits, item);
    auto locate = [&](const BlockTile::Frame &frame) {
      return frame.origin + frame.getStep(at) +
             frame.getJump(blockTile.getCarries(at[g.out.run.back()]));
    };
    Int offset = (span & -g.in.width) + at.back().to(wide);
    Int position = offset - locate(blockTile.input).to(wide);
    Int exists =
        both(position >= 0, position < blockTile.getLength(g.in).to(wide));
    for (unsigned axis : g.in.rows)
      if (g.hasEdge(axis))
        exists = both(at[axis] < blockTile.extents[axis], exists);
    b.when(exists, [&] {
      Value element = b.load(input, {offset});
      b.store(element, tile,
              {locate(blockTile.shared) +
               position.to(blockTile.narrow) * g.getSpacing()});
    });
  };
  b.when(isLast, [&] {
    b.barrier();
    b.share(thread, g.threads, g.in.width * g.in.rowCount, copy);
  });
}

void GatherEmitter::stageVector(Value vector, const Int &offset) {
  if (!g.scatters)
    return b.store(vector, tile, {offset});
  Int next = 0;
  for (Value element : vector::ToElementsOp::create(b, vector).getResults()) {
    b.store(element, tile, {offset + next});
    next = next + g.getSpacing();
  }
}

/// Copies the tile from the input to shared memory. A vector is stored even if
/// its load was skipped: with a condition on each store, ptxas would run out of
/// predicates and serialize the loads.
void GatherEmitter::stage() {
  ThreadWalk walk(blockTile, g.in, thread);
  SmallVector<std::tuple<Int, Int, Value>> loaded;
  Int whole = span & -g.in.width;
  for (int64_t step = 0; step < g.in.steps && !whole.is(0); ++step) {
    ThreadWalk::Vector vector = walk.get(step);
    Int exists = vector.exists();
    if (g.overhangs)
      exists = both(exists, vector.offset.to(wide) < whole);
    loaded.emplace_back(
        walk.isInBox(step), vector.sourceOffsets.front(),
        b.name("loaded", loadIf(exists, input, vector.offset, g.in.width)));
  }
  for (const std::tuple<Int, Int, Value> &entry : loaded)
    b.when(std::get<0>(entry),
           [&] { stageVector(std::get<2>(entry), std::get<1>(entry)); });
  if (g.overhangs)
    stageLastElements();
  b.barrier();
}

/// Transposes the gathered `units`, and stores a vector to each of
/// `transposedRows` rows.
void GatherEmitter::store(const Int &offset, ArrayRef<Value> units) {
  if (units.size() == 1 && g.transposedRows == 1)
    return b.store(convert(units.front()), output, {offset});
  SmallVector<SmallVector<Value>> rows(g.transposedRows);
  for (Value unit : units)
    for (auto [index, element] :
         llvm::enumerate(vector::ToElementsOp::create(b, unit).getResults()))
      rows[index % g.transposedRows].push_back(element);
  const Int &stride = blockTile.output.strides[problem.inputOrder.front()];
  for (auto [index, elements] : llvm::enumerate(rows)) {
    Value run = vector::FromElementsOp::create(
        b, VectorType::get({g.out.width}, problem.source), elements);
    b.store(convert(run), output,
            {offset + stride * static_cast<int64_t>(index)});
  }
}

/// Stores the in-bounds `vectors`, with one branch for each distinct `isInRun`.
void GatherEmitter::storeAll(ArrayRef<ThreadWalk::Vector> vectors,
                             int64_t elements) {
  auto gather = [&](const ThreadWalk::Vector &vector, const Int &condition) {
    return llvm::map_to_vector(vector.sourceOffsets, [&](const Int &source) {
      return b.name("unit", loadIf(condition, g.isStaged() ? tile : input,
                                   source, elements));
    });
  };
  // Without staging, all loads go before the first store, to overlap their
  // latencies.
  SmallVector<SmallVector<Value>> units(vectors.size());
  llvm::MapVector<Value, SmallVector<size_t>> groups;
  for (auto [step, vector] : llvm::enumerate(vectors)) {
    if (vector.isInRun.is(0))
      continue;
    groups[vector.isInRun.getValue()].push_back(step);
    if (!g.isStaged())
      units[step] = gather(vector, vector.exists());
  }
  for (ArrayRef<size_t> steps : llvm::make_second_range(groups))
    b.when(vectors[steps.front()].isInRun, [&] {
      for (size_t step : steps)
        b.when(vectors[step].hasRow, [&] {
          store(vectors[step].offset,
                g.isStaged() ? gather(vectors[step], 1) : units[step]);
        });
    });
}

void GatherEmitter::storeVectors() {
  ThreadWalk walk(blockTile, g.out, thread);
  storeAll(llvm::map_to_vector(llvm::seq(g.out.steps),
                               [&](int64_t step) { return walk.get(step); }),
           g.getGatherWidth());
}

/// Stores the elements at the ends of runs that no aligned vector covers.
void GatherEmitter::storeEnds(const TileSide &ends) {
  unsigned last = g.out.run.back();
  // With a halo, only the first and the last tile along the run's last axis
  // have partial vectors.
  Int rest = read(problem.axes[last].extent) -
             blockTile.indices[last].to(wide) * g.tile[last];
  Int hasEnds = !g.hasHalo          ? 1
                : &ends == &g.heads ? equal(blockTile.indices[last], 0)
                                    : rest < g.box[last] + 1;
  b.when(hasEnds, [&] {
    ThreadWalk walk(blockTile, ends, thread);
    storeAll(
        llvm::map_to_vector(llvm::seq(ends.steps),
                            [&](int64_t step) { return walk.getEnd(step); }),
        1);
  });
}

OwningOpRef<ModuleOp> GatherEmitter::run() {
  if (g.isStaged())
    stage();
  storeVectors();
  for (const TileSide *ends : {&g.heads, &g.tails})
    if (ends->steps)
      storeEnds(*ends);
  return b.finish();
}

OwningOpRef<ModuleOp> emitGather(const PermuteGeometry &g) {
  return GatherEmitter(g).run();
}

} // namespace mlir::swz::permute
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
//===- Permute.cpp - The permutation generator ----------------------------===//

#include "Kernels/Permute/Methods.h"
#include "Kernels/Permute/Planner.h"
#include "Kernels/Permute/Tiles.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "swz/Layout/Failure.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

using namespace permute;

/// Sets the kernel's attributes for the L2 prefetch and the cap on registers.
static void addHints(ModuleOp module, const CostedPlan &plan) {
  const PermuteGeometry &g = plan.geometry;
  module.walk([&](gpu::GPUFuncOp kernel) {
    Builder b(kernel);
    if (plan.work.prefetches(*g.problem))
      kernel->setAttr(SwzDialect::kPrefetchAttrName, b.getUnitAttr());
    if (g.registers)
      kernel->setAttr(NVVM::NVVMDialect::getMaxnregAttrName(),
                      b.getI32IntegerAttr(static_cast<int32_t>(g.registers)));
  });
}

/// Replaces the planner's swizzle in the staged plan `g` with the user's.
static llvm::Error applyLayout(PermuteGeometry &g) {
  llvm::Expected<Layout> layout =
      g.problem->getSharedLayout({g.sharedElements}, std::nullopt);
  if (!layout)
    return layout.takeError();
  if (!layout->getGaps().empty())
    return fail("the method 'staged' takes no padded layout; use a swizzle, "
                "the method 'blocks' or the variant 'swizzled'");
  g.encoding = layout->getXorMap();
  return llvm::Error::success();
}

Generated permute::generate(const PermuteProblem &problem) {
  if (!problem.elements.factor) {
    KernelBuilder b(problem.source.getContext(), problem.name, 1, {1, 1});
    b.addArray("input", problem.inputType);
    b.addArray("output", problem.outputType);
    return b.finish();
  }
  if (llvm::Error error = checkSettings(problem))
    return error;
  if (problem.isTextbook())
    return emitTextbook(MatrixTiling(problem));
  llvm::Expected<std::vector<CostedPlan>> plans = findPlans(problem, 1);
  if (!plans)
    return plans.takeError();
  PermuteGeometry &g = plans->front().geometry;
  if (problem.method == PermuteMethod::Tma)
    return emitTma(MatrixTiling(g));
  if (g.method == PermuteMethod::Staged && !problem.layout.empty())
    if (llvm::Error error = applyLayout(g))
      return error;
  Generated module = g.method == PermuteMethod::Blocks
                         ? emitBlocks(MatrixTiling(g))
                         : emitGather(g);
  if (module)
    addHints(**module, plans->front());
  return module;
}

static std::string describeAxes(const PermuteProblem &problem) {
  auto order = llvm::to_vector(llvm::reverse(problem.inputOrder));
  SmallVector<ptrdiff_t> perm;
  for (unsigned axis = order.size(); axis-- > 0;)
    perm.push_back(llvm::find(order, axis) - order.begin());
  return llvm::formatv("Merged: {0} of {1}, under ({2})\n",
                       problem.describeShape(), problem.source,
                       llvm::iterator_range(perm));
}

llvm::Expected<std::vector<PermutePlan>>
planPermute(const PermuteOptions &options, size_t count) {
  llvm::Expected<PermuteProblem> problem = PermuteProblem::get(options);
  if (!problem)
    return problem.takeError();
  if (!problem->elements.factor)
    return std::vector<PermutePlan>{{options, "There is no element to move\n"}};
  if (llvm::Error error = checkSettings(*problem))
    return error;
  if (problem->hasFixedTile())
    return std::vector<PermutePlan>{{options, "The options fix the tile\n"}};
  std::vector<PermutePlan> plans;
  llvm::Expected<std::vector<CostedPlan>> found =
      findPlans(*problem, std::max<size_t>(count, 1));
  if (!found)
    return found.takeError();
  for (const CostedPlan &plan : *found) {
    const PermuteGeometry &g = plan.geometry;
    plans.push_back({options, describeAxes(*problem) + explain(plan),
                     plan.cost.total,
                     CostModel::list(plan.work.count(g, plan.conflicts)),
                     problem->isCached()});
    PermuteOptions &complete = plans.back().options;
    complete.method = g.method;
    complete.tile = writeTile(*g.problem, g.tile);
    complete.threads = g.threads;
    complete.storeBytes = g.storeWidth * problem->targetBytes;
    complete.details = writeDetails(g);
  }
  return plans;
}

llvm::Expected<OwningOpRef<ModuleOp>>
generatePermute(const PermuteOptions &options) {
  llvm::Expected<PermuteProblem> problem = PermuteProblem::get(options);
  return problem ? generate(*problem) : problem.takeError();
}

} // namespace mlir::swz
//===- Planner.cpp - The cheapest way to permute --------------------------===//

#include "Kernels/Permute/Planner.h"

#include "Kernels/KernelBuilder.h"
#include "Kernels/Permute/Tiles.h"
#include "Layout/Hardware.h"
#include "swz/Layout/BankModel.h"
#include "swz/Layout/Failure.h"

#include <cmath>

using llvm::Error;

namespace mlir::swz::permute {

using Method = PermuteMethod;
using Plans = std::vector<CostedPlan>;

/// Limits on a thread's steps and gathers, which are unrolled. The last is for
/// a tile that the user gives.
static constexpr int64_t kMaxSteps = 40, kMaxGathers = 160,
                         kMaxGivenSteps = 2048;

/// The caps on a thread's registers that the planner tries.
static constexpr std::array<int64_t, 8> kRegisterCaps{32, 40, 48, 56,
                                                      64, 80, 96, 128};

/// How many tiles go on to the second round, and how many of those also try
/// narrow loads.
static constexpr size_t kGoodTiles = 40, kBestTiles = 16;

/// How many staged plans go on to the third round: in all, and of one kind.
static constexpr size_t kLayouts = 24, kLayoutsOfKind = 8;

CostedPlan::CostedPlan(PermuteGeometry geometry, double conflicts)
    : geometry(std::move(geometry)), work(this->geometry),
      conflicts(conflicts) {
  estimate();
}

void CostedPlan::estimate() {
  cost = geometry.problem->model.estimate(work.count(geometry, conflicts));
}

/// What the conflicts of a plan depend on most.
static std::tuple<int64_t, int64_t, bool> getKind(const PlanSettings &plan) {
  return {plan.loadWidth, plan.storeWidth, plan.scatters};
}

static int64_t getWidestLoad(const PermuteProblem &problem) {
  return std::min(problem.alignment, kMaxAccessBytes) / problem.sourceBytes;
}

static int64_t getWidestStore(const PermuteProblem &problem) {
  return std::min(problem.outputAlignment, kMaxAccessBytes) /
         problem.targetBytes;
}

/// Sorts `plans` by cost. Plans of equal cost keep their order.
static void sortByCost(Plans &plans) {
  std::vector<std::pair<double, size_t>> keys;
  for (auto [index, plan] : llvm::enumerate(plans))
    keys.emplace_back(plan.cost.total, index);
  llvm::sort(keys);
  Plans sorted;
  sorted.reserve(plans.size());
  for (size_t index : llvm::make_second_range(keys))
    sorted.push_back(std::move(plans[index]));
  plans = std::move(sorted);
}

/// Picks the order in which blocks take tiles: the output's, the input's, or
/// one that starts with an axis of each.
static void chooseOrder(CostedPlan &plan) {
  PermuteGeometry g = plan.geometry;
  auto isCut = [&](unsigned axis) { return countTiles(g, axis) > 1; };
  auto out = llvm::filter_to_vector(llvm::seq<unsigned>(g.tile.size()), isCut);
  auto in = llvm::filter_to_vector(g.problem->inputOrder, isCut);
  if (g.problem->bandHeight || in == out)
    return;
  auto consider = [&](ArrayRef<unsigned> first) {
    SetVector<unsigned> order(first.begin(), first.end());
    order.insert_range(llvm::seq<unsigned>(g.tile.size()));
    g.order.assign(order.begin(), order.end());
    if (CostedPlan other(g); other.cost.total < plan.cost.total)
      plan = std::move(other);
  };
  consider(in);
  if (out.size() > 2) {
    consider({out[0], in[0]});
    consider({in[0], out[0]});
  }
}

/// A plan for `tile` with typical settings, by which tiles can be compared.
static CostedPlan guessPlan(const PermuteProblem &problem, const Sides &tile,
                            Method method) {
  constexpr int64_t kBytesPerThread = 48, kNarrowStore = 4;
  int64_t threads =
      std::clamp<int64_t>(roundUp(llvm::product_of(tile) * problem.sourceBytes *
                                      problem.step / kBytesPerThread,
                                  kWarpLanes),
                          kWarpLanes, kMaxBlockThreads);
  PlanSettings settings{tile, method, threads, getWidestLoad(problem),
                        getWidestStore(problem)};
  // For a transpose, a band height of 1 means the order of the input.
  if (problem.bandHeight == 1)
    settings.order = problem.inputOrder;
  else
    settings.band = problem.bandHeight;
  PermuteGeometry g(problem, settings);
  if (!g.isRegular || !g.out.isAligned())
    settings.storeWidth = std::min(settings.storeWidth, kNarrowStore);
  settings.hasHalo = g.canHaveHalo();
  if (method == Method::Direct)
    settings.transposedRows = std::min(g.getMaxTransposedRows(), kNarrowStore);
  if (method == Method::Blocks)
    settings.storeWidth = settings.loadWidth;
  return CostedPlan({problem, settings});
}

/// Whether a block fits on a multiprocessor with `registers` for each thread.
static bool fitsRegisters(const PermuteGeometry &g, int64_t registers) {
  // Registers are handed out in units of 8, to groups of four warps.
  return roundUp(g.threads, 4 * kWarpLanes) * roundUp(registers, 8) <=
         Gpu::getH100().registers;
}

static bool isFeasible(const CostedPlan &plan) {
  const auto &[g, work, conflicts, cost] = plan;
  const PermuteProblem &problem = *g.problem;
  if (work.blocks > INT32_MAX && problem.elements.isStatic())
    return false;
  int64_t steps =
      g.method == Method::Blocks
          ? 0
          : std::max({g.in.steps, g.out.steps, g.heads.steps, g.tails.steps});
  if (!problem.tile.empty())
    return steps <= kMaxGivenSteps && work.sharedBytes <= kMaxSharedBytes;
  if (!problem.threads && !fitsRegisters(g, work.registers))
    return false;
  // Every GPU gives a block this much shared memory.
  constexpr int64_t kSharedBytes = 64 << 10;
  if (g.method == Method::Blocks)
    return work.sharedBytes <= kSharedBytes;
  constexpr int64_t kMostRegisters = 80;
  return steps <= kMaxSteps && work.gathers <= kMaxGathers &&
         work.registers <= kMostRegisters &&
         work.sharedBytes <= kMaxStaticSharedBytes;
}

/// Picks the cap on registers, or none. A cap fixes the occupancy, which ptxas
/// would otherwise choose. Of the caps that give one occupancy, only the
/// largest is tried.
static void chooseRegisters(CostedPlan &plan) {
  CostedPlan other = plan;
  int64_t previous = 0;
  for (int64_t cap : llvm::reverse(kRegisterCaps)) {
    if (cap < plan.work.registers || !fitsRegisters(plan.geometry, cap))
      continue;
    int64_t resident = countResident(plan.geometry, plan.work, cap);
    if (std::exchange(previous, resident) == resident)
      continue;
    other.geometry.registers = cap;
    other.estimate();
    if (other.cost.total < plan.cost.total)
      plan = other;
  }
}

static SmallVector<int64_t> listBlockSizes(const PermuteGeometry &g) {
  if (g.problem->threads)
    return {g.problem->threads};
  // Among these sizes, 672 is the largest of which three blocks fit on a
  // multiprocessor.
  if (g.method != Method::Blocks)
    return {64, 128, 192, 256, 384, 512, 672, 1024};
  // A thread for each square, or two.
  int64_t loaders = roundUp(g.countSquares(), kWarpLanes);
  return {std::min(loaders, kMaxBlockThreads),
          std::min(2 * loaders, kMaxBlockThreads)};
}

/// The ways to load and store the tile of `guess`, with stores of `width`.
/// Loads of one word allow a finer padding, and so fewer conflicts.
static std::vector<PlanSettings> listSettings(const PermuteGeometry &guess,
                                              int64_t width, bool triesWords) {
  const PermuteProblem &problem = *guess.problem;
  if (guess.method == Method::Blocks)
    return {guess};
  std::set<int64_t> loadWidths{guess.loadWidth};
  if (guess.isStaged()) {
    int64_t word = ceilDiv(kBankBytes, problem.sourceBytes);
    loadWidths.insert(
        std::min(guess.loadWidth, std::max(guess.in.alignment, word)));
    if (triesWords && problem.sourceBytes <= kBankBytes)
      loadWidths.insert(std::min(guess.loadWidth, word));
  }
  std::vector<PlanSettings> all;
  for (int64_t loadWidth : loadWidths) {
    PlanSettings plain = guess;
    plain.loadWidth = loadWidth;
    plain.storeWidth = width;
    plain.hasHalo = false;
    plain.transposedRows = 1;
    PermuteGeometry g(problem, plain);
    for (bool scatters : {false, true}) {
      if (scatters && !g.canScatter())
        break;
      plain.scatters = scatters;
      for (int64_t rows = 1; rows <= g.getMaxTransposedRows(); rows *= 2)
        all.emplace_back(plain).transposedRows = rows;
      if (g.canHaveHalo())
        all.emplace_back(plain).hasHalo = true;
      if (g.canSnap())
        all.emplace_back(plain).snaps = true;
    }
  }
  return all;
}

static SmallVector<int64_t> listStoreWidths(const PermuteGeometry &guess) {
  const PermuteProblem &problem = *guess.problem;
  if (problem.storeBytes)
    return {problem.storeBytes / problem.targetBytes};
  int64_t widest = getWidestStore(problem);
  SmallVector<int64_t> widths{widest};
  while (guess.method != Method::Blocks && widths.back() > 1 &&
         widths.back() > std::min(guess.out.alignment, widest / 2))
    widths.push_back(widths.back() / 2);
  return widths;
}

/// Calls `visit` with each feasible plan for `settings` and some block size.
static void forEachBlockSize(const PermuteGeometry &guess,
                             PlanSettings settings,
                             function_ref<void(CostedPlan)> visit) {
  const PermuteProblem &problem = *guess.problem;
  int64_t previous = 0;
  for (int64_t threads : listBlockSizes(guess)) {
    settings.threads = threads;
    PermuteGeometry g(problem, settings);
    // Warps that would have nothing to do are not launched.
    settings.threads =
        roundUp(std::max({g.in.activeThreads, g.out.activeThreads,
                          g.heads.activeThreads, g.tails.activeThreads}),
                kWarpLanes);
    if (!problem.threads && g.method != Method::Blocks &&
        settings.threads < threads) {
      if (settings.threads == previous)
        continue;
      g = {problem, settings};
    }
    if (std::exchange(previous, g.threads) == g.threads)
      continue;
    if (CostedPlan plan(std::move(g)); isFeasible(plan))
      visit(std::move(plan));
  }
}

/// Adds the best plan of each kind for the tile of `guess` to `plans`.
static void addPlans(Plans &plans, const PermuteGeometry &guess,
                     bool triesWords) {
  size_t first = plans.size();
  auto keep = [&](CostedPlan plan) {
    for (CostedPlan &other : llvm::drop_begin(plans, first))
      if (getKind(other.geometry) == getKind(plan.geometry)) {
        if (plan.cost.total < other.cost.total)
          other = std::move(plan);
        return;
      }
    plans.push_back(std::move(plan));
  };
  for (int64_t width : listStoreWidths(guess))
    for (const PlanSettings &settings : listSettings(guess, width, triesWords))
      forEachBlockSize(guess, settings, keep);
}

/// Why `method` cannot solve `problem`, or an empty string if it can.
static StringRef findObstacle(const PermuteProblem &problem, Method method) {
  if (method == Method::Staged &&
      !(problem.axes[problem.inputOrder.front()].inStride == problem.step))
    return "only an input with a static stride of 1 to 32 bytes can be staged";
  if (method != Method::Blocks && method != Method::Tma)
    return "";
  int64_t chunk = kMaxAccessBytes / problem.sourceBytes;
  if (!problem.isTranspose() || problem.axes[1].extent.factor % chunk ||
      getWidestLoad(problem) < chunk || getWidestStore(problem) < chunk)
    return "the method 'blocks' takes only a batch of dense, static matrices, "
           "aligned to 16 bytes and with input rows of a multiple of that, "
           "and no conversion";
  if (problem.storeBytes && problem.storeBytes < kMaxAccessBytes)
    return "the method 'blocks' stores 16 bytes at a time";
  for (auto [axis, side] :
       llvm::zip(problem.inputOrder, llvm::reverse(problem.tile)))
    if (axis < 2
            ? !side || (side % chunk && side < problem.axes[axis].extent.factor)
            : side != 1)
      return "the method 'blocks' needs a tile of one matrix, whose sides are "
             "multiples of 16 bytes";
  return "";
}

Error checkSettings(const PermuteProblem &problem) {
  if (problem.threads < 0 || problem.threads > kMaxBlockThreads ||
      problem.threads % kWarpLanes)
    return fail("threads must be a multiple of 32, up to 1024");
  int64_t bytes = problem.storeBytes;
  int64_t most = std::min(problem.outputAlignment, kMaxAccessBytes);
  if (bytes && (bytes < problem.targetBytes || bytes > most ||
                !llvm::isPowerOf2_64(bytes)))
    return fail("the store width must be a power of two from {0} to {1} bytes",
                problem.targetBytes, most);
  StringRef obstacle = findObstacle(problem, problem.method);
  if (!obstacle.empty())
    return fail("{0}", obstacle);
  bool isComplete = problem.method != Method::Auto && !problem.tile.empty() &&
                    problem.threads && bytes;
  if (!problem.details.empty() && !isComplete)
    return fail("details need a method, a tile, threads and a store width");
  return Error::success();
}

/// A guess for each tile and method, best first.
static llvm::Expected<Plans> guessPlans(const PermuteProblem &problem) {
  std::set<Tile> tiles;
  if (problem.tile.empty()) {
    tiles = listTiles(problem);
  } else {
    llvm::Expected<Tile> tile = readTile(problem);
    if (!tile)
      return tile.takeError();
    tiles.insert(*tile);
  }
  Plans guesses;
  for (Method method : {Method::Blocks, Method::Direct, Method::Staged}) {
    if (!problem.allows(method) || !findObstacle(problem, method).empty())
      continue;
    for (const Tile &tile : method == Method::Blocks && problem.tile.empty()
                                ? listBlockTiles(problem)
                                : tiles)
      guesses.push_back(
          guessPlan(problem.join(tile.first, tile.count), tile.sides, method));
  }
  sortByCost(guesses);
  // Only the best guesses try other orders of blocks. Few of the rest would
  // come near the top in any order.
  for (CostedPlan &guess : MutableArrayRef(guesses).take_front(4 * kGoodTiles))
    chooseOrder(guess);
  sortByCost(guesses);
  return guesses;
}

static Error failLimits() {
  return fail("no such kernel fits the limits: {0} bytes of shared memory "
              "for a block, {1} loads or stores for a thread, and 2^31 - 1 "
              "blocks; change the tile or the threads",
              kMaxSharedBytes, kMaxGivenSteps);
}

/// The one plan that the options of `whole` describe in full.
static llvm::Expected<Plans> readPlan(const PermuteProblem &whole) {
  llvm::Expected<Tile> tile = readTile(whole);
  if (!tile)
    return tile.takeError();
  llvm::Expected<PermuteGeometry> g =
      readDetails(whole.join(tile->first, tile->count),
                  {tile->sides, whole.method, whole.threads, 1,
                   whole.storeBytes / whole.targetBytes});
  if (!g)
    return g.takeError();
  if (!isFeasible(CostedPlan(*g)))
    return failLimits();
  if (!fitsRegisters(*g, g->registers))
    return fail("a block of {0} threads cannot have {1} registers for each",
                g->threads, g->registers);
  return Plans{CostedPlan(*g, countConflicts(*g))};
}

llvm::Expected<Plans> findPlans(const PermuteProblem &problem, size_t count) {
  if (!problem.details.empty())
    return readPlan(problem);
  llvm::Expected<Plans> guesses = guessPlans(problem);
  if (!guesses)
    return guesses.takeError();

  Plans plans;
  size_t tiles = 0;
  for (const CostedPlan &guess : *guesses) {
    size_t before = plans.size();
    addPlans(plans, guess.geometry, tiles < kBestTiles);
    if (plans.size() > before && ++tiles >= std::max(kGoodTiles, count))
      break;
  }
  if (plans.empty())
    return failLimits();
  for (CostedPlan &plan : plans)
    chooseRegisters(plan);

  // Counting conflicts is slow, so it is done only for the best few staged
  // plans. The other staged plans are dropped: without their conflicts, their
  // estimates are too low.
  sortByCost(plans);
  Plans finalists;
  size_t layouts = 0;
  std::map<decltype(getKind({})), size_t> kinds;
  for (CostedPlan &plan : plans) {
    double rival =
        finalists.size() < count ? INFINITY : finalists.back().cost.total;
    if (plan.cost.total >= rival)
      break;
    if (plan.geometry.method == Method::Staged) {
      if (++kinds[getKind(plan.geometry)] > std::max(count, kLayoutsOfKind) ||
          ++layouts > std::max(count, kLayouts))
        continue;
      chooseSharedLayout(plan, rival);
    }
    finalists.push_back(std::move(plan));
    sortByCost(finalists);
    if (finalists.size() > count)
      finalists.pop_back();
  }
  return finalists;
}

} // namespace mlir::swz::permute
//===- Problem.cpp - A permutation in its simplest form -------------------===//

#include "Kernels/Permute/Problem.h"

#include "IR/MemRefs.h"
#include "Kernels/Permute/Methods.h"
#include "Layout/Hardware.h"
#include "Target/Serializer/Names.h"
#include "swz/Layout/BankModel.h"
#include "swz/Layout/Failure.h"
#include "swz/Notation/Notation.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <numeric>

using llvm::Error;

namespace mlir::swz::permute {

/// The planner optimizes for dynamic extents of at least `kLongExtent`, and an
/// input of at least `kLargeBytes`. It also charges for the tiles that are
/// partly empty at `kShortExtent`, unless the input would then be smaller than
/// `kSmallBytes`, and take hardly longer than its launch.
static constexpr double kLongExtent = 1000, kShortExtent = 32;
static constexpr double kLargeBytes = 1 << 28, kSmallBytes = 1 << 22;

double Size::assume(double extent) const {
  return static_cast<double>(factor) * std::pow(extent, symbols.size());
}

std::string Size::str() const {
  return isStatic() ? std::to_string(factor) : "?";
}

Size Size::operator*(const Size &other) const {
  Size product(factor * other.factor);
  if (product.factor)
    std::merge(symbols.begin(), symbols.end(), other.symbols.begin(),
               other.symbols.end(), std::back_inserter(product.symbols));
  return product;
}

int64_t Axis::getInputStep() const {
  int64_t step = inStride.factor;
  for (const Carry &carry : carries)
    step = std::gcd(step, carry.inStride.factor);
  return step;
}

static Size getSize(int64_t number, unsigned symbol) {
  if (ShapedType::isStatic(number))
    return number;
  Size size;
  size.symbols = {symbol};
  return size;
}

static Error checkShape(const PermuteOptions &options) {
  constexpr size_t kMaxRank = 32;
  constexpr uint64_t kMaxElements = uint64_t{1} << 40;
  size_t rank = options.shape.size();
  if (rank > kMaxRank)
    return fail("the shape has {0} axes, but the limit is {1}", rank, kMaxRank);
  if (!options.strides.empty() && options.strides.size() != rank)
    return fail("the shape has {0} axes, but there are {1} strides", rank,
                options.strides.size());
  auto isNegative = [](int64_t n) { return n < 0 && ShapedType::isStatic(n); };
  if (llvm::any_of(options.shape, isNegative) ||
      llvm::any_of(options.strides, isNegative))
    return fail("no extent and no stride can be negative");
  uint64_t elements = 1, span = 0;
  for (auto [dim, extent] : llvm::enumerate(options.shape)) {
    uint64_t least = std::max<int64_t>(extent, 1);
    elements = llvm::SaturatingMultiply(elements, least);
    if (!options.strides.empty() && extent != 1)
      span = llvm::SaturatingMultiplyAdd<uint64_t>(
          std::max<uint64_t>(least - 1, 1),
          std::max<int64_t>(options.strides[dim], 0), span);
  }
  if (std::max(elements, span) > kMaxElements)
    return fail("the input {0} more than 2^40 elements",
                elements > kMaxElements ? "has" : "spans");
  return Error::success();
}

/// Checks that `perm` is a permutation of `rank` axes, and replaces its
/// negative axes by their non-negative equivalents.
static Error checkPermutation(MutableArrayRef<int64_t> perm, int64_t rank) {
  if (static_cast<int64_t>(perm.size()) != rank)
    return fail("the shape has {0} axes, but the permutation lists {1}", rank,
                perm.size());
  for (auto [index, axis] : llvm::enumerate(perm)) {
    if (axis < -rank || axis >= rank)
      return fail("there is no axis {0}; they count from 0 to {1}", axis,
                  rank - 1);
    axis += axis < 0 ? rank : 0;
    if (llvm::is_contained(perm.take_front(index), axis))
      return fail("the permutation lists axis {0} twice", axis);
  }
  return Error::success();
}

static Error chooseTypes(PermuteProblem &problem) {
  Type type = problem.elementType;
  auto complex = dyn_cast_if_present<ComplexType>(type);
  Type part = complex ? complex.getElementType() : type;
  if (type && type.isInteger(1))
    part = IntegerType::get(type.getContext(), CHAR_BIT);
  if (!part || !part.isIntOrFloat() || !packsLikeMemory(part) ||
      getElementBytes(type) > kMaxAccessBytes)
    return fail("the element type must be i1, or an integer, a float or a "
                "complex number of 1, 2, 4, 8 or 16 bytes");
  problem.source = problem.target = part;
  if (problem.resultType && problem.resultType != type) {
    auto isConvertible = [](Type real) {
      return isa<Float64Type, Float32Type, Float16Type, BFloat16Type,
                 Float8E4M3FNType, Float8E5M2Type, Float8E4M3FNUZType,
                 Float8E5M2FNUZType>(real);
    };
    bool isInteger = type.isInteger() && type.getIntOrFloatBitWidth() <= 64;
    if (!(isInteger || isConvertible(type)) ||
        !isConvertible(problem.resultType))
      return fail("cannot convert {0} to {1}; the result must be f64, f32, "
                  "f16, bf16 or an fp8 type, and the input one of those or an "
                  "integer of up to 64 bits",
                  type, problem.resultType);
    // The `arith` dialect takes only signless integers.
    if (isInteger)
      problem.source =
          IntegerType::get(type.getContext(), part.getIntOrFloatBitWidth());
    problem.target = problem.resultType;
  } else if (problem.saturates) {
    return fail("only a conversion can saturate; give another result type");
  }
  problem.sourceBytes = getElementBytes(problem.source);
  problem.targetBytes = getElementBytes(problem.target);
  for (auto [alignment, bytes] :
       {std::pair{problem.alignment, problem.sourceBytes},
        {problem.outputAlignment, problem.targetBytes}})
    if (alignment < bytes || !llvm::isPowerOf2_64(alignment))
      return fail("the alignment must be a power of two of at least {0} bytes, "
                  "but is {1}",
                  bytes, alignment);
  return Error::success();
}

static void mergeAxes(PermuteProblem &problem) {
  int64_t parts = isa<ComplexType>(problem.elementType) ? 2 : 1;
  SmallVector<Axis> given(problem.shape.size());
  Size dense = parts;
  for (unsigned dim = given.size(); dim-- > 0;) {
    given[dim].extent = getSize(problem.shape[dim], 2 * dim);
    given[dim].inStride =
        problem.strides.empty() || given[dim].extent == 1
            ? dense
            : getSize(problem.strides[dim], 2 * dim + 1) * parts;
    dense = dense * given[dim].extent;
  }
  problem.elements = dense;

  SmallVector<Axis> &axes = problem.axes = {{parts, 1, 1}};
  for (int64_t dim : llvm::reverse(problem.perm)) {
    Axis next = given[dim], &last = axes.back();
    next.outStride = last.outStride * last.extent;
    if (next.extent == 1)
      continue;
    if (last.extent == 1)
      last = next;
    else if (next.inStride == last.inStride * last.extent)
      last.extent = last.extent * next.extent;
    else
      axes.push_back(next);
  }

  problem.inputOrder = llvm::to_vector(llvm::seq<unsigned>(axes.size()));
  llvm::sort(problem.inputOrder, [&](unsigned a, unsigned b) {
    auto getKey = [&](unsigned axis) {
      const Size &stride = axes[axis].inStride;
      return std::tuple(!stride.factor, stride.assume(kLongExtent), axis);
    };
    return getKey(a) < getKey(b);
  });
  const Size &least = axes[problem.inputOrder.front()].inStride;
  if (least.isStatic() && least.factor * problem.sourceBytes <= kSectorBytes)
    problem.step = std::max<int64_t>(least.factor, 1);
  problem.span = 1;
  for (const Axis &axis : axes) {
    problem.hasStaticSpan &= (axis.extent * axis.inStride).isStatic();
    problem.span += (axis.extent.factor - 1) * axis.inStride.factor;
  }
  if (!problem.hasStaticSpan)
    problem.span = problem.strides.empty() ? dense.factor : 1;
}

/// Undoes the simplification of a batch of matrices, so that axes 0 and 1 are
/// the rows and the columns even if their extent is 1.
static void restoreMatrixAxes(PermuteProblem &problem) {
  int64_t rows = problem.shape.end()[-2], cols = problem.shape.back();
  problem.axes = {{rows, cols, 1}, {cols, 1, rows}};
  problem.inputOrder = {1, 0};
  if (int64_t matrices = problem.elements.factor / (rows * cols);
      matrices > 1) {
    problem.axes.push_back({matrices, rows * cols, rows * cols});
    problem.inputOrder.push_back(2);
  }
}

llvm::Expected<PermuteProblem>
PermuteProblem::get(const PermuteOptions &options, bool keepsMatrices) {
  PermuteProblem problem{options};
  problem.keepsMatrices = keepsMatrices;
  if (Error error = checkShape(options))
    return error;
  if (Error error = checkPermutation(
          problem.perm, static_cast<int64_t>(options.shape.size())))
    return error;
  if (Error error = chooseTypes(problem))
    return error;
  StringRef name = options.name;
  if (name.empty() || !llvm::isAlpha(name.front()) ||
      !llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return fail("a kernel's name starts with a letter, and has only letters, "
                "digits and '_'");
  if (Error error = checkPtxName("a kernel's", name))
    return error;
  if (options.bandHeight < 0)
    return fail("a band is at least one tile high");
  if (!options.layout.empty() &&
      !llvm::is_contained({PermuteMethod::Staged, PermuteMethod::Blocks,
                           PermuteMethod::Swizzled},
                          options.method))
    return fail("a layout needs the method 'staged', 'blocks' or 'swizzled'");
  mergeAxes(problem);
  if (keepsMatrices)
    restoreMatrixAxes(problem);
  if (Error error =
          CostModel::get(options.gpu, problem.isCached(), options.weights)
              .moveInto(problem.model))
    return error;
  if (problem.hasFixedTile())
    if (Error error = fixMatrixTile(problem))
      return error;

  Type type = options.elementType;
  MemRefLayoutAttrInterface layout;
  if (!options.strides.empty())
    layout = StridedLayoutAttr::get(type.getContext(), 0, options.strides);
  problem.inputType = MemRefType::get(options.shape, type, layout);
  problem.outputType = MemRefType::get(
      llvm::map_to_vector(problem.perm,
                          [&](int64_t dim) { return options.shape[dim]; }),
      options.resultType ? options.resultType : type);
  return problem;
}

std::string PermuteProblem::describeShape() const {
  return llvm::join(
      llvm::map_range(llvm::reverse(inputOrder),
                      [&](unsigned axis) { return axes[axis].extent.str(); }),
      "x");
}

bool PermuteProblem::isTranspose() const {
  return (axes.size() == 2 ||
          (axes.size() == 3 && axes[2].inStride == axes[2].outStride)) &&
         axes[1].inStride == 1 && axes[0].inStride == axes[1].extent &&
         elements.isStatic() && source == target &&
         sourceBytes < kMaxAccessBytes;
}

double PermuteProblem::getTypical(const Size &size) const {
  if (size.isStatic() || elements.isStatic())
    return size.assume(kLongExtent);
  double product = kLargeBytes / (elements * sourceBytes).assume(1);
  return size.assume(std::max(
      std::pow(product, 1 / static_cast<double>(elements.symbols.size())),
      kLongExtent));
}

double PermuteProblem::getShort(const Size &extent) const {
  double least = extent.assume(kShortExtent);
  if (extent.isStatic() || extent.symbols != elements.symbols)
    return least;
  return std::max(least, extent.assume(1) * kSmallBytes /
                             (elements * sourceBytes).assume(1));
}

int64_t PermuteProblem::getFetchedBytes() const {
  const Size &stride = axes[inputOrder.front()].inStride;
  return stride == step || stride == 0 ? step * sourceBytes : kSectorBytes;
}

bool PermuteProblem::isCached() const {
  // The cache has two partitions, and keeps some of its data in both.
  return elements.isStatic() &&
         elements.factor * (getFetchedBytes() + targetBytes) <=
             Gpu::getH100().cacheBytes * 2 / 3;
}

bool PermuteProblem::allows(PermuteMethod other) const {
  if (method == PermuteMethod::Auto)
    return allowsBlocks || other != PermuteMethod::Blocks;
  return other ==
         (method == PermuteMethod::Tma ? PermuteMethod::Blocks : method);
}

Error PermuteProblem::checkTileBytes(ArrayRef<int64_t> extents) const {
  int64_t bytes = ShapedType::getNumElements(extents) * sourceBytes;
  if (bytes > kMaxSharedBytes)
    return fail("the tile needs {0} bytes of shared memory; the limit is {1}",
                bytes, kMaxSharedBytes);
  return Error::success();
}

llvm::Expected<Layout> PermuteProblem::getSharedLayout(
    ArrayRef<int64_t> extents,
    const std::optional<SharedParams> &fallback) const {
  if (Error error = checkTileBytes(extents))
    return error;
  if (layout.empty())
    return fallback ? Layout::get(extents, *fallback)
                    : Layout::getIdentity(extents);
  llvm::Expected<Layout> parsed = parseLayout(layout, extents, 8 * sourceBytes);
  if (!parsed)
    return fail("for the {0:$[x]} shared tile: {1}",
                llvm::iterator_range(extents),
                llvm::toString(parsed.takeError()));
  if (Error error = checkTileBytes(ShapedType::getNumElements(extents) +
                                   parsed->getExtraElements()))
    return error;
  return parsed;
}

const PermuteProblem &PermuteProblem::join(unsigned first,
                                           unsigned count) const {
  if (count <= 1)
    return *this;
  std::shared_ptr<PermuteProblem> &result = joined[{first, count}];
  if (result)
    return *result;
  PermuteProblem problem = *this;
  problem.whole = this;
  problem.joined.clear();
  Axis *axis = &problem.axes[first];
  Size radix = axis->extent;
  for (const Axis &part : ArrayRef(axes).slice(first + 1, count - 1)) {
    axis->carries.push_back(
        {axis->extent, part.inStride, std::exchange(radix, part.extent)});
    axis->extent = axis->extent * part.extent;
  }
  problem.axes.erase(axis + 1, axis + count);
  problem.inputOrder.clear();
  for (unsigned number : inputOrder)
    if (number <= first || number >= first + count)
      problem.inputOrder.push_back(number > first ? number - count + 1
                                                  : number);
  result = std::make_shared<PermuteProblem>(std::move(problem));
  return *result;
}

} // namespace mlir::swz::permute
//===- SharedLayout.cpp - The layout of a staged tile ---------------------===//

#include "Kernels/Permute/Offsets.h"
#include "Kernels/Permute/Planner.h"
#include "Layout/Hardware.h"
#include "Search/Counting.h"
#include "Search/LayoutSearch.h"

#include <cmath>

namespace mlir::swz::permute {

/// Adds the requests to shared memory that a few warps make for `side`.
static void addRequests(SearchProblem &problem, const BlockTile &tile,
                        const TileSide &side) {
  constexpr int64_t kSampledWarps = 3;
  const PermuteGeometry &g = tile.g;
  bool isInput = &side == &g.in;
  int64_t width = !isInput ? g.getGatherWidth() : g.scatters ? 1 : side.width;
  int64_t units = side.width / (isInput ? width : g.unit);
  // Units that are evenly spaced have the same conflicts under a padding, and
  // nearly so under a swizzle. So fewer of them are enough.
  int64_t sampled = std::min<int64_t>(units, g.isRegular ? 2 : 4);
  int64_t warps = llvm::divideCeilSigned(side.activeThreads, kWarpLanes);
  for (int64_t sample = 0; sample < kSampledWarps && side.steps; ++sample) {
    std::vector<WarpRequest> requests(
        sampled, {isInput ? AccessKind::Store : AccessKind::Load,
                  width * problem.elementBytes});
    int64_t warp = sample * warps / kSampledWarps;
    for (unsigned lane = 0; lane < kWarpLanes; ++lane) {
      ThreadWalk walk(tile, side, warp * kWarpLanes + lane);
      ThreadWalk::Vector vector = walk.get(sample * side.steps / kSampledWarps);
      if (!vector.exists().is(1))
        continue;
      for (auto [index, request] : llvm::enumerate(requests)) {
        int64_t unit = static_cast<int64_t>(index) * (units - 1) /
                       std::max<int64_t>(sampled - 1, 1);
        Int offset = isInput ? vector.sourceOffsets[0] + unit * g.getSpacing()
                             : vector.sourceOffsets[unit];
        request.mask |= 1U << lane;
        request.offsets[lane] =
            offset.getConstant().value_or(0) * problem.elementBytes;
      }
    }
    for (const WarpRequest &request : requests)
      if (request.mask)
        problem.patterns.push_back(
            {request, static_cast<double>(side.steps * units) /
                          static_cast<double>(sampled)});
  }
}

/// The requests of the first block, with a long, odd extent for each dynamic
/// one.
static SearchProblem getRequests(const PermuteGeometry &g) {
  BlockTile tile(g, 0, [](const Size &size) {
    constexpr int64_t kOddExtent = 1001;
    return Int(size.factor) * (size.isStatic() ? 1 : kOddExtent);
  });
  SearchProblem problem{{g.sharedElements}, g.problem->sourceBytes, g.in.width};
  addRequests(problem, tile, g.in);
  addRequests(problem, tile, g.out);
  return problem;
}

static double getRatio(double wavefronts, double ideal) {
  return std::max(wavefronts / std::max(ideal, 1.0), 1.0);
}

static double countPlainConflicts(const SearchProblem &requests) {
  return getRatio(
      countWavefronts(requests, [](int64_t offset) { return offset; }),
      countIdealWavefronts(requests));
}

double countConflicts(const PermuteGeometry &g) {
  if (g.method != PermuteMethod::Staged)
    return 1;
  SearchProblem requests = getRequests(g);
  Layout layout = g.getSharedLayout();
  return getRatio(
      countWavefronts(requests,
                      [&](int64_t offset) { return layout.apply(offset); }),
      countIdealWavefronts(requests));
}

/// Replaces `best` if `settings` are better under some padding.
static void choosePadding(CostedPlan &best, PlanSettings settings) {
  const PermuteProblem &problem = *best.geometry.problem;
  PermuteGeometry g(problem, settings);
  SearchProblem requests = getRequests(g);
  double least = countPlainConflicts(requests);
  if (CostedPlan plan(g, least); plan.cost.total < best.cost.total)
    best = std::move(plan);
  if (least <= 1 || g.in.rows.empty() || g.scatters)
    return;

  // Each vector of padding moves an offset by the same distance, so two sets of
  // requests give those of every padding. That fails only if the padding parts
  // two axes, and so changes which thread takes which vector.
  settings.padding = 1;
  PermuteGeometry wider(problem, settings);
  const SearchProblem plain = requests, padded = getRequests(wider);
  bool isLinear = wider.getPeriod() == g.getPeriod() &&
                  padded.patterns.size() == plain.patterns.size();
  constexpr int64_t kPaddings = 8;
  for (; settings.padding < kPaddings && least > 1; ++settings.padding) {
    if (!isLinear)
      requests = getRequests({problem, settings});
    else
      for (auto [own, from, to] :
           llvm::zip_equal(requests.patterns, plain.patterns, padded.patterns))
        for (unsigned lane = 0; lane < kWarpLanes; ++lane)
          own.request.offsets[lane] +=
              to.request.offsets[lane] - from.request.offsets[lane];
    double conflicts = countPlainConflicts(requests);
    if (conflicts >= least)
      continue;
    least = conflicts;
    CostedPlan plan({problem, settings}, conflicts);
    if (plan.work.sharedBytes <= kMaxStaticSharedBytes &&
        plan.cost.total < best.cost.total)
      best = std::move(plan);
  }
}

/// Replaces `best` if `settings` are better under some swizzle.
static void chooseSwizzle(CostedPlan &best, const PlanSettings &settings,
                          double rival) {
  PermuteGeometry g(*best.geometry.problem, settings);
  g.encoding = XorMap();
  // The search is slow, so it runs only where a layout with no conflicts would
  // make this plan the best.
  if (double least = CostedPlan(g).cost.total;
      g.scatters || least >= best.cost.total || least > rival)
    return;
  SearchSpace space{{{0}}};
  space.toBeat = best.cost.total;
  // Kernels are generated just in time, so the solver gets a small budget.
  space.solverWork = kSolverWork / 32;
  auto apply = [&](const Proposal &proposal) {
    g.encoding = proposal.layout.getXorMap();
    return CostedPlan(g, getRatio(proposal.wavefronts, proposal.ideal));
  };
  Proposals found =
      searchLayouts(getRequests(g), space, [&](const Proposal &proposal) {
        return apply(proposal).cost.total;
      });
  for (const Proposal &proposal : found.layouts)
    if (!proposal.layout.getExtraElements() && proposal.cost < best.cost.total)
      best = apply(proposal);
}

void chooseSharedLayout(CostedPlan &plan, double rival) {
  const PermuteGeometry given = plan.geometry;
  plan.cost.total = INFINITY;

  // With each value of `lanesAlong`, a warp writes whole cache lines, or reads
  // whole sectors.
  const TileSide &side = given.scatters ? given.in : given.out;
  int64_t fewest =
      given.scatters ? kSectorBytes / (side.width * given.problem->sourceBytes)
                     : kLineBytes / (side.width * given.problem->targetBytes);
  SmallVector<PlanSettings, 3> shapes{given};
  for (int64_t lanes = kWarpLanes / 2; lanes >= fewest; lanes /= 2)
    if (lanes < side.vectors && !side.rows.empty())
      shapes.emplace_back(given).lanesAlong = lanes;

  for (const PlanSettings &settings : shapes)
    choosePadding(plan, settings);
  for (const PlanSettings &settings : shapes)
    chooseSwizzle(plan, settings, rival);
}

} // namespace mlir::swz::permute
//===- Tiles.cpp - The tiles that the planner tries -----------------------===//

#include "Kernels/Permute/Tiles.h"

#include "Kernels/KernelBuilder.h"
#include "Layout/Hardware.h"
#include "swz/Layout/BankModel.h"
#include "swz/Layout/Failure.h"

#include <cmath>
#include <numeric>

namespace mlir::swz::permute {

/// Makes `tile` span about `wanted` elements along the axes of `order`.
static void grow(Sides &tile, const PermuteProblem &problem,
                 ArrayRef<unsigned> order, int64_t wanted, int64_t bytes) {
  int64_t inner = 1;
  for (unsigned axis : order) {
    const Size &extent = problem.axes[axis].extent;
    int64_t side = ceilDiv(wanted, inner);
    if (side <= 1)
      return;
    // Choose the tile's side. With few tiles along the axis, equal ones waste
    // the least; with many, a round size keeps them aligned. Either size is
    // rounded to whole sectors.
    int64_t sector = kSectorBytes / bytes,
            step = sector / std::gcd(sector, inner);
    constexpr int64_t kManyParts = 8;
    if (int64_t parts = (extent.factor + side / 2) / side;
        extent.isStatic() && parts < kManyParts)
      side = ceilDiv(extent.factor, std::max<int64_t>(parts, 1));
    if (step <= 2 * side)
      side = roundUp(side, step);
    if (extent.isStatic())
      side = std::min(side, extent.factor);
    tile[axis] = std::max(tile[axis], side);
    if (!(extent == tile[axis]))
      return;
    inner *= tile[axis];
  }
}

/// Adds a tile for each way to join axes from `first` on. Only axes along which
/// `sides` is still 1 are joined.
static void addJoined(SmallVectorImpl<Tile> &tiles,
                      const PermuteProblem &problem, const Sides &sides,
                      unsigned first) {
  constexpr unsigned kMaxParts = 5;
  // Once an axis is this long, its partial tiles are too rare to matter.
  constexpr int64_t kLongBytes = 8192;
  int64_t bytes = problem.targetBytes;
  for (unsigned next = first + 1;
       next < sides.size() && sides[next] == 1 && next < first + kMaxParts;
       ++next) {
    const Size &extent = problem.axes[next - 1].extent;
    bytes *=
        std::lround(std::min<double>(problem.getShort(extent), kLongBytes));
    if (bytes >= kLongBytes)
      return;
    Tile &tile = tiles.emplace_back(Tile{sides, first, next - first + 1});
    tile.sides.erase(&tile.sides[first], &tile.sides[next]);
  }
}

/// Whether the output's runs end partway along the joined axis of `tile`. True
/// also if it has no joined axis.
static bool endsAtJoint(const PermuteProblem &joined, const Tile &tile) {
  auto isWhole = [&](unsigned axis) {
    return joined.axes[axis].extent == tile.sides[axis];
  };
  return tile.count == 1 ||
         (llvm::all_of(llvm::seq(tile.first), isWhole) &&
          !isWhole(tile.first) && tile.sides[tile.first] > 1);
}

/// The run length after `bytes` in 32, 64, 128, 256, 384, 512, 768 and so on.
static int64_t getLonger(int64_t bytes) {
  return bytes < 2 * kLineBytes       ? 2 * bytes
         : llvm::isPowerOf2_64(bytes) ? bytes + bytes / 2
                                      : bytes + bytes / 3;
}

std::set<Tile> listTiles(const PermuteProblem &problem) {
  int64_t bytes = std::max(problem.sourceBytes, problem.targetBytes);
  constexpr int64_t kLargestTile = 32 << 10;
  std::set<Tile> tiles;
  for (int64_t read = kSectorBytes; read <= kLargestTile;
       read = getLonger(read)) {
    Sides sides(problem.axes.size(), 1);
    grow(sides, problem, problem.inputOrder, read / bytes, problem.sourceBytes);
    SmallVector<Tile> starts{{sides}};
    for (unsigned axis = 0; axis < sides.size(); ++axis)
      if (sides[axis] == 1 && (!axis || sides[axis - 1] > 1))
        addJoined(starts, problem, sides, axis);
    for (const Tile &start : starts)
      for (int64_t written = kSectorBytes; written <= kLargestTile;
           written = getLonger(written)) {
        const PermuteProblem &joined = problem.join(start.first, start.count);
        Tile tile = start;
        grow(tile.sides, joined,
             llvm::to_vector(llvm::seq<unsigned>(tile.sides.size())),
             written / bytes, problem.targetBytes);
        if (llvm::product_of(tile.sides) * bytes <=
                kLargestTile + kLargestTile / 4 &&
            endsAtJoint(joined, tile))
          tiles.insert(tile);
      }
  }
  return tiles;
}

std::set<Tile> listBlockTiles(const PermuteProblem &problem) {
  int64_t bytes = problem.sourceBytes, sector = kSectorBytes / bytes;
  int64_t rows = problem.axes[0].extent.factor;
  std::set<Tile> tiles;
  for (int64_t read : {kLineBytes, 2 * kLineBytes, 4 * kLineBytes})
    for (int64_t written : {kLineBytes, 2 * kLineBytes, 4 * kLineBytes}) {
      Sides sides(problem.axes.size(), 1);
      grow(sides, problem, {1}, read / bytes, bytes);
      // There are no conflicts if a row with its halo fills whole rows of
      // banks.
      sides[0] = written / bytes - (rows % sector ? sector : 0);
      if (sides[0] > rows && problem.method != PermuteMethod::Blocks)
        continue;
      sides[0] = std::min(sides[0], rows);
      tiles.insert({sides});
    }
  return tiles;
}

llvm::Expected<Tile> readTile(const PermuteProblem &problem) {
  if (problem.tile.size() != problem.axes.size())
    return fail("the tile needs an extent for each of the {0} axes of {1}, "
                "which is the input once neighbours are merged",
                problem.axes.size(), problem.describeShape());
  Tile tile{Sides(problem.axes.size())};
  for (auto [axis, side] :
       llvm::zip(problem.inputOrder, llvm::reverse(problem.tile)))
    tile.sides[axis] = side;

  auto *zeros = llvm::find(tile.sides, 0);
  if (zeros != tile.sides.begin() && zeros != tile.sides.end())
    tile.first = zeros - tile.sides.begin() - 1;
  for (unsigned last = tile.first;
       last + 1 < tile.sides.size() && !tile.sides[last + 1] &&
       !llvm::is_contained({last, last + 1}, problem.inputOrder.front());
       ++last)
    ++tile.count;
  tile.sides.erase(tile.sides.begin() + tile.first + 1,
                   tile.sides.begin() + tile.first + tile.count);

  constexpr int64_t kMaxElements = 1 << 18;
  const PermuteProblem &joined = problem.join(tile.first, tile.count);
  int64_t elements = 1;
  for (auto [axis, side] : llvm::zip(joined.axes, tile.sides)) {
    side = axis.extent.isStatic() ? std::min(side, axis.extent.factor) : side;
    if (side < 0 || side > kMaxElements / elements)
      return fail("a tile has 1 to {0} elements", kMaxElements);
    elements *= std::max<int64_t>(side, 1);
  }
  if (llvm::is_contained(tile.sides, 0) || !endsAtJoint(joined, tile))
    return fail("cannot join the axis that has a 0 in the tile to the next "
                "axis of the output: the tile "
                "must cover all axes inside it and only a part of the joined "
                "axis, and neither axis can be the input's innermost");
  return tile;
}

std::vector<int64_t> writeTile(const PermuteProblem &joined,
                               ArrayRef<int64_t> sides) {
  Sides all;
  for (auto [axis, side] : llvm::zip(joined.axes, sides)) {
    all.push_back(side);
    all.append(axis.carries.size(), 0);
  }
  std::vector<int64_t> result;
  for (unsigned axis : llvm::reverse(joined.getWhole().inputOrder))
    result.push_back(all[axis]);
  return result;
}

} // namespace mlir::swz::permute
//===- Transpose.cpp - A transpose as a permutation -----------------------===//

#include "swz/Kernels/Transpose.h"

#include "IR/MemRefs.h"
#include "Kernels/Permute/Methods.h"
#include "Kernels/Permute/Planner.h"
#include "swz/Layout/BankModel.h"
#include "swz/Layout/Failure.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

using namespace permute;

static Error checkOptions(const TransposeOptions &options) {
  Type type = options.elementType;
  if (!type || !type.isIntOrFloat() || !packsLikeMemory(type) ||
      getElementBytes(type) > 8)
    return fail(
        "the element type must be an integer or a float of 1, 2, 4 or 8 bytes");
  int64_t matrices = options.batch.value_or(1);
  if (options.rows < 1 || options.cols < 1 || matrices < 1)
    return fail("rows, cols and batch must be at least 1");
  constexpr int64_t kMaxElements = int64_t{1} << 40;
  if (kMaxElements / options.rows / options.cols < matrices)
    return fail("the input has more than 2^40 elements");
  if (!options.tileRows != !options.tileCols || options.tileRows < 0 ||
      options.tileCols < 0 || options.tileRows > kMaxTileSide ||
      options.tileCols > kMaxTileSide)
    return fail("a tile has 1 to {0} rows and columns", kMaxTileSide);
  if (!llvm::is_contained({0, 1, 2, 4, 8, 16}, options.storeBytes))
    return fail("a thread stores 1, 2, 4, 8 or 16 bytes at a time");
  bool isTuned = options.variant == TransposeVariant::Tuned;
  if (!isTuned &&
      (options.method != TransposeMethod::Auto || options.storeBytes))
    return fail("only the tuned variant has a method and a store width");
  if (options.method == TransposeMethod::Blocks && options.storeBytes &&
      options.storeBytes != kMaxAccessBytes)
    return fail("the method 'blocks' always stores {0} bytes at a time",
                kMaxAccessBytes);
  if (!options.layout.empty() && !isTuned &&
      options.variant != TransposeVariant::Swizzled)
    return fail("only the tuned and swizzled variants take a layout");
  if (!options.layout.empty() && options.method == TransposeMethod::Direct)
    return fail("the method 'direct' has no shared tile to take a layout");
  return Error::success();
}

/// Whether `Blocks` can take `options` as they are. A store width asks for
/// another method.
static bool allowsBlocks(const TransposeOptions &options) {
  int64_t bytes = getElementBytes(options.elementType);
  auto isAligned = [&](int64_t side) {
    return side * bytes % kMaxAccessBytes == 0;
  };
  return !options.storeBytes && isAligned(options.cols) &&
         isAligned(options.tileRows) && isAligned(options.tileCols) &&
         (options.tileRows * bytes + kSectorBytes) * options.tileCols <=
             kMaxSharedBytes;
}

static PermuteMethod getMethod(const TransposeOptions &options) {
  using Method = PermuteMethod;
  // Both tables are in the order of the enums.
  constexpr std::array kVariants{Method::Auto,       Method::Naive,
                                 Method::Conflicted, Method::Padded,
                                 Method::Swizzled,   Method::Tma};
  constexpr std::array kMethods{Method::Auto, Method::Blocks, Method::Staged,
                                Method::Direct};
  if (options.variant != TransposeVariant::Tuned)
    return kVariants[llvm::to_underlying(options.variant)];
  // The user's layout fits the tile of only one method, so the planner must not
  // choose the method.
  if (options.method == TransposeMethod::Auto && !options.layout.empty())
    return allowsBlocks(options) ? Method::Blocks : Method::Staged;
  return kMethods[llvm::to_underlying(options.method)];
}

static PermuteOptions getPermutation(const TransposeOptions &options) {
  int64_t rows = options.rows, cols = options.cols;
  PermuteOptions permutation{{rows, cols}, {1, 0}, options.elementType};
  if (options.batch) {
    permutation.shape = {*options.batch, rows, cols};
    permutation.perm = {0, 2, 1};
  }
  permutation.name = "transpose";
  permutation.method = getMethod(options);
  permutation.threads = options.threads;
  permutation.bandHeight = options.bandHeight;
  permutation.gpu = options.gpu;
  permutation.layout = options.layout;
  if (options.storeBytes)
    permutation.storeBytes =
        std::max(options.storeBytes, getElementBytes(options.elementType));
  if (!options.tileRows)
    return permutation;
  permutation.tile = {options.tileRows, options.tileCols};
  // For `Direct` and `Staged`, a tile that is larger than a matrix covers
  // several matrices.
  bool coversMatrix = permutation.method < PermuteMethod::Blocks &&
                      options.tileRows >= rows && options.tileCols >= cols;
  int64_t matrices = options.tileRows * options.tileCols / (rows * cols);
  if (options.batch > 1)
    permutation.tile.insert(permutation.tile.begin(),
                            coversMatrix ? matrices : 1);
  return permutation;
}

static Expected<PermuteProblem> getProblem(const TransposeOptions &options) {
  if (Error error = checkOptions(options))
    return error;
  Expected<PermuteProblem> problem =
      PermuteProblem::get(getPermutation(options), /*keepsMatrices=*/true);
  if (!problem || problem->isTextbook())
    return problem;
  problem->allowsBlocks = allowsBlocks(options);
  // The planner checks these too, but its messages do not name rows and cols.
  if (MatrixTiling tiling(*problem); problem->method >= PermuteMethod::Blocks)
    if (Error error = tiling.checkAlignment(tiling.chunk))
      return error;
  SmallVector<int64_t> clipped;
  for (auto [side, extent] :
       llvm::zip(llvm::reverse(problem->tile), llvm::reverse(problem->shape)))
    clipped.push_back(std::min(side, extent));
  if (Error error = problem->checkTileBytes(clipped))
    return error;
  return problem;
}

Generated generateTranspose(const TransposeOptions &options) {
  Expected<PermuteProblem> problem = getProblem(options);
  return problem ? generate(*problem) : problem.takeError();
}

Expected<std::vector<TransposeOptions>>
planTranspose(const TransposeOptions &problem, size_t count) {
  TransposeOptions shape{problem.rows, problem.cols, problem.batch,
                         problem.elementType};
  shape.gpu = problem.gpu;
  Expected<PermuteProblem> permutation = getProblem(shape);
  if (!permutation)
    return permutation.takeError();
  Expected<std::vector<CostedPlan>> plans =
      findPlans(*permutation, std::max<size_t>(count, 1));
  if (!plans)
    return plans.takeError();
  std::vector<TransposeOptions> all;
  for (const CostedPlan &plan : *plans) {
    const PermuteGeometry &g = plan.geometry;
    TransposeOptions &options = all.emplace_back(shape);
    bool isBlocks = g.method == PermuteMethod::Blocks;
    int64_t step = isBlocks ? g.loadWidth : 1;
    options.method = TransposeMethod::Blocks;
    if (!isBlocks) {
      options.method =
          g.isStaged() ? TransposeMethod::Gather : TransposeMethod::Direct;
      options.storeBytes = g.storeWidth * permutation->targetBytes;
    }
    options.tileRows =
        roundUp(g.tile[0], step) * (g.tile.size() > 2 ? g.tile[2] : 1);
    options.tileCols = roundUp(g.tile[1], step);
    options.threads = g.threads;
    options.bandHeight = g.getBandHeight();
  }
  return all;
}

} // namespace mlir::swz
//===- Workload.cpp - What a plan asks of the GPU -------------------------===//
//
// The numbers of instructions here were read off the SASS for sm_90. None of
// them is fitted.
//
//===----------------------------------------------------------------------===//

#include "Kernels/Permute/Workload.h"

#include "Kernels/KernelBuilder.h"
#include "Layout/Hardware.h"
#include "swz/Layout/BankModel.h"

#include <cmath>

namespace mlir::swz::permute {

/// Roughly the bytes of all tiles that a GPU works on at once.
static constexpr double kWindowBytes = 8 << 20;

/// The most that the L2 cache fetches at once.
static constexpr double kFetchBytes = 256;

/// In instructions: a quotient and a remainder by a constant, and by a run-time
/// number.
static constexpr double kMagicDivision = 4, kDivision = 22;

/// The registers for addresses and predicates, and the number that ptxas aims
/// for if it has no limit.
static constexpr int64_t kOtherRegisters = 16, kUsualRegisters = 32;

static double toReal(int64_t number) { return static_cast<double>(number); }

/// The ratio of whole tiles to `extent`, if the last tile is half empty.
static double getPadding(double extent, double side, double step) {
  return std::max(1 + std::max(side - step, 0.0) / (2 * extent), side / extent);
}

double countTiles(const PermuteGeometry &g, unsigned axis) {
  const Size &extent = g.problem->axes[axis].extent;
  double side = toReal(g.tile[axis]), typical = g.problem->getTypical(extent);
  if (extent.isStatic())
    return std::ceil(typical / side);
  return std::max(
      typical / side * getPadding(typical, side, toReal(extent.factor)), 1.5);
}

/// Finds the tile that continues a tile's runs in `side`. Returns the axis
/// along which it lies, and its distance in tiles.
static std::optional<std::pair<unsigned, double>>
findNeighbour(const PermuteGeometry &g, const TileSide &side) {
  if (!side.run.empty() && countTiles(g, side.run.back()) > 1)
    return std::pair(side.run.back(), 1);
  for (auto [number, axis] : llvm::enumerate(g.problem->axes)) {
    if (axis.inStride == side.length && countTiles(g, number) > 1)
      return std::pair(number, 1);
    for (const Carry &carry : axis.carries)
      if (carry.inStride == side.length)
        return std::pair(number, std::ceil(g.problem->getTypical(carry.period) /
                                           toReal(g.tile[number])));
  }
  return std::nullopt;
}

static Stream describeStream(const PermuteGeometry &g, const TileSide &side,
                             double blocks) {
  const PermuteProblem &problem = *g.problem;
  bool isInput = &side == &g.in;
  double bytes = toReal(isInput ? problem.sourceBytes : problem.targetBytes);
  double fetched = isInput ? toReal(problem.getFetchedBytes()) : bytes;
  Stream stream{g.problem->getTypical(problem.elements) * fetched, fetched,
                std::max(toReal(side.alignment) * bytes, fetched)};
  auto getSide = [&](unsigned axis) {
    return g.problem->getTypical(problem.axes[axis].extent) /
           countTiles(g, axis);
  };
  for (unsigned axis : side.run)
    stream.run *= getSide(axis);

  auto neighbour = findNeighbour(g, side);
  stream.distance =
      stream.total / blocks * (neighbour ? neighbour->second : blocks);
  SmallVector<double> reach(g.tile.size(), 1);
  double left = kWindowBytes * blocks / stream.total;
  for (unsigned axis : g.order) {
    double steps = countTiles(g, axis);
    reach[axis] = std::clamp<double>(left, 1, steps);
    left /= steps;
    if (neighbour && neighbour->first == axis)
      neighbour.reset();
    if (neighbour)
      stream.distance *= steps;
  }

  stream.window = fetched;
  Size next = isInput ? problem.step : 1;
  for (unsigned index = 0; index < reach.size(); ++index) {
    unsigned number = isInput ? problem.inputOrder[index] : index;
    const Axis &axis = problem.axes[number];
    if (isInput && (!(axis.inStride == next) || !axis.carries.empty()))
      break;
    stream.window *= getSide(number) * reach[number];
    if (reach[number] < countTiles(g, number) - 0.5)
      break;
    next = next * axis.extent;
  }
  return stream;
}

/// How many different misalignments the runs of a thread's steps have.
static double countPhases(const PermuteGeometry &g, const TileSide &side) {
  if (side.isAligned())
    return 1;
  int64_t phases = 1;
  bool isStatic = true;
  for (const TileDigit &digit : side.stepDigits) {
    if (digit.axis == g.getVectorAxis())
      continue;
    const Axis &axis = g.problem->axes[digit.axis];
    const Size &stride = &side == &g.in ? axis.inStride : axis.outStride;
    bool isKnown = stride.isStatic() && axis.carries.empty();
    int64_t cycle = side.cut / static_cast<int64_t>(llvm::MinAlign(
                                   side.cut, digit.scale * stride.factor));
    phases *= isKnown ? std::min(digit.radix, cycle) : digit.radix;
    isStatic &= isKnown;
  }
  return toReal(isStatic ? std::min(phases, side.cut / side.alignment)
                         : phases);
}

/// The instructions with which a thread addresses and moves its vectors of
/// `side`, not counting gathers.
static double countWalk(const PermuteGeometry &g, const TileSide &side) {
  constexpr double kAccess = 3, kPhase = 4, kWideOffset = 3;
  double access = kAccess + (g.problem->elements.isStatic() ? 0 : kWideOffset);
  for (unsigned axis : llvm::concat<const unsigned>(side.run, side.rows))
    access += g.hasEdge(axis);
  return (kMagicDivision + 2) * static_cast<double>(side.threadDigits.size()) +
         kPhase * countPhases(g, side) + access * toReal(side.steps);
}

/// The instructions that find the offsets of `units` units of a stored vector,
/// as in `BlockTile::getDistances`.
static double countLocating(const PermuteGeometry &g, int64_t units) {
  constexpr double kWrap = 4, kComparison = 3;
  SmallVector<Size> periods;
  Size period = 1;
  for (const TileDigit &digit : ArrayRef(g.runDigits).drop_back())
    periods.push_back(period = period * digit.radix);
  if (g.hasSourceCarries())
    for (const Carry &carry : g.problem->axes[g.out.run.back()].carries)
      periods.push_back(period * carry.period);
  double count = 1 + kWrap * static_cast<double>(periods.size());
  bool isShared = false;
  for (const Size &own : periods) {
    bool isLong = own.factor >= (units - 1) * g.unit;
    int64_t comparisons =
        isShared ? 1 : std::min(units, own.isStatic() ? own.factor : units);
    count += units > 1 ? kComparison * toReal(comparisons) : 0;
    isShared |= isLong;
  }
  return count;
}

/// The instructions that the swizzle adds to each gather.
static double countSwizzling(const PermuteGeometry &g) {
  if (!g.encoding)
    return 0;
  // The swizzle is one XOR only if adding a unit's distance never carries.
  if (g.isRegular && g.in.isAligned() &&
      llvm::isPowerOf2_64(
          g.getSourceStride(g.runDigits.front().axis).value_or(0)))
    return 1;
  constexpr double kShiftAndXor = 2;
  size_t shifts = std::max<size_t>(g.encoding->getTerms().size(), 1);
  return 1 + kShiftAndXor * static_cast<double>(shifts);
}

/// The instructions with which a thread finds offsets along output runs, and
/// along a joined axis.
static double countIndexing(const PermuteGeometry &g) {
  int64_t units = g.out.width / g.unit;
  double vectors = countPhases(g, g.out);
  for (const TileDigit &digit : g.out.stepDigits)
    if (digit.axis == g.getVectorAxis() &&
        digit.scale * g.out.width % g.getPeriod())
      vectors *= toReal(digit.radix);
  double count = vectors * countLocating(g, g.isRegular ? 1 : units) +
                 toReal(g.out.steps * units) * countSwizzling(g);
  for (const Carry &carry : g.problem->axes[g.out.run.back()].carries)
    count += (carry.period.isStatic() ? 2 * kMagicDivision : 3 * kDivision) +
             (kMagicDivision + 1) * toReal(g.in.steps);
  return count;
}

/// The instructions of one thread that move whole vectors.
static double countMoving(const PermuteGeometry &g) {
  const PermuteProblem &problem = *g.problem;
  constexpr double kPrologue = 12;
  double count = kPrologue + countWalk(g, g.out);
  for (auto [number, axis] : llvm::enumerate(problem.axes))
    if (countTiles(g, number) > 1)
      count += 2 + (axis.extent.isStatic() ? kMagicDivision : 2 * kDivision);
  // A `prmt` packs or unpacks elements that are narrower than a word.
  double packing = 1 - toReal(std::min(problem.sourceBytes, kBankBytes)) /
                           toReal(kBankBytes);
  if (g.isStaged())
    count += countWalk(g, g.in) +
             toReal(g.in.steps) *
                 (g.scatters ? toReal(g.in.width) * (1 + packing) : 1);
  double steps = toReal(g.out.steps), units = toReal(g.out.width / g.unit);
  double rows = toReal(g.transposedRows);
  if (g.unit * problem.sourceBytes >= kBankBytes)
    packing = 0;
  count += steps * (units * (1 + packing * rows) + 3 * (rows - 1));
  if (problem.source != problem.target)
    count += steps * rows * toReal(g.out.width);
  return count;
}

/// The instructions with which a thread stores the ends of runs.
static double countEnds(const PermuteGeometry &g) {
  constexpr double kPrologue = 8;
  double count = 0;
  for (const TileSide *ends : {&g.heads, &g.tails})
    if (ends->steps)
      count += kPrologue + countLocating(g, 1) + countWalk(g, *ends) +
               2 * toReal(ends->steps);
  return count;
}

/// The cache lines that a warp touches if each lane moves `laneBytes`, and
/// contiguous bytes come in runs of `run`.
static double countLines(int64_t laneBytes, double run = kLineBytes) {
  return std::clamp<double>(toReal(kWarpLanes * laneBytes) /
                                std::min<double>(run, kLineBytes),
                            1, kWarpLanes);
}

/// Fills in `work` for the method `Blocks`, in which each thread that loads
/// holds a square of elements in its registers.
static void describeBlocks(Workload &work, const PermuteGeometry &g) {
  constexpr double kPrologue = 45, kWords = 4;
  double chunk = toReal(g.loadWidth);
  double vectors = toReal(g.countSquares()) * chunk / toReal(g.threads);
  // Narrow elements need `prmt` instructions to be transposed, and to be
  // shifted into aligned vectors.
  double shuffles = chunk > kWords ? kWords * std::log2(chunk / kWords) : 0;
  work.instructions =
      kPrologue + vectors * (shuffles + (g.out.isAligned() ? 8 : 24));
  work.loads = work.gathers = work.stores = vectors;
  work.registers =
      kOtherRegisters + std::lround(kWords * std::min(vectors, chunk));
  work.sharedBytes = g.box[0] * g.box[1] * g.problem->sourceBytes;
  work.in.piece = toReal(g.tile[1] * g.problem->sourceBytes);
  work.out.piece = std::min(work.out.run, toReal(kWarpLanes * kMaxAccessBytes));
  work.lines = vectors * (countLines(kMaxAccessBytes, work.in.piece) +
                          countLines(kMaxAccessBytes, work.out.piece));
  work.wavefronts =
      vectors * (g.out.isAligned() ? 2 : 3) * countLines(kMaxAccessBytes);
}

/// Fills in the loads of `work` for the method `Direct`. `along` lanes store to
/// one run.
static void describeDirect(Workload &work, const PermuteGeometry &g,
                           int64_t along) {
  const PermuteProblem &problem = *g.problem;
  int64_t gathered = g.getGatherWidth() * problem.sourceBytes;
  int64_t fetched = problem.getFetchedBytes();
  int64_t laneBytes = g.getGatherWidth() * fetched;
  int64_t piece = kWarpLanes / along * laneBytes;
  if (problem.inputOrder.front() == 0) {
    laneBytes = g.out.width * fetched;
    piece = std::min(g.tile[0], along * g.out.width) * fetched;
  }
  work.in.piece = std::min(work.in.run, toReal(piece));
  work.loads = work.gathers;
  work.lines += work.loads * countLines(laneBytes, work.in.piece);
  work.registers =
      kOtherRegisters + std::lround(work.loads) * ceilDiv(gathered, kBankBytes);
}

/// Fills in the loads and the shared tile of `work` for the method `Staged`.
static void describeStaged(Workload &work, const PermuteGeometry &g) {
  int64_t bytes = g.problem->sourceBytes, loaded = g.in.width * bytes;
  int64_t along = g.scatters && g.lanesAlong ? g.lanesAlong : kWarpLanes;
  work.sharedBytes = g.sharedElements * bytes;
  work.in.piece = std::min(work.in.run, toReal(along * loaded));
  work.loads = toReal(g.in.steps);
  work.lines += work.loads * countLines(loaded, work.in.piece);
  work.wavefronts =
      work.gathers * countLines(g.getGatherWidth() * bytes) +
      work.loads * (g.scatters ? toReal(g.in.width) * countLines(bytes)
                               : countLines(loaded));
  if (g.scatters)
    work.gathers += work.loads * toReal(g.in.width);
  work.registers =
      kOtherRegisters +
      std::max(g.in.steps * ceilDiv(loaded, kBankBytes),
               g.transposedRows * g.out.width * bytes / kBankBytes);
}

Workload::Workload(const PermuteGeometry &g) {
  for (unsigned axis = 0; axis < g.tile.size(); ++axis)
    blocks *= countTiles(g, axis);
  in = describeStream(g, g.in, blocks);
  out = describeStream(g, g.out, blocks);
  if (g.method == PermuteMethod::Blocks) {
    describeBlocks(*this, g);
    return;
  }
  indexing = countIndexing(g);
  // With a halo, one tile along a run has its head, and one its tail. A short
  // kernel waits for those.
  unsigned last = g.out.run.back();
  double share =
      g.hasHalo && !g.problem->isCached() ? 1 / countTiles(g, last) : 1;
  double ends = countEnds(g);
  instructions = indexing + countMoving(g) + share * ends;
  double fewest =
      g.problem->getShort(g.problem->axes[last].extent) / toReal(g.tile[last]);
  if (!g.problem->axes[last].extent.isStatic())
    shortEnds = ends * std::max(std::min(1.0, 1 / fewest) - share, 0.0);
  gathers = toReal(g.out.steps * (g.out.width / g.unit));
  stores = toReal(g.out.steps * g.transposedRows);
  int64_t along = std::clamp<int64_t>(
      g.lanesAlong && !g.scatters ? g.lanesAlong : g.out.vectors, 1,
      kWarpLanes);
  int64_t stored = g.out.width * g.problem->targetBytes;
  out.piece = std::min(out.run, toReal(along * stored));
  lines = stores * countLines(stored, out.piece);
  if (g.isStaged())
    describeStaged(*this, g);
  else
    describeDirect(*this, g, along);
}

/// A larger fetch pays if it brings bytes that another block will soon ask for.
bool Workload::prefetches(const PermuteProblem &problem) const {
  return !problem.isCached() && in.alignment < kFetchBytes &&
         in.window >= 8 * kFetchBytes && in.distance < kWindowBytes / 2;
}

int64_t countResident(const PermuteGeometry &g, const Workload &work,
                      int64_t registers) {
  // Each of the four schedulers has a quarter of the registers.
  constexpr int64_t kSchedulers = 4;
  Gpu gpu = Gpu::getH100();
  int64_t granule = kSchedulers * kWarpLanes * registers;
  gpu.registers = gpu.registers / granule * granule;
  return gpu.countResidentBlocks(g.threads, work.sharedBytes, registers);
}

/// The fraction of runs that do not start at a multiple of `unit` bytes.
static double getMisfit(const Stream &stream, double unit) {
  return std::max(1 - stream.alignment / unit, 0.0);
}

/// The chance that the L2 cache evicts a sector before the next tile needs it.
static double getEviction(const Stream &stream) {
  return stream.distance /
         (stream.distance + toReal(Gpu::getH100().cacheBytes) / 2);
}

/// The counts of global memory, in millions.
static void countMemory(Counts &counts, const Workload &work,
                        const PermuteGeometry &g, double resident) {
  constexpr double kMillion = 1e6;
  const Stream &in = work.in, &out = work.out;
  double read = in.total / kMillion, written = out.total / kMillion;
  counts.bytes = read + written;

  counts.inputRuns = read / in.run;
  if (!work.prefetches(*g.problem))
    counts.unalignedFetches = counts.inputRuns * getMisfit(in, kFetchBytes);
  counts.unalignedLines = counts.inputRuns * getMisfit(in, kLineBytes);
  // DRAM is read in pairs of sectors, and two runs can share a pair.
  counts.rereads =
      counts.inputRuns * getMisfit(in, 2 * kSectorBytes) * getEviction(in);
  counts.loadPieces = read / in.piece;
  if (!g.isStaged() && g.transposedRows > 1)
    counts.directTransposes = read;

  // A partly written fetch or sector costs more if it is evicted before the
  // neighbouring tile has written the rest.
  counts.outputRuns = written / out.run;
  counts.unalignedWrites =
      counts.outputRuns *
      std::min(getMisfit(out, kFetchBytes), 1 - kSectorBytes / kFetchBytes);
  counts.lateWrites = counts.unalignedWrites * getEviction(out);
  counts.splitSectors = counts.outputRuns * getMisfit(out, kSectorBytes) /
                        (g.hasHalo ? countTiles(g, g.out.run.back()) : 1);
  counts.lateSplitSectors = counts.splitSectors * getEviction(out);
  if (g.heads.steps && !g.hasHalo)
    counts.runsWithEnds = counts.outputRuns;
  counts.storePieces = written / out.piece;
  if (!g.hasHalo && !g.snaps)
    counts.splitPieces = counts.storePieces * getMisfit(out, kSectorBytes);

  // DRAM is faster if more of a page is accessed at about the same time. The
  // more tiles are resident, the further apart simultaneous accesses are.
  counts.scatteredReads = read / std::sqrt(in.window);
  counts.scatteredWrites = written / std::sqrt(out.window);
  counts.crowding = counts.bytes * resident * read / work.blocks;
  // With one resident block, loads and stores do not overlap. With few bytes or
  // few warps resident, too few loads are in flight.
  counts.solitude = counts.bytes / (resident * resident);
  counts.fewLoads = counts.bytes / (resident * read / work.blocks);
  counts.lowOccupancy =
      counts.bytes * (1 - resident * toReal(g.threads / kWarpLanes) /
                              toReal(Gpu::getH100().residentWarps));
  // Shared memory is carved out of the L1 cache. The largest carve-out leaves
  // too little for the loads in flight.
  constexpr double kSecondLargestCarveOut = 196 << 10;
  if (resident * toReal(work.sharedBytes + kFirstSharedAddress) >
      kSecondLargestCarveOut)
    counts.starvation = counts.bytes;
}

Counts Workload::count(const PermuteGeometry &g, double conflicts) const {
  int64_t allotted = g.registers
                         ? g.registers
                         : std::max(kUsualRegisters, roundUp(registers, 8));
  double resident = toReal(countResident(g, *this, allotted));
  Counts counts;
  countMemory(counts, *this, g, resident);

  // How many more tiles there are for each element, if dynamic axes are short.
  double padding = 1;
  for (auto [axis, side] : llvm::zip(g.problem->axes, g.tile))
    if (!axis.extent.isStatic())
      padding *= getPadding(g.problem->getShort(axis.extent), toReal(side),
                            toReal(axis.extent.factor));

  if (g.heads.steps)
    counts.shortRunsWithEnds =
        counts.bytes / toReal(g.problem->targetBytes) * std::log(padding);

  // The work of the busiest multiprocessor.
  counts.blocks = blocks / toReal(Gpu::getH100().multiprocessors);
  counts.imbalance =
      counts.bytes * (std::ceil(counts.blocks) / counts.blocks - 1);
  double warps = toReal(g.threads) / kWarpLanes;
  counts.warps = std::ceil(counts.blocks) * warps;
  counts.instructions = counts.warps * instructions;
  counts.indexing = counts.warps * indexing;
  counts.loads = counts.warps * loads;
  counts.gathers = counts.warps * gathers;
  counts.emptyInstructions =
      counts.instructions * (padding - 1) + counts.warps * padding * shortEnds;
  counts.lines = counts.warps * lines;
  counts.wavefronts = counts.warps * wavefronts;
  counts.conflicts = counts.wavefronts * (conflicts - 1);

  // Resident blocks run in waves. A wave lasts as long as one of its blocks.
  counts.waves = std::max(std::ceil(counts.blocks) / resident, 1.0);
  counts.waveInstructions = counts.waves * instructions;
  counts.waveWavefronts =
      counts.waves * warps * (lines + wavefronts * conflicts);
  counts.waveLoads = counts.waves * loads;
  counts.emptyWaves = counts.waves * (padding - 1);

  // What nothing overlaps: the launch, and the work of the last thread.
  counts.launch = 1;
  counts.threadInstructions = instructions;
  counts.threadLoads = loads;
  counts.threadStores = stores;
  counts.threadLines = lines;
  counts.blockLines = warps * lines;
  counts.ends = g.heads.steps > 0;
  counts.waking = std::min(counts.blocks, 1.0);
  counts.secondWave = counts.waves > 1;

  counts.squares = g.method == PermuteMethod::Blocks;
  counts.alignedSquares =
      g.method == PermuteMethod::Blocks && counts.splitSectors == 0;
  // No more than two such blocks are resident.
  counts.largeBlocks = g.threads > kMaxBlockThreads * 3 / 4;
  counts.staging = g.isStaged();
  counts.scattering = g.scatters;
  counts.swizzling = g.encoding && !g.encoding->getTerms().empty();
  // The four schedulers get different numbers of a block's warps.
  counts.unevenWarps = g.threads % (4 * kWarpLanes) > 0;
  counts.registerCap = g.registers > 0;
  counts.registerPressure =
      g.registers ? std::max(toReal(registers + 8 - g.registers) / 8, 0.0) : 0;
  counts.emptiness = std::log(padding);
  return counts;
}

} // namespace mlir::swz::permute

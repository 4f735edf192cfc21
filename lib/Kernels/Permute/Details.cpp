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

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

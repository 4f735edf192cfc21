//===- Cures.cpp - What would rid an access of its conflict ---------------===//

#include "Conflicts/Cures.h"

#include "Arithmetic/TypeSizes.h"
#include "IR/MemRefs.h"
#include "Layout/Lanes.h"
#include "Layout/Requests.h"
#include "Notation/CExpression.h"
#include "Search/Cost.h"
#include "Search/Solvers.h"

#include <numeric>

namespace mlir::swz {

/// A cure is a hint whose count is checked afterwards, so the search for one
/// can save time by looking at an even sample of the patterns.
static void thinOut(std::vector<Pattern> &patterns) {
  constexpr size_t kMaxPatterns = 1024;
  if (size_t count = patterns.size(); count > kMaxPatterns) {
    for (size_t index = 0; index < kMaxPatterns; ++index)
      patterns[index] = patterns[index * count / kMaxPatterns];
    patterns.resize(kMaxPatterns);
  }
}

static int64_t pad(int64_t offset, const Padding &padding) {
  return offset + offset / padding.row * padding.extra;
}

/// The lengths that a flat array's rows may have: the distances between lanes
/// that collide, and a row of banks.
static SmallVector<int64_t> guessRows(const SearchProblem &problem) {
  constexpr size_t kMaxGuesses = 6;
  constexpr int64_t kShortestBytes = 32;
  llvm::SmallSetVector<int64_t, kMaxGuesses> rows;
  for (const Pattern &pattern : problem.patterns) {
    RequestCost cost = problem.model.getCost(pattern.request);
    for (uint32_t lanes : {pattern.request.mask, cost.lanes}) {
      int64_t distance = 0;
      for (unsigned lane : getLanes(cost.ways > 1 ? lanes : 0))
        distance = std::gcd(
            distance, pattern.request.offsets[lane] -
                          pattern.request.offsets[llvm::countr_zero(lanes)]);
      if (distance >= kShortestBytes && rows.size() < kMaxGuesses)
        rows.insert(distance / problem.elementBytes);
    }
  }
  rows.insert(problem.model.banks * kBankBytes / problem.elementBytes);
  return rows.takeVector();
}

/// The best padding, and among equals the shortest. `step` elements have to
/// stay together.
static std::optional<Padding> findPadding(const SearchProblem &problem,
                                          ArrayRef<int64_t> rows,
                                          int64_t step) {
  std::optional<Padding> best;
  double fewest = countWavefronts(problem, Layout::getIdentity(problem.shape));
  double ideal = countIdealWavefronts(problem);
  int64_t useful = problem.model.banks * kBankBytes / problem.elementBytes;
  for (int64_t extra = step; extra < useful && fewest > ideal; extra += step)
    for (int64_t row : rows) {
      Padding padding{row, extra};
      if (row % step || extra > row)
        continue;
      double count = countWavefronts(
          problem, [&](int64_t offset) { return pad(offset, padding); },
          fewest);
      if (count < fewest) {
        fewest = count;
        best = padding;
      }
    }
  return best;
}

/// An array that pointers lead into is flat, and its elements are the narrowest
/// that any access names.
std::optional<SearchProblem> CureFinder::describeArray(LLVM::GlobalOp array) {
  SearchProblem problem;
  problem.elementBytes = kMaxAccessBytes;
  int64_t end = 0;
  for (const TracedKernel &kernel : traced.getKernels())
    for (const auto &[site, access] : kernel.trace.accesses)
      for (const TracedRequest &request : access.requests) {
        if (request.root != Root(array.getOperation()))
          continue;
        int64_t own =
            traced.getModels().get(*cast<OpOperand *>(site)).elementBytes;
        problem.elementBytes =
            std::min(problem.elementBytes, own ? own : request.logical.bytes);
        end = std::max(end, *llvm::max_element(request.logical.offsets) +
                                request.logical.bytes);
      }
  int64_t bytes = TypeSize::get(array.getType()).bytes;
  if (!bytes)
    bytes =
        std::min<int64_t>(llvm::alignTo(end, kBankRowBytes), kMaxSharedBytes);
  if (bytes > kMaxSearchBytes || bytes < problem.elementBytes)
    return std::nullopt;
  problem.shape = {bytes / problem.elementBytes};
  traced.addPatterns(problem, {array.getOperation()});
  return problem;
}

/// The wavefronts of `requests` under one of the cures in `choice`. Those to
/// another array than the first stay as they are.
double CureFinder::count(ArrayRef<const TracedRequest *> requests,
                         const Choice &choice, bool isPadded) const {
  auto place = [&](int64_t offset) {
    return isPadded        ? pad(offset, choice.padding.value_or(Padding{1, 0}))
           : choice.layout ? choice.layout->apply(offset)
                           : offset;
  };
  Root root = requests.front()->root;
  double total = 0;
  for (const TracedRequest *request : requests) {
    RequestCost cost = request->cost;
    if (request->root == root || isa<Value>(root))
      cost = request->getCost(
          banks, placeRequest(request->logical, choice.elementBytes, place));
    total += request->weight * cost.wavefronts;
  }
  return total;
}

const CureFinder::Choice &CureFinder::choose(Root root) {
  auto memref = dyn_cast<Value>(root);
  const Buffer *buffer =
      memref ? &traced.getPlanner().getBuffers().getBuffer(memref) : nullptr;
  auto [entry, isNew] =
      choices.try_emplace(buffer ? buffer : root.getOpaqueValue());
  Choice &choice = entry->second;
  if (!isNew)
    return choice;
  std::optional<SearchProblem> problem;
  if (!memref) {
    auto array = cast<LLVM::GlobalOp>(cast<Operation *>(root));
    auto spelling = array->getAttrOfType<StringAttr>(kSpellingAttrName);
    choice.array = spelling ? spelling.getValue() : array.getSymName();
    problem = describeArray(array);
  } else if (canSearchLayouts(memref.getType()) &&
             llvm::all_of(buffer->roots, [&](Value other) {
               return other.getType() == memref.getType();
             })) {
    problem = traced.getProblem(buffer->roots);
  }
  if (!problem)
    return choice;
  choice.elementBytes = problem->elementBytes;
  thinOut(problem->patterns);

  // wmma takes rows with any pitch that is a multiple of 16 bytes, but no XOR.
  SmallVector<int64_t> rows;
  for (const TracedKernel &kernel : traced.getKernels())
    for (const auto &[site, access] : kernel.trace.accesses)
      if (access.pitchBytes && access.requests.front().root == root)
        rows = {access.pitchBytes / problem->elementBytes};
  int64_t step = problem->minChunk;
  if (rows.empty())
    choice.layout = searchLayouts(*problem).layout;
  else
    step = kMaxAccessBytes / problem->elementBytes;
  if (rows.empty())
    rows = problem->shape.size() > 1
               ? SmallVector<int64_t>{problem->shape.back()}
               : guessRows(*problem);
  choice.padding = findPadding(*problem, rows, step);

  // The search knows neither what copies cost nor the patterns that it skipped.
  SmallVector<const TracedRequest *> all;
  for (const TracedKernel &kernel : traced.getKernels())
    for (const auto &[site, access] : kernel.trace.accesses)
      for (const TracedRequest &request : access.requests)
        if (request.root == root)
          all.push_back(&request);
  double before = 0;
  for (const TracedRequest *request : all)
    before += request->weight * request->cost.wavefronts;
  if (choice.layout && count(all, choice, /*isPadded=*/false) >= before)
    choice.layout.reset();
  if (choice.padding && count(all, choice, /*isPadded=*/true) >= before)
    choice.padding.reset();
  return choice;
}

void CureFinder::addCures(AccessReport &access,
                          ArrayRef<const TracedRequest *> requests) {
  Root root = requests.front()->root;
  if (!root)
    return;
  const Choice &choice = choose(root);
  if (const std::optional<Layout> &layout = choice.layout) {
    const std::optional<Encoding> &encoding = layout->getEncoding();
    Cure cure{encoding ? toString(*encoding) : "none",
              count(requests, choice, /*isPadded=*/false)};
    const auto *map = encoding ? std::get_if<XorMap>(&*encoding) : nullptr;
    if (std::optional<CuteSwizzle> cute = map ? map->getAsCute() : std::nullopt)
      cure.cute = llvm::formatv("Swizzle<{0},{1},{2}>", cute->bits, cute->base,
                                cute->shift);
    cure.index = getCExpression(*layout);
    if (cure.wavefronts < access.count.wavefronts)
      access.cure = cure;
  }
  if (std::optional<Padding> padding = choice.padding) {
    padding->wavefronts = count(requests, choice, /*isPadded=*/true);
    if (padding->wavefronts < access.count.wavefronts)
      access.padding = padding;
  }
  if (!choice.array.empty() && (access.cure || access.padding)) {
    access.array = choice.array;
    access.elementBytes = choice.elementBytes;
  }
}

} // namespace mlir::swz

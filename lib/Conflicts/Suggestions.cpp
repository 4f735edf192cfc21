//===- Suggestions.cpp - Layouts that would remove a conflict -------------===//

#include "Conflicts/Suggestions.h"

#include "Analysis/Arithmetic/TypeSizes.h"
#include "IR/MemRefs.h"
#include "Layout/Requests.h"
#include "Notation/CExpression.h"
#include "Search/Cost.h"
#include "Search/Solvers.h"

namespace mlir::swz {

/// A suggested layout is counted in full afterwards, so the search for one can
/// save time by looking at a sample of the patterns.
static constexpr size_t kMaxPatterns = 1024;

static int64_t pad(int64_t offset, const Padding &padding) {
  return offset + offset / padding.row * padding.extra;
}

/// The best padding for any of the row lengths `rows`. Of equally good ones,
/// the shortest wins.
static std::optional<Padding> choosePadding(const SearchProblem &problem,
                                            ArrayRef<int64_t> rows) {
  double plain = countWavefronts(problem, Layout::getIdentity(problem.shape));
  std::optional<Padding> best;
  for (int64_t row : rows)
    if (std::optional<SearchResult> found =
            findPadding(problem, {}, row, plain)) {
      Padding padding{row, found->layout.getGaps().front().padding,
                      found->wavefronts};
      if (!best || std::tie(padding.wavefronts, padding.extra) <
                       std::tie(best->wavefronts, best->extra))
        best = padding;
    }
  return best;
}

/// The search problem for an array that is accessed through pointers. It is
/// taken as flat, with the narrowest element type that any access uses.
std::optional<SearchProblem>
LayoutSuggester::describeArray(LLVM::GlobalOp array) {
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

/// The wavefronts of `requests` under the padding in `choice` if `isPadded`, or
/// else under its swizzle. Requests to another array than the first request's
/// keep their counts.
double LayoutSuggester::count(ArrayRef<const TracedRequest *> requests,
                              const Choice &choice, bool isPadded) const {
  auto toPhysical = [&](int64_t offset) {
    return isPadded        ? pad(offset, choice.padding.value_or(Padding{1, 0}))
           : choice.layout ? choice.layout->apply(offset)
                           : offset;
  };
  Root root = requests.front()->root;
  double total = 0;
  for (const TracedRequest *request : requests) {
    RequestCost cost = request->cost;
    if (request->root == root || isa<Value>(root))
      cost = request->getCost(banks, getPhysicalRequest(request->logical,
                                                        choice.elementBytes,
                                                        toPhysical));
    total += request->weight * cost.wavefronts;
  }
  return total;
}

const LayoutSuggester::Choice &LayoutSuggester::choose(Root root) {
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
  } else if (describeUnsearchable(memref.getType()).empty() &&
             !traced.isMergedAcrossRows(memref) &&
             llvm::all_of(buffer->roots, [&](Value other) {
               return other.getType() == memref.getType();
             })) {
    problem = traced.getProblem(buffer->roots);
  }
  if (!problem)
    return choice;
  choice.elementBytes = problem->elementBytes;
  problem = samplePatterns(std::move(*problem), kMaxPatterns);

  // wmma takes rows with any pitch that is a multiple of 16 bytes, but no XOR.
  SmallVector<int64_t> rows;
  for (const TracedKernel &kernel : traced.getKernels())
    for (const auto &[site, access] : kernel.trace.accesses)
      if (access.pitchBytes && access.requests.front().root == root)
        rows = {access.pitchBytes / problem->elementBytes};
  if (rows.empty()) {
    choice.layout = searchLayouts(*problem).layout;
    rows = listIntervals(*problem);
  } else {
    problem->minChunk = kMaxAccessBytes / problem->elementBytes;
  }
  choice.padding = choosePadding(*problem, rows);

  // Recount all requests to the buffer. The search does not know what copies
  // cost, and saw only a sample of the patterns.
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

void LayoutSuggester::addSuggestions(AccessReport &access,
                                     ArrayRef<const TracedRequest *> requests) {
  Root root = requests.front()->root;
  if (!root)
    return;
  const Choice &choice = choose(root);
  if (const std::optional<Layout> &layout = choice.layout) {
    SuggestedLayout suggestion{layout->str(),
                               count(requests, choice, /*isPadded=*/false)};
    const std::optional<XorMap> &map = layout->getXorMap();
    if (std::optional<CuteSwizzle> cute = map ? map->getAsCute() : std::nullopt)
      suggestion.cute = llvm::formatv("Swizzle<{0},{1},{2}>", cute->bits,
                                      cute->base, cute->shift);
    suggestion.index = getCExpression(*layout);
    if (suggestion.wavefronts < access.count.wavefronts)
      access.suggestion = suggestion;
  }
  if (std::optional<Padding> padding = choice.padding) {
    padding->wavefronts = count(requests, choice, /*isPadded=*/true);
    if (padding->wavefronts < access.count.wavefronts)
      access.padding = padding;
  }
  if (!choice.array.empty() && (access.suggestion || access.padding)) {
    access.array = choice.array;
    access.elementBytes = choice.elementBytes;
  }
}

} // namespace mlir::swz

//===- Proposals.cpp - The layouts that an array could have ---------------===//

#include "AutoLayout/Arrays/Proposals.h"

#include "Layout/Lanes.h"
#include "Layout/Requests.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

#include <numeric>

namespace mlir::swz {

/// The bytes that the source moves at once in `use`. A vector load of PTX whose
/// words are not all used has been lifted as several loads.
static int64_t getWrittenWidth(OpOperand *use, const SiteModel &model) {
  StringRef name = getDisplayName(use->getOwner());
  int64_t bytes = model.pitch ? kMaxAccessBytes : 1;
  for (const Instruction &instruction : model.instructions)
    bytes = std::max(bytes, instruction.bytes);
  int64_t count = name.contains(".v4") ? 4 : name.contains(".v2") ? 2 : 0;
  return std::min(std::max(bytes, count * model.elementBytes), kMaxAccessBytes);
}

ArrayLimits findArrayLimits(const SharedRegion &region,
                            const ArrayDeclaration *declaration,
                            Recounter &recounter) {
  ArrayLimits limits;
  limits.isComplete = region.getUnseenLines().empty();
  // The size of the elements that the accesses suggest.
  int64_t accessed = kMaxAccessBytes, inMatrices = 0;
  for (OpOperand *use :
       llvm::concat<OpOperand *const>(region.uses, region.unseen)) {
    const SiteModel &model = recounter.getModel(use);
    const AccessTrace &access = recounter.getTrace(use);
    int64_t width = getWrittenWidth(use, model);
    limits.widest = std::max(limits.widest, width);
    for (const Instruction &instruction : model.instructions)
      limits.narrowest = std::min(limits.narrowest, instruction.bytes);
    limits.isComplete &= recounter.isExact(use);
    bool isMatrix = model.pitch || model.kind == AccessKind::LdMatrix ||
                    model.kind == AccessKind::StMatrix;
    accessed = std::min(
        accessed, isMatrix && model.elementBytes ? model.elementBytes : width);
    if (!model.pitch)
      continue;
    inMatrices = model.elementBytes;
    limits.matrixPitches.insert(
        access.pitchBytes
            ? access.pitchBytes
            : getConstantIntValue(model.pitch).value_or(0) * model.pitchBytes);
  }
  limits.elementBytes = region.isInPool() || region.isPart
                            ? accessed
                            : std::min(accessed, region.array.alignment);
  if (!declaration || !declaration->elementBytes)
    return limits;

  // A pool is often declared as bytes, and holds tiles of other types.
  int64_t declared = declaration->elementBytes;
  bool isOnlyVectors = accessed == kMaxAccessBytes;
  bool isContradicted =
      inMatrices ? declared != inMatrices : region.isPart && !isOnlyVectors;
  bool isOwnType = !region.isInPool() || declared == accessed ||
                   (declared > 1 && !isContradicted);
  if (isOwnType && (isAccessWidth(declared) || declaration->row)) {
    limits.elementBytes = declared;
    limits.type = declaration->type;
    int64_t rowBytes = declaration->row * declared;
    // A factor of a flat array's size is its pitch only if an address steps by
    // it.
    if (rowBytes && region.begin % rowBytes == 0 &&
        (declaration->extents.size() > 1 ||
         llvm::any_of(recounter.listStrides(region), [&](int64_t stride) {
           return stride && stride % rowBytes == 0;
         })))
      limits.declaredRow = declaration->row;
  }
  return limits;
}

std::vector<Layout> searchArray(const SearchProblem &problem, SearchSpace space,
                                size_t count,
                                function_ref<bool(const Layout &)> isAllowed) {
  constexpr size_t kSamplePatterns = 96;
  if (space.storage.order.empty())
    space.storage = {getRowMajorOrder(problem.shape.size())};
  space.swizzles = count;
  space.samplePatterns = kSamplePatterns;
  space.solverWork = kSolverWork / 4;
  space.isExhaustive = true;
  Proposals found = searchLayouts(problem, space, [&](const Proposal &each) {
    if (!each.isBound && (each.layout.isIdentity() || !isAllowed(each.layout)))
      return std::numeric_limits<double>::infinity();
    // Among layouts with about equal wavefronts, the shorter formula wins.
    const std::optional<XorMap> &map = each.layout.getXorMap();
    constexpr double kTermCost = 0.1;
    return each.wavefronts +
           kTermCost * each.requests *
               static_cast<double>(1 + (map ? map->getTerms().size() : 0));
  });
  std::vector<Layout> layouts;
  for (const Proposal &proposal : ArrayRef(found.layouts).take_front(count))
    layouts.push_back(proposal.layout);
  return layouts;
}

namespace {

class Proposer {
public:
  Proposer(const SharedRegion &region, const ArrayLimits &limits,
           Recounter &recounter, const BankModel &banks)
      : region(region), limits(limits), recounter(recounter), banks(banks),
        unit(std::gcd(limits.narrowest, limits.elementBytes)),
        step(std::lcm(limits.widest, limits.elementBytes)) {}

  void addPitches(int64_t rowBytes);
  void addFormulas(const RegionCount &present);
  std::vector<ArrayLayout> layouts;

private:
  SearchProblem getProblem(const RegionCount &count, int64_t bytes) const;
  int64_t countUsedBytes(int64_t rowBytes) const;
  void addPadding(int64_t rowBytes, int64_t pitchBytes, bool isPitch);

  const SharedRegion &region;
  const ArrayLimits &limits;
  Recounter &recounter;
  const BankModel &banks;
  /// The search counts in `unit` bytes, which divides every access. A layout
  /// moves whole runs of `step` bytes.
  int64_t unit, step;
};

} // namespace

/// The proposals that are kept of each search.
static constexpr size_t kKeptProposals = 3;

SearchProblem Proposer::getProblem(const RegionCount &count,
                                   int64_t bytes) const {
  return {{llvm::divideCeilSigned(bytes, unit)},
          unit,
          (step & -step) / unit,
          count.patterns,
          banks};
}

/// The end of the last column that is in use, in rows of `rowBytes`. What takes
/// more than half of a row is not taken for padding.
int64_t Proposer::countUsedBytes(int64_t rowBytes) const {
  int64_t used = limits.isComplete ? rowBytes / 2 : rowBytes;
  for (OpOperand *use : region.uses)
    for (const TracedRequest &request : recounter.getTrace(use).requests)
      for (unsigned lane : getLanes(request.logical.mask))
        used = std::max(used, (request.logical.offsets[lane] - region.begin) %
                                      rowBytes +
                                  request.logical.bytes);
  return used;
}

void Proposer::addPadding(int64_t rowBytes, int64_t pitchBytes, bool isPitch) {
  int64_t size = limits.elementBytes;
  ArrayLayout layout{size, rowBytes / size, (pitchBytes - rowBytes) / size};
  layout.isPitch = isPitch;
  if (layout.extra && rowBytes % step == 0 && pitchBytes % step == 0 &&
      llvm::none_of(layouts, [&](const ArrayLayout &known) {
        return known.row == layout.row && known.extra == layout.extra;
      }))
    layouts.push_back(layout);
}

/// The alignment of a pitch decides what merges, so each alignment is searched
/// on the requests that it would give.
void Proposer::addPitches(int64_t rowBytes) {
  int64_t size = limits.elementBytes, bytes = region.end - region.begin;
  if (rowBytes % step || rowBytes >= bytes)
    return;
  // The search has no gaps of whole elements of 12 bytes, say.
  if (!isAccessWidth(size)) {
    for (int64_t steps : {1, 2, 3, 4})
      addPadding(rowBytes, rowBytes + steps * step, /*isPitch=*/true);
    return;
  }
  SetVector<int64_t> starts;
  for (int64_t least : {rowBytes, countUsedBytes(rowBytes)})
    for (int64_t alignment = step; alignment <= kMaxAccessBytes; alignment *= 2)
      starts.insert(static_cast<int64_t>(llvm::alignTo(least, alignment)));
  for (int64_t start : starts) {
    addPadding(rowBytes, start, /*isPitch=*/true);
    ArrayLayout probe{size, rowBytes / size, (start - rowBytes) / size};
    probe.isPitch = true;
    SearchSpace space;
    space.hasSwizzles = false;
    space.maxGaps = 1;
    space.intervals = {start / unit};
    for (const Layout &found : searchArray(
             getProblem(recounter.count(region, probe),
                        bytes + probe.getExtraBytes(bytes)),
             space, kKeptProposals, [](const Layout &) { return true; }))
      addPadding(rowBytes, start + found.getGaps().front().padding * unit,
                 /*isPitch=*/true);
  }
}

void Proposer::addFormulas(const RegionCount &present) {
  int64_t size = limits.elementBytes, bytes = region.end - region.begin;
  SearchProblem problem = getProblem(present, bytes);
  // An XOR that would leave the region needs no more than a gap does.
  for (const Layout &found :
       searchArray(problem, {}, kKeptProposals, [](const Layout &layout) {
         return layout.getXorMap() && !layout.getExtraElements();
       })) {
    SmallVector<int64_t> bases;
    for (int64_t index = 1; index * size < bytes; index *= 2)
      bases.push_back(found.apply(index * size / unit) * unit / size);
    auto map = llvm::expectedToOptional(XorMap::get(bases));
    if (auto layout =
            map ? llvm::expectedToOptional(Layout::get({bytes / size}, *map))
                : std::nullopt)
      layouts.push_back({size, 0, 0, layout});
  }
  SearchSpace space;
  space.hasSwizzles = false;
  space.maxGaps = 1;
  for (const Layout &found :
       searchArray(problem, space, kKeptProposals, [](const Layout &layout) {
         return llvm::isPowerOf2_64(layout.getGaps().front().interval);
       })) {
    Gap gap = found.getGaps().front();
    addPadding(gap.interval * unit, (gap.interval + gap.padding) * unit,
               /*isPitch=*/false);
  }
}

std::vector<ArrayLayout> proposeArrayLayouts(const SharedRegion &region,
                                             const ArrayLimits &limits,
                                             const RegionCount &present,
                                             Recounter &recounter,
                                             const BankModel &banks) {
  Proposer proposer(region, limits, recounter, banks);
  // wmma computes the addresses of its rows itself, from one pitch.
  if (!limits.matrixPitches.empty()) {
    if (limits.matrixPitches.size() == 1 && limits.matrixPitches[0])
      proposer.addPitches(limits.matrixPitches[0]);
    return proposer.layouts;
  }
  if (limits.declaredRow) {
    proposer.addPitches(limits.declaredRow * limits.elementBytes);
  } else {
    constexpr size_t kMaxRows = 3;
    constexpr int64_t kShortestRow = 32;
    size_t rows = 0;
    for (int64_t stride : recounter.listStrides(region))
      if (stride >= kShortestRow && recounter.isRowLength(region, stride) &&
          ++rows <= kMaxRows)
        proposer.addPitches(stride);
  }
  if (isAccessWidth(limits.elementBytes))
    proposer.addFormulas(present);
  return proposer.layouts;
}

} // namespace mlir::swz

//===- Recount.cpp - A kernel with one array in another layout ------------===//

#include "AutoLayout/Arrays/Recount.h"

#include "Layout/Lanes.h"
#include "Notation/CExpression.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

#include <cmath>
#include <numeric>

namespace mlir::swz {

std::string ArrayLayout::getFormula() const {
  if (swizzle)
    return getCExpression(*swizzle);
  int64_t factor = std::abs(extra);
  return llvm::formatv("i {0} i / {1}{2}", extra < 0 ? '-' : '+', row,
                       factor > 1 ? " * " + std::to_string(factor) : "");
}

int64_t ArrayLayout::moveByte(int64_t offset) const {
  int64_t index = llvm::divideFloorSigned(offset, elementBytes), moved = index;
  if (row)
    moved += llvm::divideFloorSigned(index, row) * extra;
  else if (held && static_cast<size_t>(index) < held->size() && swizzle)
    moved = swizzle->apply((*held)[index]);
  else if (!held && swizzle)
    moved = swizzle->apply(index);
  return offset + (moved - index) * elementBytes;
}

int64_t ArrayLayout::getExtraBytes(int64_t bytes) const {
  return row ? llvm::divideCeilSigned(bytes, row * elementBytes) * extra *
                   elementBytes
             : 0;
}

Recounter::Recounter(TracedModule &traced, const TracedKernel &kernel,
                     const ConflictOptions &options)
    : traced(traced), kernel(kernel),
      unmerged(traced.getPlanner(), traced.getModels().getBackEnd()),
      trace(&kernel.trace),
      sums(traced.getPlanner().getBits(), IndexSums::Strength::Linear) {
  bool hasMerges = false;
  for (Site site : llvm::make_first_range(kernel.trace.accesses))
    if (auto *use = dyn_cast<OpOperand *>(site)) {
      const SiteModel &model = traced.getModels().get(*use);
      hasMerges |= model.absorbedBy != nullptr;
      for (const Instruction &instruction : model.instructions)
        widths[use->getOwner()->getLoc()] |= instruction.bytes;
    }
  if (!hasMerges)
    return;
  // A kernel that is too large to trace again gets no requests, and so no gain.
  trace = &ownTrace.emplace(
      llvm::expectedToOptional(traceKernel(kernel.launch, options.arguments,
                                           unmerged, traced.getBankModel()))
          .value_or(KernelTrace()));
  for (Site site : llvm::make_first_range(kernel.trace.accesses))
    ownTrace->accesses[site];
}

/// `pointer` without the constants that are added to it last.
static Value getVariablePart(Value pointer) {
  while (Operation *op = pointer.getDefiningOp()) {
    if (!isa<LLVM::IntToPtrOp>(op) &&
        !(isa<arith::AddIOp>(op) &&
          matchPattern(op->getOperand(1), m_Constant())))
      break;
    pointer = op->getOperand(0);
  }
  return pointer;
}

static void addStrides(const BitSum &sum, SmallVectorImpl<int64_t> &strides) {
  for (auto [index, term] : llvm::enumerate(sum.terms))
    if (!index || sum.terms[index - 1].atom != term.atom)
      strides.push_back(std::abs(term.weight));
}

/// Adds to `family` what its first access shows of the common part.
void Recounter::describeFamily(Family &family, OpOperand *use) {
  auto getSum = [&](Value value) {
    return truncate(sums.get(value), kSharedAddressBits);
  };
  BitSum address = getSum(use->get());
  addStrides(address, family.strides);
  Value part = getVariablePart(use->get());
  family.isCarried = isa<BlockArgument>(part);
  if (!family.isCarried)
    return;
  for (OpOperand *source :
       traced.getPlanner().getBuffers().getFlow().getSources(part)) {
    BitSum next = getSum(source->get());
    if (next.terms != address.terms)
      addStrides(next, family.strides);
    else if (next.constant)
      family.strides.push_back(std::abs(next.constant));
  }
}

ArrayRef<Recounter::Family> Recounter::getFamilies(const SharedRegion &region) {
  auto [entry, isNew] = families.try_emplace(&region);
  std::vector<Family> &own = entry->second;
  if (!isNew)
    return own;
  std::vector<std::set<int64_t>> bases;
  for (OpOperand *use : region.uses) {
    BitSum address = truncate(sums.get(use->get()), kSharedAddressBits);
    unsigned number = familyNumbers.get(nullptr, address);
    own.resize(familyNumbers.size());
    bases.resize(familyNumbers.size());
    Family &family = own[number];
    family.number = number;
    family.members.emplace_back(use, address.constant);
    family.runs = std::max(family.runs,
                           kernel.trace.blockRuns.lookup(
                               getVariablePart(use->get()).getParentBlock()));
    if (family.members.size() == 1)
      describeFamily(family, use);
    for (const TracedRequest &each : getTrace(use).requests) {
      const WarpRequest &request = each.logical;
      for (unsigned lane : getLanes(request.mask)) {
        int64_t offset = request.offsets[lane];
        bases[number].insert(offset - region.begin - address.constant);
        family.laneStride =
            std::gcd(family.laneStride,
                     offset - request.offsets[llvm::countr_zero(request.mask)]);
      }
    }
  }
  constexpr size_t kMaxBases = 256;
  for (auto [family, all] : llvm::zip(own, bases)) {
    // An odd step meets every residue of a power of two.
    size_t step = all.size() / kMaxBases | 1;
    for (auto [index, base] : llvm::enumerate(all))
      if (index % step == 0)
        family.bases.push_back(base);
  }
  llvm::erase_if(own,
                 [](const Family &family) { return family.bases.empty(); });
  return own;
}

bool Recounter::Family::followsRows(int64_t rowBytes) const {
  int64_t constant = members.front().second;
  return laneStride % rowBytes == 0 ||
         llvm::any_of(strides,
                      [&](int64_t stride) { return stride % rowBytes == 0; }) ||
         (bases.front() + constant) / rowBytes ==
             (bases.back() + constant) / rowBytes;
}

SetVector<int64_t> Recounter::listStrides(const SharedRegion &region) {
  SetVector<int64_t> strides;
  for (const Family &family : getFamilies(region)) {
    strides.insert_range(family.strides);
    strides.insert(family.laneStride);
  }
  // An unrolled loop over rows steps by constants.
  for (const Family &family : getFamilies(region))
    if (family.members.size() > 1)
      strides.insert(
          std::abs(family.members[1].second - family.members[0].second));
  return strides;
}

bool Recounter::isRowLength(const SharedRegion &region, int64_t rowBytes) {
  return llvm::all_of(getFamilies(region), [&](const Family &family) {
    return family.followsRows(rowBytes);
  });
}

/// Gives the members of `family` in `models` the addresses that `ptxas` will
/// know under `layout`. Two members stay a constant apart if they are for every
/// base. The alignment that the bases really have is taken to be known, unless
/// `ptxas` misses some of it now.
void Recounter::moveFamily(const Family &family, const SharedRegion &region,
                           const ArrayLayout &layout, SiteModels &models,
                           unsigned &nextFamily) {
  auto getAlignment = [](ArrayRef<int64_t> offsets) {
    uint64_t steps = kMaxAccessBytes;
    for (int64_t offset : offsets)
      steps |= offset - offsets.front();
    return int64_t{1} << llvm::countr_zero(steps);
  };
  int64_t actual = getAlignment(family.bases), longest = kMaxAccessBytes;
  // Through a formula, accesses merge only as the vectors that the author
  // writes, and those lie in the layout's chunks.
  if (layout.swizzle && !layout.held)
    longest = layout.swizzle->getChunk() * layout.elementBytes;
  else if (layout.row && !layout.isPitch)
    longest = static_cast<int64_t>(llvm::MinAlign(layout.row, layout.extra)) *
              layout.elementBytes;
  // Of a pointer that a loop carries, only that register's alignment is known.
  // The compiler often points it into the middle of the run.
  if (family.isCarried && layout.isPitch)
    longest = static_cast<int64_t>(llvm::MinAlign(
        longest, region.getAddress() + layout.moveByte(family.bases.front())));
  std::map<std::vector<int64_t>, unsigned> numbers;
  for (auto [use, constant] : family.members) {
    const std::optional<KnownAddress> &known =
        traced.getModels().get(*use).address;
    if (!known)
      continue;
    std::vector<int64_t> steps;
    steps.reserve(family.bases.size());
    int64_t first = layout.moveByte(family.bases.front() + constant);
    for (int64_t base : family.bases)
      steps.push_back(layout.moveByte(base + constant) - first);
    int64_t alignment = std::min(getAlignment(steps), longest);
    if (known->alignment < actual || !layout.isPitch)
      alignment = std::min(alignment, known->alignment);
    if (!layout.isPitch && !layout.isIdentity() && hasMixedWidths(use))
      alignment = std::min(alignment, getModel(use).instructions.front().bytes);
    auto [entry, isNew] = numbers.try_emplace(std::move(steps), nextFamily);
    nextFamily += isNew;
    models.get(*use).address = {entry->second, region.getAddress() + first,
                                alignment, /*origin=*/0};
  }
}

Recounter::NewIndex Recounter::getNewIndex(const SharedRegion &region,
                                           const ArrayLayout &layout,
                                           const Family &family,
                                           int64_t constant) {
  return {layout.getFormula(), family.number,
          constant - region.array.address - region.begin};
}

void Recounter::adopt(const SharedRegion &region, const ArrayLayout &layout) {
  for (const Family &family : getFamilies(region))
    for (int64_t constant : llvm::make_second_range(family.members))
      adopted.insert(getNewIndex(region, layout, family, constant));
}

bool Recounter::haveSameIndices(const SharedRegion &a, const SharedRegion &b) {
  auto getIndices = [&](const SharedRegion &region) {
    std::set<NewIndex> indices;
    for (const Family &family : getFamilies(region))
      for (int64_t constant : llvm::make_second_range(family.members))
        indices.insert(getNewIndex(region, {}, family, constant));
    return indices;
  };
  return getIndices(a) == getIndices(b);
}

/// A pitch costs nothing where the address has a row number. A formula is
/// computed for each address, where the rest of that address is. If that is
/// before a loop, each result takes a register, so only a few stay there.
Work Recounter::countAddressWork(const SharedRegion &region,
                                 const ArrayLayout &layout,
                                 SiteModels &models) {
  constexpr double kMaxHoisted = 8, kGapLength = 3;
  Work work;
  if (layout.held || layout.isIdentity())
    return work;
  double length = kGapLength;
  if (const std::optional<XorMap> &map =
          layout.swizzle ? layout.swizzle->getXorMap() : std::nullopt)
    length = 1 + 2 * static_cast<double>(map->getTerms().size());
  std::set<NewIndex> computed = adopted;
  for (const Family &family : getFamilies(region)) {
    if (layout.isPitch) {
      if (!family.followsRows(layout.row * layout.elementBytes))
        work.instructions += length * family.runs;
      continue;
    }
    for (auto [use, constant] : family.members) {
      if (family.strides.empty() || models.get(*use).absorbedBy ||
          !computed.insert(getNewIndex(region, layout, family, constant))
               .second)
        continue;
      double runs = kernel.trace.blockRuns.lookup(use->getOwner()->getBlock());
      bool isHoisted = runs > family.runs && work.liveWords < kMaxHoisted;
      work.liveWords += isHoisted;
      work.instructions += length * (isHoisted ? family.runs : runs);
    }
  }
  work.integerInstructions = work.instructions;
  return work;
}

RegionCount Recounter::count(const SharedRegion &region,
                             const ArrayLayout &layout) {
  SiteModels models(traced.getPlanner(), unmerged.getBackEnd());
  // Past the numbers of the families that `ptxas` finds for other regions.
  unsigned nextFamily = UINT_MAX / 2;
  for (const Family &family : getFamilies(region))
    moveFamily(family, region, layout, models, nextFamily);
  mergeLikePtxas(kernel.launch.kernel, models);

  RegionCount result{countAddressWork(region, layout, models)};
  int64_t start = region.getAddress();
  double variance = 0;
  for (OpOperand *use : region.uses) {
    const SiteModel &model = models.get(*use);
    const AccessTrace &access = getTrace(use);
    RegionCount::Access &own = result.accesses[use];
    if (model.instructions.empty() || access.requests.empty())
      continue;
    // Requests from another sample stand for what the access adds to the total.
    double share = access.otherSample.empty()
                       ? 1
                       : access.share.wavefronts / access.count().wavefronts;
    const Instruction &merged = model.instructions.front();
    own.bytes = merged.bytes;
    own.kind = model.kind;
    // nvcc makes vectors of scalars only as far as the array is aligned.
    own.isVector = access.requests.front().logical.bytes == own.bytes &&
                   own.bytes > region.array.alignment;
    for (const TracedRequest &request : access.requests) {
      if (!region.holds(request))
        continue;
      WarpRequest moved = request.logical;
      bool isMerged = merged.bytes > moved.bytes && !model.pitch;
      moved.bytes = isMerged ? merged.bytes : moved.bytes;
      WarpRequest physical = moved;
      for (unsigned lane : getLanes(moved.mask)) {
        int64_t &offset = moved.offsets[lane];
        physical.offsets[lane] =
            (start + layout.moveByte(offset - region.begin)) & -moved.bytes;
        offset = std::max<int64_t>(physical.offsets[lane] - start, 0);
        own.lastOffset = std::max(own.lastOffset, offset);
      }
      RequestCost cost = request.getCost(traced.getBankModel(), physical);
      double weight = share * request.weight;
      own.wavefronts += request.weight * cost.wavefronts;
      result.work.wavefronts += weight * cost.wavefronts;
      result.work.requests += weight;
      result.work.instructions += weight;
      if (request.isRandom) {
        result.randomWavefronts += weight * cost.wavefronts;
        variance += weight * weight * cost.ideal;
      }
      if (request.atomicForm == AtomicForm::Counts)
        moved.kind = AccessKind::Store;
      result.patterns.push_back({moved, request.weight, request.isRandom});
    }
  }
  // Under another layout, each group of random lanes takes about one wavefront
  // more or less. The luckiest of a thousand layouts gains about three times
  // the standard deviation of the sum.
  constexpr double kDeviations = 4;
  result.noise = kDeviations * std::sqrt(variance);
  return result;
}

uint64_t Recounter::hashAccesses(const SharedRegion &region,
                                 const ArrayLayout &layout) {
  uint64_t sum = 0;
  for (OpOperand *use : region.uses)
    for (const TracedRequest &each : getTrace(use).requests) {
      const WarpRequest &request = each.logical;
      for (unsigned lane : getLanes(request.mask))
        for (int64_t byte = 0; byte < request.bytes; ++byte)
          sum +=
              std::llround(each.weight) *
              llvm::hash_combine(
                  request.kind, lane,
                  layout.moveByte(request.offsets[lane] - region.begin) + byte);
    }
  return sum;
}

} // namespace mlir::swz

//===- Regions.cpp - Shared arrays, and the parts of a pool ---------------===//

#include "AutoLayout/Arrays/Regions.h"

#include "AutoLayout/Arrays/PoolGroups.h"
#include "Conflicts/Import/Profile.h"
#include "Conflicts/Output/Lines.h"
#include "IR/Diagnostics.h"
#include "Layout/Hardware.h"
#include "Layout/Lanes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <set>

namespace mlir::swz {

SmallVector<OpOperand *> SharedRegion::getUnseenLines() const {
  DenseSet<Location> seen;
  for (OpOperand *use : uses)
    seen.insert(use->getOwner()->getLoc());
  return llvm::filter_to_vector(unseen, [&](OpOperand *use) {
    return !seen.contains(use->getOwner()->getLoc());
  });
}

SmallVector<OpOperand *>
SharedRegion::findUsesIn(ArrayRef<StringRef> names) const {
  return llvm::filter_to_vector(uses, [&](OpOperand *use) {
    return llvm::any_of(
        getCallChain(use->getOwner()->getLoc()), [&](FileLineColLoc frame) {
          return llvm::any_of(names, [&](StringRef name) {
            return frame.getFilename().getValue().contains(name);
          });
        });
  });
}

std::string joinLineNames(ArrayRef<std::string> names) {
  return names.size() == 1 ? "line " + names.back()
                           : "lines " + llvm::join(names.drop_back(), ", ") +
                                 " and " + names.back();
}

std::string describeLines(ArrayRef<OpOperand *> uses) {
  std::set<std::pair<StringRef, unsigned>> lines;
  for (OpOperand *use : uses)
    if (SmallVector<FileLineColLoc> own =
            getFrames(use->getOwner()->getLoc()).own;
        !own.empty() && own.front().getLine())
      lines.insert(
          {own.front().getFilename().getValue(), own.front().getLine()});
  if (lines.empty())
    return "an unknown line";
  bool isOneFile = lines.begin()->first == lines.rbegin()->first;
  SmallVector<std::string> names;
  for (auto [file, line] : lines)
    names.push_back(
        (isOneFile ? "" : llvm::sys::path::filename(file).str() + ":") +
        std::to_string(line));
  return joinLineNames(names);
}

/// The arrays whose addresses `pointer` is computed from, or none if that is
/// not found within `stepsLeft`.
static llvm::SmallSetVector<Operation *, 2>
findPossibleArrays(Value pointer, const SharedArrays &arrays,
                   const BufferAnalysis &buffers, int64_t &stepsLeft) {
  llvm::SmallSetVector<Operation *, 2> found;
  SetVector<Value> inputs;
  inputs.insert(pointer);
  for (size_t next = 0; next < inputs.size(); ++next) {
    if (--stepsLeft < 0)
      return {};
    for (OpOperand *source : buffers.getFlow().getSources(inputs[next]))
      inputs.insert(source->get());
    Operation *op = inputs[next].getDefiningOp();
    if (!op || !isMemoryEffectFree(op))
      continue;
    inputs.insert_range(op->getOperands());
    auto address = dyn_cast<LLVM::AddressOfOp>(op);
    StringAttr symbol = address
                            ? address.getGlobalNameAttr().getAttr()
                            : op->getAttrOfType<StringAttr>(kSpellingAttrName);
    if (const SharedArrays::Array *array =
            symbol ? arrays.find(symbol) : nullptr)
      found.insert(array->global);
  }
  return found;
}

static std::string describeFixedUse(StringRef name) {
  StringRef kind = name.contains("tensor")   ? "TMA"
                   : name.contains("bulk")   ? "a bulk copy"
                   : name.contains("mma")    ? "a tensor core"
                   : name.starts_with("map") ? "another block"
                                             : "code that swz cannot follow";
  return llvm::formatv(
      "{0} also accesses it, through '{1}', and would not "
      "follow a new index{2}",
      kind, name,
      name.contains("tensor") || name.contains("mma")
          ? "; only its own swizzle modes can change the layout"
          : "");
}

namespace {

class RegionFinder {
public:
  RegionFinder(TracedModule &traced, const TracedKernel &kernel)
      : traced(traced), kernel(kernel), arrays(kernel.launch.kernel) {}

  std::vector<SharedRegion>
  run(function_ref<bool(const SharedRegion &)> isStruct);

private:
  void collectUses();
  void findFixedUses();
  OpOperand *getSurvivor(OpOperand *use);
  SmallVector<SharedRegion *> getCandidates(Value pointer);
  void measure(SharedRegion &region) const;
  void split(const SharedRegion &pool, std::vector<SharedRegion> &regions);

  TracedModule &traced;
  const TracedKernel &kernel;
  SharedArrays arrays;
  llvm::MapVector<Operation *, SharedRegion> whole;
  DenseMap<Operation *, OpOperand *> usesByOp;
  /// Bounds the work on a long chain of addresses, which is quadratic. After
  /// that, a pointer is taken to lead into any array.
  int64_t stepsLeft = 2'000'000;
};

} // namespace

/// The access that `use` was merged into, or `use` itself.
OpOperand *RegionFinder::getSurvivor(OpOperand *use) {
  while (OpOperand *next =
             usesByOp.lookup(traced.getModels().get(*use).absorbedBy))
    use = next;
  return use;
}

/// The arrays that `pointer` may lead into.
SmallVector<SharedRegion *> RegionFinder::getCandidates(Value pointer) {
  auto possible = findPossibleArrays(
      pointer, arrays, traced.getPlanner().getBuffers(), stepsLeft);
  SmallVector<SharedRegion *> candidates;
  for (auto &[array, region] : whole)
    if (possible.empty() || possible.contains(array))
      candidates.push_back(&region);
  return candidates;
}

void RegionFinder::collectUses() {
  SmallVector<OpOperand *> all, unseen;
  for (const auto &[site, access] : kernel.trace.accesses)
    if (auto *use = dyn_cast<OpOperand *>(site);
        use && isa<LLVM::LLVMPointerType>(use->get().getType()))
      all.push_back(usesByOp[use->getOwner()] = use);
  for (OpOperand *use : all) {
    llvm::SmallSetVector<Operation *, 2> roots;
    for (const TracedRequest &request :
         kernel.trace.accesses.find(getSurvivor(use))->second.requests)
      if (auto *root = dyn_cast_if_present<Operation *>(request.root))
        roots.insert(root);
    if (roots.empty())
      unseen.push_back(use);
    for (Operation *root : roots) {
      SharedRegion &region = whole[root];
      region.array = *arrays.find(cast<LLVM::GlobalOp>(root).getSymNameAttr());
      region.uses.push_back(use);
      if (roots.size() > 1)
        region.obstacle = llvm::formatv(
            "one access at {0} reaches both it and another array; make them "
            "one array",
            describeLines(use));
    }
  }
  for (OpOperand *use : unseen)
    for (SharedRegion *region : getCandidates(use->get())) {
      const SiteModel &model = traced.getModels().get(*use);
      if (model.kind)
        region->unseen.push_back(use);
      else if (model.reason.certainty == Certainty::Unknown)
        region->obstacle = describeFixedUse(getDisplayName(use->getOwner()));
    }
}

/// Finds the arrays that something other than a counted access depends on.
void RegionFinder::findFixedUses() {
  for (auto &[array, region] : whole)
    if (auto name = array->getAttrOfType<StringAttr>(kFixedByAttrName))
      region.obstacle = describeFixedUse(name);
  if (traced.getModels().getBackEnd() == BackEnd::Ptxas)
    return;
  kernel.launch.kernel->walk([&](Operation *op) {
    StringRef name = op->getName().getStringRef();
    if (!name.starts_with("nvvm.cp.async.bulk.") &&
        !isa<LLVM::PtrToIntOp, LLVM::InlineAsmOp>(op))
      return;
    for (Value operand : op->getOperands())
      if (isa<LLVM::LLVMPointerType>(operand.getType()) &&
          isInSharedSpace(operand.getType()))
        for (SharedRegion *region : getCandidates(operand))
          region->obstacle = describeFixedUse(name);
  });
}

/// Sets the bytes of `region` to those that its accesses touch.
void RegionFinder::measure(SharedRegion &region) const {
  region.begin = region.isPart ? kMaxSharedBytes : 0;
  region.end = region.isPart ? 0 : region.array.bytes;
  int64_t widest = 1;
  for (OpOperand *use : region.uses)
    for (const TracedRequest &request :
         kernel.trace.accesses.find(use)->second.requests)
      for (unsigned lane :
           getLanes(region.holds(request) ? request.logical.mask : 0)) {
        int64_t offset = request.logical.offsets[lane];
        region.begin = std::min(region.begin, offset);
        widest = std::max(widest, request.logical.bytes);
        region.end = std::max(region.end, offset + request.logical.bytes);
      }
  region.begin &= -widest;
  region.end = std::min(region.end, kMaxSharedBytes);
}

void RegionFinder::split(const SharedRegion &pool,
                         std::vector<SharedRegion> &regions) {
  SmallVector<OpOperand *> survivors;
  llvm::copy_if(pool.uses, std::back_inserter(survivors),
                [&](OpOperand *use) { return getSurvivor(use) == use; });
  llvm::MapVector<OpOperand *, unsigned> groups =
      groupPoolAccesses(traced, kernel, pool, survivors);
  llvm::MapVector<unsigned, SharedRegion> parts;
  DenseMap<Location, unsigned> groupsByLocation;
  for (OpOperand *use : pool.uses) {
    unsigned group = groups.lookup(getSurvivor(use));
    groupsByLocation[use->getOwner()->getLoc()] = group;
    SharedRegion &part = parts[group];
    part.uses.push_back(use);
  }
  // An access that the trace lacks may belong to any region, unless it is a
  // copy of one that the trace has.
  bool isKnown = true;
  for (OpOperand *use : pool.unseen) {
    auto found = groupsByLocation.find(use->getOwner()->getLoc());
    isKnown &= found != groupsByLocation.end();
    for (auto &[group, part] : parts)
      if (found == groupsByLocation.end() || found->second == group)
        part.unseen.push_back(use);
  }
  std::vector<SharedRegion> own;
  for (const SharedRegion &part : llvm::make_second_range(parts))
    measure(own.emplace_back(SharedRegion{pool.array, pool.arrayName, 0, 0,
                                          /*isPart=*/true, part.uses,
                                          part.unseen, pool.obstacle}));
  // Where bytes are reused, such an access could tie two of their lives
  // together. One layout for the whole pool is always right.
  bool reusesBytes = llvm::any_of(own, [&](const SharedRegion &a) {
    return llvm::any_of(own, [&](const SharedRegion &b) {
      return &a != &b && a.begin < b.end && b.begin < a.end;
    });
  });
  for (SharedRegion &part : own)
    part.isFollowed =
        !isKnown || llvm::any_of(own, [&](const SharedRegion &other) {
          return other.begin > part.begin && other.end > part.end;
        });
  if (own.size() < 2 || (!isKnown && reusesBytes && pool.obstacle.empty()))
    measure(regions.emplace_back(pool));
  else
    llvm::append_range(regions, own);
}

std::vector<SharedRegion>
RegionFinder::run(function_ref<bool(const SharedRegion &)> isStruct) {
  collectUses();
  findFixedUses();
  std::vector<SharedRegion> regions;
  for (auto &[array, region] : whole) {
    auto spelling = array->getAttrOfType<StringAttr>(kSpellingAttrName);
    region.arrayName =
        spelling ? spelling.getValue() : region.array.global.getSymName();
    region.end = region.array.bytes;
    if (region.isInPool() || isStruct(region))
      split(region, regions);
    else
      regions.push_back(region);
  }
  for (SharedRegion &region : regions)
    if (!region.findUsesIn({"/cub/block/", "/cub/warp/"}).empty())
      region.obstacle = "CUB indexes it; try another algorithm, or an odd "
                        "number of items for each thread";
  llvm::sort(regions, [](const SharedRegion &a, const SharedRegion &b) {
    return std::tie(a.array.address, a.begin, a.end) <
           std::tie(b.array.address, b.begin, b.end);
  });
  return regions;
}

std::vector<SharedRegion>
findRegions(TracedModule &traced, const TracedKernel &kernel,
            function_ref<bool(const SharedRegion &)> isStruct) {
  return RegionFinder(traced, kernel).run(isStruct);
}

} // namespace mlir::swz

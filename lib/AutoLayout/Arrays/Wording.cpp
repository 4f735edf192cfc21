//===- Wording.cpp - The advice for an array, as reported-----------------===//

#include "AutoLayout/Arrays/Wording.h"

#include "Conflicts/Format.h"
#include "Layout/Lanes.h"

namespace mlir::swz {

std::string describeBriefly(const ArrayLayout &layout) {
  if (layout.held && layout.swizzle)
    return spellForGluon(*layout.swizzle, layout.elementBytes);
  return layout.isPitch
             ? "a pitch of " + std::to_string(layout.row + layout.extra)
             : "element i at " + layout.getFormula();
}

/// Whether an instruction of `kind` and `bytes` has to be written as a vector
/// under `layout`.
static bool needsVector(const ArrayLayout &layout,
                        std::optional<AccessKind> kind, int64_t bytes) {
  return !layout.isPitch && !layout.held && bytes > layout.elementBytes &&
         (kind == AccessKind::Load || kind == AccessKind::Store);
}

/// The chosen layout of `advice`, for accesses that take `wavefronts` under it.
static std::pair<std::optional<SuggestedLayout>, std::optional<Padding>>
suggestLayout(const ArrayAdvice &advice, double wavefronts) {
  if (!advice.chosen)
    return {};
  const ArrayLayout &layout = advice.chosen->layout;
  SuggestedLayout suggestion{"", wavefronts, "", layout.getFormula()};
  suggestion.extraBytes =
      layout.getExtraBytes(advice.region.end - advice.region.begin);
  if (!layout.swizzle) {
    suggestion.encoding =
        layout.extra > 0
            ? llvm::formatv("#swz.padded<{0}>",
                            toString(Gap{layout.row, layout.extra}))
                  .str()
            : llvm::formatv("strided<[{0}, 1]>", layout.row + layout.extra);
    return {suggestion, Padding{layout.row, layout.extra, wavefronts}};
  }
  suggestion.encoding = layout.swizzle->str();
  const std::optional<XorMap> &map = layout.swizzle->getXorMap();
  if (std::optional<CuteSwizzle> cute = map ? map->getAsCute() : std::nullopt)
    suggestion.cute = llvm::formatv("Swizzle<{0},{1},{2}>", cute->bits,
                                    cute->base, cute->shift);
  return {suggestion, std::nullopt};
}

/// The region's wavefronts under `option`.
static double countUnder(const ArrayAdvice &advice, const ArrayOption &option) {
  return advice.count.wavefronts * option.count.work.wavefronts /
         advice.present.work.wavefronts;
}

std::string explainNoAdvice(const ArrayAdvice &advice,
                            const ArrayOption *nearest) {
  if (nearest)
    return llvm::formatv("{0} would leave {1} wavefronts, but {2}",
                         describeBriefly(nearest->layout),
                         formatCount(countUnder(advice, *nearest)),
                         nearest->drawback);
  const ArrayLimits &limits = advice.limits;
  if (limits.matrixPitches.size() > 1 || limits.matrixPitches.contains(0))
    return "wmma accesses it with several pitches, or with one that swz does "
           "not know";
  if (advice.present.randomWavefronts > advice.count.ideal / 2)
    return "its addresses depend on data, and on random data no layout saves "
           "more than chance does; a copy of the array for each lane would";
  if (!limits.matrixPitches.empty())
    return "wmma can follow only a pitch, and none saves 5% of its wavefronts";
  std::string text = "no pitch or XOR saves 5% of its wavefronts";
  if (limits.widest > std::max(limits.narrowest, limits.elementBytes))
    text += llvm::formatv(" and keeps its accesses of {0} bytes whole",
                          limits.widest);
  return text + "; change which lane takes which element";
}

/// "float" or "4-byte".
static std::string describeElementType(const ArrayAdvice &advice) {
  return advice.limits.type.empty()
             ? std::to_string(advice.limits.elementBytes) + "-byte"
             : advice.limits.type;
}

/// The declaration whose last extent is the row of `layout`, or null. That of a
/// pool with several regions is not one region's to change.
static const ArrayDeclaration *findDeclaredRows(const ArrayAdvice &advice,
                                                const ArrayLayout &layout) {
  const std::optional<ArrayDeclaration> &declaration = advice.declaration;
  return declaration && layout.isPitch && !advice.region.isPart &&
                 declaration->extents.size() > 1 &&
                 advice.limits.declaredRow == layout.row
             ? &*declaration
             : nullptr;
}

static std::string describeChange(const ArrayAdvice &advice,
                                  const ArrayLayout &layout, StringRef cute) {
  const SharedRegion &region = advice.region;
  if (advice.tile)
    return llvm::formatv("Allocate it at line {0} with the layout gl.{1}.",
                         advice.tile->name->line, describeBriefly(layout));
  std::string type = describeElementType(advice);
  std::string formula = layout.getFormula();
  if (!layout.isPitch)
    return llvm::formatv(
        "In every access, use {0} in place of the flat index i "
        "of its {1} elements{2}.",
        formula, type, cute.empty() ? "" : (", which is CuTe's " + cute).str());
  int64_t pitch = layout.row + layout.extra;
  if (const std::optional<ArrayDeclaration> &declaration = advice.declaration;
      declaration &&
      declaration->elementBytes == layout.row * layout.elementBytes)
    return llvm::formatv("Change the size of its element type from {0} to {1} "
                         "bytes. Its {2} word i moves to {3}.",
                         declaration->elementBytes, pitch * layout.elementBytes,
                         type, formula);
  std::string where = "in its size and in every index";
  if (const ArrayDeclaration *declaration = findDeclaredRows(advice, layout))
    where = llvm::formatv("in its declaration at line {0}",
                          declaration->name->line);
  else if (region.isInPool())
    where = "in every index";
  else if (region.isPart)
    where = "in the struct's member";
  // The accesses show only the bytes of a part's rows, not its type.
  std::string bytes = region.isPart
                          ? llvm::formatv(" ({0} to {1} bytes)",
                                          layout.row * layout.elementBytes,
                                          pitch * layout.elementBytes)
                                .str()
                          : "";
  if (!advice.limits.matrixPitches.empty())
    where += " and in wmma's ldm argument";
  return llvm::formatv("Change the pitch of its rows from {0} to {1} {2} "
                       "elements{3}, {4}. Element i moves to {5}.",
                       layout.row, pitch, type, bytes, where, formula);
}

/// What else has to hold for the change to be right and to give its count.
static void addConditions(const ArrayAdvice &advice, const ArrayOption &chosen,
                          int64_t poolBytes,
                          std::vector<std::string> &sentences) {
  const SharedRegion &region = advice.region;
  const ArrayLayout &layout = chosen.layout;
  if (region.isPart)
    sentences.push_back(llvm::formatv(
        "This is for the accesses at {0}, and i counts from byte {1} of {2}.",
        describeLines(region.uses), region.begin, region.arrayName));
  auto mayLeaveFirstRow = [&](unsigned line) {
    return llvm::any_of(
        llvm::concat<OpOperand *const>(region.uses, region.unseen),
        [&](OpOperand *use) {
          const auto *own = advice.present.accesses.find(use);
          return describeLines(use) == "line " + std::to_string(line) &&
                 (own == advice.present.accesses.end() ||
                  own->second.lastOffset >= layout.row * layout.elementBytes);
        });
  };
  SmallVector<std::string> indirect;
  if (const ArrayDeclaration *declaration = findDeclaredRows(advice, layout))
    for (const SourceToken *use :
         findIndirectUses(*declaration, mayLeaveFirstRow))
      indirect.push_back(std::to_string(use->line));
  indirect.erase(llvm::unique(indirect), indirect.end());
  if (!indirect.empty())
    sentences.push_back(
        llvm::formatv("At {0}, any cast, parameter type or offset that has the "
                      "old pitch needs the new one.",
                      joinLineNames(indirect)));
  SmallVector<OpOperand *> vectors;
  int64_t widest = 0;
  for (OpOperand *use : region.uses)
    if (RegionCount::Access own = chosen.count.accesses.lookup(use);
        !own.isVector && needsVector(layout, own.kind, own.bytes)) {
      vectors.push_back(use);
      widest = std::max(widest, own.bytes);
    }
  if (!vectors.empty())
    sentences.push_back(llvm::formatv(
        "At {0}, move {1} bytes as one vector, at the new index of its first "
        "element: scalar accesses do not merge through the formula.",
        describeLines(vectors), widest));
  if (SmallVector<OpOperand *> unseen = region.getUnseenLines();
      !unseen.empty())
    sentences.push_back(llvm::formatv(
        "The change also applies at {0}{1}, which the count leaves out.",
        describeLines(unseen), region.isPart ? ", for these bytes" : ""));
  if (SmallVector<OpOperand *> copies =
          region.findUsesIn({"memcpy_async", "details/async.h"});
      !copies.empty())
    sentences.push_back(llvm::formatv(
        "At {0}, each memcpy_async must stay within an aligned run of {1} "
        "elements.",
        describeLines(copies),
        layout.swizzle ? layout.swizzle->getChunk() : layout.row));

  int64_t bytes = region.end - region.begin;
  int64_t more = layout.getExtraBytes(bytes);
  if (more > 0 && region.isInPool())
    sentences.push_back(llvm::formatv(
        "It grows by {0} bytes{1}. With all advice, allocate {2} bytes in the "
        "launch.",
        more,
        region.isFollowed ? llvm::formatv(", so move what follows it by {0}",
                                          advice.getDisplacement())
                                .str()
                          : "",
        poolBytes));
  else if (more > 0 && !layout.isPitch)
    sentences.push_back(llvm::formatv("Declare it with {0} elements.",
                                      (bytes + more) / layout.elementBytes));
  const std::optional<XorMap> &map =
      layout.swizzle ? layout.swizzle->getXorMap() : std::nullopt;
  if (!map || (!region.isInPool() && !region.isPart))
    return;
  uint64_t changed = 0;
  for (XorTerm term : map->getTerms())
    changed |= term.mask;
  sentences.push_back(
      llvm::formatv("The formula permutes runs of {0} elements, so its size "
                    "must stay a multiple of that.",
                    llvm::NextPowerOf2(changed)));
}

/// `poolBytes` is the dynamic shared memory that all advice together needs.
static BufferReport describeRegion(const ArrayAdvice &advice,
                                   int64_t poolBytes) {
  const SharedRegion &region = advice.region;
  LLVM::GlobalOp array = region.array.global;
  BufferReport report{region.arrayName.str(), array.getLoc(), advice.count};
  report.reason = advice.reason;
  if (region.isPart) {
    report.name +=
        llvm::formatv("[bytes {0}-{1}]", region.begin, region.end - 1);
    report.region = {region.begin, region.end};
  }
  const SourceToken *name =
      advice.declaration ? advice.declaration->name : nullptr;
  if (advice.tile) {
    name = advice.tile->name;
    report.name = name->text;
  }
  if (name)
    report.location = FileLineColLoc::get(array.getContext(), name->file->path,
                                          name->line, name->column);
  if (!advice.chosen)
    return report;
  const ArrayOption &chosen = *advice.chosen;
  std::tie(report.suggestion, report.padding) =
      suggestLayout(advice, countUnder(advice, chosen));
  report.elementBytes = chosen.layout.elementBytes;
  report.advice = {describeChange(
      advice, chosen.layout, report.suggestion ? report.suggestion->cute : "")};
  if (advice.tile)
    report.advice.emplace_back("The count holds if Triton picks the same "
                               "instructions for that layout.");
  else
    addConditions(advice, chosen, poolBytes, report.advice);
  return report;
}

std::vector<BufferReport> ArrayAdviser::reportRegions() {
  std::vector<BufferReport> reports;
  for (const ArrayAdvice &advice : all) {
    BufferReport &report =
        reports.emplace_back(describeRegion(advice, countPoolBytes()));
    const SharedRegion &region = advice.region;
    // The same bytes can have several lives.
    if (llvm::any_of(llvm::drop_end(reports), [&](const BufferReport &other) {
          return other.name == report.name;
        }))
      report.name += " from " + describeLines(region.uses.front());
    if (!options.hashesAccesses)
      continue;
    report.hashes = {
        getRecounter().hashAccesses(region, {}),
        getRecounter().hashAccesses(
            region, advice.chosen ? advice.chosen->layout : ArrayLayout()),
        region.getUnseenLines().empty()};
  }
  return reports;
}

void ArrayAdviser::annotate(AccessReport &access, size_t index,
                            ArrayRef<OpOperand *> uses,
                            const TracedRequest *worst) const {
  const ArrayAdvice &advice = all[index];
  const SharedRegion &region = advice.region;
  auto move = [&](const ArrayLayout &layout, int64_t bytes) {
    WarpRequest request = worst->logical;
    request.bytes = bytes;
    for (unsigned lane : getLanes(request.mask))
      request.offsets[lane] =
          (region.getAddress() +
           layout.moveByte(request.offsets[lane] - region.begin)) &
          -bytes;
    return request;
  };
  if (worst)
    access.request = move({}, worst->logical.bytes);
  if (!advice.chosen)
    return;
  double before = 0, after = 0;
  int64_t bytes = 0;
  for (OpOperand *use : uses) {
    RegionCount::Access own = advice.chosen->count.accesses.lookup(use);
    before += advice.present.accesses.lookup(use).wavefronts;
    after += own.wavefronts;
    bytes = std::max(bytes, own.bytes);
  }
  access.advised =
      before > 0 ? access.count.wavefronts * after / before : after;
  if (worst && bytes)
    access.advisedRequest = move(advice.chosen->layout, bytes);
  access.array = region.arrayName;
  access.elementBytes = advice.chosen->layout.elementBytes;
  std::tie(access.suggestion, access.padding) =
      suggestLayout(advice, *access.advised);
  if (access.suggestion &&
      needsVector(advice.chosen->layout, access.kind, bytes))
    access.suggestion->vectorBytes = bytes;
}

} // namespace mlir::swz

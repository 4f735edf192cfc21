//===- Triton.cpp - Advice for Triton and Gluon kernels -------------------===//

#include "AutoLayout/Arrays/Triton.h"

#include "IR/Diagnostics.h"
#include "Layout/Hardware.h"
#include "Layout/Requests.h"
#include "swz/Notation/Notation.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::swz {

bool isTritonPool(const SharedRegion &region) {
  return region.isInPool() && region.arrayName == "global_smem" &&
         llvm::none_of(getCallChain(region.uses.front()->getOwner()->getLoc()),
                       [](FileLineColLoc frame) {
                         return frame.getFilename().getValue().contains(".cu");
                       });
}

/// The tokens of each source line that leads to an access of `region`.
static SmallVector<SourceTokens> getAccessLines(SourceTexts &sources,
                                                const SharedRegion &region) {
  SetVector<std::pair<StringRef, unsigned>> seen;
  for (OpOperand *use : region.uses)
    for (FileLineColLoc frame : getCallChain(use->getOwner()->getLoc()))
      seen.insert({frame.getFilename().getValue(), frame.getLine()});
  SmallVector<SourceTokens> lines;
  for (std::pair<StringRef, unsigned> line : seen)
    if (const TokenizedFile *file = sources.read(line.first))
      lines.push_back(
          file->getTokens()
              .drop_while([&](auto &token) { return token.line < line.second; })
              .take_while(
                  [&](auto &token) { return token.line == line.second; }));
  return lines;
}

static bool mentions(ArrayRef<SourceTokens> lines, ArrayRef<StringRef> names) {
  return llvm::any_of(lines, [&](SourceTokens line) {
    return llvm::any_of(line, [&](const SourceToken &token) {
      return llvm::is_contained(names, token.text);
    });
  });
}

std::string explainTritonRegion(SourceTexts &sources,
                                const SharedRegion &region,
                                Recounter &recounter) {
  SmallVector<SourceTokens> lines = getAccessLines(sources, region);
  SmallVector<OpOperand *> stores, loads;
  bool isCopied = false;
  for (OpOperand *use : region.uses) {
    std::optional<AccessKind> kind = recounter.getModel(use).kind;
    isCopied |= kind == AccessKind::AsyncCopy;
    bool isLoad = kind == AccessKind::Load || kind == AccessKind::LdMatrix;
    (isLoad ? loads : stores).push_back(use);
  }
  StringRef held =
      "a tensor that changes from one layout of registers to another";
  StringRef remedy = "try another num_warps or block shape, or make the "
                     "tensors around it contiguous in the same dimension";
  if (isCopied) {
    held = "a tile that is loaded ahead of its use";
    remedy = "try another block shape, or num_stages=1";
  } else if (mentions(lines, {"dot", "dot_scaled"})) {
    held = "an operand of a product";
    remedy = "try another block shape or num_warps, or an operand that is "
             "contiguous in its other dimension";
  } else if (!region.findUsesIn({"language/standard.py"}).empty() ||
             mentions(lines, {"reduce", "associative_scan"})) {
    held = "the partial results that warps exchange in a reduction or a scan";
    remedy = "try fewer warps or another block shape, or reduce once after the "
             "loop, or along the contiguous dimension";
  } else if (lines.empty()) {
    held = "an operand of a product, or a tensor that changes its layout of "
           "registers";
  }
  SmallVector<std::string> where;
  if (!stores.empty())
    where.push_back("written at " + describeLines(stores));
  if (!loads.empty())
    where.push_back("read at " + describeLines(loads));
  return llvm::formatv("it holds {0}, {1}. Triton chooses its layout; {2}. In "
                       "Gluon, a tile from allocate_shared_memory has the "
                       "layout that you give it",
                       held, llvm::join(where, " and "), remedy);
}

/// The argument of `call` at `position`, or the one with the name `keyword`.
static SourceTokens getCallArgument(ArrayRef<SourceTokens> call,
                                    size_t position, StringRef keyword) {
  auto hasKeyword = [](SourceTokens argument) {
    return argument.size() > 2 && argument[1] == "=";
  };
  for (SourceTokens argument : call)
    if (hasKeyword(argument) && argument[0] == keyword)
      return argument.drop_front(2);
  return position < call.size() && !hasKeyword(call[position]) ? call[position]
                                                               : SourceTokens();
}

/// `tokens`, or what they stand for if they are one name.
static SourceTokens resolveName(const SourceTexts &sources,
                                SourceTokens tokens) {
  auto found =
      tokens.size() == 1 ? sources.findDefinition(tokens[0]) : std::nullopt;
  return found ? found->value : tokens;
}

/// The text of `tokens`, with the value of each constant in place of its name.
static std::string substituteConstants(const SourceTexts &sources,
                                       SourceTokens tokens) {
  std::string text;
  for (const SourceToken &token : tokens) {
    std::optional<int64_t> value =
        (&token)[1] == "=" ? std::nullopt : sources.evaluate(token);
    text += value ? std::to_string(*value) : token.text.str();
  }
  return text;
}

static void readGluonLayout(const SourceTexts &sources,
                            ArrayRef<SourceTokens> call, int64_t bytes,
                            GluonTile &tile) {
  SourceTokens type =
      resolveName(sources, getCallArgument(call, 0, "element_ty"));
  SourceTokens list = resolveName(sources, getCallArgument(call, 1, "shape"));
  SourceTokens layout =
      resolveName(sources, getCallArgument(call, 2, "layout"));
  tile.isForHardware = getSourceText(layout).contains("NVMMA");
  if (type.empty() || list.size() < 3)
    return;
  SmallVector<int64_t> shape;
  for (SourceTokens extent : splitTokens(list.drop_front().drop_back(), ","))
    if (!extent.empty())
      shape.push_back(sources.evaluate(extent).value_or(0));
  // The type follows from the tile's bytes if it is not named, as in `x.dtype`.
  int64_t elements = 1, bits = 0;
  for (int64_t size : shape)
    elements *=
        size > 0 && size <= bytes / std::max<int64_t>(elements, 1) ? size : 0;
  auto rounded = static_cast<int64_t>(llvm::PowerOf2Ceil(bytes));
  if (!elements)
    return;
  if (type.back()
          .text.drop_while(llvm::isAlpha)
          .take_while(llvm::isDigit)
          .getAsInteger(10, bits))
    bits = rounded / elements * CHAR_BIT;
  tile.elementBytes = bits / CHAR_BIT;
  if (isAccessWidth(tile.elementBytes) &&
      llvm::is_contained({bytes, rounded}, elements * tile.elementBytes))
    tile.layout = llvm::expectedToOptional(
        parseLayout(substituteConstants(sources, layout), shape, bits));
}

std::optional<GluonTile> findGluonTile(SourceTexts &sources,
                                       const SharedRegion &region) {
  SmallVector<SourceTokens> lines = getAccessLines(sources, region);
  for (SourceTokens line : lines) {
    if (line.empty())
      continue;
    for (const SourceToken &token : llvm::reverse(
             SourceTokens(line[0].file->getTokens().begin(), line.end()))) {
      if (token != "allocate_shared_memory" || (&token)[1] != "(")
        continue;
      GluonTile tile{&token};
      while (!tile.name->startsLine)
        --tile.name;
      if (!mentions(line, tile.name->text))
        continue;
      readGluonLayout(sources, splitTokens(getEnclosed((&token)[1]), ","),
                      region.end - region.begin, tile);
      return tile;
    }
  }
  return std::nullopt;
}

std::string spellForGluon(const Layout &layout, int64_t elementBytes) {
  for (const Spelling &spelling :
       llvm::expectedToOptional(spellLayout(layout, elementBytes * CHAR_BIT))
           .value_or(std::vector<Spelling>()))
    if (spelling.notation == "gluon")
      return spelling.text.value_or("");
  return "";
}

std::vector<ArrayLayout> proposeGluonLayouts(const GluonTile &tile,
                                             const ArrayLimits &limits,
                                             const RegionCount &present,
                                             const BankModel &banks) {
  if (!tile.layout || tile.layout->getExtraElements())
    return {};
  int64_t size = tile.elementBytes;
  int64_t elements = llvm::product_of(tile.layout->getShape());
  auto held = std::make_shared<std::vector<int64_t>>(elements);
  for (int64_t offset : llvm::seq(elements))
    (*held)[tile.layout->apply(offset)] = offset;
  SearchProblem problem{llvm::to_vector<4>(tile.layout->getShape()), size,
                        std::max<int64_t>(limits.widest / size, 1),
                        present.patterns, banks};
  for (Pattern &pattern : problem.patterns)
    pattern.request =
        getPhysicalRequest(pattern.request, size, [&](int64_t offset) {
          return (*held)[offset % elements];
        });
  SearchSpace space{Storage::get(*tile.layout), /*changesFastest=*/false};
  constexpr size_t kKept = 4;
  std::vector<ArrayLayout> layouts;
  for (const Layout &found :
       searchArray(problem, space, kKept, [&](const Layout &layout) {
         return !layout.getExtraElements() &&
                !spellForGluon(layout, size).empty();
       }))
    layouts.push_back({size, 0, 0, found, held});
  return layouts;
}

} // namespace mlir::swz

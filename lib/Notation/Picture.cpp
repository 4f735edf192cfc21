//===- Picture.cpp - Layouts as grids -------------------------------------===//

#include "swz/Notation/Picture.h"

#include "Layout/Json.h"
#include "Layout/Lanes.h"
#include "Layout/Requests.h"
#include "Notation/Page/Page.h"
#include "Notation/RequestJson.h"
#include "Notation/TileLimits.h"
#include "swz/Notation/Notation.h"
#include "swz/Notation/Requests.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace mlir::swz {
namespace {

struct Picture : PictureOptions {
  const Layout &layout;
  int64_t elementBits, elements;
  /// What the marked access costs.
  RequestCost cost;

  /// These convert an offset from bytes to elements, and back. Both round down.
  int64_t toElements(int64_t offset) const {
    return offset * CHAR_BIT / elementBits;
  }
  int64_t toBytes(int64_t offset) const {
    return offset * elementBits / CHAR_BIT;
  }

  void printText(raw_ostream &os) const;
  void printSvg(raw_ostream &os) const;
};

struct Cell {
  /// Empty for a cell of padding.
  std::optional<int64_t> label;
  unsigned bank = 0;
  bool accessed = false;

  std::string str() const { return label ? utostr(*label) : "."; }
};

struct Grid {
  StringRef caption;
  std::vector<Cell> cells;
  int64_t columns;

  unsigned getDigits() const {
    int64_t largest = 0;
    for (const Cell &cell : cells)
      largest = std::max(largest, cell.label.value_or(0));
    return utostr(largest).size();
  }
};

} // namespace

static std::array<Grid, 2> buildGrids(const Picture &picture) {
  ArrayRef<int64_t> shape = picture.layout.getShape();
  // A rank-1 buffer wraps after one row of banks.
  int64_t columns =
      shape.size() > 1
          ? shape.back()
          : std::max<int64_t>(
                picture.toElements(picture.model.banks * kBankBytes), 1);
  // A row's gaps are drawn at its end.
  int64_t width = columns;
  for (Gap gap : picture.layout.getGaps())
    width += columns % gap.interval ? 0 : columns / gap.interval * gap.padding;
  int64_t allocated = picture.elements + picture.layout.getExtraElements();
  Grid memory{"Elements: the row-major number of what each physical offset "
              "holds",
              std::vector<Cell>(allocated),
              std::min(width, std::max(allocated, columns))};
  Grid banks{"Banks: the bank of each element, at its logical position",
             std::vector<Cell>(picture.elements), columns};

  if (const std::optional<WarpRequest> &access = picture.access)
    for (unsigned lane : getLanes(access->mask))
      for (int64_t bit = 0; bit < access->bytes * CHAR_BIT; ++bit)
        banks
            .cells[(access->offsets[lane] * CHAR_BIT + bit) /
                   picture.elementBits]
            .accessed = true;
  for (auto [offset, cell] : enumerate(banks.cells)) {
    auto logical = static_cast<int64_t>(offset);
    int64_t physical = picture.layout.apply(logical);
    cell.bank = picture.toBytes(physical) / kBankBytes % picture.model.banks;
    cell.label = cell.bank;
    memory.cells[physical] = {logical, cell.bank, cell.accessed};
  }
  return {std::move(memory), std::move(banks)};
}

Expected<RequestCost> getAccessCost(const Layout &layout, int64_t elementBits,
                                    const WarpRequest &access,
                                    const BankModel &model) {
  Picture tile{{}, layout, elementBits};
  if (Error error = checkElementBits(elementBits))
    return error;
  if (Error error = checkListable(layout).moveInto(tile.elements))
    return error;
  if (Error error = checkRequest(access, tile.toBytes(tile.elements)))
    return fail("the marked access: {0}", toString(std::move(error)));
  if (int64_t chunk = tile.toBytes(layout.getChunk()); access.bytes > chunk)
    return fail("the layout keeps only {0} {1} together, so a {2}-byte "
                "access would be split",
                chunk ? chunk : layout.getChunk() * elementBits,
                chunk ? "bytes" : "bits", access.bytes);
  // Elements that are narrower than a byte are accessed a byte at a time.
  int64_t unit = std::max<int64_t>(tile.toBytes(1), 1);
  int64_t perUnit = tile.toElements(unit);
  return model.getCost(getPhysicalRequest(access, unit, [&](int64_t offset) {
    return layout.apply(offset * perUnit) / perUnit;
  }));
}

static std::string describeAccess(const Picture &picture) {
  const RequestCost &cost = picture.cost;
  return formatv("Marked access: wavefronts {0}, ideal {1}; {2}",
                 cost.wavefronts, cost.ideal, describeConflict(cost));
}

void Picture::printText(raw_ostream &os) const {
  // Light colours from the terminal's 256-colour palette, in order of hue.
  static constexpr std::array<int, 16> kColours = {217, 216, 222, 228, 192, 156,
                                                   121, 122, 123, 117, 111, 147,
                                                   183, 219, 218, 224};
  bool isColoured = format == PictureFormat::ColouredText;
  for (const Grid &grid : buildGrids(*this)) {
    os << '\n' << grid.caption << '\n';
    unsigned digits = grid.getDigits();
    for (auto [index, cell] : enumerate(grid.cells)) {
      if (isColoured && !cell.label)
        os << "\x1b[0m";
      else if (isColoured)
        os << "\x1b[30;48;5;"
           << kColours[cell.bank * kColours.size() / model.banks] << 'm';
      os << right_justify((cell.accessed ? "*" : "") + cell.str(),
                          digits + (access ? 2 : 1));
      if ((index + 1) % grid.columns == 0 || index + 1 == grid.cells.size())
        os << (isColoured ? "\x1b[0m\n" : "\n");
    }
  }
  if (access)
    os << '\n' << describeAccess(*this) << '\n';
}

static void printSvgText(raw_ostream &os, int64_t x, int64_t y,
                         StringRef text) {
  std::string legal = toUtf8(text);
  for (char &c : legal)
    if (static_cast<unsigned char>(c) < ' ')
      c = ' ';
  os << formatv("<text x='{0}' y='{1}' font-size='13'>", x, y);
  printHTMLEscaped(legal, os);
  os << "</text>\n";
}

void Picture::printSvg(raw_ostream &os) const {
  constexpr int64_t kMargin = 16, kCellHeight = 18, kLine = 22, kCharWidth = 8;
  std::array<Grid, 2> grids = buildGrids(*this);
  int64_t columns = grids[0].columns;
  int64_t cellWidth = 7 * std::max(grids[0].getDigits(), 2U) + 6;
  auto getHeight = [&](const Grid &grid) {
    return divideCeilSigned(static_cast<int64_t>(grid.cells.size()),
                            grid.columns) *
           kCellHeight;
  };
  std::string footer = access ? describeAccess(*this) : "";
  auto longest = static_cast<int64_t>(
      std::max({title.size(), footer.size(), grids[0].caption.size()}));
  int64_t width =
      2 * kMargin + std::max(columns * cellWidth, longest * kCharWidth);
  int64_t height = 2 * kMargin + getHeight(grids[0]) + getHeight(grids[1]) +
                   (access ? 5 : 4) * kLine;

  os << formatv("<svg xmlns='http://www.w3.org/2000/svg' width='{0}' "
                "height='{1}' viewBox='0 0 {0} {1}' font-family='monospace'>\n"
                "<rect width='100%' height='100%' fill='white'/>\n",
                width, height);
  int64_t top = kMargin + kLine / 2;
  printSvgText(os, kMargin, top, title);
  for (const Grid &grid : grids) {
    top += kLine + 4;
    printSvgText(os, kMargin, top, grid.caption);
    top += 8;
    os << "<g font-size='11' text-anchor='middle'>\n";
    for (auto [index, cell] : enumerate(grid.cells)) {
      int64_t x =
          kMargin + static_cast<int64_t>(index) % grid.columns * cellWidth;
      int64_t y =
          top + static_cast<int64_t>(index) / grid.columns * kCellHeight;
      os << formatv(
          "<rect x='{0}' y='{1}' width='{2}' height='{3}' "
          "fill='hsl({4},70%,{5}%)'/>"
          "<text x='{6}' y='{7}'{8}>{9}</text>\n",
          x, y, cellWidth - 1, kCellHeight - 1, cell.bank * 360 / model.banks,
          cell.accessed ? 28
          : cell.label  ? 82
                        : 100,
          x + cellWidth / 2, y + 13,
          cell.accessed ? " fill='white' font-weight='bold'" : "", cell.str());
    }
    os << "</g>\n";
    top += getHeight(grid);
  }
  if (access)
    printSvgText(os, kMargin, top + kLine, footer);
  os << "</svg>\n";
}

static Expected<std::string> makeLayoutPage(const Picture &picture) {
  static constexpr StringLiteral kScript =
#include "layout.js.inc"
      ;
  Expected<std::vector<Spelling>> spellings =
      spellLayout(picture.layout, picture.elementBits);
  if (!spellings)
    return spellings.takeError();
  json::Array notations, offsets;
  for (const auto &[notation, text] : *spellings)
    if (text)
      notations.push_back(json::Array{notation, *text});
  for (int64_t element = 0; element < picture.elements; ++element)
    offsets.push_back(picture.layout.apply(element));
  auto [memory, banks] = buildGrids(picture);
  json::Object data{{"rows", divideCeilSigned(picture.elements, banks.columns)},
                    {"columns", banks.columns},
                    {"pitch", memory.columns},
                    {"elementBits", picture.elementBits},
                    {"chunkBytes", picture.toBytes(picture.layout.getChunk())},
                    {"offsets", std::move(offsets)},
                    {"notations", std::move(notations)}};
  if (const std::optional<WarpRequest> &access = picture.access)
    data["access"] = toJsonObject(*access);
  return makePage(picture.title, picture.model, std::move(data), kScript);
}

Expected<std::string> drawLayout(const Layout &layout, int64_t elementBits,
                                 const PictureOptions &options) {
  Picture picture{options, layout, elementBits};
  if (Error error = options.model.verify())
    return error;
  if (Error error = checkElementBits(elementBits))
    return error;
  if (Error error = checkListable(layout).moveInto(picture.elements))
    return error;
  if (const std::optional<WarpRequest> &access = options.access)
    if (Error error = getAccessCost(layout, elementBits, *access, options.model)
                          .moveInto(picture.cost))
      return error;
  if (options.format == PictureFormat::Html)
    return makeLayoutPage(picture);
  std::string text;
  raw_string_ostream os(text);
  if (options.format == PictureFormat::Svg)
    picture.printSvg(os);
  else
    picture.printText(os);
  return text;
}

} // namespace mlir::swz

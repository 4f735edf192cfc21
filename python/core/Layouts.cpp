//===- Layouts.cpp - Layouts of tiles -------------------------------------===//

#include "Core.h"
#include "swz/Notation/IndexFunction.h"
#include "swz/Notation/Notation.h"
#include "swz/Notation/Picture.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

/// One warp's access: its kind, the bytes for each lane, and each lane's offset
/// in logical bytes, unless the lane is inactive.
using LaneOffsets = std::tuple<std::string, int64_t,
                               std::array<std::optional<int64_t>, kWarpLanes>>;

namespace {

/// A layout that is small enough to spell and to draw.
struct Tile {
  Tile(const std::string &text, const std::optional<Numbers> &shape,
       const std::optional<std::string> &type);

  nb::str draw(bool isSvg, const std::string &title,
               const std::optional<LaneOffsets> &access) const;
  unsigned countWavefronts(const LaneOffsets &access) const;
  Numbers getOffsets() const;

  std::optional<ParsedLayout> parsed;
  std::vector<std::tuple<std::string, std::optional<std::string>>> spellings;
};

} // namespace

Tile::Tile(const std::string &text, const std::optional<Numbers> &shape,
           const std::optional<std::string> &type) {
  runInSession([&](Session &session) -> Error {
    Type element;
    if (type)
      if (Error error = session.parseElementType(*type).moveInto(element))
        return error;
    if (Error error = readLayout(text, shape,
                                 element ? std::optional(getPackedBits(element))
                                         : std::nullopt)
                          .moveInto(parsed))
      return error;
    Expected<std::vector<Spelling>> all =
        spellLayout(parsed->layout, parsed->elementBits);
    if (!all)
      return all.takeError();
    for (const Spelling &spelling : *all)
      spellings.emplace_back(spelling.notation, spelling.text);
    return Error::success();
  });
}

static WarpRequest getRequest(const LaneOffsets &access) {
  const auto &[name, bytes, offsets] = access;
  std::optional<AccessKind> kind = symbolizeAccessKind(name);
  if (!kind)
    throw nb::value_error("the kind of an access is load, store, atomic, "
                          "ldmatrix, stmatrix or cp.async");
  WarpRequest request{*kind, bytes};
  for (auto [lane, offset] : llvm::enumerate(offsets)) {
    request.mask |= static_cast<uint32_t>(offset.has_value()) << lane;
    request.offsets[lane] = offset.value_or(0);
  }
  return request;
}

nb::str Tile::draw(bool isSvg, const std::string &title,
                   const std::optional<LaneOffsets> &access) const {
  PictureOptions options{isSvg ? PictureFormat::Svg : PictureFormat::Text,
                         title};
  if (access)
    options.access = getRequest(*access);
  std::string picture;
  raiseIfFailed(drawLayout(parsed->layout, parsed->elementBits, options)
                    .moveInto(picture));
  return toText(picture);
}

unsigned Tile::countWavefronts(const LaneOffsets &access) const {
  RequestCost cost;
  raiseIfFailed(
      getAccessCost(parsed->layout, parsed->elementBits, getRequest(access))
          .moveInto(cost));
  return cost.wavefronts;
}

Numbers Tile::getOffsets() const {
  Numbers offsets(llvm::product_of(parsed->layout.getShape()));
  for (auto [logical, physical] : llvm::enumerate(offsets))
    physical = parsed->layout.apply(static_cast<int64_t>(logical));
  return offsets;
}

/// The encoding that has exactly these offsets, if one is found.
static std::optional<std::string> findEncoding(const Numbers &shape,
                                               const Numbers &offsets) {
  raiseIfFailed(checkOffsets(shape, offsets));
  std::optional<Layout> layout = findLayoutWithOffsets(shape, offsets);
  return layout ? std::optional(layout->str()) : std::nullopt;
}

static Numbers evaluateFunction(const std::string &text, const Numbers &shape) {
  IndexFunction function;
  raiseIfFailed(IndexFunction::parse(text, shape).moveInto(function));
  return function.offsets;
}

void bindLayouts(nb::module_ &module) {
  module.def("find_encoding", findEncoding)
      .def("evaluate_function", evaluateFunction);
  nb::class_<Tile>(module, "Tile")
      .def(nb::init<const std::string &, const std::optional<Numbers> &,
                    const std::optional<std::string> &>(),
           nb::arg(), nb::arg().none(), nb::arg().none())
      .def_prop_ro(
          "shape",
          [](const Tile &tile) { return tile.parsed->layout.getShape().vec(); })
      .def_prop_ro("element_bits",
                   [](const Tile &tile) { return tile.parsed->elementBits; })
      .def_prop_ro("notes", [](const Tile &tile) { return tile.parsed->notes; })
      .def_prop_ro("attribute",
                   [](const Tile &tile) { return tile.parsed->layout.str(); })
      .def_ro("spellings", &Tile::spellings)
      .def("offsets", &Tile::getOffsets)
      .def("count_wavefronts", &Tile::countWavefronts)
      .def("draw", &Tile::draw, nb::arg(), nb::arg(), nb::arg().none());
}

} // namespace mlir::swz

//===- NotationParser.cpp - Reading other projects' notations -------------===//

#include "Notation/HardwareModes.h"
#include "Notation/Parsers.h"
#include "Notation/Placement.h"
#include "Notation/TileLimits.h"
#include "swz/Notation/IndexFunction.h"

using namespace llvm;

namespace mlir::swz {

static Layout getPlainLayout(Reader &reader) {
  return reader.getLayout(
      SharedParams{1, 1, 1, getRowMajorOrder(reader.getShape().size())});
}

/// The rest of `tma:128B,transposed,rows=8`, whose last two parts are optional.
static Layout parseMode(Reader &reader) {
  int64_t modeBytes =
      reader.accept("none") ? 0 : reader.takeInteger("the mode");
  reader.accept("B");
  ArrayRef<int64_t> shape = reader.getShape();
  SmallVector<int64_t, 4> order = getRowMajorOrder(shape.size());
  if (reader.accept(",transposed")) {
    if (shape.size() < 2)
      reader.refuse("a transposed tile needs two dimensions");
    else
      std::swap(order[0], order[1]);
  }
  TileInMode tile{shape, order, reader.getElementBits(), modeBytes};
  return reader.check(reader.accept(",rows=")
                          ? tile.storeInPanels(reader.takeInteger("the rows"))
                          : tile.storeInPanels());
}

static Layout parseChunk(Reader &reader) {
  int64_t bytes = reader.takeInteger("the chunk");
  reader.accept("B");
  ArrayRef<int64_t> shape = reader.getShape();
  int64_t bits = 0;
  int64_t vec = MulOverflow<int64_t>(bytes, CHAR_BIT, bits)
                    ? 0
                    : bits / reader.getElementBits();
  if (shape.size() < 2 || vec < 1 || !isPowerOf2_64(bytes) ||
      !isPowerOf2_64(shape.back()) || vec > shape.back()) {
    reader.refuse("a chunk XOR needs rows and chunks whose sizes are powers of "
                  "two, with a chunk from one element to one row");
    return {};
  }
  return reader.getLayout(
      SharedParams{vec, 1, shape.back() / vec, getRowMajorOrder(shape.size())});
}

/// The rest of MLIR's `strided<[33, 1]>`.
static Layout parseStrided(Reader &reader) {
  ArrayRef<int64_t> shape = reader.getShape();
  reader.check(checkListable(shape));
  Numbers strides;
  reader.expect("<");
  reader.expect("[");
  do
    strides.push_back(reader.takeInteger("a static stride"));
  while (reader.accept(","));
  reader.expect("]");
  if (reader.accept(",")) {
    reader.expect("offset");
    reader.expect(":");
    if (reader.accept("?") || reader.takeInteger("the offset"))
      reader.refuse("a layout starts at offset 0; leave the offset out");
  }
  reader.expect(">");
  if (strides.size() != shape.size() || !all_of(strides, isUInt<32>))
    reader.refuse("each of the " + Twine(shape.size()) +
                  " dimensions needs a stride from 0 to 2^32 - 1");
  if (reader.getProblem())
    return {};
  SmallVector<Digits> dimensions(shape.size());
  for (auto [digits, extent, stride] : zip(dimensions, shape, strides))
    if (extent > 1)
      digits.push_back({extent, stride});
  SmallVector<Gap> gaps = closeGaps(dimensions);
  return reader.addGaps(reader.check(fitLayout(shape, dimensions, XorMap())),
                        gaps);
}

/// The rest of a memref type. Its memory space makes no difference.
static Layout parseMemRef(Reader &reader, const Aliases &aliases) {
  reader.expect("<");
  Numbers shape = parseShapedType(reader);
  if (reader.getProblem())
    return {};
  reader.stateShape(shape);
  std::optional<Layout> layout;
  while (reader.accept(",")) {
    if (reader.accept("#gpu.address_space"))
      reader.skipBrackets();
    else if (!layout && reader.accept("strided"))
      layout = parseStrided(reader);
    else if (!layout && reader.isAt("#"))
      layout = parseAttribute(reader, aliases);
    else
      reader.takeInteger("an encoding, strides or a memory space");
  }
  reader.expect(">");
  return layout ? *layout : getPlainLayout(reader);
}

/// The encoding that is equivalent to the function `text`.
static Expected<ParsedLayout>
readIndexFunction(StringRef text, std::optional<ArrayRef<int64_t>> shape,
                  int64_t elementBits) {
  if (!shape)
    return fail("a function needs the tile's shape, so give one with --shape");
  Expected<IndexFunction> function = IndexFunction::parse(text, *shape);
  if (!function)
    return function.takeError();
  std::optional<Layout> layout =
      findLayoutWithOffsets(*shape, function->offsets);
  if (!layout)
    return fail("no encoding is equivalent to this function; it can only be "
                "given to a kernel's buffer by name");
  return ParsedLayout{*layout, elementBits, {}};
}

static Layout parseAny(Reader &reader, const Aliases &aliases) {
  if (reader.isAt("#"))
    return parseAttribute(reader, aliases);
  if (isAtGluon(reader))
    return parseGluon(reader);
  if (reader.accept("tma:") || reader.accept("CU_TENSOR_MAP_SWIZZLE_") ||
      reader.accept("SWIZZLE_"))
    return parseMode(reader);
  if (reader.accept("strided"))
    return parseStrided(reader);
  if (reader.accept("memref"))
    return parseMemRef(reader, aliases);
  if (isAtCute(reader))
    return parseCute(reader);
  if (reader.isAt("!"))
    return parseMemDesc(reader, aliases);
  if (reader.accept("chunk:"))
    return parseChunk(reader);
  if (!reader.accept("none"))
    reader.refuse(
        "expected a #swz, Triton or IREE attribute, a memref, a !ttg.memdesc, "
        "a Gluon or CuTe "
        "layout, Swizzle<B,M,S>, strided<[33, 1]>, tma:128B, chunk:16 or none");
  return getPlainLayout(reader);
}

Expected<ParsedLayout> readLayout(StringRef text,
                                  std::optional<ArrayRef<int64_t>> shape,
                                  std::optional<int64_t> elementBits) {
  if (elementBits)
    if (Error error = checkElementBits(*elementBits))
      return error;
  if (IndexFunction::isOne(text))
    return readIndexFunction(text, shape,
                             elementBits.value_or(kBankBytes * CHAR_BIT));
  Reader reader(text, shape, elementBits);
  Aliases aliases(reader);
  StringRef subject = aliases.getSubject();
  return reader.finish(
      reader.readPart(aliases.lookup(subject).value_or(subject),
                      [&] { return parseAny(reader, aliases); }));
}

Expected<Layout> parseLayout(StringRef text, ArrayRef<int64_t> shape,
                             int64_t elementBits) {
  Expected<ParsedLayout> parsed = readLayout(text, shape, elementBits);
  if (!parsed)
    return parsed.takeError();
  if (parsed->layout.getShape() != shape)
    return fail("the layout splits the tile over a cluster, but one block "
                "holds all of it");
  return parsed->layout;
}

} // namespace mlir::swz

//===- NotationParser.cpp - Reading other projects' notations -------------===//

#include "Notation/HardwareModes.h"
#include "Notation/Parsers.h"
#include "Notation/TileLimits.h"

using namespace llvm;

namespace mlir::swz {

static Encoding getMode(Reader &reader, int64_t modeBytes) {
  ArrayRef<int64_t> shape = reader.getShape();
  return reader.check(TileInMode{shape, getRowMajorOrder(shape.size()),
                                 reader.getElementBits(), modeBytes}
                          .storeInPanels());
}

static Encoding parseChunk(Reader &reader) {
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
  return SharedParams{vec, 1, shape.back() / vec,
                      getRowMajorOrder(shape.size())};
}

static Encoding parseAny(Reader &reader, const Aliases &aliases) {
  if (reader.isAt("#"))
    return parseAttribute(reader, aliases);
  if (reader.accept("tma:") || reader.accept("CU_TENSOR_MAP_SWIZZLE_") ||
      reader.accept("SWIZZLE_")) {
    int64_t modeBytes =
        reader.accept("none") ? 0 : reader.takeInteger("the mode");
    reader.accept("B");
    return getMode(reader, modeBytes);
  }
  if (isAtCute(reader))
    return parseCute(reader);
  if (reader.isAt("!"))
    return parseMemDesc(reader, aliases);
  if (reader.accept("chunk:"))
    return parseChunk(reader);
  if (!reader.accept("none"))
    reader.refuse("expected a #swz or Triton attribute, a !ttg.memdesc, a CuTe "
                  "layout, Swizzle<B,M,S>, tma:128B, chunk:16 or none");
  return getMode(reader, 0);
}

Expected<ParsedLayout> readLayout(StringRef text,
                                  std::optional<ArrayRef<int64_t>> shape,
                                  std::optional<int64_t> elementBits) {
  if (elementBits)
    if (Error error = checkElementBits(*elementBits))
      return error;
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
  return parsed->layout;
}

} // namespace mlir::swz

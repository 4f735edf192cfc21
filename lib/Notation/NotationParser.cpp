//===- NotationParser.cpp - Reading other projects' notations -------------===//

#include "Layout/Hardware.h"
#include "Notation/Syntax.h"
#include "Notation/TileLimits.h"
#include "swz/Notation/Notation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace mlir::swz {

namespace {

using Kind = Fields::Kind;

class Parser : Tokens {
public:
  Parser(StringRef text, ArrayRef<int64_t> shape, int64_t elementBytes)
      : rest(text), shape(shape), elementBytes(elementBytes) {}

  Expected<Encoding> parse() {
    Encoding encoding = parseAny();
    if (!rest.trim().empty())
      reject("unexpected text");
    if (!getProblem())
      return encoding;
    constexpr size_t kQuotedLength = 20;
    const auto &[place, message] = *getProblem();
    StringRef quoted =
        StringRef(place, rest.end() - place).trim().take_front(kQuotedLength);
    return fail("cannot read the layout: {0}{1}", message,
                quoted.empty() ? "" : ", at '" + quoted.str() + "'");
  }

private:
  const char *getPlace() override { return rest.data(); }

  bool readToken(StringRef token) override {
    rest = rest.ltrim();
    return rest.consume_front_insensitive(token);
  }

  StringRef readName() override {
    rest = rest.ltrim();
    StringRef name = rest.take_while(
        [](char c) { return isAlnum(c) || c == '_' || c == '.'; });
    rest = rest.drop_front(name.size());
    return name;
  }

  std::optional<int64_t> readInteger() override {
    int64_t value = 0;
    rest = rest.ltrim();
    if (rest.consumeInteger(rest.starts_with("0x") ? 0 : 10, value))
      return std::nullopt;
    return value;
  }

  /// Rejects the layout as a whole, not a place in its text.
  void refuse(const Twine &message) { reject(message, rest.end()); }

  /// Also reads Triton's description of a cluster, which must be of one block.
  Fields parseTritonFields(ArrayRef<Fields::Key> own) {
    SmallVector<Fields::Key> keys(own);
    keys.append({{"CTAsPerCGA", Kind::List},
                 {"CTASplitNum", Kind::List},
                 {"CTAOrder", Kind::List},
                 {"CGALayout", Kind::Table}});
    Fields fields(*this, keys);
    if (any_of(fields.getList("CTASplitNum"),
               [](int64_t n) { return n != 1; }) ||
        any_of(fields.getList("CGALayout"), [](int64_t n) { return n != 0; }))
      refuse("a tile split across blocks has no equivalent");
    return fields;
  }

  SharedParams getMode(int64_t modeBytes) {
    if (is_contained({32, 64, 128}, modeBytes))
      return getHardwareSwizzle(modeBytes, elementBytes, shape.size());
    if (modeBytes)
      refuse("the hardware's modes are none, 32B, 64B and 128B");
    return {1, 1, 1, getRowMajorOrder(shape.size())};
  }

  Encoding parseNvmma() {
    Fields fields =
        parseTritonFields({{"swizzlingByteWidth", Kind::Integer, true},
                           {"transposed", Kind::Flag, true},
                           {"elementBitWidth", Kind::Integer, true},
                           {"fp4Padded", Kind::Flag},
                           {"rank", Kind::Integer}});
    int64_t modeBytes = fields.get("swizzlingByteWidth");
    SharedParams params = getMode(modeBytes);
    if (fields.get("transposed"))
      std::reverse(params.order.begin(), params.order.end());
    if (int64_t bits = fields.get("elementBitWidth"); bits != 8 * elementBytes)
      refuse("elementBitWidth is " + Twine(bits) + ", but the type has " +
             Twine(8 * elementBytes) + " bits");
    if (fields.get("fp4Padded"))
      refuse("fp4Padded has no equivalent");
    // Triton cuts larger tiles into several boxes.
    if (shape.size() != 2 ||
        (!modeBytes && shape[params.order[0]] > kMaxBoxSide) ||
        (shape[params.order[1]] > kMaxBoxSide &&
         shape[params.order[0]] > modeBytes / elementBytes))
      refuse("nvmma_shared has an equivalent only for rank-2 tiles with at "
             "most 256 rows and unswizzled rows of at most 256 elements");
    return params;
  }

  Encoding parseChunk() {
    int64_t bytes = takeInteger("the chunk");
    accept("B");
    if (shape.size() < 2 || bytes < elementBytes || !isPowerOf2_64(bytes) ||
        !isPowerOf2_64(shape.back()) || bytes / elementBytes > shape.back()) {
      refuse("a chunk XOR needs rows and chunks whose sizes are powers of two, "
             "with a chunk from one element to one row");
      return {};
    }
    int64_t vec = bytes / elementBytes;
    return SharedParams{vec, 1, shape.back() / vec,
                        getRowMajorOrder(shape.size())};
  }

  Encoding parseAttribute() {
    StringRef name = takeName();
    // A line of a dump starts with the alias that it defines.
    if (accept("=") && accept("#"))
      name = takeName();
    if (is_contained({"swz.shared", "ttg.swizzled_shared", "ttg.shared",
                      "triton_gpu.shared"},
                     name))
      return getSharedParams(parseTritonFields(getSharedKeys()));
    if (name == "swz.xor")
      return parseXorBody(*this);
    if (name == "ttg.nvmma_shared")
      return parseNvmma();
    refuse("#" + name + " has no equivalent in swz");
    return {};
  }

  Encoding parseAny() {
    if (accept("#"))
      return parseAttribute();
    if (accept("tma:") || accept("CU_TENSOR_MAP_SWIZZLE_") ||
        accept("SWIZZLE_")) {
      int64_t modeBytes = accept("none") ? 0 : takeInteger("the mode");
      accept("B");
      return getMode(modeBytes);
    }
    accept("cute::");
    if (accept("Swizzle") || accept("Sw")) {
      XorMap map = parseCuteArguments(*this);
      if (accept("{"))
        expect("}");
      return map;
    }
    if (accept("chunk:"))
      return parseChunk();
    if (!accept("none"))
      refuse("expected a #swz or Triton attribute, Swizzle<B,M,S>, tma:128B, "
             "chunk:16 or none");
    return getMode(0);
  }

  StringRef rest;
  ArrayRef<int64_t> shape;
  int64_t elementBytes;
};

} // namespace

Expected<Layout> parseLayout(StringRef text, ArrayRef<int64_t> shape,
                             int64_t elementBits) {
  Expected<int64_t> elementBytes = checkElementBits(elementBits);
  if (!elementBytes)
    return elementBytes.takeError();
  Expected<Encoding> encoding = Parser(text, shape, *elementBytes).parse();
  if (!encoding)
    return encoding.takeError();
  return Layout::get(shape, *encoding);
}

} // namespace mlir::swz

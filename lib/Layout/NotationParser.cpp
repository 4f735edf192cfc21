//===- NotationParser.cpp - Reading other projects' notations -------------===//

#include "Layout/Failure.h"
#include "Layout/Notation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <map>

using namespace llvm;

namespace mlir::swz {
namespace {

using Numbers = SmallVector<int64_t, 4>;

/// Reads one notation. The first problem is kept and later steps do nothing, so
/// the grammar reads straight through.
class Parser {
public:
  Parser(StringRef text, ArrayRef<int64_t> shape, int64_t elementBytes)
      : rest(text), shape(shape), elementBytes(elementBytes) {}

  Expected<Encoding> parse() {
    Encoding encoding = parseAny();
    if (!rest.trim().empty())
      reject("unexpected '" + rest.trim().take_front(20) + "' at the end");
    if (!problem.empty())
      return fail("cannot read the layout: {0}", problem);
    return encoding;
  }

private:
  void reject(const Twine &message) {
    if (problem.empty())
      problem = message.str();
    rest = "";
  }

  bool accept(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front_insensitive(token);
  }

  void expect(StringRef token) {
    if (!accept(token))
      reject("expected '" + token + "' at '" + rest.take_front(20) + "'");
  }

  StringRef parseName() {
    rest = rest.ltrim();
    StringRef name = rest.take_while(
        [](char c) { return isAlnum(c) || c == '_' || c == '.'; });
    rest = rest.drop_front(name.size());
    return name;
  }

  int64_t parseNumber() {
    int64_t value = 0;
    if (accept("true"))
      return 1;
    if (!accept("false") && rest.consumeInteger(10, value))
      reject("expected a number at '" + rest.take_front(20) + "'");
    return value;
  }

  /// A number, or a list of them with any nesting flattened.
  Numbers parseNumbers() {
    Numbers numbers;
    int64_t depth = 0;
    do {
      while (accept("["))
        ++depth;
      if (!rest.starts_with("]"))
        numbers.push_back(parseNumber());
      while (depth && accept("]"))
        --depth;
    } while (depth && accept(","));
    if (depth)
      expect("]");
    return numbers;
  }

  void parseFields() {
    expect("<");
    bool braces = accept("{");
    do {
      StringRef key = parseName();
      expect("=");
      if (!fields.emplace(key, parseNumbers()).second)
        reject("'" + key + "' is given twice");
    } while (accept(","));
    if (braces)
      expect("}");
    expect(">");
  }

  Numbers takeList(StringRef key, const std::optional<Numbers> &fallback = {}) {
    if (auto field = fields.extract(key))
      return field.mapped();
    if (!fallback)
      reject("'" + key + "' is missing");
    return fallback.value_or(Numbers{1});
  }

  int64_t take(StringRef key, const std::optional<Numbers> &fallback = {}) {
    Numbers numbers = takeList(key, fallback);
    if (numbers.size() == 1)
      return numbers[0];
    reject("'" + key + "' must be one value");
    return 1;
  }

  /// Drops Triton's description of a cluster, if it has just one block.
  void finishFields() {
    takeList("CTAOrder", Numbers{});
    takeList("CTAsPerCGA", Numbers{});
    if (any_of(takeList("CTASplitNum", Numbers{}),
               [](int64_t n) { return n != 1; }) ||
        any_of(takeList("CGALayout", Numbers{}),
               [](int64_t n) { return n != 0; }))
      reject("a tile split across blocks has no equivalent");
    if (!fields.empty())
      reject("unknown key '" + fields.begin()->first + "'");
  }

  Encoding parseShared() {
    parseFields();
    SharedParams params{take("vec"), take("perPhase"), take("maxPhase"),
                        takeList("order"),
                        take("hasLeadingOffset", Numbers{0}) != 0};
    finishFields();
    return params;
  }

  SharedParams getMode(int64_t modeBytes) {
    if (is_contained({32, 64, 128}, modeBytes) && elementBytes <= 16)
      return getHardwareSwizzle(modeBytes, elementBytes, shape.size());
    if (modeBytes)
      reject("the hardware's modes are none, 32B, 64B and 128B");
    return {1, 1, 1, getRowMajorOrder(shape.size())};
  }

  Encoding parseNvmma() {
    parseFields();
    int64_t modeBytes = take("swizzlingByteWidth");
    SharedParams params = getMode(modeBytes);
    if (take("transposed"))
      std::reverse(params.order.begin(), params.order.end());
    if (int64_t bits = take("elementBitWidth"); bits != 8 * elementBytes)
      reject("elementBitWidth is " + Twine(bits) + ", but the type has " +
             Twine(8 * elementBytes) + " bits");
    if (take("fp4Padded", Numbers{0}))
      reject("fp4Padded has no equivalent");
    take("rank", Numbers{2});
    finishFields();
    // Triton cuts larger tiles into several boxes.
    constexpr int64_t kMaxBox = 256;
    if (shape.size() != 2 || (!modeBytes && shape[params.order[0]] > kMaxBox) ||
        (shape[params.order[1]] > kMaxBox &&
         shape[params.order[0]] * elementBytes > modeBytes))
      reject("nvmma_shared has an equivalent only for rank-2 tiles with at "
             "most 256 rows and unswizzled rows of at most 256 elements");
    return params;
  }

  Encoding check(Expected<XorMap> map) {
    if (map)
      return *map;
    reject(llvm::toString(map.takeError()));
    return {};
  }

  Encoding parseCute() {
    CuteSwizzle swizzle;
    expect("<");
    swizzle.bits = parseNumber();
    expect(",");
    swizzle.base = parseNumber();
    expect(",");
    swizzle.shift = parseNumber();
    expect(">");
    if (accept("{"))
      expect("}");
    return check(XorMap::get(swizzle));
  }

  Encoding parseXor() {
    expect("<");
    Encoding encoding;
    if (accept("Swizzle")) {
      encoding = parseCute();
    } else {
      expect("bases");
      expect("=");
      encoding = check(XorMap::get(parseNumbers()));
    }
    expect(">");
    return encoding;
  }

  Encoding parseChunk() {
    int64_t bytes = parseNumber();
    accept("B");
    if (shape.size() < 2 || bytes < elementBytes || !isPowerOf2_64(bytes) ||
        !isPowerOf2_64(shape.back()) || bytes / elementBytes > shape.back()) {
      reject("a chunk XOR needs rows and chunks whose sizes are powers of two, "
             "with a chunk from one element to one row");
      return {};
    }
    int64_t vec = bytes / elementBytes;
    return SharedParams{vec, 1, shape.back() / vec,
                        getRowMajorOrder(shape.size())};
  }

  Encoding parseAny() {
    if (accept("#")) {
      StringRef name = parseName();
      // A line of a dump starts with the alias that it defines.
      if (accept("=") && accept("#"))
        name = parseName();
      if (is_contained({"swz.shared", "ttg.swizzled_shared", "ttg.shared",
                        "triton_gpu.shared"},
                       name))
        return parseShared();
      if (name == "ttg.nvmma_shared")
        return parseNvmma();
      if (name == "swz.xor")
        return parseXor();
      reject("#" + name + " has no equivalent in swz");
      return {};
    }
    accept("cute::");
    if (accept("Swizzle<") || accept("Sw<")) {
      rest = StringRef(rest.data() - 1, rest.size() + 1);
      return parseCute();
    }
    if (accept("tma:") || accept("CU_TENSOR_MAP_SWIZZLE_") ||
        accept("SWIZZLE_")) {
      int64_t modeBytes = accept("none") ? 0 : parseNumber();
      accept("B");
      return getMode(modeBytes);
    }
    if (accept("chunk:"))
      return parseChunk();
    if (!accept("none"))
      reject("expected a #swz or Triton attribute, Swizzle<B,M,S>, tma:128B, "
             "chunk:16 or none");
    return getMode(0);
  }

  StringRef rest;
  ArrayRef<int64_t> shape;
  int64_t elementBytes;
  std::map<StringRef, Numbers> fields;
  std::string problem;
};

} // namespace

Expected<Encoding> parseNotation(StringRef text, ArrayRef<int64_t> shape,
                                 int64_t elementBytes) {
  Expected<Encoding> encoding = Parser(text, shape, elementBytes).parse();
  if (encoding)
    if (Error error = Layout::get(shape, *encoding).takeError())
      return error;
  return encoding;
}

} // namespace mlir::swz

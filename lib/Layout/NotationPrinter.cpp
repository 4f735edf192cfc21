//===- NotationPrinter.cpp - Writing other projects' notations ------------===//

#include "Layout/AddressBuilder.h"
#include "Layout/Notation.h"
#include "Layout/Search.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace llvm;

namespace mlir::swz {

std::vector<Spelling> spellEncoding(const Encoding &encoding,
                                    ArrayRef<int64_t> shape,
                                    int64_t elementBytes) {
  Layout layout = cantFail(Layout::get(shape, encoding));
  int64_t elements = std::accumulate(shape.begin(), shape.end(), int64_t{1},
                                     std::multiplies<>());
  SmallVector<int64_t> bases;
  for (int64_t bit = 1; bit < elements; bit *= 2)
    bases.push_back(layout.apply(bit));

  // Reading a candidate back shows what it means. Checking the powers of two
  // first rejects most candidates at once.
  auto matches = [&](const Encoding &candidate) {
    std::optional<Layout> other =
        expectedToOptional(Layout::get(shape, candidate));
    return other &&
           all_of(seq(bases.size()),
                  [&](size_t bit) {
                    return other->apply(int64_t{1} << bit) == bases[bit];
                  }) &&
           all_of(seq(elements), [&](int64_t offset) {
             return other->apply(offset) == layout.apply(offset);
           });
  };
  auto firstOf =
      [&](ArrayRef<std::string> texts) -> std::optional<std::string> {
    for (const std::string &text : texts)
      if (auto read =
              expectedToOptional(parseNotation(text, shape, elementBytes));
          read && matches(*read))
        return text;
    return std::nullopt;
  };

  std::optional<SharedParams> flat, shared;
  SmallVector<int64_t, 4> order = getRowMajorOrder(shape.size());
  if (const auto *params = std::get_if<SharedParams>(&encoding)) {
    shared = *params;
    order = params->order;
    flat = *params;
    flat->hasLeadingOffset = false;
    if (!matches(*flat))
      flat.reset();
  }
  for (int pass = 0; pass < 2 && !flat; ++pass) {
    forEachSharedParams(shape, order, [&](SharedParams params) {
      if (matches(params))
        flat = params;
      params.hasLeadingOffset = true;
      if (!shared && !flat && matches(params))
        shared = params;
      return !flat;
    });
    if (order.size() >= 2)
      std::swap(order[0], order[1]);
  }
  if (!shared)
    shared = flat;
  auto rename = [](const std::optional<SharedParams> &params,
                   StringRef name) -> std::optional<std::string> {
    if (!params)
      return std::nullopt;
    std::string text = toString(*params);
    return name.str() + text.substr(text.find('<'));
  };

  std::optional<std::string> xorText, cuteText;
  const auto *given = std::get_if<XorMap>(&encoding);
  std::optional<XorMap> map =
      given ? *given : expectedToOptional(XorMap::get(bases));
  if (map && matches(*map)) {
    xorText = toString(*map);
    if (std::optional<CuteSwizzle> cute = map->getAsCute())
      cuteText =
          formatv("Swizzle<{0},{1},{2}>", cute->bits, cute->base, cute->shift);
  }

  SmallVector<std::string> nvmma, chunks;
  for (int width : {128, 64, 32, 0})
    for (bool transposed : {false, true})
      nvmma.push_back(formatv("#ttg.nvmma_shared<{{swizzlingByteWidth = {0}, "
                              "transposed = {1}, elementBitWidth = {2}}>",
                              width, transposed, 8 * elementBytes));
  for (int64_t vec = 1; !shape.empty() && vec < shape.back(); vec *= 2)
    chunks.push_back(formatv("chunk:{0}", vec * elementBytes));

  return {
      {"swz.shared", rename(shared, "#swz.shared")},
      {"swz.xor", xorText},
      {"ttg.swizzled_shared", rename(flat, "#ttg.swizzled_shared")},
      {"ttg.nvmma_shared", firstOf(nvmma)},
      {"triton_gpu.shared", rename(shared, "#triton_gpu.shared")},
      {"cute", cuteText},
      {"tma", firstOf({"tma:none", "tma:128B", "tma:64B", "tma:32B"})},
      {"chunk", firstOf(chunks)},
  };
}

namespace {

/// C source for an integer. Parentheses go around every operand that is not a
/// name, a number or, in a sum, a product or another sum.
struct CExpr {
  explicit CExpr(int64_t value) : text(std::to_string(value)) {}
  CExpr(std::string text, StringRef op) : text(std::move(text)), op(op) {}

  static CExpr combine(const CExpr &lhs, StringRef op, const CExpr &rhs,
                       StringRef neutral) {
    if (rhs.text == neutral)
      return lhs;
    auto operand = [&](const CExpr &e) {
      bool bare = e.op.empty() || (op == "+" && (e.op == "*" || e.op == "+")) ||
                  (op == "^" && e.op == "^");
      return bare ? e.text : "(" + e.text + ")";
    };
    return {operand(lhs) + " " + op.str() + " " + operand(rhs), op};
  }
  CExpr operator+(const CExpr &e) const { return combine(*this, "+", e, "0"); }
  CExpr operator*(const CExpr &e) const { return combine(*this, "*", e, "1"); }
  CExpr operator/(const CExpr &e) const { return combine(*this, "/", e, "1"); }
  CExpr operator%(const CExpr &e) const { return combine(*this, "%", e, ""); }
  CExpr operator^(const CExpr &e) const { return combine(*this, "^", e, "0"); }
  CExpr operator&(const CExpr &e) const { return combine(*this, "&", e, ""); }
  CExpr operator<<(const CExpr &e) const {
    return combine(*this, "<<", e, "0");
  }
  CExpr operator>>(const CExpr &e) const {
    return combine(*this, ">>", e, "0");
  }

  std::string text;
  StringRef op;
};

} // namespace

std::string getCExpression(const Layout &layout) {
  size_t rank = layout.getShape().size();
  SmallVector<CExpr, 4> names;
  for (size_t dim = 0; dim < rank; ++dim)
    names.emplace_back(rank == 1   ? "i"
                       : rank == 2 ? (dim ? "col" : "row")
                                   : "i" + std::to_string(dim),
                       "");
  return AddressBuilder<CExpr>(layout).fromCoordinates(names).text;
}

} // namespace mlir::swz

//===- NotationPrinter.cpp - Writing other projects' notations ------------===//

#include "Layout/Enumerate.h"
#include "Notation/CExpression.h"
#include "Notation/TileLimits.h"
#include "swz/Notation/Notation.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace mlir::swz {

Expected<std::vector<Spelling>> spellLayout(const Layout &layout,
                                            int64_t elementBits) {
  ArrayRef<int64_t> shape = layout.getShape();
  int64_t elements = 0, elementBytes = 0;
  if (Error error = checkListable(shape).moveInto(elements))
    return error;
  if (Error error = checkElementBits(elementBits).moveInto(elementBytes))
    return error;
  Encoding encoding = layout.getEncoding().value_or(XorMap());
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
      if (auto read = expectedToOptional(parseLayout(text, shape, elementBits));
          read && matches(*read->getEncoding()))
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
                              width, transposed, elementBits));
  for (int64_t vec = 1; !shape.empty() && vec < shape.back(); vec *= 2)
    chunks.push_back(formatv("chunk:{0}", vec * elementBytes));

  return std::vector<Spelling>{
      {"swz.shared", rename(shared, "#swz.shared")},
      {"swz.xor", xorText},
      {"ttg.swizzled_shared", rename(flat, "#ttg.swizzled_shared")},
      {"ttg.nvmma_shared", firstOf(nvmma)},
      {"triton_gpu.shared", rename(shared, "#triton_gpu.shared")},
      {"cute", cuteText},
      {"tma", firstOf({"tma:none", "tma:128B", "tma:64B", "tma:32B"})},
      {"chunk", firstOf(chunks)},
      {"c", getCExpression(layout)},
  };
}

} // namespace mlir::swz

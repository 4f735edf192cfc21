//===- Manifest.cpp - The manifest as JSON --------------------------------===//

#include "swz/Target/Manifest.h"

#include "llvm/Support/JSON.h"

using namespace llvm;

namespace mlir::swz {

/// A negative number is one that is not known.
static json::Value toArray(ArrayRef<int64_t> numbers) {
  json::Array array;
  for (int64_t number : numbers)
    array.push_back(number < 0 ? json::Value(nullptr) : number);
  return array;
}

static void writeArgument(json::OStream &json, const KernelArgument &argument) {
  using Kind = KernelArgument::Kind;
  static constexpr std::array<StringLiteral, 7> kKinds = {
      "buffer",    "scalar",          "size", "offset", "stride",
      "tensorMap", "tensorMapPointer"};
  Kind kind = argument.kind;
  bool isMap = kind == Kind::TensorMap || kind == Kind::TensorMapPointer;
  json.attribute("kind", kKinds[static_cast<size_t>(kind)]);
  json.attribute("type", argument.type);
  if (kind == Kind::Size || kind == Kind::Stride)
    json.attribute("dim", argument.dim);
  if (kind == Kind::Buffer || isMap) {
    json.attribute("shape", toArray(argument.shape));
    json.attribute("dense", argument.isDense);
    json.attribute("alignment", argument.alignment);
    json.attribute("written", argument.isWritten);
  }
  if (isMap) {
    json.attribute("box", toArray(argument.box));
    json.attribute("swizzleBytes", argument.swizzleBytes);
    json.attribute("l2PromotionBytes", argument.l2PromotionBytes);
    json.attribute("fill", argument.fillsWithNan ? "nan" : "zero");
  }
}

static void writeKernel(json::OStream &json, const KernelInfo &kernel) {
  json.attribute("name", kernel.name);
  json.attribute("grid", kernel.grid ? toArray(*kernel.grid) : nullptr);
  json.attribute("block", kernel.block ? toArray(*kernel.block) : nullptr);
  json.attribute("dynamicSharedBytes", kernel.dynamicSharedBytes);
  json.attribute("staticSharedBytes", kernel.staticSharedBytes);
  json.attributeArray("arguments", [&] {
    for (const KernelArgument &argument : kernel.arguments)
      json.object([&] { writeArgument(json, argument); });
  });
}

std::string Manifest::toJson() const {
  std::string text;
  raw_string_ostream os(text);
  json::OStream json(os, /*IndentSize=*/2);
  json.object([&] {
    json.attribute("version", 1);
    json.attribute("arch", arch);
    json.attributeArray("kernels", [&] {
      for (const KernelInfo &kernel : kernels)
        json.object([&] { writeKernel(json, kernel); });
    });
  });
  return text + '\n';
}

} // namespace mlir::swz

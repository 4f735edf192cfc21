//===- Manifest.cpp - The manifest as JSON --------------------------------===//

#include "swz/Target/Manifest.h"

#include "Layout/Json.h"
#include "swz/Layout/Failure.h"

using namespace llvm;

namespace mlir::swz {

using Kind = KernelArgument::Kind;
static constexpr std::array<StringLiteral, 7> kKinds = {
    "buffer",    "scalar",          "size", "offset", "stride",
    "tensorMap", "tensorMapPointer"};

static constexpr int64_t kVersion = 1;

/// `numbers` as a JSON array. A negative number means unknown, and becomes
/// null.
static json::Value toArray(ArrayRef<int64_t> numbers) {
  json::Array array;
  for (int64_t number : numbers)
    array.push_back(number < 0 ? json::Value(nullptr) : number);
  return array;
}

static void writeArgument(json::OStream &json, const KernelArgument &argument) {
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
    if (!argument.isRead)
      json.attribute("read", false);
  }
  if (argument.isNoAlias)
    json.attribute("noalias", true);
  if (argument.equals)
    json.attribute("equals", argument.equals);
  if (!argument.strides.empty() || argument.offset != 0) {
    json.attribute("strides", json::Array(argument.strides));
    json.attribute("offset", argument.offset);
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
  if (!kernel.gridFactors.empty())
    json.attributeArray("gridFactors", [&] {
      for (const GridFactor &factor : kernel.gridFactors)
        json.object([&] {
          json.attribute("multiplier", factor.multiplier);
          json.attribute("parameters", toArray(factor.parameters));
          json.attribute("divisor", factor.divisor);
        });
    });
  json.attribute("block", kernel.block ? toArray(*kernel.block) : nullptr);
  if (kernel.cluster || kernel.hasDynamicCluster)
    json.attribute("cluster",
                   kernel.cluster ? toArray(*kernel.cluster) : nullptr);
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
    json.attribute("version", kVersion);
    json.attribute("arch", arch);
    json.attributeArray("kernels", [&] {
      for (const KernelInfo &kernel : kernels)
        json.object([&] { writeKernel(json, kernel); });
    });
  });
  return text + '\n';
}

static bool readSizes(json::ObjectMapper &object, StringLiteral key,
                      std::vector<int64_t> &sizes) {
  std::vector<std::optional<int64_t>> known;
  if (!object.mapOptional(key, known))
    return false;
  for (std::optional<int64_t> size : known)
    sizes.push_back(size.value_or(-1));
  return true;
}

static bool fromJSON(const json::Value &value, KernelArgument &argument,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  std::string kind, fill;
  if (!object || !object.map("kind", kind) ||
      !object.map("type", argument.type) ||
      !object.mapOptional("dim", argument.dim) ||
      !readSizes(object, "shape", argument.shape) ||
      !object.mapOptional("dense", argument.isDense) ||
      !object.mapOptional("alignment", argument.alignment) ||
      !object.mapOptional("written", argument.isWritten) ||
      !object.mapOptional("read", argument.isRead) ||
      !object.mapOptional("noalias", argument.isNoAlias) ||
      !object.mapOptional("equals", argument.equals) ||
      !object.mapOptional("strides", argument.strides) ||
      !object.mapOptional("offset", argument.offset) ||
      !readSizes(object, "box", argument.box) ||
      !object.mapOptional("swizzleBytes", argument.swizzleBytes) ||
      !object.mapOptional("l2PromotionBytes", argument.l2PromotionBytes) ||
      !object.mapOptional("fill", fill))
    return false;
  argument.fillsWithNan = fill == "nan";
  argument.kind = static_cast<Kind>(find(kKinds, kind) - kKinds.begin());
  if (!is_contained(kKinds, kind))
    path.field("kind").report("unknown kind");
  return is_contained(kKinds, kind);
}

static bool fromJSON(const json::Value &value, GridFactor &factor,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("multiplier", factor.multiplier) &&
         object.map("parameters", factor.parameters) &&
         object.map("divisor", factor.divisor);
}

static bool fromJSON(const json::Value &value, KernelInfo &kernel,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  auto readTriple = [&](StringLiteral key,
                        std::optional<std::array<int64_t, 3>> &triple) {
    std::optional<std::vector<int64_t>> sizes;
    if (!object.map(key, sizes))
      return false;
    if (sizes && sizes->size() != 3) {
      path.field(key).report("expected three sizes");
      return false;
    }
    if (sizes)
      copy(*sizes, triple.emplace().begin());
    return true;
  };
  if (!object || !readTriple("cluster", kernel.cluster))
    return false;
  kernel.hasDynamicCluster =
      !kernel.cluster && value.getAsObject()->get("cluster");
  return object.map("name", kernel.name) && readTriple("grid", kernel.grid) &&
         readTriple("block", kernel.block) &&
         object.map("dynamicSharedBytes", kernel.dynamicSharedBytes) &&
         object.map("staticSharedBytes", kernel.staticSharedBytes) &&
         object.map("arguments", kernel.arguments) &&
         object.mapOptional("gridFactors", kernel.gridFactors);
}

Expected<Manifest> Manifest::fromJson(StringRef text) {
  Expected<json::Value> value = parseJson(text);
  if (!value)
    return value.takeError();
  json::Path::Root root("manifest");
  json::ObjectMapper object(*value, root);
  Manifest manifest;
  int64_t version = 0;
  if (!object || !object.map("version", version))
    return root.getError();
  if (version != kVersion)
    return fail("the manifest has version {0}, but this swz reads {1}", version,
                kVersion);
  if (!object.map("arch", manifest.arch) ||
      !object.map("kernels", manifest.kernels))
    return root.getError();
  return manifest;
}

} // namespace mlir::swz

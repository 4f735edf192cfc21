//===- Recording.cpp - The file that swz record writes --------------------===//

#include "Recording.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace mlir::swz {

static constexpr StringLiteral kRecordingFormat = "swz-recording";
static constexpr int64_t kRecordingVersion = 1;

bool isRecording(StringRef text) {
  text = text.ltrim();
  return text.consume_front("{") && text.ltrim().starts_with("\"");
}

static void writeLaunch(json::OStream &out, const RecordedLaunch &launch) {
  out.attribute("symbol", launch.symbol);
  out.attribute("module", launch.module);
  out.attribute("grid", launch.grid);
  out.attribute("block", launch.block);
  out.attribute("cluster", launch.cluster);
  out.attribute("dynamic_shared_bytes", launch.dynamicSharedBytes);
  out.attribute("static_shared_bytes", launch.staticSharedBytes);
  out.attribute("parameters", launch.parameters);
  if (launch.ranOtherCode)
    out.attribute("ran_other_code", true);
}

std::string Recording::toJson() const {
  std::string text;
  raw_string_ostream os(text);
  json::OStream out(os, /*IndentSize=*/1);
  out.object([&] {
    out.attribute("format", kRecordingFormat);
    out.attribute("version", kRecordingVersion);
    out.attributeArray("launches", [&] {
      for (const RecordedLaunch &launch : launches)
        out.rawValue([&](raw_ostream &line) {
          json::OStream compact(line);
          compact.object([&] { writeLaunch(compact, launch); });
        });
    });
    out.attribute("truncated", truncated);
    out.attributeArray("modules", [&] {
      for (const std::string &ptx : modules)
        out.value(json::isUTF8(ptx) ? ptx : json::fixUTF8(ptx));
    });
  });
  return text + '\n';
}

// NOLINTNEXTLINE(readability-identifier-naming): LLVM asks for this name.
static bool fromJSON(const json::Value &value, RecordedLaunch &launch,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  if (!object || !object.map("symbol", launch.symbol) ||
      !object.map("module", launch.module) ||
      !object.map("grid", launch.grid) || !object.map("block", launch.block) ||
      !object.map("cluster", launch.cluster) ||
      !object.map("dynamic_shared_bytes", launch.dynamicSharedBytes) ||
      !object.map("static_shared_bytes", launch.staticSharedBytes) ||
      !object.map("parameters", launch.parameters) ||
      !object.mapOptional("ran_other_code", launch.ranOtherCode))
    return false;
  auto areSizes = [](ArrayRef<int64_t> sizes) {
    return sizes.size() == 3 && all_of(sizes, [](int64_t size) {
             return size > 0 && size <= INT32_MAX;
           });
  };
  auto isHex = [](StringRef text) {
    return text.size() % 2 == 0 && all_of(text, isHexDigit);
  };
  if (!areSizes(launch.grid) || !areSizes(launch.block) ||
      !areSizes(launch.cluster))
    path.report("expected three positive sizes in grid, block and cluster");
  else if (!isUInt<32>(launch.dynamicSharedBytes))
    path.field("dynamic_shared_bytes").report("expected a size");
  else if (!all_of(launch.parameters, isHex))
    path.field("parameters").report("expected bytes in hexadecimal");
  else
    return true;
  return false;
}

Expected<Recording> Recording::parse(StringRef text, StringRef path) {
  Expected<json::Value> value = json::parse(text);
  if (!value)
    return fail("'{0}' is not a whole recording: {1}", path,
                toString(value.takeError()));
  json::Path::Root root("recording");
  json::ObjectMapper object(*value, root);
  std::string format;
  int64_t version = 0;
  if (!object || !object.map("format", format) || format != kRecordingFormat ||
      !object.map("version", version))
    return fail("'{0}' is JSON, but not a recording of swz record", path);
  if (version != kRecordingVersion)
    return fail("'{0}' is a recording of version {1}, and this swz reads "
                "version {2}",
                path, version, kRecordingVersion);
  Recording recording;
  if (!object.map("modules", recording.modules) ||
      !object.map("launches", recording.launches) ||
      !object.map("truncated", recording.truncated))
    return fail("'{0}' is damaged: {1}", path, toString(root.getError()));
  for (const RecordedLaunch &launch : recording.launches)
    if (launch.module &&
        (static_cast<size_t>(*launch.module) >= recording.modules.size() ||
         !StringRef(recording.modules[*launch.module]).contains(launch.symbol)))
      return fail(
          "'{0}' is damaged: there is no module {1} with the kernel {2}", path,
          *launch.module, launch.symbol);
  return recording;
}

static std::vector<ArgumentValue> readArguments(ArrayRef<std::string> texts) {
  std::vector<ArgumentValue> arguments;
  for (auto [index, text] : enumerate(texts)) {
    std::string bytes = fromHex(text);
    for (size_t offset = 0; offset < bytes.size(); offset += sizeof(int64_t)) {
      StringRef piece = StringRef(bytes).substr(offset, sizeof(int64_t));
      uint64_t value = 0;
      for (uint8_t byte : reverse(piece.bytes()))
        value = value << CHAR_BIT | byte;
      arguments.push_back(
          {static_cast<unsigned>(index), static_cast<int64_t>(value),
           static_cast<int64_t>(offset), static_cast<unsigned>(piece.size())});
    }
  }
  return arguments;
}

std::vector<KernelLaunch> Recording::getLaunches(int64_t module) const {
  std::vector<KernelLaunch> found;
  for (auto [number, launch] : enumerate(launches))
    if (launch.module == module)
      found.push_back({launch.symbol, formatv("recorded launch {0}", number),
                       launch.block, launch.grid,
                       // The kernel's own directives may give it a cluster.
                       *max_element(launch.cluster) > 1
                           ? launch.cluster
                           : std::vector<int64_t>(),
                       launch.dynamicSharedBytes,
                       readArguments(launch.parameters), launch.ranOtherCode});
  return found;
}

std::vector<std::string> Recording::listKernelsWithoutPtx() const {
  std::vector<std::string> symbols;
  for (const RecordedLaunch &launch : launches)
    if (!launch.module && launch.hasSharedMemory() &&
        !is_contained(symbols, launch.symbol))
      symbols.push_back(launch.symbol);
  return symbols;
}

} // namespace mlir::swz

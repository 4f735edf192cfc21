//===- Json.cpp - The report as JSON --------------------------------------===//

#include "Conflicts/Output/Lines.h"
#include "IR/Diagnostics.h"
#include "Notation/RequestJson.h"
#include "swz/Conflicts/Report.h"

#include <cmath>

namespace json = llvm::json;

namespace mlir::swz {

static json::Value toNumber(double count) {
  constexpr double kLargestInteger = 9e18;
  return count < kLargestInteger
             ? json::Value(static_cast<int64_t>(std::llround(count)))
             : count;
}

static void writeCount(json::OStream &out, const Count &count) {
  bool isKnown = count.certainty != Certainty::Unknown;
  out.attribute("wavefronts", isKnown ? toNumber(count.wavefronts) : nullptr);
  out.attribute("ideal", isKnown ? toNumber(count.ideal) : nullptr);
  out.attribute("certainty", stringifyCertainty(count.certainty));
}

static void writeLocation(json::OStream &out, FileLineColLoc location) {
  out.attribute("file", toUtf8(location.getFilename().getValue()));
  out.attribute("line", location.getLine());
  out.attribute("column", location.getColumn());
}

static void writePadding(json::OStream &out,
                         const std::optional<Padding> &padding) {
  if (padding)
    out.attribute("padding",
                  json::Object{{"row", padding->row},
                               {"extra", padding->extra},
                               {"wavefronts", toNumber(padding->wavefronts)}});
}

static void writeAdvised(json::OStream &out, std::optional<double> advised) {
  if (advised)
    out.attribute("advised", toNumber(*advised));
}

static void writeSuggestions(json::OStream &out, const AccessReport &access) {
  if (!access.array.empty()) {
    out.attribute("array", toUtf8(access.array));
    out.attribute("element_bytes", access.elementBytes);
  }
  // A reader can apply the index of a "cure" to an array of the same size.
  bool resizesArray = !access.array.empty() && access.padding;
  if (const std::optional<SuggestedLayout> &suggestion = access.suggestion;
      suggestion && !resizesArray)
    out.attribute(
        "cure",
        json::Object{{"encoding", suggestion->encoding},
                     {"cute", suggestion->cute.empty() ? json::Value(nullptr)
                                                       : suggestion->cute},
                     {"index", suggestion->index},
                     {"vector_bytes", suggestion->vectorBytes},
                     {"wavefronts", toNumber(suggestion->wavefronts)}});
  writePadding(out, access.padding);
}

static void writeAccess(json::OStream &out, const AccessReport &access) {
  out.attribute("op", toUtf8(access.op));
  out.attribute("kind", access.kind
                            ? json::Value(stringifyAccessKind(*access.kind))
                            : nullptr);
  SmallVector<FileLineColLoc> chain = getCallChain(access.location);
  if (!chain.empty())
    writeLocation(out, chain.front());
  if (chain.size() > 1)
    out.attributeArray("inlined_at", [&] {
      for (FileLineColLoc caller : llvm::drop_begin(chain))
        out.object([&] { writeLocation(out, caller); });
    });
  Frames frames = getFrames(access.location);
  if (frames.library && (frames.candidates.empty() || frames.uncertain))
    out.attributeObject("user_location",
                        [&] { writeLocation(out, frames.own.front()); });
  if (!frames.candidates.empty())
    out.attributeArray("possible_callers", [&] {
      for (FileLineColLoc caller : llvm::reverse(frames.candidates))
        out.object([&] { writeLocation(out, caller); });
    });
  if (std::optional<size_t> buffer = access.buffer)
    out.attribute("buffer", *buffer);
  writeCount(out, access.count);
  if (!access.reason.empty())
    out.attribute("reason", toUtf8(access.reason));
  if (access.isMisaligned)
    out.attribute("misaligned", true);
  if (access.count.certainty == Certainty::Unknown)
    return;
  out.attribute("bytes", access.bytes);
  writeConflict(out, access.worst);
  if (!access.otherSample.empty())
    out.attribute("other_sample", access.otherSample);
  if (const std::optional<Location> &merged = access.mergedInto)
    out.attributeObject("merged_into", [&] {
      if (SmallVector<FileLineColLoc> locations = getCallChain(*merged);
          !locations.empty())
        writeLocation(out, locations.front());
    });
  writeAdvised(out, access.advised);
  writeSuggestions(out, access);
}

static void writeBuffer(json::OStream &out, const BufferReport &buffer) {
  out.attribute("name", toUtf8(buffer.name));
  if (SmallVector<FileLineColLoc> chain = getCallChain(buffer.location);
      !chain.empty())
    writeLocation(out, chain.front());
  writeCount(out, buffer.count);
  for (auto [key, layout] : {std::pair("cure", &buffer.suggestion),
                             std::pair("padded", &buffer.padded)})
    if (const std::optional<SuggestedLayout> &each = *layout)
      out.attribute(key,
                    json::Object{{"encoding", each->encoding},
                                 {"index", each->index},
                                 {"extra_bytes", each->extraBytes},
                                 {"wavefronts", toNumber(each->wavefronts)}});
  if (!buffer.advice.empty())
    out.attribute("advice",
                  json::Array(llvm::map_range(buffer.advice, toUtf8)));
  writePadding(out, buffer.padding);
  if (buffer.elementBytes)
    out.attribute("element_bytes", buffer.elementBytes);
  if (const auto &region = buffer.region)
    out.attribute("region", json::Array{region->first, region->second});
  if (!buffer.interleaving.empty())
    out.attribute("interleaving", toUtf8(buffer.interleaving));
  if (!buffer.reason.empty())
    out.attribute("reason", toUtf8(buffer.reason));
}

std::string ConflictReport::toJson() const {
  std::string text;
  llvm::raw_string_ostream os(text);
  json::OStream out(os, /*IndentSize=*/2);
  std::vector<std::string> shortNames = shortenNames(kernels);
  auto writeKernel = [&](const KernelReport &kernel, StringRef shortName) {
    out.attribute("name", toUtf8(kernel.name));
    if (shortName != kernel.name)
      out.attribute("short_name", toUtf8(shortName));
    if (!kernel.input.empty())
      out.attribute("input", toUtf8(kernel.input));
    if (!kernel.symbol.empty())
      out.attribute("symbol", toUtf8(kernel.symbol));
    out.attribute("block", json::Array(kernel.block));
    writeCount(out, kernel.count);
    writeAdvised(out, kernel.advised);
    if (!kernel.reason.empty())
      out.attribute("reason", toUtf8(kernel.reason));
    if (!kernel.launch.empty())
      out.attribute("launch", toUtf8(kernel.launch));
    if (!kernel.sample.empty())
      out.attribute("sample", kernel.sample);
    if (kernel.architecture != kMeasuredArchitecture)
      out.attribute("unmeasured_arch",
                    "sm_" + std::to_string(kernel.architecture));
    out.attributeArray("buffers", [&] {
      for (const BufferReport &buffer : kernel.buffers)
        out.object([&] { writeBuffer(out, buffer); });
    });
    out.attributeArray("accesses", [&] {
      for (const AccessReport &access : kernel.accesses)
        out.object([&] { writeAccess(out, access); });
    });
  };
  out.object([&] {
    out.attributeArray("kernels", [&] {
      for (size_t index = 0; index < kernels.size(); ++index)
        out.object([&] { writeKernel(kernels[index], shortNames[index]); });
    });
  });
  return text + '\n';
}

} // namespace mlir::swz

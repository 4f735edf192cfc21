//===- ReportJson.cpp - The report as JSON --------------------------------===//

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

static void writeAccess(json::OStream &out, const AccessReport &access) {
  out.attribute("op", toUtf8(access.op));
  out.attribute("kind", access.kind
                            ? json::Value(stringifyAccessKind(*access.kind))
                            : nullptr);
  if (auto file = access.location->findInstanceOf<FileLineColLoc>()) {
    out.attribute("file", toUtf8(file.getFilename().getValue()));
    out.attribute("line", file.getLine());
    out.attribute("column", file.getColumn());
  }
  writeCount(out, access.count);
  if (!access.reason.empty())
    out.attribute("reason", toUtf8(access.reason));
  if (access.isMisaligned)
    out.attribute("misaligned", true);
  if (access.count.certainty == Certainty::Unknown)
    return;
  out.attribute("bytes", access.bytes);
  writeConflict(out, access.worst);
  if (const std::optional<Cure> &cure = access.cure)
    out.attribute("cure",
                  json::Object{{"encoding", cure->encoding},
                               {"wavefronts", toNumber(cure->wavefronts)}});
}

std::string ConflictReport::toJson() const {
  std::string text;
  llvm::raw_string_ostream os(text);
  json::OStream out(os, /*IndentSize=*/2);
  auto writeKernel = [&](const KernelReport &kernel) {
    out.attribute("name", toUtf8(kernel.name));
    out.attribute("block", json::Array(kernel.block));
    writeCount(out, kernel.count);
    out.attributeArray("accesses", [&] {
      for (const AccessReport &access : kernel.accesses)
        out.object([&] { writeAccess(out, access); });
    });
  };
  out.object([&] {
    out.attributeArray("kernels", [&] {
      for (const KernelReport &kernel : kernels)
        out.object([&] { writeKernel(kernel); });
    });
  });
  return text + '\n';
}

} // namespace mlir::swz

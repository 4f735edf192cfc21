//===- Html.cpp - The data of the report's page ---------------------------===//

#include "Conflicts/Output/Lines.h"
#include "Conflicts/Output/Sentences.h"
#include "Notation/Page/Page.h"
#include "Notation/RequestJson.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <set>

namespace json = llvm::json;

namespace mlir::swz {

namespace {

/// Turns a report into what `report.js` reads.
class PageData {
public:
  json::Object convertKernel(const KernelReport &kernel, StringRef shortName);
  /// The text around each line that the converted kernels name.
  json::Array listFiles(llvm::SourceMgr *sources) const;

private:
  json::Object convertLine(const LineReport &line);
  json::Array convertFrames(ArrayRef<FileLineColLoc> frames);

  llvm::MapVector<StringRef, std::set<unsigned>> linesByFile;
};

} // namespace

static json::Object convertCount(const Count &count,
                                 std::optional<double> advised) {
  json::Object object{{"wavefronts", count.wavefronts},
                      {"ideal", count.ideal},
                      {"certainty", stringifyCertainty(count.certainty)}};
  if (advised)
    object["advised"] = *advised;
  return object;
}

static json::Array convertTexts(ArrayRef<std::string> texts) {
  return json::Array(llvm::map_range(texts, toUtf8));
}

static json::Value convertBuffer(const BufferReport &buffer) {
  const std::optional<SuggestedLayout> &layout =
      buffer.suggestion ? buffer.suggestion : buffer.padded;
  json::Object object = convertCount(
      buffer.count, layout ? std::optional(layout->wavefronts) : std::nullopt);
  object["name"] = toUtf8(nameBuffer(buffer));
  object["advice"] = convertTexts(listAdvice(buffer));
  if (!buffer.reason.empty())
    object["reason"] = toUtf8(buffer.reason);
  return object;
}

json::Array PageData::convertFrames(ArrayRef<FileLineColLoc> frames) {
  json::Array pairs;
  for (FileLineColLoc frame : frames) {
    auto *file = linesByFile.insert({frame.getFilename(), {}}).first;
    file->second.insert(frame.getLine());
    pairs.push_back(json::Array{file - linesByFile.begin(), frame.getLine()});
  }
  return pairs;
}

json::Object PageData::convertLine(const LineReport &line) {
  const AccessReport &access = line.access;
  json::Object object = convertCount(access.count, access.advised);
  object["frames"] = convertFrames(line.frames.own);
  object["candidates"] = convertFrames(line.frames.candidates);
  object["op"] = toUtf8(access.op);
  object["bytes"] = access.bytes;
  object["array"] = access.buffer;
  if (FileLineColLoc library = line.frames.library)
    object["library"] = toUtf8(llvm::sys::path::filename(formatFrame(library)));
  SmallVector<std::string> notes;
  if (access.mergedInto)
    notes.push_back(access.describe() + ".");
  else if (!access.reason.empty())
    notes.push_back(("The count is " +
                     stringifyCertainty(access.count.certainty) + ": " +
                     access.reason + ".")
                        .str());
  if (!access.otherSample.empty())
    notes.push_back("Not in the total: this is in " + access.otherSample + ".");
  if (!line.frames.candidates.empty())
    notes.push_back("Note that " + describeCandidates(line.frames) + ".");
  object["notes"] = convertTexts(notes);
  object["requestWavefronts"] = access.worst.wavefronts;
  for (auto [key, request] :
       {std::pair("request", &access.request),
        std::pair("advisedRequest", &access.advisedRequest)})
    if (const std::optional<WarpRequest> &lanes = *request)
      object[key] = toJsonObject(*lanes);
  return object;
}

json::Object PageData::convertKernel(const KernelReport &kernel,
                                     StringRef shortName) {
  json::Object object = convertCount(kernel.count, kernel.advised);
  object["name"] = toUtf8(shortName);
  object["fullName"] = toUtf8(kernel.name);
  object["input"] = toUtf8(shortenPath(kernel.input));
  std::vector<std::string> notes = listNotes(kernel);
  if (kernel.accesses.empty() && kernel.count.certainty != Certainty::Unknown)
    notes.emplace_back("No access to shared memory.");
  else if (kernel.block[0])
    notes.insert(
        notes.begin(),
        llvm::formatv(
            "Shared-memory wavefronts for each block of {0:$[x]} threads.",
            llvm::iterator_range(kernel.block)));
  object["notes"] = convertTexts(notes);
  object["arrays"] =
      json::Array(llvm::map_range(kernel.buffers, convertBuffer));
  json::Array lines;
  for (const LineReport &line : groupByLine(kernel))
    lines.push_back(convertLine(line));
  object["lines"] = std::move(lines);
  return object;
}

json::Array PageData::listFiles(llvm::SourceMgr *sources) const {
  constexpr unsigned kContextLines = 60;
  json::Array files;
  for (const auto &[path, numbers] : linesByFile) {
    json::Array lines;
    uint64_t next = 1;
    for (uint64_t number : numbers)
      for (next = std::max(next + kContextLines, number) - kContextLines;
           next <= number + kContextLines; ++next)
        if (std::optional<StringRef> text = getSourceLine(path, next, sources))
          lines.push_back(json::Array{next, toUtf8(*text)});
    files.push_back(json::Object{{"name", toUtf8(shortenPath(path))},
                                 {"lines", std::move(lines)}});
  }
  return files;
}

std::string ConflictReport::toHtml(llvm::SourceMgr *sources,
                                   const BankModel &model) const {
  static constexpr StringLiteral kScript =
#include "report.js.inc"
      ;
  PageData page;
  json::Array converted;
  std::vector<std::string> names = shortenNames(kernels);
  for (auto [kernel, name] : llvm::zip(kernels, names))
    converted.push_back(page.convertKernel(kernel, name));
  std::string subject = names.size() == 1
                            ? names.front()
                            : std::to_string(names.size()) + " kernels";
  return makePage("Bank conflicts in " + subject, model,
                  json::Object{{"kernels", std::move(converted)},
                               {"files", page.listFiles(sources)}},
                  kScript);
}

} // namespace mlir::swz

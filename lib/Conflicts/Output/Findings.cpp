//===- Findings.cpp - Conflicts for CI ------------------------------------===//

#include "swz/Conflicts/Findings.h"

#include "Conflicts/Format.h"
#include "Conflicts/Output/Lines.h"
#include "Conflicts/Output/Sentences.h"
#include "Layout/Json.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <cmath>
#include <map>

namespace json = llvm::json;

namespace mlir::swz {

/// The keys of `Finding::fingerprints` in SARIF.
static constexpr std::array<StringLiteral, 3> kFingerprintKeys = {
    "textAndArray/v1", "text/v1", "array/v1"};
static constexpr StringLiteral kConflictRule = "bank-conflict",
                               kMisalignedRule = "misaligned-access";

static Finding makeFinding(const KernelReport &kernel, StringRef shortName,
                           const LineReport &line, llvm::SourceMgr *sources) {
  const AccessReport &access = line.access;
  const BufferReport *buffer =
      access.buffer ? &kernel.buffers[*access.buffer] : nullptr;
  Finding finding{line.frames.own};
  finding.count = access.count;
  finding.isMisaligned = access.isMisaligned;
  std::string where =
      (buffer ? nameBuffer(*buffer) + " in " : "shared memory in ") +
      shortName.str();
  if (access.isMisaligned)
    finding.message =
        "An access to " + where + " would fault: " + access.reason + ".";
  else
    finding.message = llvm::formatv(
        "An access to {0} takes {1} wavefronts, ideal {2} ({3}); {4}.", where,
        formatCount(access.count.wavefronts), formatCount(access.count.ideal),
        stringifyCertainty(access.count.certainty), describeWorst(access));
  if (!line.frames.candidates.empty())
    finding.message += " Note that " + describeCandidates(line.frames) + ".";
  if (buffer)
    finding.advice = llvm::join(listAdvice(*buffer), " ");

  std::string text =
      finding.frames.empty()
          ? ""
          : quoteLine(finding.frames.front(), sources).split("//").first.str();
  llvm::erase_if(text, llvm::isSpace);
  std::string array = buffer ? buffer->name : "";
  auto hash = [&](const std::string &detail) {
    StringRef kind = access.kind ? stringifyAccessKind(*access.kind) : "";
    return llvm::utohexstr(
        llvm::xxh3_64bits(llvm::join_items('\n', kernel.name, kind, detail)),
        /*LowerCase=*/true, /*Width=*/16);
  };
  finding.fingerprints = {hash(text + '\n' + array), hash(text + '\n'),
                          hash('\n' + array)};
  return finding;
}

std::vector<Finding> listFindings(const ConflictReport &report,
                                  llvm::SourceMgr *sources) {
  std::vector<Finding> findings;
  std::vector<std::string> names = shortenNames(report.kernels);
  // A kernel has a report for each launch. A line's finding is from the worst
  // of them.
  std::map<std::tuple<std::string, bool, std::vector<std::string>>, size_t>
      indices;
  for (auto [kernel, name] : llvm::zip(report.kernels, names))
    for (const LineReport &line : groupByLine(kernel)) {
      if (!line.access.count.hasConflict() && !line.access.isMisaligned)
        continue;
      Finding finding = makeFinding(kernel, name, line, sources);
      std::vector<std::string> frames;
      llvm::transform(finding.frames, std::back_inserter(frames), formatFrame);
      auto [entry, isNew] = indices.try_emplace(
          {finding.fingerprints.front(), finding.isMisaligned, frames},
          findings.size());
      if (isNew || frames.empty())
        findings.push_back(std::move(finding));
      else if (Finding &other = findings[entry->second];
               getExcess(finding.count) > getExcess(other.count))
        other = std::move(finding);
    }
  return findings;
}

static json::Object toSarifLocation(FileLineColLoc frame) {
  std::string path = shortenPath(frame.getFilename());
  bool isAbsolute = llvm::sys::path::is_absolute(path);
  std::string uri = isAbsolute ? "file://" : "";
  for (char next : path)
    if (llvm::isAlnum(next) || StringRef("/-._~").contains(next))
      uri += next;
    else
      uri += "%" + llvm::toHex(StringRef(&next, 1));
  json::Object artifact{{"uri", uri}}, physical;
  if (!isAbsolute)
    artifact["uriBaseId"] = "%SRCROOT%";
  physical["artifactLocation"] = std::move(artifact);
  if (frame.getLine())
    physical["region"] =
        json::Object{{"startLine", frame.getLine()},
                     {"startColumn", std::max(frame.getColumn(), 1U)}};
  return json::Object{{"physicalLocation", std::move(physical)}};
}

static json::Value toSarifResult(const Finding &finding) {
  // In a message, single braces mark a placeholder.
  std::string message;
  for (char next :
       finding.message + (finding.advice.empty() ? "" : " ") + finding.advice)
    message.append(next == '{' || next == '}' ? 2 : 1, next);
  json::Object fingerprints;
  for (auto [key, hash] : llvm::zip(kFingerprintKeys, finding.fingerprints))
    fingerprints[key] = hash;
  json::Object result{
      {"ruleId", finding.isMisaligned ? kMisalignedRule : kConflictRule},
      {"level", finding.isMisaligned ? "error" : "warning"},
      {"message", json::Object{{"text", toUtf8(message)}}},
      {"partialFingerprints", std::move(fingerprints)},
      {"properties",
       json::Object{
           {"wavefronts", std::round(finding.count.wavefronts)},
           {"ideal", std::round(finding.count.ideal)},
           {"certainty", stringifyCertainty(finding.count.certainty)}}}};
  json::Array own, callers;
  for (auto [depth, frame] : llvm::enumerate(finding.frames)) {
    json::Object location = toSarifLocation(frame);
    if (depth) {
      location["id"] = depth;
      location["message"] = json::Object{{"text", "Called from here."}};
    }
    (depth ? callers : own).push_back(std::move(location));
  }
  result["locations"] = std::move(own);
  if (!callers.empty())
    result["relatedLocations"] = std::move(callers);
  if (std::optional<bool> isKnown = finding.isKnown)
    result["baselineState"] = *isKnown ? "unchanged" : "new";
  return result;
}

std::string toSarif(ArrayRef<Finding> findings, StringRef toolVersion) {
  auto makeRule = [](StringRef id, StringRef summary, StringRef description) {
    return json::Object{
        {"id", id},
        {"shortDescription", json::Object{{"text", summary}}},
        {"fullDescription", json::Object{{"text", description}}},
        {"help", json::Object{{"text", description}}}};
  };
  json::Array rules{
      makeRule(kConflictRule, "Shared-memory bank conflict",
               "Lanes of a warp access different words in one bank of shared "
               "memory, so the access takes more wavefronts than it needs."),
      makeRule(kMisalignedRule, "Misaligned shared-memory access",
               "An address in shared memory is not aligned as its instruction "
               "requires, so the kernel faults.")};
  json::Object driver{
      {"name", "swz"}, {"version", toolVersion}, {"rules", std::move(rules)}};
  json::Object run{
      {"tool", json::Object{{"driver", std::move(driver)}}},
      {"results", json::Array(llvm::map_range(findings, toSarifResult))}};
  return llvm::formatv(
      "{0:2}\n",
      json::Value(json::Object{
          {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
          {"version", "2.1.0"},
          {"runs", json::Array{std::move(run)}}}));
}

namespace {

/// A result of a baseline.
struct KnownConflict {
  std::array<std::string, 3> fingerprints;
  double excess = 0;
  bool isUsed = false;
};

bool fromJSON(const json::Value &value, KnownConflict &known, json::Path path) {
  json::ObjectMapper result(value, path);
  std::map<std::string, std::string> fingerprints;
  if (!result || !result.map("partialFingerprints", fingerprints))
    return false;
  for (auto [key, hash] : llvm::zip(kFingerprintKeys, known.fingerprints))
    hash = fingerprints[key.str()];
  const json::Value *properties = value.getAsObject()->get("properties");
  json::Value none = nullptr;
  json::ObjectMapper counts(properties ? *properties : none,
                            path.field("properties"));
  Count count;
  bool isValid = counts && counts.map("wavefronts", count.wavefronts) &&
                 counts.map("ideal", count.ideal);
  known.excess = getExcess(count);
  return isValid;
}

/// A run in a SARIF log.
struct BaselineRun {
  std::vector<KnownConflict> results;
};

bool fromJSON(const json::Value &value, BaselineRun &run, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("results", run.results);
}

} // namespace

static llvm::Expected<std::vector<KnownConflict>> readBaseline(StringRef text) {
  llvm::Expected<json::Value> log = parseJson(text);
  if (!log)
    return log.takeError();
  json::Path::Root root("log");
  json::ObjectMapper object(*log, root);
  std::vector<BaselineRun> runs;
  if (!object || !object.map("runs", runs))
    return root.getError();
  std::vector<KnownConflict> all;
  for (const BaselineRun &run : runs)
    llvm::append_range(all, run.results);
  return all;
}

llvm::Error compareWithBaseline(MutableArrayRef<Finding> findings,
                                StringRef baseline) {
  llvm::Expected<std::vector<KnownConflict>> all = readBaseline(baseline);
  if (!all)
    return all.takeError();
  // An edit elsewhere can change the random data that a sampled count comes
  // from.
  constexpr double kSamplingNoise = 0.05;
  for (Finding &finding : findings)
    finding.isKnown = false;
  for (size_t level = 0; level < kFingerprintKeys.size(); ++level) {
    std::map<StringRef, std::multimap<double, KnownConflict *>> unused;
    for (KnownConflict &known : *all)
      if (!known.isUsed)
        unused[known.fingerprints[level]].emplace(known.excess, &known);
    for (Finding &finding : findings) {
      if (finding.isKnown == true || finding.isMisaligned)
        continue;
      double excess = std::round(finding.count.wavefronts) -
                      std::round(finding.count.ideal);
      if (finding.count.certainty != Certainty::Exact)
        excess /= 1 + kSamplingNoise;
      // The least result that is enough leaves the larger ones for other
      // findings.
      std::multimap<double, KnownConflict *> &alike =
          unused[finding.fingerprints[level]];
      if (auto match = alike.lower_bound(excess); match != alike.end()) {
        finding.isKnown = match->second->isUsed = true;
        alike.erase(match);
      }
    }
  }
  return llvm::Error::success();
}

} // namespace mlir::swz

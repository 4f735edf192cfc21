//===- ReportFlags.cpp - A report's files and exit status -----------------===//

#include "ReportFlags.h"

#include "Version.h"

using llvm::Error;

namespace mlir::swz {

ReportFlags::ReportFlags(Command &command)
    : command(command),
      listsAll(command.add<bool>("all", "",
                                 "List every source line, not only the worst")),
      asJson(command.add<bool>("json", "", "Print JSON")),
      html(command.add<std::string>(
          "html", "file",
          "Also write a page with the source and the lanes on the banks")),
      sarif(command.add<std::string>("sarif", "file",
                                     "Also write the conflicts as SARIF")),
      baselinePath(
          command.add<std::string>("baseline", "file",
                                   "Exit with status 1 if a conflict is not in "
                                   "this earlier --sarif file, or has grown")),
      failsOnConflict(
          command.add<bool>("fail-on-conflict", "",
                            "Exit with status 1 if any access has a conflict")),
      strict(command.add<bool>(
          "strict", "",
          "Like --fail-on-conflict, but fail too if a count is not exact")),
      output(command.addOutput()) {}

Error ReportFlags::readBaseline() {
  if (!baselinePath.getNumOccurrences())
    return Error::success();
  if (Error error = readFile(baselinePath).moveInto(baseline))
    return error;
  if (Error error = compareWithBaseline({}, baseline->getBuffer()))
    return fail("the baseline '{0}' is not what --sarif writes: {1}",
                baselinePath.getValue(), llvm::toString(std::move(error)));
  return Error::success();
}

Error ReportFlags::write(const ConflictReport &report, const BankModel &model,
                         StringRef json) {
  constexpr size_t kLinesOnAScreen = 6;
  llvm::SourceMgr *sources = &command.getSources();
  findings = listFindings(report, sources);
  if (baseline)
    llvm::cantFail(compareWithBaseline(findings, baseline->getBuffer()));
  std::string text = json.str(), page, log;
  if (text.empty())
    text = asJson
               ? report.toJson()
               : report.toText(sources, listsAll ? SIZE_MAX : kLinesOnAScreen);
  SmallVector<OutputFile> files;
  if (!html.empty())
    files.push_back({html, {page = report.toHtml(sources, model)}});
  if (!sarif.empty())
    files.push_back({sarif, {log = toSarif(findings, SWZ_VERSION)}});
  if (output != "-" || (html != "-" && sarif != "-"))
    files.push_back({output, {text}});
  return writeFiles(files);
}

Error ReportFlags::judge(const ConflictReport &report, size_t uncounted) const {
  if (report.unreached)
    emitWarning(*report.unreached) << "no kernel reaches this access to shared "
                                      "memory, so it was not counted";
  if (!failsOnConflict && !strict && !baseline)
    return Error::success();
  bool hasConflict = false, isMisaligned = false;
  for (const Finding &finding : findings) {
    if (finding.isKnown == true)
      continue;
    (finding.isMisaligned ? isMisaligned : hasConflict) = true;
    if (baseline)
      emitError(finding.frames.empty() ? UnknownLoc::get(command.getContext())
                                       : Location(finding.frames.front()))
          << finding.message;
  }
  if (isMisaligned)
    return fail("there are misaligned accesses");
  if (hasConflict && baseline)
    return fail("these bank conflicts are new or have grown since '{0}'",
                baselinePath.getValue());
  if (hasConflict)
    return fail("there are bank conflicts");

  size_t sampled = 0, unknown = uncounted + report.unreached.has_value();
  for (const KernelReport &kernel : report.kernels)
    for (const AccessReport &access : kernel.accesses) {
      sampled += access.count.certainty == Certainty::Sampled;
      unknown += access.count.certainty == Certainty::Unknown;
    }
  if (!sampled && !unknown)
    return Error::success();
  std::string problem =
      llvm::formatv("could not judge every access: {0} unknown, {1} sampled",
                    unknown, sampled);
  if (strict)
    return fail("{0}", problem);
  llvm::errs() << "warning: " << problem << "; --strict makes this an error\n";
  return Error::success();
}

} // namespace mlir::swz

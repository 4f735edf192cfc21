//===- Conflicts.cpp - swz conflicts --------------------------------------===//

#include "Command.h"
#include "swz/Conflicts/Report.h"
#include "swz/Notation/Requests.h"
#include "llvm/ADT/StringExtras.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

namespace {

/// What a report means for the exit status.
struct Verdict {
  bool hasConflict = false, isMisaligned = false;
  /// The accesses whose counts are not exact.
  int64_t sampled = 0, unknown = 0;
};

} // namespace

static Expected<Verdict> reportTrace(StringRef path, const BankModel &model,
                                     bool asJson, raw_ostream &os) {
  FileContents contents = readSource(path);
  if (!contents)
    return contents.takeError();
  int64_t number = 0, total = 0, ideal = 0, requests = 0;
  for (StringRef line : llvm::split((*contents)->getBuffer(), '\n')) {
    ++number;
    if (line.trim().empty())
      continue;
    Expected<WarpRequest> request = parseRequest(line);
    if (!request)
      return complain("{0}:{1}: {2}", (*contents)->getBufferIdentifier(),
                      number, llvm::toString(request.takeError()));
    RequestCost cost = model.getCost(*request);
    total += cost.wavefronts;
    ideal += cost.ideal;
    ++requests;
    if (asJson)
      os << toJson(cost);
    else
      os << llvm::formatv(
          "line {0}: {1}-byte {2}: {3} wavefronts, ideal {4}; {5}", number,
          request->bytes, stringifyAccessKind(request->kind), cost.wavefronts,
          cost.ideal, describeConflict(cost));
    os << '\n';
  }
  if (!requests)
    return complain("'{0}' is empty", path);
  if (!asJson)
    os << llvm::formatv("total: {0} wavefronts, ideal {1}\n", total, ideal);
  return Verdict{total > ideal};
}

static Expected<Verdict> reportModule(Command &command, StringRef path,
                                      const cl::opt<std::string> &block,
                                      const BankModel &model, bool asJson,
                                      raw_ostream &os) {
  Expected<SmallVector<int64_t>> threads = parseSizes(block, 1, 3);
  if (!threads)
    return threads.takeError();
  auto module = command.readModule(path);
  if (!module)
    return module.takeError();
  std::optional<ConflictReport> report =
      analyzeConflicts(**module, {{threads->begin(), threads->end()}, model});
  if (!report)
    return reported();
  if (report->kernels.empty())
    return complain(
        "'{0}' has no kernel: no gpu.func marked kernel and no gpu.launch",
        path);
  os << (asJson ? report->toJson() : report->toText(&command.getSource()));
  Verdict verdict;
  for (const KernelReport &kernel : report->kernels)
    for (const AccessReport &access : kernel.accesses) {
      verdict.hasConflict |= access.count.hasConflict();
      verdict.isMisaligned |= access.isMisaligned;
      verdict.sampled += access.count.certainty == Certainty::Sampled;
      verdict.unknown += access.count.certainty == Certainty::Unknown;
    }
  return verdict;
}

static Error judge(const Verdict &verdict, bool isStrict) {
  if (verdict.isMisaligned)
    return complain("there are misaligned accesses");
  if (verdict.hasConflict)
    return complain("there are bank conflicts");
  if (!verdict.sampled && !verdict.unknown)
    return Error::success();
  std::string doubt =
      llvm::formatv("could not judge every access: {0} unknown, {1} sampled",
                    verdict.unknown, verdict.sampled);
  if (isStrict)
    return complain("{0}", doubt);
  llvm::errs() << "warning: " << doubt << "; --strict makes this an error\n";
  return Error::success();
}

Error reportConflicts(Command &command) {
  auto &input = command.addInput();
  auto &trace = command.add<std::string>(
      "trace", "file",
      "Read JSON lines of op, bytes, mask and offsets in place of MLIR");
  auto &block = command.add<std::string>("block", "X,Y,Z",
                                         "Threads, if the IR does not say");
  auto &asJson = command.add<bool>("json", "", "Print JSON");
  auto &failsOnConflict =
      command.add<bool>("fail-on-conflict", "",
                        "Exit with status 1 if any access has a conflict");
  auto &strict = command.add<bool>(
      "strict", "",
      "Like --fail-on-conflict, but fail too if a count is not exact");
  BankFlags banks(command);
  auto &output = command.addOutput();
  command.parse();

  Expected<BankModel> model = banks.get();
  if (!model)
    return model.takeError();
  if (!trace.empty() && !input.empty())
    return complain("give either an MLIR file or --trace, not both");
  std::string text;
  llvm::raw_string_ostream os(text);
  Expected<Verdict> verdict =
      trace.empty() ? reportModule(command, input, block, *model, asJson, os)
                    : reportTrace(trace, *model, asJson, os);
  if (!verdict)
    return verdict.takeError();
  if (Error error = writeFiles({{output, {text}}}))
    return error;
  return failsOnConflict || strict ? judge(*verdict, strict) : Error::success();
}

} // namespace mlir::swz

//===- Conflicts.cpp - swz conflicts --------------------------------------===//

#include "Command.h"
#include "Fix.h"
#include "Project.h"
#include "SampleFlags.h"
#include "TraceReport.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

static constexpr size_t kLinesOnAScreen = 6;

namespace {

/// What a report means for the exit status.
struct Verdict {
  bool hasConflict = false, isMisaligned = false;
  /// The accesses whose counts are not exact.
  int64_t sampled = 0, unknown = 0;
};

} // namespace

static Verdict getVerdict(const ConflictReport &report) {
  Verdict verdict;
  for (const KernelReport &kernel : report.kernels)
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
    return fail("there are misaligned accesses");
  if (verdict.hasConflict)
    return fail("there are bank conflicts");
  if (!verdict.sampled && !verdict.unknown)
    return Error::success();
  std::string problem =
      llvm::formatv("could not judge every access: {0} unknown, {1} sampled",
                    verdict.unknown, verdict.sampled);
  if (isStrict)
    return fail("{0}", problem);
  llvm::errs() << "warning: " << problem << "; --strict makes this an error\n";
  return Error::success();
}

Error reportConflicts(Command &command) {
  auto &inputs = command.addInputs();
  auto &trace = command.add<std::string>(
      "trace", "file",
      "Read JSON lines of op, bytes, mask and offsets in place of a kernel");
  SampleFlags sample(command);
  auto &listsAll = command.add<bool>(
      "all", "", "List every source line, not only the worst");
  auto &asJson = command.add<bool>("json", "", "Print JSON");
  auto &fixes =
      command.add<bool>("fix", "",
                        "Print a diff that applies the advice to CUDA C++, "
                        "where editing a declaration or a constant is enough");
  auto &failsOnConflict =
      command.add<bool>("fail-on-conflict", "",
                        "Exit with status 1 if any access has a conflict");
  auto &strict = command.add<bool>(
      "strict", "",
      "Like --fail-on-conflict, but fail too if a count is not exact");
  auto &arch = command.add<std::string>(
      "arch", "sm_N",
      "The GPU that layouts and copies are chosen for (default: sm_90)",
      cl::init(ConflictOptions().arch));
  LayoutFlags layoutFlags(command);
  BankFlags banks(command);
  auto &output = command.addOutput();
  ArrayRef<const char *> nvccFlags = command.takeForeignFlags();
  if (Error error = command.parse())
    return error;

  Expected<BankModel> model = banks.get();
  if (!model)
    return model.takeError();
  if (!trace.empty() && !inputs.empty())
    return fail("give either a kernel's file or --trace, not both");
  if (fixes && (inputs.size() != 1 || asJson || failsOnConflict || strict))
    return fail(
        "--fix takes one CUDA file, and prints a diff in place of the report");
  CompileOptions layouts{arch};
  if (Error error = layoutFlags.apply(layouts))
    return error;
  if (!trace.empty() && (layouts.autoSwizzle || !layouts.layouts.empty()))
    return fail("a trace has no buffers that could be given layouts");
  std::string text;
  llvm::raw_string_ostream os(text);
  Verdict verdict;
  std::optional<Project> project;
  if (!trace.empty()) {
    if (Error error = reportTrace(trace, *model, asJson, os)
                          .moveInto(verdict.hasConflict))
      return error;
  } else {
    if (inputs.empty())
      return fail("name an MLIR, PTX or .cu file, or - for standard input");
    ConflictOptions options;
    if (Error error = sample.apply(options))
      return error;
    options.model = *model;
    layouts.layoutKernel = options.kernel;
    llvm::append_range(layouts.blockSize, options.blockSize);
    NvccOptions nvcc{{nvccFlags.begin(), nvccFlags.end()}};
    nvcc.arch = arch;
    if (fixes) {
      Expected<std::string> diff =
          findFix(command, inputs.front(), nvcc, options, llvm::errs());
      return diff ? writeFiles({{output, {*diff}}}) : diff.takeError();
    }
    if (Error error =
            project.emplace(command, options, layouts, nvcc).addFiles(inputs))
      return error;
    const ConflictReport *report = &project->getReport();
    os << (asJson ? report->toJson()
                  : report->toText(&command.getSources(),
                                   listsAll ? SIZE_MAX : kLinesOnAScreen));
    verdict = getVerdict(*report);
    verdict.unknown += project->getKernelsWithoutPtx();
    if (report->unreached) {
      emitWarning(*report->unreached) << "no kernel reaches this access to "
                                         "shared memory, so it was not counted";
      ++verdict.unknown;
    }
  }
  if (Error error = writeFiles({{output, {text}}}))
    return error;
  if (Error error = project ? project->checkComplete() : Error::success())
    return error;
  return failsOnConflict || strict ? judge(verdict, strict) : Error::success();
}

} // namespace mlir::swz

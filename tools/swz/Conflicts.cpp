//===- Conflicts.cpp - swz conflicts --------------------------------------===//

#include "Command.h"
#include "Fix.h"
#include "Project.h"
#include "ReportFlags.h"
#include "SampleFlags.h"
#include "TraceReport.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

static Error reportTrace(Command &command, StringRef path,
                         const BankModel &model, ReportFlags &outputs) {
  std::string costs;
  llvm::raw_string_ostream os(costs);
  Expected<ConflictReport> report =
      countTrace(command, path, model, outputs.wantsJson() ? &os : nullptr);
  if (!report)
    return report.takeError();
  if (Error error = outputs.write(*report, model, costs))
    return error;
  return outputs.judge(*report);
}

Error reportConflicts(Command &command) {
  auto &inputs = command.addInputs();
  auto &trace = command.add<std::string>(
      "trace", "file",
      "Read JSON lines of op, bytes, mask and offsets in place of a kernel");
  SampleFlags sample(command);
  auto &arch = command.add<std::string>(
      "arch", "sm_N",
      "The GPU to compile, pick PTX and choose layouts for (default: sm_90)",
      cl::init(ConflictOptions().arch));
  auto &jobs = command.add<unsigned>(
      "jobs", "n",
      "How many files nvcc compiles at once (default: one for each core)");
  LayoutFlags layoutFlags(command);
  BankFlags banks(command);
  auto &fixes =
      command.add<bool>("fix", "",
                        "Print a diff that applies the advice to CUDA C++, "
                        "where editing a declaration or a constant is enough");
  ReportFlags outputs(command);
  ArrayRef<const char *> nvccFlags = command.takeForeignFlags();
  if (Error error = command.parse())
    return error;

  ConflictOptions options;
  CompileOptions layouts{arch};
  if (Error error = banks.get().moveInto(options.model))
    return error;
  if (Error error = layoutFlags.apply(layouts))
    return error;
  if (fixes && (inputs.size() != 1 || outputs.needsReport()))
    return fail(
        "--fix takes one CUDA file, and prints a diff in place of the report");
  if (Error error = outputs.readBaseline())
    return error;
  if (!trace.empty()) {
    if (!inputs.empty())
      return fail("give either a kernel's file or --trace, not both");
    if (layouts.autoSwizzle || !layouts.layouts.empty())
      return fail("a trace has no buffers that could be given layouts");
    return reportTrace(command, trace, options.model, outputs);
  }
  if (inputs.empty())
    return fail("name MLIR, PTX or .cu files, libraries or "
                "compile_commands.json, or - for standard input");
  if (Error error = sample.apply(options))
    return error;
  layouts.layoutKernel = options.kernel;
  llvm::append_range(layouts.blockSize, options.blockSize);
  NvccOptions nvcc{{nvccFlags.begin(), nvccFlags.end()}};
  nvcc.arch = arch;
  nvcc.jobs = jobs;
  if (fixes) {
    Expected<std::string> diff =
        findFix(command, inputs.front(), nvcc, options, llvm::errs());
    return diff ? writeFiles({{outputs.getOutput(), {*diff}}})
                : diff.takeError();
  }

  Project project(command, options, layouts, nvcc);
  if (Error error = project.addFiles(inputs))
    return error;
  if (Error error = outputs.write(project.getReport(), options.model))
    return error;
  if (Error error = project.checkComplete())
    return error;
  return outputs.judge(project.getReport(), project.getKernelsWithoutPtx());
}

} // namespace mlir::swz

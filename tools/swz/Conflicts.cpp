//===- Conflicts.cpp - swz conflicts --------------------------------------===//

#include "Command.h"
#include "Nvcc.h"
#include "swz/Conflicts/Report.h"
#include "swz/Notation/Requests.h"
#include "llvm/ADT/StringExtras.h"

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
      return fail("{0}:{1}: {2}", (*contents)->getBufferIdentifier(), number,
                  llvm::toString(request.takeError()));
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
    return fail("'{0}' is empty", path);
  if (!asJson)
    os << llvm::formatv("total: {0} wavefronts, ideal {1}\n", total, ideal);
  return Verdict{total > ideal};
}

/// `2=64`, or `0+8=64` for the field at byte 8 of a struct.
static Expected<ArgumentValue> parseArgument(StringRef text) {
  ArgumentValue given;
  StringRef rest = text;
  if (rest.consumeInteger(10, given.index) ||
      (rest.consume_front("+") && rest.consumeInteger(10, given.offset)) ||
      !rest.consume_front("=") ||
      rest.getAsInteger(rest.starts_with("0x") ? 0 : 10, given.value))
    return fail("--arg takes a parameter's index and an integer, as in "
                "--arg=2=64, not '{0}'",
                text);
  return given;
}

static Expected<ConflictOptions> getOptions(const cl::opt<std::string> &block,
                                            const cl::opt<std::string> &grid,
                                            ArrayRef<std::string> arguments) {
  ConflictOptions options;
  for (auto [flag, sizes] : {std::pair{&block, &options.blockSize},
                             std::pair{&grid, &options.gridSize}}) {
    Expected<SmallVector<int64_t>> given = parseSizes(*flag, 1, 3);
    if (!given)
      return given.takeError();
    llvm::append_range(*sizes, *given);
  }
  for (StringRef text : arguments)
    if (Error error =
            parseArgument(text).moveInto(options.arguments.emplace_back()))
      return error;
  return options;
}

static Expected<ConflictReport> analyze(Command &command, StringRef path,
                                        ArrayRef<const char *> nvccFlags,
                                        const ConflictOptions &options,
                                        const CompileOptions &layouts) {
  if (path.empty())
    return fail("name an MLIR, PTX or .cu file, or - for standard input");
  FileContents contents =
      isCudaSource(path) ? compileCuda(path, nvccFlags) : readSource(path);
  if (!contents)
    return contents.takeError();
  return command.countConflicts(std::move(*contents), path, options, layouts);
}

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
  auto &input = command.addInput();
  auto &trace = command.add<std::string>(
      "trace", "file",
      "Read JSON lines of op, bytes, mask and offsets in place of a kernel");
  auto &block = command.add<std::string>("block", "X,Y,Z",
                                         "Threads, if the kernel does not say");
  auto &grid = command.add<std::string>("grid", "X,Y,Z",
                                        "Blocks, if the kernel does not say");
  auto &kernel =
      command.add<std::string>("kernel", "name", "Count only this kernel");
  auto &arguments =
      command.addList("arg", "INDEX=VALUE",
                      "The value of an integer parameter, counting from 0");
  auto &listsAll = command.add<bool>(
      "all", "", "List every source line, not only the worst");
  auto &asJson = command.add<bool>("json", "", "Print JSON");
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
  if (!trace.empty() && !input.empty())
    return fail("give either a kernel's file or --trace, not both");
  CompileOptions layouts{arch};
  if (Error error = layoutFlags.apply(layouts))
    return error;
  if (!trace.empty() && (layouts.autoSwizzle || !layouts.layouts.empty()))
    return fail("a trace has no buffers that could be given layouts");
  std::string text;
  llvm::raw_string_ostream os(text);
  Verdict verdict;
  if (!trace.empty()) {
    if (Error error = reportTrace(trace, *model, asJson, os).moveInto(verdict))
      return error;
  } else {
    Expected<ConflictOptions> options = getOptions(block, grid, arguments);
    if (!options)
      return options.takeError();
    options->model = *model;
    options->kernel = layouts.layoutKernel = kernel;
    llvm::append_range(layouts.blockSize, options->blockSize);
    Expected<ConflictReport> report =
        analyze(command, input, nvccFlags, *options, layouts);
    if (!report)
      return report.takeError();
    os << (asJson ? report->toJson()
                  : report->toText(&command.getSource(),
                                   listsAll ? SIZE_MAX : kLinesOnAScreen));
    verdict = getVerdict(*report);
    if (report->unreached) {
      emitWarning(*report->unreached) << "no kernel reaches this access to "
                                         "shared memory, so it was not counted";
      ++verdict.unknown;
    }
  }
  if (Error error = writeFiles({{output, {text}}}))
    return error;
  return failsOnConflict || strict ? judge(verdict, strict) : Error::success();
}

} // namespace mlir::swz

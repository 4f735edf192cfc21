//===- Conflicts.cpp - swz conflicts --------------------------------------===//

#include "Command.h"
#include "Layout/Lanes.h"
#include "Layout/Picture.h"
#include "Layout/TraceFormat.h"
#include "Transforms/ConflictReport.h"
#include "swz/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"

using llvm::Error;
using llvm::Expected;
namespace json = llvm::json;

namespace mlir::swz {

static json::Value toJson(double count) {
  constexpr double kLargestInteger = 9e18;
  return count < kLargestInteger
             ? json::Value(static_cast<int64_t>(std::llround(count)))
             : count;
}

static json::Value toJson(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

static void writeWorst(json::OStream &out, const RequestCost &worst) {
  out.attribute("ways", worst.ways);
  if (worst.ways < 2)
    return;
  out.attribute("bank", worst.bank);
  out.attribute("lanes", json::Array(getLanes(worst.lanes)));
}

static void writeCount(json::OStream &out, const Count &count) {
  bool isKnown = count.certainty != Certainty::Unknown;
  out.attribute("wavefronts", isKnown ? toJson(count.wavefronts) : nullptr);
  out.attribute("ideal", isKnown ? toJson(count.ideal) : nullptr);
  out.attribute("certainty", stringifyCertainty(count.certainty));
}

static void writeAccess(json::OStream &out, const AccessReport &access) {
  out.attribute("op", access.op->getName().getStringRef());
  out.attribute("kind", access.kind
                            ? json::Value(stringifyAccessKind(*access.kind))
                            : nullptr);
  if (auto file = access.op->getLoc()->findInstanceOf<FileLineColLoc>()) {
    out.attribute("file", toJson(file.getFilename().getValue()));
    out.attribute("line", file.getLine());
    out.attribute("column", file.getColumn());
  }
  writeCount(out, access.count);
  if (!access.reason.empty())
    out.attribute("reason", access.reason);
  if (access.count.certainty == Certainty::Unknown)
    return;
  out.attribute("bytes", access.bytes);
  writeWorst(out, access.worst);
  if (const std::optional<Cure> &cure = access.cure)
    out.attribute("cure",
                  json::Object{{"encoding", cure->encoding},
                               {"wavefronts", toJson(cure->wavefronts)}});
}

static void printJson(raw_ostream &os, ArrayRef<KernelReport> kernels) {
  json::OStream out(os, /*IndentSize=*/2);
  auto writeKernel = [&](const KernelReport &kernel) {
    out.attribute("name", toJson(kernel.name));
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
  os << '\n';
}

/// The text of the line of `source` that `op` comes from, or else its name.
static StringRef getSourceLine(Operation *op, llvm::SourceMgr &source) {
  auto file = op->getLoc()->findInstanceOf<FileLineColLoc>();
  SMLoc start;
  if (file &&
      file.getFilename() == source.getMemoryBuffer(1)->getBufferIdentifier())
    start = source.FindLocForLineAndColumn(1, file.getLine(), 1);
  if (!start.isValid())
    return op->getName().getStringRef();
  return StringRef(start.getPointer(), strcspn(start.getPointer(), "\n"))
      .trim();
}

static void printText(raw_ostream &os, ArrayRef<KernelReport> kernels,
                      llvm::SourceMgr &source) {
  for (const KernelReport &kernel : kernels) {
    const Count &count = kernel.count;
    os << llvm::formatv("@{0}, for each block of {1:$[x]} threads: ",
                        kernel.name, llvm::iterator_range(kernel.block));
    if (count.certainty != Certainty::Unknown)
      os << llvm::formatv(
          "{0} wavefronts, ideal {1} ({2})\n", formatCount(count.wavefronts),
          formatCount(count.ideal), stringifyCertainty(count.certainty));
    else if (count.wavefronts > 0)
      os << llvm::formatv(
          "wavefronts unknown; the known accesses take {0}, ideal {1}\n",
          formatCount(count.wavefronts), formatCount(count.ideal));
    else
      os << "wavefronts unknown\n";
    for (const AccessReport &access : kernel.accesses)
      os << "\n  " << formatLocation(access.op->getLoc()) << ": "
         << getSourceLine(access.op, source) << "\n    "
         << access.describe("\n    ") << '\n';
    if (&kernel != &kernels.back())
      os << '\n';
  }
}

/// Each returns whether there is a conflict.
static Expected<bool> reportTrace(StringRef path, const BankModel &model,
                                  bool asJson, raw_ostream &os) {
  FileContents contents = readSource(path);
  if (!contents)
    return contents.takeError();
  int64_t number = 0, total = 0, ideal = 0, requests = 0;
  for (StringRef line : llvm::split((*contents)->getBuffer(), '\n')) {
    ++number;
    if (line.trim().empty())
      continue;
    Expected<WarpRequest> request = parseTraceLine(line);
    if (!request)
      return fail("{0}:{1}: {2}", (*contents)->getBufferIdentifier(), number,
                  llvm::toString(request.takeError()));
    RequestCost cost = model.getCost(*request);
    total += cost.wavefronts;
    ideal += cost.ideal;
    ++requests;
    if (asJson) {
      json::OStream out(os);
      out.object([&] {
        out.attribute("wavefronts", cost.wavefronts);
        out.attribute("ideal", cost.ideal);
        writeWorst(out, cost);
      });
    } else {
      os << llvm::formatv(
          "line {0}: {1}-byte {2}: {3} wavefronts, ideal {4}; {5}", number,
          request->bytes, stringifyAccessKind(request->kind), cost.wavefronts,
          cost.ideal, describeConflict(cost));
    }
    os << '\n';
  }
  if (!requests)
    return fail("'{0}' is empty", path);
  if (!asJson)
    os << llvm::formatv("total: {0} wavefronts, ideal {1}\n", total, ideal);
  return total > ideal;
}

static Expected<bool> reportModule(Command &command, StringRef path,
                                   const cl::opt<std::string> &block,
                                   const BankModel &model, bool asJson,
                                   raw_ostream &os) {
  Expected<SmallVector<int64_t>> threads = parseSizes(block, 1, 3);
  if (!threads)
    return threads.takeError();
  auto module = command.readModule(path);
  if (!module)
    return module.takeError();
  DialectRegistry needed;
  createReportConflictsPass()->getDependentDialects(needed);
  for (StringRef dialect : needed.getDialectNames())
    command.getContext()->getOrLoadDialect(dialect);
  std::optional<std::vector<KernelReport>> kernels =
      analyzeConflicts(**module, *threads, model);
  if (!kernels)
    return reported();
  if (kernels->empty())
    return fail(
        "'{0}' has no kernel: no gpu.func marked kernel and no gpu.launch",
        path);
  if (asJson)
    printJson(os, *kernels);
  else
    printText(os, *kernels, command.getSource());
  return llvm::any_of(*kernels, [](const KernelReport &kernel) {
    return kernel.count.hasConflict();
  });
}

Error reportConflicts(Command &command) {
  auto &input = command.addInput();
  auto &trace = command.add<std::string>(
      "trace", "file",
      "Read JSON lines of op, bytes, mask and offsets in place of MLIR");
  auto &block = command.add<std::string>("block", "X,Y,Z",
                                         "Threads, if the IR does not say");
  auto &asJson = command.add<bool>("json", "", "Print JSON");
  auto &strict =
      command.add<bool>("fail-on-conflict", "",
                        "Exit with status 1 if any access has a conflict");
  BankFlags banks(command);
  auto &output = command.addOutput();
  command.parse();

  Expected<BankModel> model = banks.get();
  if (!model)
    return model.takeError();
  if (!trace.empty() && !input.empty())
    return fail("give either an MLIR file or --trace, not both");
  std::string text;
  llvm::raw_string_ostream os(text);
  Expected<bool> conflicted =
      trace.empty() ? reportModule(command, input, block, *model, asJson, os)
                    : reportTrace(trace, *model, asJson, os);
  if (!conflicted)
    return conflicted.takeError();
  if (Error error = writeFiles({{output, {text}}}))
    return error;
  return strict && *conflicted ? fail("there are bank conflicts")
                               : Error::success();
}

} // namespace mlir::swz

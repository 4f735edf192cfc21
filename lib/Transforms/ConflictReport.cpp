//===- ConflictReport.cpp - The wavefronts of each access -----------------===//

#include "Transforms/ConflictReport.h"

#include "IR/MemRefs.h"
#include "Layout/Picture.h"
#include "Transforms/Legality.h"
#include "Transforms/PassDialects.h"
#include "Transforms/TracedModule.h"
#include "swz/Transforms/Passes.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

namespace mlir::swz {

StringRef stringifyCertainty(Certainty certainty) {
  static constexpr std::array<StringLiteral, 3> kNames = {"exact", "sampled",
                                                          "unknown"};
  return kNames[static_cast<size_t>(certainty)];
}

std::string formatCount(double count) { return llvm::formatv("{0:F0}", count); }

std::string AccessReport::describe(StringRef separator) const {
  if (count.certainty == Certainty::Unknown)
    return ("wavefronts unknown: " + reason).str();
  std::string text = llvm::formatv(
      "{0} wavefronts, ideal {1} ({2}{3}{4}){5}{6}",
      formatCount(count.wavefronts), formatCount(count.ideal),
      stringifyCertainty(count.certainty), reason.empty() ? "" : ": ", reason,
      count.hasConflict() ? separator : "; ", describeConflict(worst));
  if (cure)
    text += llvm::formatv(
        "{0}{1} wavefronts with {2}", separator, formatCount(cure->wavefronts),
        cure->encoding == "none" ? "no encoding" : cure->encoding);
  return text;
}

namespace {

class Reporter {
public:
  Reporter(TracedModule &traced, const BankModel &model)
      : traced(traced), model(model) {}

  KernelReport report(const TracedKernel &kernel);

private:
  using Requests = SmallVector<const TracedRequest *>;
  std::optional<Cure> findCure(const Requests &requests, double wavefronts);

  TracedModule &traced;
  const BankModel &model;
  DenseMap<const Buffer *, Choice> choices;
};

} // namespace

/// A cure is a hint whose count is checked afterwards, so the search for one
/// can save time by looking at an even sample of the patterns.
static SearchProblem thinOut(SearchProblem problem) {
  constexpr size_t kMaxPatterns = 4096;
  std::vector<Pattern> &patterns = problem.patterns;
  if (size_t count = patterns.size(); count > kMaxPatterns) {
    for (size_t index = 0; index < kMaxPatterns; ++index)
      patterns[index] = patterns[index * count / kMaxPatterns];
    patterns.resize(kMaxPatterns);
  }
  return problem;
}

std::optional<Cure> Reporter::findCure(const Requests &requests,
                                       double wavefronts) {
  Value root = requests.front()->root;
  const Buffer &buffer = traced.getPlanner().getBuffers().getBuffer(root);
  if (!canSearchLayouts(root.getType()) ||
      llvm::any_of(buffer.roots, [&](Value other) {
        return other.getType() != root.getType();
      }))
    return std::nullopt;
  auto [entry, isNew] = choices.try_emplace(&buffer);
  if (isNew)
    entry->second = findBestEncoding(thinOut(traced.getProblem(buffer.roots)));

  MemRefType type = getMemRefType(root);
  SearchProblem own;
  own.elementBytes = getElementBytes(type.getElementType());
  own.model = model;
  for (const TracedRequest *request : requests)
    own.patterns.push_back({request->logical, request->weight});
  const std::optional<Encoding> &encoding = entry->second.encoding;
  double cured = countWavefronts(
      own, encoding ? llvm::cantFail(Layout::get(type.getShape(), *encoding))
                    : Layout::getIdentity(type.getShape()));
  if (cured >= wavefronts)
    return std::nullopt;
  return Cure{encoding ? toString(*encoding) : "none", cured};
}

KernelReport Reporter::report(const TracedKernel &kernel) {
  KernelReport result{kernel.launch.name, kernel.launch.block.value_or(Dim3{})};
  // The accesses that one op expanded into are reported as that op's.
  std::map<std::pair<Operation *, std::optional<AccessKind>>, size_t> rows;
  SmallVector<Requests> requests;
  for (const auto &[use, trace] : kernel.trace) {
    Operation *op = TracedModule::getOriginal(use->getOwner());
    std::optional<AccessKind> kind;
    if (std::optional<Access> access = describeAccess(*use))
      kind = access->kind;
    auto [row, isNew] = rows.try_emplace({op, kind}, rows.size());
    if (isNew) {
      result.accesses.push_back({op, kind});
      requests.emplace_back();
    }
    AccessReport &access = result.accesses[row->second];
    if (trace.certainty > access.count.certainty) {
      access.count.certainty = trace.certainty;
      access.reason = trace.reason;
    }
    for (const TracedRequest &request : trace.requests) {
      RequestCost cost = model.getCost(request.physical);
      access.count.wavefronts += request.weight * cost.wavefronts;
      access.count.ideal += request.weight * cost.ideal;
      access.bytes = std::max(access.bytes, request.physical.bytes);
      if (cost.ways > access.worst.ways)
        access.worst = cost;
      requests[row->second].push_back(&request);
    }
  }

  for (auto [access, own] : llvm::zip(result.accesses, requests)) {
    Count &count = access.count;
    result.count.certainty = std::max(result.count.certainty, count.certainty);
    if (count.certainty == Certainty::Unknown) {
      count.wavefronts = count.ideal = 0;
      continue;
    }
    result.count.wavefronts += count.wavefronts;
    result.count.ideal += count.ideal;
    if (count.hasConflict())
      access.cure = findCure(own, count.wavefronts);
  }
  return result;
}

FailureOr<std::vector<KernelReport>>
analyzeConflicts(ModuleOp module, ArrayRef<int64_t> blockSize,
                 const BankModel &model) {
  if (llvm::Error error = model.verify())
    return emitError(module.getLoc()) << llvm::toString(std::move(error));
  if (AccessPlanner planner(module); failed(checkLowerable(module, planner)))
    return failure();
  TracedModule traced(module, blockSize, model);
  Reporter reporter(traced, model);
  std::vector<KernelReport> reports;
  for (const TracedKernel &kernel : traced.getKernels()) {
    if (!kernel.problem.empty())
      return emitError(kernel.launch.kernel->getLoc()) << kernel.problem;
    reports.push_back(reporter.report(kernel));
  }
  return reports;
}

#define GEN_PASS_DEF_REPORTCONFLICTSPASS
#include "swz/Transforms/Passes.h.inc"

namespace {

struct ReportConflictsPass
    : impl::ReportConflictsPassBase<ReportConflictsPass> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    BankModel model = BankModel::get(banks, groupSize);
    auto reports = analyzeConflicts(
        getOperation(), llvm::to_vector_of<int64_t>(blockSize), model);
    if (failed(reports))
      return signalPassFailure();
    for (const KernelReport &kernel : *reports)
      for (const AccessReport &access : kernel.accesses) {
        if (!failOnConflict || !access.count.hasConflict()) {
          emitRemark(access.op->getLoc()) << access.describe();
          continue;
        }
        emitError(access.op->getLoc()) << access.describe();
        signalPassFailure();
      }
  }
};

} // namespace
} // namespace mlir::swz

//===- Report.cpp - The wavefronts of each access -------------------------===//

#include "swz/Conflicts/Report.h"

#include "Analysis/Legality.h"
#include "Conflicts/TracedModule.h"
#include "IR/CreatedDialects.h"
#include "IR/Diagnostics.h"
#include "IR/MemRefs.h"
#include "Search/Cost.h"
#include "Search/Solvers.h"

#include <map>

namespace mlir::swz {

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
  std::map<const Buffer *, Layout> choices;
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
  if (!choices.count(&buffer))
    choices.emplace(
        &buffer,
        searchLayouts(thinOut(traced.getProblem(buffer.roots))).layout);
  const Layout &layout = choices.at(&buffer);

  MemRefType type = getMemRefType(root);
  SearchProblem own;
  own.elementBytes = getElementBytes(type.getElementType());
  own.model = model;
  for (const TracedRequest *request : requests)
    own.patterns.push_back({request->logical, request->weight});
  const std::optional<Encoding> &encoding = layout.getEncoding();
  double cured = countWavefronts(own, layout);
  if (cured >= wavefronts)
    return std::nullopt;
  return Cure{encoding ? toString(*encoding) : "none", cured};
}

static void addDoubts(const AccessTrace &trace, AccessReport &access) {
  if (access.isMisaligned)
    return;
  if (trace.doubt.certainty > access.count.certainty) {
    access.count.certainty = trace.doubt.certainty;
    access.reason = trace.doubt.describe();
  }
  if (trace.isMisaligned) {
    access.isMisaligned = true;
    access.count.certainty = Certainty::Unknown;
    access.reason = trace.misalignment;
  } else if (!trace.misalignment.empty()) {
    // The sample may be one that the kernel's callers never pass.
    access.reason = "in a sample it is " + trace.misalignment;
  }
}

KernelReport Reporter::report(const TracedKernel &kernel) {
  KernelReport result{kernel.launch.name, kernel.launch.block.value_or(Dim3{})};
  // The accesses that one op expanded into are reported as that op's.
  std::map<std::pair<Operation *, std::optional<AccessKind>>, size_t> rows;
  SmallVector<Requests> requests;
  for (const auto &[site, trace] : kernel.trace) {
    Operation *op = TracedModule::getOriginal(getOp(site));
    std::optional<AccessKind> kind;
    auto *use = dyn_cast<OpOperand *>(site);
    if (std::optional<Access> access =
            use ? describeAccess(*use) : std::nullopt)
      kind = access->kind;
    auto [row, isNew] = rows.try_emplace({op, kind}, rows.size());
    if (isNew) {
      result.accesses.push_back(
          {op->getLoc(), op->getName().getStringRef().str(), kind});
      requests.emplace_back();
    }
    AccessReport &access = result.accesses[row->second];
    addDoubts(trace, access);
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

FailureOr<ConflictReport> analyzeConflicts(ModuleOp module,
                                           const ConflictOptions &options) {
  loadCreatedDialects(module.getContext());
  AccessPlanner planner(module);
  if (failed(report(options.model.verify(), module.getLoc())) ||
      failed(report(checkLowerable(module, planner), module.getLoc())))
    return failure();
  TracedModule traced(module, options.blockSize, options.model);
  Reporter reporter(traced, options.model);
  ConflictReport result;
  for (const TracedKernel &kernel : traced.getKernels()) {
    if (!kernel.problem.empty())
      return emitError(
                 TracedModule::getOriginal(kernel.launch.kernel)->getLoc())
             << kernel.problem;
    result.kernels.push_back(reporter.report(kernel));
  }
  return result;
}

} // namespace mlir::swz

//===- Advice.cpp - The report's totals and layouts for each buffer -------===//

#include "AutoLayout/Advice.h"

#include "AutoLayout/Arrays/ArrayAdvice.h"
#include "AutoLayout/Interleaving.h"
#include "AutoLayout/Remarks.h"
#include "Conflicts/Format.h"
#include "Conflicts/Reporter.h"
#include "Layout/Requests.h"
#include "Notation/CExpression.h"

#include <cmath>

namespace mlir::swz {

namespace {

/// Reports the automatic choice for the buffers that are memrefs.
class Adviser {
public:
  Adviser(const ModuleChoice &chosen, ArrayRef<Interleaving> interleavings,
          const BankModel &banks);

  /// `kernel` is the index of the kernel that is reported.
  void addBuffers(KernelReport &report, size_t kernel,
                  const KernelTrace &trace);
  /// `access` is in the kernel whose buffers were added last.
  void annotate(AccessReport &access, size_t kernel,
                const Reporter::Row &row) const;

private:
  /// A buffer that is better interleaved with others gets no layout of its own.
  const Interleaving *findInterleaving(const LayoutChoice &choice) const {
    return interleaved.lookup(choice.roots.front());
  }
  const LayoutOption *findSimplePadding(const LayoutChoice &choice) const;
  double recount(const LayoutChoice &choice, const LayoutOption &option,
                 const TracedRequest &request) const;
  double countInKernel(const LayoutChoice &choice, const LayoutOption &option,
                       size_t kernel, const KernelTrace &trace) const;

  const ModuleChoice &chosen;
  const BankModel &banks;
  DenseMap<Root, const LayoutChoice *> byRoot;
  DenseMap<Value, const Interleaving *> interleaved;
  DenseMap<const LayoutChoice *, size_t> bufferIndices;
};

} // namespace

Adviser::Adviser(const ModuleChoice &chosen,
                 ArrayRef<Interleaving> interleavings, const BankModel &banks)
    : chosen(chosen), banks(banks) {
  for (const LayoutChoice &choice : chosen.getChoices())
    for (Root root : choice.tracedRoots)
      byRoot[root] = &choice;
  for (const Interleaving &each : interleavings)
    for (Value root : each.records.roots)
      interleaved[root] = &each;
}

static SuggestedLayout suggest(const LayoutOption &option, double wavefronts) {
  SuggestedLayout suggestion{option.layout.str(), wavefronts};
  const std::optional<XorMap> &map = option.layout.getXorMap();
  if (std::optional<CuteSwizzle> cute = map && option.layout.getGaps().empty()
                                            ? map->getAsCute()
                                            : std::nullopt)
    suggestion.cute = llvm::formatv("Swizzle<{0},{1},{2}>", cute->bits,
                                    cute->base, cute->shift);
  suggestion.index = getCExpression(option.layout);
  suggestion.extraBytes = option.extraBytes;
  return suggestion;
}

/// The fastest option of `choice` that is one gap in row-major storage, if that
/// beats its present layout.
const LayoutOption *
Adviser::findSimplePadding(const LayoutChoice &choice) const {
  const LayoutOption *best = nullptr;
  double least = 1;
  for (const LayoutOption &option : choice.options) {
    if (option.layout.hasSwizzle() || option.layout.getGaps().size() != 1)
      continue;
    double time =
        chosen.getCost().compare(choice, choice.options.front(), option);
    if (choice.denied && &option == &choice.options[*choice.denied])
      return &option;
    if (time < least)
      std::tie(best, least) = std::pair(&option, time);
  }
  return best;
}

/// The wavefronts of `request` under an option that has not been traced.
double Adviser::recount(const LayoutChoice &choice, const LayoutOption &option,
                        const TracedRequest &request) const {
  const Layout &present = choice.options.front().layout;
  double wavefronts = 0;
  for (const WarpRequest &part :
       splitRequest(request.logical, option.chunk * choice.elementBytes,
                    Storage::get(present).getStep(present.getShape())))
    wavefronts +=
        request
            .getCost(banks,
                     getPhysicalRequest(part, choice.elementBytes,
                                        [&](int64_t offset) {
                                          return option.layout.apply(offset);
                                        }))
            .wavefronts;
  return request.weight * wavefronts;
}

/// The wavefronts of `choice` under `option` in one of the kernels that use it.
double Adviser::countInKernel(const LayoutChoice &choice,
                              const LayoutOption &option, size_t kernel,
                              const KernelTrace &trace) const {
  double wavefronts = 0;
  if (option.isTraced) {
    for (const auto &[key, own] : option.wavefrontsByOp)
      wavefronts += std::get<size_t>(key) == kernel ? own : 0;
    return wavefronts;
  }
  for (const auto &[site, access] : trace.accesses)
    for (const TracedRequest &request : access.requests)
      if (byRoot.lookup(request.root) == &choice)
        wavefronts += recount(choice, option, request);
  return wavefronts;
}

/// The first instruction that `request` becomes under `option`.
static WarpRequest getRequestUnder(const LayoutChoice &choice,
                                   const LayoutOption &option,
                                   WarpRequest request) {
  request.bytes = std::min(request.bytes, option.chunk * choice.elementBytes);
  return getPhysicalRequest(request, choice.elementBytes, [&](int64_t offset) {
    return option.layout.apply(offset);
  });
}

void Adviser::annotate(AccessReport &access, size_t kernel,
                       const Reporter::Row &row) const {
  ArrayRef<const TracedRequest *> requests = row.requests;
  const TracedRequest *worst = row.findWorstRequest();
  const LayoutChoice *choice = worst ? byRoot.lookup(worst->root) : nullptr;
  if (!choice)
    return;
  access.buffer = bufferIndices.lookup(choice);
  if (choice->options.empty())
    return;
  LayoutOption present{choice->options.front().layout};
  access.request = getRequestUnder(*choice, present, worst->logical);
  if (choice->options.size() < 2 || !access.kind || findInterleaving(*choice))
    return;
  auto countOps = [&](const LayoutOption &option) {
    double wavefronts = 0;
    for (Operation *op : row.ops)
      wavefronts += option.wavefrontsByOp.lookup({kernel, op, *access.kind});
    return wavefronts;
  };
  auto countUnder = [&](const LayoutOption &option) {
    double total = 0;
    for (const TracedRequest *request : requests) {
      double own = request->weight * request->cost.wavefronts;
      if (byRoot.lookup(request->root) == choice)
        own = option.isTraced
                  ? own * countOps(option) / countOps(choice->options.front())
                  : recount(*choice, option, *request);
      total += own;
    }
    return total;
  };
  if (size_t advised = choice->best || !choice->deniedFits ? choice->best
                                                           : *choice->denied) {
    access.advised = countUnder(choice->options[advised]);
    access.advisedRequest =
        getRequestUnder(*choice, choice->options[advised], worst->logical);
  }
  if (!access.count.hasConflict())
    return;
  // The access's wavefronts under `option`, if they are fewer.
  auto count = [&](const LayoutOption &option) -> std::optional<double> {
    double total = countUnder(option);
    return std::round(total) < std::round(access.count.wavefronts)
               ? std::optional(total)
               : std::nullopt;
  };

  const LayoutOption &best = choice->options[choice->best];
  if (std::optional<double> wavefronts =
          choice->best ? count(best) : std::nullopt)
    access.suggestion = suggest(best, *wavefronts);
  if (choice->deniedFits)
    if (std::optional<double> wavefronts =
            count(choice->options[*choice->denied]))
      access.padded = suggest(choice->options[*choice->denied], *wavefronts);
  if (const LayoutOption *simple = findSimplePadding(*choice))
    if (std::optional<double> wavefronts = count(*simple)) {
      Gap gap = simple->layout.getGaps().front();
      access.padding = {gap.interval, gap.padding, *wavefronts};
    }
}

void Adviser::addBuffers(KernelReport &report, size_t kernel,
                         const KernelTrace &trace) {
  bufferIndices.clear();
  llvm::MapVector<const LayoutChoice *, Count> counts;
  for (const auto &[site, access] : trace.accesses)
    for (const TracedRequest &request : access.requests) {
      const LayoutChoice *choice = byRoot.lookup(request.root);
      if (!choice)
        continue;
      Count &count = counts[choice];
      count.certainty = std::max(count.certainty, choice->certainty);
      if (!access.otherSample.empty()) {
        count.wavefronts += access.share.wavefronts;
        count.ideal += access.share.ideal;
        break;
      }
      count.wavefronts += request.weight * request.cost.wavefronts;
      count.ideal += request.weight * request.cost.ideal;
    }

  for (auto [choice, count] : counts) {
    bufferIndices[choice] = report.buffers.size();
    BufferReport &buffer = report.buffers.emplace_back(
        BufferReport{choice->name.str(), choice->loc, count});
    if (const Interleaving *each = findInterleaving(*choice)) {
      buffer.interleaving =
          llvm::formatv("interleave {0} as the fields of one array{1}, and "
                        "they take {2} wavefronts instead of {3}",
                        each->describeBuffers(),
                        each->layout == "none" ? "" : " with " + each->layout,
                        formatCount(each->after), formatCount(each->before));
      continue;
    }
    auto suggestOption = [&, choice = choice](size_t index) {
      const LayoutOption &option = choice->options[index];
      return suggest(option, buffer.count.wavefronts *
                                 countInKernel(*choice, option, kernel, trace) /
                                 countInKernel(*choice, choice->options.front(),
                                               kernel, trace));
    };
    if (choice->best)
      buffer.suggestion = suggestOption(choice->best);
    if (choice->deniedFits)
      buffer.padded = suggestOption(*choice->denied);
    if (count.hasConflict() && choice->isWanted && !buffer.suggestion &&
        !buffer.padded)
      buffer.reason = explainNoChange(*choice, chosen.getCost());
  }
}

/// Sets the kernel's total under the advice for all of its buffers.
static void addAdvisedTotal(KernelReport &report) {
  if (report.count.certainty == Certainty::Unknown)
    return;
  for (const BufferReport &buffer : report.buffers)
    if (const auto &layout =
            buffer.suggestion ? buffer.suggestion : buffer.padded)
      report.advised = report.advised.value_or(report.count.wavefronts) -
                       buffer.count.wavefronts + layout->wavefronts;
}

std::vector<KernelReport> reportKernels(Operation *top, TracedModule &traced,
                                        const ConflictOptions &options,
                                        const InexactReason &always,
                                        bool advises) {
  // Lifted PTX has no memrefs.
  std::optional<ModuleChoice> chosen;
  std::vector<Interleaving> interleavings;
  std::optional<Adviser> memrefs;
  if (top) {
    ChoiceOptions choosing;
    choosing.tracing = options;
    choosing.findsDenied = choosing.advises = true;
    interleavings = chooseInterleavings(
        top, traced, chosen.emplace(top, traced, choosing), choosing);
    memrefs.emplace(*chosen, interleavings, options.model);
  }
  Reporter reporter(traced);
  std::vector<KernelReport> reports;
  for (auto [index, kernel] : llvm::enumerate(traced.getKernels())) {
    ArrayAdviser arrays(traced, kernel, options, advises);
    KernelReport &report = reports.emplace_back(
        reporter.report(kernel, always, arrays.getRegionIndices()));
    if (memrefs)
      memrefs->addBuffers(report, index, kernel.trace);
    size_t firstArray = report.buffers.size();
    llvm::append_range(report.buffers, arrays.reportRegions());
    for (auto [access, row] : llvm::zip(report.accesses, reporter.getRows())) {
      if (row.region)
        access.buffer = firstArray + *row.region;
      if (access.count.certainty == Certainty::Unknown)
        continue;
      if (row.region)
        arrays.annotate(access, *row.region, row.uses, row.findWorstRequest());
      else if (memrefs)
        memrefs->annotate(access, index, row);
    }
    // A buffer is known no better than its accesses, and they than the kernel.
    for (BufferReport &buffer : report.buffers)
      buffer.count.certainty =
          std::max(std::min(buffer.count.certainty, report.count.certainty),
                   always.certainty);
    addAdvisedTotal(report);
  }
  return reports;
}

} // namespace mlir::swz

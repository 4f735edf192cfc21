//===- Reporter.cpp - The rows of the report ------------------------------===//

#include "Conflicts/Reporter.h"

#include "Conflicts/Ptxas/Rules.h"
namespace mlir::swz {

static void addTo(Count &sum, const Count &more) {
  sum.wavefronts += more.wavefronts;
  sum.ideal += more.ideal;
}

Reporter::Reporter(TracedModule &traced) : traced(traced) {
  for (auto [gone, merged] : traced.getMerges().absorbed)
    absorbed[TracedModule::getOriginal(merged)].insert(
        TracedModule::getOriginal(gone));
}

const TracedRequest *Reporter::Row::findWorstRequest() const {
  const auto *worst = llvm::max_element(
      requests, [](const TracedRequest *a, const TracedRequest *b) {
        return a->cost.ways < b->cost.ways;
      });
  return requests.empty() ? nullptr : *worst;
}

Reporter::Row &Reporter::getRow(Operation *op, std::optional<AccessKind> kind,
                                std::optional<size_t> region) {
  Row *&row = rowsByOp[{
      op->hasAttr(kSpellingAttrName) ? op->getLoc().getAsOpaquePointer() : op,
      getDisplayName(op), kind, region}];
  if (!row) {
    row =
        &rows.emplace_back(Row{{op->getLoc(), getDisplayName(op).str(), kind}});
    row->ops.insert(op);
    row->region = region;
  }
  return *row;
}

static void addReason(const InexactReason &reason, AccessReport &access) {
  if (!access.isMisaligned && reason.certainty > access.count.certainty) {
    access.count.certainty = reason.certainty;
    access.reason = reason.describe();
  }
}

/// Adds a row for each op that was merged into that of `row`.
void Reporter::addAbsorbed(Row &row) {
  SetVector<Operation *> &gone = row.ops;
  Operation *merged = gone.front();
  for (size_t next = 0; next < gone.size(); ++next)
    if (auto found = absorbed.find(gone[next]); found != absorbed.end())
      gone.insert_range(found->second);
  for (Operation *op : llvm::drop_begin(gone))
    if (isa<MemoryEffectOpInterface>(op) &&
        hasEffect<MemoryEffects::Read>(op) !=
            hasEffect<MemoryEffects::Write>(op))
      getRow(op, op->getNumResults() ? AccessKind::Load : AccessKind::Store)
          .access.mergedInto = merged->getLoc();
}

void Reporter::add(Site site, const AccessTrace &trace,
                   const InexactReason &always, std::optional<size_t> region) {
  auto *use = dyn_cast<OpOperand *>(site);
  const SiteModel *model = use ? &traced.getModels().get(*use) : nullptr;
  std::optional<AccessKind> kind = model ? model->kind : std::nullopt;
  if (!model && countWgmmaWavefronts(getOp(site)) > 0)
    kind = AccessKind::Load;
  Operation *op = TracedModule::getSource(getOp(site));
  size_t known = rows.size();
  Row &row = getRow(op, kind, region);
  if (use)
    row.uses.push_back(use);
  AccessReport &access = row.access;
  if (model && model->absorbedBy)
    access.mergedInto = TracedModule::getSource(model->absorbedBy)->getLoc();
  // Unrolled code has copies of an access that only some problem sizes reach.
  bool isMissed =
      !trace.isReached && trace.reason.certainty == Certainty::Sampled;
  row.isReached |= !isMissed;
  addReason(trace.reason, access);
  if (model && trace.isReached)
    addReason(model->reason, access);
  addReason(always, access);
  if (trace.isMisaligned && !access.isMisaligned) {
    access.isMisaligned = true;
    access.count.certainty = Certainty::Unknown;
    access.reason = trace.misalignment;
  } else if (!trace.misalignment.empty() && !access.isMisaligned) {
    // The sample may be one that the kernel's callers never pass.
    access.reason = "in a sample it is " + trace.misalignment;
  }

  addTo(row.share, trace.otherSample.empty() ? trace.count() : trace.share);
  addTo(access.count, trace.count());
  if (!trace.otherSample.empty())
    access.otherSample = trace.otherSample;
  for (const TracedRequest &request : trace.requests) {
    access.bytes = std::max(access.bytes, request.logical.bytes);
    if (request.cost.ways > access.worst.ways)
      access.worst = request.cost;
    row.requests.push_back(&request);
  }
  if (rows.size() > known || access.mergedInto)
    addAbsorbed(row);
}

KernelReport Reporter::report(const TracedKernel &kernel,
                              const InexactReason &always,
                              const DenseMap<OpOperand *, size_t> &regions) {
  rows.clear();
  rowsByOp.clear();
  for (const auto &[site, trace] : kernel.trace.accesses) {
    auto found = regions.find(dyn_cast<OpOperand *>(site));
    add(site, trace, always,
        found == regions.end() ? std::nullopt : std::optional(found->second));
  }

  KernelReport result{kernel.launch.name, kernel.launch.block.value_or(Dim3{})};
  result.sample = kernel.trace.sample;
  result.architecture = ArchRules::get(kernel.launch.kernel).version;
  if (kernel.trace.missesMainLoop) {
    result.count.certainty = Certainty::Unknown;
    result.reason = "no sample reaches the kernel's main loop; give its "
                    "arguments with --arg, or use swz record";
  }
  bool anyReached =
      llvm::any_of(rows, [](const Row &row) { return row.isReached; });
  for (Row &row : rows) {
    AccessReport &access = row.access;
    // If the access also runs in the block that the total comes from, report
    // that block's count, unless that would hide a conflict.
    if (!access.otherSample.empty() && row.share.wavefronts > 0 &&
        (row.share.hasConflict() || !access.count.hasConflict())) {
      access.otherSample.clear();
      access.count = {row.share.wavefronts, row.share.ideal,
                      access.count.certainty};
      llvm::erase_if(row.requests, [](const TracedRequest *request) {
        return request->isFromOtherSample;
      });
    }
    if (!row.requests.empty())
      access.mergedInto.reset();
    // An access that no sample reaches does not make the total less certain.
    Certainty certainty = access.count.certainty;
    if (!row.isReached && !access.mergedInto)
      addReason(reasons::kUnreached, access);
    result.count.certainty =
        std::max(result.count.certainty,
                 anyReached ? certainty : access.count.certainty);
    if (access.count.certainty == Certainty::Unknown)
      access.count.wavefronts = access.count.ideal = 0;
    else
      addTo(result.count, row.share);
    result.accesses.push_back(std::move(access));
  }
  return result;
}

} // namespace mlir::swz

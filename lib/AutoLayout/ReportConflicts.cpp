//===- ReportConflicts.cpp - The swz-report-conflicts pass ----------------===//

#include "AutoLayout/Report.h"
#include "IR/CreatedDialects.h"
#include "swz/Transforms/Passes.h"

namespace mlir::swz {

#define GEN_PASS_DEF_REPORTCONFLICTSPASS
#include "swz/Transforms/Passes.h.inc"

namespace {

struct ReportConflictsPass
    : impl::ReportConflictsPassBase<ReportConflictsPass> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    FailureOr<ConflictReport> report =
        countConflicts(getOperation(), {{blockSize.begin(), blockSize.end()},
                                        BankModel::get(banks, groupSize)});
    if (failed(report))
      return signalPassFailure();
    for (const KernelReport &kernel : report->kernels)
      for (const AccessReport &access : kernel.accesses)
        emit(access);
    if ((strict || failOnConflict) && !checkCoverage(*report) && strict)
      signalPassFailure();
  }

  InFlightDiagnostic complain(Location loc) {
    return strict ? emitError(loc) : emitWarning(loc);
  }

  /// Whether there is a kernel, and the kernels cover each function that may
  /// run and that accesses shared memory. Emits a diagnostic if not.
  bool checkCoverage(const ConflictReport &report) {
    constexpr StringLiteral kAdvice =
        "map its loops to threads, and make it a gpu.func kernel, give it "
        "gpu.known_block_size, or implement swz::KernelOpInterface";
    if (report.kernels.empty())
      complain(getOperation()->getLoc())
          << "found no kernel to check in this '" << getOperation()->getName()
          << "'; for code that runs on a GPU, " << kAdvice;
    else if (report.unreached)
      complain(*report.unreached)
          << "no kernel reaches this access to shared memory, so it was not "
             "counted; for the function around it, "
          << kAdvice;
    return !report.kernels.empty() && !report.unreached;
  }

  void emit(const AccessReport &access) {
    bool isBad = access.count.hasConflict() || access.isMisaligned;
    bool isInexact = access.count.certainty != Certainty::Exact;
    ++numAccesses;
    numConflicts += access.count.hasConflict();
    if (strict ? isBad || isInexact : isBad && failOnConflict) {
      emitError(access.location) << access.describe();
      signalPassFailure();
    } else if (failOnConflict && isInexact) {
      emitWarning(access.location)
          << "a conflict cannot be ruled out: " << access.describe();
    } else {
      emitRemark(access.location) << access.describe();
    }
  }
};

} // namespace

} // namespace mlir::swz

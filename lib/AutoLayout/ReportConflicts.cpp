//===- ReportConflicts.cpp - The swz-report-conflicts pass ----------------===//

#include "Conflicts/TracedModule.h"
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
  }

  void emit(const AccessReport &access) {
    bool isBad = access.count.hasConflict() || access.isMisaligned;
    bool isOpen = access.count.certainty != Certainty::Exact;
    ++numAccesses;
    numConflicts += access.count.hasConflict();
    if (strict ? isBad || isOpen : isBad && failOnConflict) {
      emitError(access.location) << access.describe();
      signalPassFailure();
    } else if (failOnConflict && isOpen) {
      emitWarning(access.location)
          << "a conflict cannot be ruled out: " << access.describe();
    } else {
      emitRemark(access.location) << access.describe();
    }
  }
};

} // namespace

} // namespace mlir::swz

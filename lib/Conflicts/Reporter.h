//===- Reporter.h - The rows of the report ----------------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_REPORTER_H
#define SWZ_LIB_CONFLICTS_REPORTER_H

#include "Conflicts/TracedModule.h"

#include <deque>
#include <map>

namespace mlir::swz {

/// The accesses that stem from one op, or from one kind of instruction on one
/// line, are one row of the report.
class Reporter {
public:
  explicit Reporter(TracedModule &traced);

  /// Adds suggested layouts to `access`. It stands for the `ops` of the
  /// original module, which make these `requests`.
  using Adviser =
      function_ref<void(AccessReport &access, ArrayRef<Operation *> ops,
                        ArrayRef<const TracedRequest *> requests)>;

  KernelReport report(const TracedKernel &kernel, const InexactReason &always,
                      Adviser advise);

private:
  struct Row {
    AccessReport access;
    /// Its op, and then those that were merged into it.
    SetVector<Operation *> ops;
    SmallVector<const TracedRequest *> requests;
    /// What it adds to the kernel's total.
    Count share;
    bool isReached = false, isMergedByPtxas = false;
  };

  Row &getRow(Operation *op, std::optional<AccessKind> kind, Root array = {});
  void add(Site site, const AccessTrace &trace, const InexactReason &always);
  void addAbsorbed(Row &row);

  TracedModule &traced;
  /// For each op of the original module, those that were merged into it.
  DenseMap<Operation *, llvm::SmallSetVector<Operation *, 4>> absorbed;
  DenseMap<std::pair<Location, StringRef>, Root> arrays;
  std::deque<Row> rows;
  std::map<
      std::tuple<const void *, StringRef, std::optional<AccessKind>, void *>,
      Row *>
      rowsByOp;
};

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_REPORTER_H

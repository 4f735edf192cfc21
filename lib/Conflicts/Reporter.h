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

  struct Row {
    AccessReport access;
    /// Its op, and then those that were merged into it.
    SetVector<Operation *> ops;
    SmallVector<const TracedRequest *> requests;
    /// What it adds to the kernel's total.
    Count share;
    bool isReached = false;
    /// The operands that it stands for, and the index of their region.
    SmallVector<OpOperand *> uses;
    std::optional<size_t> region;

    /// The first request with the worst conflict, or null.
    const TracedRequest *findWorstRequest() const;
  };

  /// Accesses to different `regions` get different rows.
  KernelReport report(const TracedKernel &kernel, const InexactReason &always,
                      const DenseMap<OpOperand *, size_t> &regions);

  /// The row behind each access of the last report.
  const std::deque<Row> &getRows() const { return rows; }

private:
  Row &getRow(Operation *op, std::optional<AccessKind> kind,
              std::optional<size_t> region = {});
  void add(Site site, const AccessTrace &trace, const InexactReason &always,
           std::optional<size_t> region);
  void addAbsorbed(Row &row);

  TracedModule &traced;
  /// For each op of the original module, those that were merged into it.
  DenseMap<Operation *, llvm::SmallSetVector<Operation *, 4>> absorbed;
  std::deque<Row> rows;
  std::map<std::tuple<const void *, StringRef, std::optional<AccessKind>,
                      std::optional<size_t>>,
           Row *>
      rowsByOp;
};

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_REPORTER_H

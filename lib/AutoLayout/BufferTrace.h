//===- BufferTrace.h - The requests to one buffer ---------------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_BUFFERTRACE_H
#define SWZ_LIB_AUTOLAYOUT_BUFFERTRACE_H

#include "Conflicts/TracedModule.h"
#include "swz/Search/Search.h"

namespace mlir::swz {

/// What a trace says of the roots of one buffer.
struct BufferTrace {
  /// An access that reaches the buffer.
  struct Use {
    OpOperand *operand;
    const TracedKernel *kernel;
    const AccessTrace *access;
    /// If it stems from a `swz.copy`: the work of one run of that.
    const Work *copy;
    SmallVector<const TracedRequest *, 0> requests;
  };
  std::vector<Use> uses;
  /// Why its count is inexact: the most severe reason among its accesses.
  InexactReason reason;

  /// The work of its copies, without their wavefronts. Their plans change with
  /// the layout.
  Work countCopies() const;

  /// The most words that a thread holds at once of what it has loaded from it.
  double countLoadedWords() const;

  /// Whether every access can be split into its elements, or planned anew.
  bool canSplit(SiteModels &models) const;

  /// Adds the requests to `problem`, and raises its `minChunk` to what cannot
  /// be split.
  void addPatterns(SearchProblem &problem, SiteModels &models) const;
};

/// Sorts the requests of a module's trace by their roots, once.
class BufferTraces {
public:
  explicit BufferTraces(TracedModule &traced);

  /// The roots belong to the traced copy.
  BufferTrace get(ArrayRef<Root> roots) const;

private:
  llvm::MapVector<Root, BufferTrace> traces;
};

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_BUFFERTRACE_H

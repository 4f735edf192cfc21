//===- Recorder.h - From executed accesses to requests ----------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_INTERPRETER_RECORDER_H
#define SWZ_LIB_CONFLICTS_INTERPRETER_RECORDER_H

#include "Conflicts/Interpreter/KernelTrace.h"

namespace mlir::swz {

/// Turns each execution of an access into requests, and adds those to a trace.
class Recorder {
public:
  Recorder(KernelTrace &trace, WarpValues &values, SiteModels &models,
           const SharedArrays &arrays, const BankModel &banks)
      : trace(trace), values(values), models(models), arrays(arrays),
        banks(banks) {}

  /// Returns the number of instructions.
  int64_t record(Site site, uint32_t mask, double weight);

  /// Notes a barrier, across which the back end moves no access.
  void endStretch() {
    for (auto &runs : stretch)
      runs.clear();
  }

private:
  /// Where the lanes of an access start.
  struct Target {
    Root root;
    /// In logical bytes from the start of the root.
    WarpValue offset;
    /// Where that lies in its allocation.
    Lanes base;
    /// Null for a pointer.
    const Layout *layout = nullptr;
  };

  std::optional<Target> locate(OpOperand &use, const SiteModel &model,
                               uint32_t mask, AccessTrace &result);
  Doubt explainUnknown(Value value);
  bool dependsOnlyOnBanks(const WarpRequest &request,
                          const Target &target) const;
  void findNeighbours(const TracedRequest &request, const Lanes &allLanes,
                      OpOperand &use);
  void doubtNeighbour(OpOperand &use);
  std::shared_ptr<CopySource> findSource(const SiteModel &model,
                                         AccessTrace &result);
  void add(AccessTrace &result, TracedRequest request);

  KernelTrace &trace;
  WarpValues &values;
  SiteModels &models;
  const SharedArrays &arrays;
  const BankModel &banks;
  /// Each distinct request's place in its access's list, by its hash.
  DenseMap<std::pair<AccessTrace *, size_t>, size_t> places;
  DenseSet<OpOperand *> neighbours;
  /// The first plain load, then store, of each aligned run since the last
  /// barrier, by a hash of the run's address in each lane.
  std::array<DenseMap<llvm::hash_code, OpOperand *>, 2> stretch;
};

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_RECORDER_H

//===- Recorder.h - From executed accesses to requests ----------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_INTERPRETER_RECORDER_H
#define SWZ_LIB_CONFLICTS_INTERPRETER_RECORDER_H

#include "Conflicts/Interpreter/Neighbours.h"

namespace mlir::swz {

/// Converts each execution of an access into requests, and adds those to a
/// trace.
class Recorder {
public:
  Recorder(KernelTrace &trace, WarpValues &values, SiteModels &models,
           const SharedArrays &arrays, const BankModel &banks)
      : trace(trace), values(values), models(models), arrays(arrays),
        banks(banks), neighbours(trace, models.getBackEnd()) {}

  /// Returns the number of instructions.
  int64_t record(Site site, uint32_t mask, double weight);

  /// Records `op` again, quickly, if nothing that it depends on has changed.
  bool repeat(Operation *op, uint32_t mask, double weight);

  void passBarrier() { neighbours.passBarrier(); }
  void endWarp();

  /// Whether the trace holds so many requests, at half a KiB each, that loops
  /// must be cut short.
  bool isFull() const { return requestIndices.size() >= kMaxRequests; }

private:
  static constexpr size_t kMaxRequests = 500'000;

  /// Where the lanes of an access start.
  struct Target {
    Root root;
    /// In logical bytes from the start of the root.
    WarpValue offset;
    /// The root's byte offset in its allocation.
    Lanes base;
    /// Null for a pointer.
    const Layout *layout = nullptr;
    /// The lanes that reach the block's own shared memory.
    uint32_t lanes = ~0U;
  };

  /// What an access did when it last ran.
  struct Repeat {
    OpOperand *use;
    AccessTrace *access;
    uint32_t mask;
    uint64_t time;
    SmallVector<const uint64_t *, 2> inputs;
    SmallVector<size_t, 1> requests;
    bool writes = false;
    Neighbours::Runs runs;
  };

  std::optional<Target> locate(OpOperand &use, const SiteModel &model,
                               uint32_t mask, AccessTrace &result);
  InexactReason explainUnknown(Value value);
  bool dependsOnlyOnBanks(const WarpRequest &request, const Target &target,
                          const SiteModel &model) const;
  void recordFixed(Operation *op, uint32_t mask, double weight,
                   AccessTrace &result);
  std::shared_ptr<CopySource> findSource(const SiteModel &model,
                                         AccessTrace &result);
  size_t add(AccessTrace &result, TracedRequest request,
             const WarpRequest &physical);

  KernelTrace &trace;
  WarpValues &values;
  SiteModels &models;
  const SharedArrays &arrays;
  const BankModel &banks;
  /// Each distinct request's index in its access's list, by its hash.
  DenseMap<std::pair<AccessTrace *, size_t>, size_t> requestIndices;
  Neighbours neighbours;
  DenseMap<Operation *, Repeat> repeats;
};

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_RECORDER_H

//===- Report.h - The wavefronts of each access -----------------*- C++ -*-===//

#ifndef SWZ_CONFLICTS_REPORT_H
#define SWZ_CONFLICTS_REPORT_H

#include "mlir/IR/BuiltinOps.h"
#include "swz/Layout/BankModel.h"

#include <vector>

namespace llvm {
class SourceMgr;
} // namespace llvm

namespace mlir::swz {

/// How far a figure can be trusted; later is worse.
enum class Certainty { Exact, Sampled, Unknown };

/// "exact", "sampled" or "unknown".
StringRef stringifyCertainty(Certainty certainty);

/// Wavefronts for one block. They are fractions where a loop was sampled.
struct Count {
  double wavefronts = 0, ideal = 0;
  Certainty certainty = Certainty::Exact;

  bool hasConflict() const { return wavefronts > ideal; }
};

/// The best layout for an access's buffer.
struct Cure {
  /// An attribute, or "none" for plain row-major storage.
  std::string encoding;
  /// What the access takes under it.
  double wavefronts = 0;
};

struct AccessReport {
  /// The op's place, which lives as long as its context, and its name.
  Location location;
  std::string op;
  /// Empty if swz has no model of the op.
  std::optional<AccessKind> kind;
  /// The widest of its instructions, in bytes for each lane.
  int64_t bytes = 0;
  /// Zero if it is unknown.
  Count count;
  /// Why the count is not exact.
  std::string reason;
  /// Whether it faults on a GPU, for want of alignment. Its count is unknown.
  bool isMisaligned = false;
  /// Its request with the worst conflict.
  RequestCost worst;
  std::optional<Cure> cure;

  /// The count, the worst conflict and the cure, with `separator` between them.
  std::string describe(StringRef separator = "; ") const;
};

struct KernelReport {
  std::string name;
  std::array<int64_t, 3> block{};
  /// The sum over the accesses that are known.
  Count count;
  std::vector<AccessReport> accesses;
};

struct ConflictReport {
  std::vector<KernelReport> kernels;

  /// What `swz conflicts --json` prints.
  std::string toJson() const;
  /// What `swz conflicts` prints. Lines are quoted from `source`, if given.
  std::string toText(llvm::SourceMgr *source = nullptr) const;
};

struct ConflictOptions {
  /// The threads in x, y and z of kernels whose IR does not say.
  std::vector<int64_t> blockSize;
  BankModel model;
};

/// Counts the shared-memory wavefronts of every kernel in `module`, which is
/// not changed. Errors go to its context as diagnostics.
FailureOr<ConflictReport> analyzeConflicts(ModuleOp module,
                                           const ConflictOptions &options = {});

} // namespace mlir::swz

#endif // SWZ_CONFLICTS_REPORT_H

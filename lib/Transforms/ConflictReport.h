//===- ConflictReport.h - The wavefronts of each access ---------*- C++ -*-===//

#ifndef SWZ_LIB_TRANSFORMS_CONFLICTREPORT_H
#define SWZ_LIB_TRANSFORMS_CONFLICTREPORT_H

#include "Analysis/WarpValues.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::swz {

/// Wavefronts for one block.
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
  double wavefronts;
};

struct AccessReport {
  Operation *op;
  /// Empty if swz has no model of the op.
  std::optional<AccessKind> kind;
  /// The widest of its instructions, in bytes for each lane.
  int64_t bytes = 0;
  Count count;
  /// Why the count is not exact.
  StringRef reason;
  /// Its request with the worst conflict.
  RequestCost worst;
  std::optional<Cure> cure;

  /// The count, the worst conflict and the cure, with `separator` between them.
  std::string describe(StringRef separator = "; ") const;
};

struct KernelReport {
  std::string name;
  Dim3 block;
  /// The sum over the accesses that are known.
  Count count;
  std::vector<AccessReport> accesses;
};

/// Counts the shared-memory wavefronts of every kernel. `blockSize` is for
/// those whose IR has none. The dialects that `swz-lower` creates must be
/// loaded.
FailureOr<std::vector<KernelReport>>
analyzeConflicts(ModuleOp module, ArrayRef<int64_t> blockSize,
                 const BankModel &model);

/// "exact", "sampled" or "unknown".
StringRef stringifyCertainty(Certainty certainty);

/// A count of wavefronts, rounded to a whole number.
std::string formatCount(double count);

} // namespace mlir::swz

#endif // SWZ_LIB_TRANSFORMS_CONFLICTREPORT_H

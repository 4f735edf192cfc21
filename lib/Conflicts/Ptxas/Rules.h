//===- Rules.h - How ptxas treats each architecture -------------*- C++ -*-===//
//
// These rules were read from the SASS of `ptxas` 13.0.
// benchmarks/ptxas_rules.py holds them against the SASS of random kernels.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_CONFLICTS_PTXAS_RULES_H
#define SWZ_LIB_CONFLICTS_PTXAS_RULES_H

#include "mlir/IR/Operation.h"

namespace mlir::swz {

/// What `ptxas` does differently from one architecture to another.
struct ArchRules {
  /// 90 for sm_90 and sm_90a.
  int version = 90;

  /// The rules that have been attached to `op` or to an op around it.
  static ArchRules get(Operation *op);
  void attachTo(Operation *op) const;

  /// Whether the SASS of this architecture has been read. For any other, a
  /// count that depends on what `ptxas` does is an estimate.
  bool isChecked() const;

  /// Whether an add of 1 with no result counts the lanes on each word, and adds
  /// once.
  bool countsLanes() const { return version >= 80; }

  /// Whether mbarriers have instructions of their own. Otherwise they are made
  /// of loads, stores and atomics.
  bool hasMbarrierUnit() const { return version >= 90; }

  /// Whether a repeated `ldmatrix` is dropped, in a kernel that has an `mma`.
  bool dropsRepeatedMatrices() const { return version >= 90; }

  /// Whether neighbouring loads through a generic pointer may merge.
  bool mergesGenericLoads() const { return version >= 90; }

  /// Whether an array's address is a constant. Otherwise it has the block's
  /// rank in its cluster in its upper bits.
  bool hasConstantAddresses() const { return version < 90; }
};

/// The pragma that lets `ptxas` spill registers to shared memory.
inline constexpr StringLiteral kSpillPragma = "enable_smem_spilling";

/// Which shared accesses `ptxas` merges across an instruction that is not such
/// an access itself. Later is fewer.
enum class MergesAcross { All, Loads, Perhaps, None };

/// On a lifted `llvm.fence`: the `MergesAcross` of its instruction.
inline constexpr StringLiteral kMergesAcrossAttrName = "swz.merges_across";

/// That attribute of `fence`, or `None` if it has none.
MergesAcross getMergesAcross(Operation *fence);

/// On a lifted load: its value is widened, which keeps `ptxas` from merging it.
inline constexpr StringLiteral kWidenedAttrName = "swz.widened";

/// On a lifted access: `ptxas` merges it only some of the time.
inline constexpr StringLiteral kIrregularAttrName = "swz.irregular";

/// On a lifted kernel: it has an `mma` or a `wmma.mma`.
inline constexpr StringLiteral kHasMmaAttrName = "swz.has_mma";

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_PTXAS_RULES_H

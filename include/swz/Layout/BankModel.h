//===- BankModel.h - What a warp's shared-memory request costs --*- C++ -*-===//
//
// Shared memory is a row of 4-byte banks. A request is served in groups of
// consecutive lanes, and a group takes as many wavefronts as the most distinct
// words that it touches in one bank.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LAYOUT_BANKMODEL_H
#define SWZ_LAYOUT_BANKMODEL_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <array>
#include <cstdint>
#include <optional>

namespace mlir::swz {

inline constexpr unsigned kWarpLanes = 32, kMaxBanks = 64;
inline constexpr int64_t kBankBytes = 4;
/// The most bytes that one lane moves in one instruction.
inline constexpr int64_t kMaxAccessBytes = 16;

enum class AccessKind { Load, Store, Atomic, LdMatrix, StMatrix, AsyncCopy };

/// "load", "store", "atomic", "ldmatrix", "stmatrix" or "cp.async".
llvm::StringRef stringifyAccessKind(AccessKind kind);
std::optional<AccessKind> symbolizeAccessKind(llvm::StringRef name);

/// One shared-memory instruction of one warp.
struct WarpRequest {
  AccessKind kind = AccessKind::Load;
  /// Bytes for each lane: 1, 2, 4, 8 or 16.
  int64_t bytes = 4;
  /// A bit for each lane that gives an address.
  uint32_t mask = 0;
  /// Each lane's byte offset, a multiple of `bytes`.
  std::array<int64_t, kWarpLanes> offsets{};
};

struct RequestCost {
  unsigned wavefronts = 0;
  /// The wavefronts if no group had a conflict.
  unsigned ideal = 0;
  /// The wavefronts of the worst group: the n of an n-way conflict.
  unsigned ways = 0;
  /// That group's busiest bank, and a bit for each lane that touches it.
  unsigned bank = 0;
  uint32_t lanes = 0;
};

/// The defaults describe the GPUs that swz compiles for.
struct BankModel {
  unsigned banks = 32;
  /// The lanes in a group when each moves at most one word.
  unsigned groupLanes = 32;
  /// Whether wide loads are served in groups of twice as many lanes, when
  /// neighbouring lanes read the same address.
  bool pairsLoads = true;

  /// `pairsLoads` is set only for the default numbers of banks and lanes, for
  /// which it was measured.
  static BankModel get(unsigned banks, unsigned groupLanes) {
    return {banks, groupLanes, banks == 32 && groupLanes == kWarpLanes};
  }

  /// Compute capability 1.x: 16 banks, served by half-warps.
  static BankModel getHalfWarp() { return get(16, 16); }

  llvm::Error verify() const;

  /// The active lanes of each group that has any.
  llvm::SmallVector<uint32_t, 4> getGroups(const WarpRequest &request) const;

  RequestCost getCost(const WarpRequest &request) const;
};

} // namespace mlir::swz

#endif // SWZ_LAYOUT_BANKMODEL_H

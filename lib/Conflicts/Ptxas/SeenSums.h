//===- SeenSums.h - The sums that ptxas sees in addresses -------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_PTXAS_SEENSUMS_H
#define SWZ_LIB_CONFLICTS_PTXAS_SEENSUMS_H

#include "Analysis/IndexSums.h"
#include "Conflicts/Ptxas/Rules.h"

namespace mlir::swz {

/// Takes addresses apart only as far as `ptxas` does. Where the low bits of `x`
/// are zero, it sees that `x | 4` is `x + 4`, but not that `x ^ 4` is. It
/// does not see the first either if `x` comes from an XOR.
class SeenSums : public IndexSums {
public:
  /// Without `rules`, LLVM has yet to turn such an XOR or OR into a sum.
  SeenSums(IndexBits &bits, std::optional<ArchRules> rules)
      : IndexSums(bits, Strength::Linear), rules(rules) {}

private:
  std::optional<BitSum> takeApart(Value value) override;

  std::optional<ArchRules> rules;
};

/// Whether `value` is computed from a thread's id. `ptxas` then does not find
/// out if it is the same in all lanes.
bool mayVaryByThread(Value value);

/// Whether the lifted `pointer` comes from arithmetic on 64 bits. `ptxas` may
/// not relate it to the same address in 32 bits.
bool isComputedIn64Bits(Value pointer);

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_PTXAS_SEENSUMS_H

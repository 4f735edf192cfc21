//===- Variants.h - A module under its best layouts -------------*- C++ -*-===//

#ifndef SWZ_TRANSFORMS_VARIANTS_H
#define SWZ_TRANSFORMS_VARIANTS_H

#include "mlir/IR/BuiltinOps.h"

#include <vector>

namespace mlir::swz {

struct VariantOptions {
  /// As for `swz-auto-swizzle`.
  unsigned maxPaddingBytes = 0;
  std::vector<unsigned> blockSize;
  /// The most variants, the unchanged module included.
  unsigned count = 8;
  std::string arch = "sm_90";
};

/// A copy of a module with one layout for each shared buffer.
struct LayoutVariant {
  OwningOpRef<ModuleOp> module;
  /// An attribute or "none" for each buffer that has a choice, in their order.
  std::vector<std::string> layouts;
  /// The time model's counts for one block: its wavefronts, its instructions,
  /// and the blocks that fit on a multiprocessor.
  double wavefronts = 0, instructions = 0;
  int64_t blocks = 0;
  /// All that the model counts, by name.
  std::vector<std::pair<std::string, double>> counts;
};

/// `module` as it is, then as `swz-auto-swizzle` leaves it, and then with other
/// promising layouts; each only once. Errors go to its context.
FailureOr<std::vector<LayoutVariant>>
listLayoutVariants(ModuleOp module, const VariantOptions &options = {});

} // namespace mlir::swz

#endif // SWZ_TRANSFORMS_VARIANTS_H

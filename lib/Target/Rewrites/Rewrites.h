//===- Rewrites.h - Patterns for what upstream cannot convert ---*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_REWRITES_REWRITES_H
#define SWZ_LIB_TARGET_REWRITES_REWRITES_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::swz {

void populateMathRewrites(RewritePatternSet &patterns);
void populateSubgroupRewrites(RewritePatternSet &patterns);
void populateShuffleRewrites(RewritePatternSet &patterns);
void populateSmallFloatRewrites(RewritePatternSet &patterns, bool inHardware);
void populateSmallArithmeticRewrites(RewritePatternSet &patterns);

/// Upstream's shuffles for `gpu.subgroup_reduce` need all 32 lanes. Adds a
/// fallback to each reduction under `top` that may run with fewer.
void guardReductions(RewriterBase &rewriter, Operation *top);

/// Whether `type` is a float of 8 bits with a sign, or a vector of them.
bool isSmallFloat(Type type);

/// `element`, or a vector of them if `like` is one.
inline Type withElement(Type like, Type element) {
  auto vector = dyn_cast<VectorType>(like);
  return vector ? vector.clone(element) : element;
}

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_REWRITES_REWRITES_H

//===- Triton.h - Advice for Triton and Gluon kernels -----------*- C++ -*-===//
//
// Triton's compiler lays out all shared memory, in one pool. The author of a
// Triton kernel cannot index it. The author of a Gluon kernel can give a layout
// to each tile that the kernel allocates.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_AUTOLAYOUT_ARRAYS_TRITON_H
#define SWZ_LIB_AUTOLAYOUT_ARRAYS_TRITON_H

#include "AutoLayout/Arrays/Proposals.h"

namespace mlir::swz {

/// Whether `region` is in the pool of Triton's compiler.
bool isTritonPool(const SharedRegion &region);

/// What `region` of that pool holds, and what the author can change.
std::string explainTritonRegion(SourceTexts &sources,
                                const SharedRegion &region,
                                Recounter &recounter);

/// `tile = gl.allocate_shared_memory(type, shape, layout)`.
struct GluonTile {
  const SourceToken *name;
  int64_t elementBytes = 0;
  /// Empty if the source does not say the type, the shape or the layout.
  std::optional<Layout> layout;
  /// Whether that is one of the modes which TMA and wgmma need.
  bool isForHardware = false;
};

/// The allocation that the accesses to `region` name, if there is one.
std::optional<GluonTile> findGluonTile(SourceTexts &sources,
                                       const SharedRegion &region);

/// The layouts that Gluon can spell for `tile`, whose count is `present`.
std::vector<ArrayLayout> proposeGluonLayouts(const GluonTile &tile,
                                             const ArrayLimits &limits,
                                             const RegionCount &present,
                                             const BankModel &banks);

/// `layout` as a call in Gluon, or empty.
std::string spellForGluon(const Layout &layout, int64_t elementBytes);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_ARRAYS_TRITON_H

//===- NamedLayouts.h - Setting a buffer's layout by its name ---*- C++ -*-===//
//
// A shared buffer's name is the symbol of its global, or else the name in its
// location, as in `loc("tile"("kernel.py":3:5))`.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_TRANSFORMS_NAMEDLAYOUTS_H
#define SWZ_TRANSFORMS_NAMEDLAYOUTS_H

#include "mlir/IR/BuiltinOps.h"

#include <vector>

namespace mlir::swz {

/// A layout for each shared buffer that is called `buffer`.
struct NamedLayout {
  std::string buffer;
  /// In any notation of `readLayout`, or "auto" for `swz-auto-swizzle`'s
  /// choice. Here, an `IndexFunction` need not have an equivalent encoding. The
  /// layout replaces the one that the buffer has.
  std::string layout;

  bool isAuto() const { return layout == "auto"; }
};

struct SharedBuffer {
  /// Empty if it has none.
  std::string name;
  MemRefType type;
};

/// The shared buffers of `module`. A pool is represented by its views. If
/// `kernel` is the name of a kernel, other kernels' own buffers are left out.
std::vector<SharedBuffer> listSharedBuffers(ModuleOp module,
                                            StringRef kernel = "");

/// Gives `layouts` to the buffers that `listSharedBuffers` lists. A buffer that
/// gets "auto" only loses its encoding. Errors go to the context, and `module`
/// may then be partly changed. If no encoding expresses a layout, each
/// `swz.copy` may be expanded for `arch`.
LogicalResult setNamedLayouts(ModuleOp module, ArrayRef<NamedLayout> layouts,
                              StringRef kernel = "", StringRef arch = "sm_90");

} // namespace mlir::swz

#endif // SWZ_TRANSFORMS_NAMEDLAYOUTS_H

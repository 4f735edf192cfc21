//===- ScratchCopy.h - A copy of a module or a function ---------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_SCRATCHCOPY_H
#define SWZ_LIB_CONFLICTS_SCRATCHCOPY_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::swz {

/// A copy to experiment on. That of a function lies in a module of its own,
/// with the globals that it uses. Its callees are left out, since another
/// thread may be changing them.
struct ScratchCopy {
  explicit ScratchCopy(Operation *original);
  explicit ScratchCopy(OwningOpRef<ModuleOp> adopted)
      : module(std::move(adopted)), top(*module) {}

  IRMapping mapping;
  OwningOpRef<ModuleOp> module;
  Operation *top;
};

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_SCRATCHCOPY_H

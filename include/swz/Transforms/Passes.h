//===- Passes.h - The swz passes --------------------------------*- C++ -*-===//

#ifndef SWZ_TRANSFORMS_PASSES_H
#define SWZ_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::swz {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "swz/Transforms/Passes.h.inc"

} // namespace mlir::swz

#endif // SWZ_TRANSFORMS_PASSES_H

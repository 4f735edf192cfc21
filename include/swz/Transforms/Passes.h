//===- Passes.h - The swz passes --------------------------------*- C++ -*-===//

#ifndef SWZ_TRANSFORMS_PASSES_H
#define SWZ_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"

namespace mlir::swz {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "swz/Transforms/Passes.h.inc"

/// Add this to a pass manager that may run `gpu-eliminate-barriers` before
/// `swz-lower`. It keeps that pass from overlooking a `swz.view`.
std::unique_ptr<PassInstrumentation> createAliasGuard();

} // namespace mlir::swz

#endif // SWZ_TRANSFORMS_PASSES_H

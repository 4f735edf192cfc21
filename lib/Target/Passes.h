//===- Passes.h - The steps from swz-lower to PTX ---------------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_PASSES_H
#define SWZ_LIB_TARGET_PASSES_H

#include "IR/CreatedDialects.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Pass/Pass.h"
#include "swz/Target/Compile.h"

namespace mlir::swz {

#define GEN_PASS_DECL
#include "Target/Passes.h.inc"

/// Lists a kernel's parameters that are tensor maps passed by value.
inline constexpr StringLiteral kByValueAttrName = "swz.by_value";

/// On a `gpu.binary`: the manifest, as JSON.
inline constexpr StringLiteral kManifestAttrName = "swz.manifest";

/// The one way from a module to code. The two pipelines and `compile` differ
/// only in where they stop, and in whether host code is kept.
struct Route {
  std::string arch;
  bool extractsKernels = false;
  /// Empty to stop at NVVM, and leave other ops for the caller's own passes.
  std::optional<OutputFormat> format;
  /// Whether each op must keep its own source location.
  bool keepsLocations = false;
  bool mergesAccesses = true;
  MathMode math = MathMode::Exact;
  std::string toolkit;
  Lowering lowering = Lowering::Optimized;
};
void buildPipeline(OpPassManager &pm, const Route &route);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_PASSES_H

//===- Compile.h - From MLIR to PTX -----------------------------*- C++ -*-===//

#ifndef SWZ_TARGET_COMPILE_H
#define SWZ_TARGET_COMPILE_H

#include "mlir/IR/BuiltinOps.h"
#include "swz/Target/Manifest.h"
#include "swz/Transforms/NamedLayouts.h"

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace mlir::swz {

enum class OutputFormat { Ptx, Cubin, LlvmIr, Nvvm };

/// How far floating-point results may stray from those of the ops as written.
enum class MathMode {
  /// Only as far as each op's own `fastmath` flags allow.
  Exact,
  /// A product and a sum may also become one multiply-add, rounded once.
  Fused,
  /// Divisions, roots, exponentials, logarithms, powers and trigonometric
  /// functions of `f32` may also use the GPU's approximations.
  Fast
};

/// How accesses to shared memory become addresses.
enum class Lowering {
  /// Neighbouring accesses are merged, and addresses share their arithmetic.
  Optimized,
  /// The same, with a run-time assertion of each fact that this relies on.
  Asserting,
  /// Nothing is merged, and each element goes through its encoding's formula.
  /// This is the reference that `swz verify` compares with.
  Plain
};

struct CompileOptions {
  /// sm_75 or later.
  std::string arch = "sm_90";
  OutputFormat format = OutputFormat::Ptx;
  /// Whether to run `swz-auto-swizzle` first.
  bool autoSwizzle = false;
  /// For `autoSwizzle`: the threads in x, y and z of kernels whose IR does not
  /// say.
  std::vector<unsigned> blockSize;
  /// For `OutputFormat::Nvvm`: print generic ops with their source locations.
  bool keepsLocations = false;
  /// Also fill in `CompiledModule::unmergedCode`.
  bool keepsUnmerged = false;
  /// For `autoSwizzle`: the bytes by which each shared buffer may grow.
  unsigned maxPaddingBytes = 0;
  MathMode math = MathMode::Exact;
  /// A folder to find libdevice and `ptxas` in, after the `PATH` and
  /// `CUDA_HOME`.
  std::string toolkit;
  Lowering lowering = Lowering::Optimized;
  /// Layouts for shared buffers, which `autoSwizzle` then leaves alone.
  /// `blockSize` and `maxPaddingBytes` also apply to an "auto" among them.
  std::vector<NamedLayout> layouts;
  /// If this names a kernel, `layouts` are not for the buffers of other
  /// kernels.
  std::string layoutKernel;
};

struct CompiledModule {
  std::string code;
  Manifest manifest;
  /// The code without `swz-merge-accesses`, which drops accesses that a check
  /// for races has to see. Empty if it is the same, or was not asked for.
  std::string unmergedCode;
};

/// Adds swz, the dialects that kernels are written in, and the interfaces that
/// `compile` and the pipelines need.
void registerDialects(DialectRegistry &registry);

/// The first step of `compile`: gives the shared buffers of `module` the
/// layouts that `layouts` and `autoSwizzle` ask for. Errors go to its context.
LogicalResult applyLayoutOptions(ModuleOp module,
                                 const CompileOptions &options);

/// Compiles every `gpu.module` and `gpu.launch` in `module` into one output.
/// `module` is not changed. Errors go to its context as diagnostics.
FailureOr<CompiledModule> compile(ModuleOp module,
                                  const CompileOptions &options = {});

/// Adds `swz-to-nvvm` to a pass manager for modules: `swz-lower`, outlining,
/// and the conversion of each `gpu.module` to the LLVM and NVVM dialects.
/// Of `options`, the pipelines use `arch`, `math`, `toolkit`, `lowering` and
/// `keepsLocations`.
void buildToNvvmPipeline(OpPassManager &pm, const CompileOptions &options = {});
inline void buildToNvvmPipeline(OpPassManager &pm, StringRef arch) {
  buildToNvvmPipeline(pm, CompileOptions{arch.str()});
}

/// Adds `swz-to-ptx`, which goes on to a `gpu.binary` for each of them, with
/// the PTX that `compile` would give for that `gpu.module` alone.
void buildToPtxPipeline(OpPassManager &pm, const CompileOptions &options = {});

/// Adds `swz-to-llvm`, which goes on to convert the host code. The result is a
/// whole program for `translateModuleToLLVMIR`, which calls `Swz::CudaRuntime`.
void buildToLlvmPipeline(OpPassManager &pm, const CompileOptions &options = {});

/// Makes the passes and the pipelines available by name, as in `swz-opt`.
void registerPassesAndPipelines();

} // namespace mlir::swz

#endif // SWZ_TARGET_COMPILE_H

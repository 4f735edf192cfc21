//===- KernelBuilder.h - A compact way to write a kernel --------*- C++ -*-===//

#ifndef SWZ_LIB_KERNELS_KERNELBUILDER_H
#define SWZ_LIB_KERNELS_KERNELBUILDER_H

#include "Analysis/Arithmetic/Int.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "swz/IR/SwzOps.h"

namespace mlir::swz {

inline int64_t ceilDiv(int64_t a, int64_t b) {
  return llvm::divideCeilSigned(a, b);
}
inline int64_t roundUp(int64_t a, int64_t b) { return ceilDiv(a, b) * b; }

/// The module that a generator has built, or the reason why it could not.
using Generated = llvm::Expected<OwningOpRef<ModuleOp>>;

/// Builds a module with one kernel on a one-dimensional grid.
class KernelBuilder : public IntBuilder {
public:
  KernelBuilder(MLIRContext *context, StringRef name, int64_t blocks,
                std::array<int64_t, 2> threads);

  OwningOpRef<ModuleOp> finish();
  gpu::GPUFuncOp getKernel() const { return kernel; }

  /// Adds an argument. All must be added before any shared memory.
  Value addArray(StringRef name, ArrayRef<int64_t> shape, Type element);
  Value addArray(StringRef name, MemRefType type);
  Value addTensorMap(StringRef name, ArrayRef<int64_t> shape,
                     ArrayRef<int64_t> box, Type element);

  /// Adds a shared buffer: a workgroup attribution, or dynamic shared memory if
  /// the buffer is too large for that.
  Value addShared(StringRef name, const Layout &layout, Type element);

  /// A view of dynamic shared memory from `byte` on.
  Value viewPool(StringRef name, int64_t byte, ArrayRef<int64_t> shape,
                 Type element, const std::optional<SharedParams> &swizzle);

  /// `array` as a memref of `element`, with the same pointer. The cast goes
  /// away with the conversion to LLVM.
  Value castElements(Value array, Type element);

  /// A slice with unit strides. Leading dimensions that `sizes` omits are
  /// dropped.
  Value slice(Value memref, ArrayRef<Int> offsets, ArrayRef<Int> sizes);
  /// A view of `matrix` with its two dimensions swapped.
  Value transpose(Value matrix);

  /// Gives `value` a name in the printed IR.
  Value name(StringRef text, Value value);
  Int name(StringRef text, const Int &value);

  Int getThreadId(Type type, gpu::Dimension dim = gpu::Dimension::x);
  Int getBlockId(Type type);

  /// Vector accesses promise to be aligned to their size.
  Value load(Value memref, ArrayRef<Int> indices);
  Value loadVector(Value memref, ArrayRef<Int> indices, int64_t elements);
  void store(Value value, Value memref, ArrayRef<Int> indices);

  /// A `swz.copy`, which promises that each row in global memory is aligned for
  /// the widest access.
  CopyOp copy(Value source, Value target);

  void barrier();
  /// Builds `body` in an `scf.if`, unless `condition` is a constant.
  void when(const Int &condition, function_ref<void()> body);

  /// A loop from 0 to `count` that the back end unrolls.
  void repeat(int64_t count, Type type, function_ref<void(Int)> body);

  /// A loop with an `i32` induction variable and loop-carried values.
  using Carried = SmallVector<Value>;
  Carried loop(const Int &start, const Int &end, int64_t step,
               ValueRange initial, function_ref<Carried(Int, Carried)> body);

  /// Calls `body` with each number below `count`. The numbers are divided among
  /// `threads` threads.
  void share(const Int &thread, int64_t threads, int64_t count,
             function_ref<void(Int)> body);
  void shareUnrolled(const Int &thread, int64_t threads, int64_t count,
                     function_ref<void(Int)> body);

  Value createBarriers(StringRef name, int64_t count);

  /// Makes ordinary writes to shared memory visible to TMA and wgmma.
  void fenceAsyncProxy();
  void waitForPhase(Value barriers, const Int &index, const Int &phase);

  /// Copies `tile` to global memory, and waits until TMA has read it.
  void storeByTma(Value tile, Value map, ArrayRef<Int> coordinates);

private:
  MemRefType getSharedType(ArrayRef<int64_t> shape, Type element,
                           MemRefLayoutAttrInterface encoding);
  Value addShared(StringRef name, MemRefType type);
  Value viewPool(StringRef name, int64_t byte, MemRefType type);
  Value addArgument(StringRef name, Type type, const NamedAttrList &attrs);

  OwningOpRef<ModuleOp> module;
  gpu::GPUFuncOp kernel;
  Value pool;
};

} // namespace mlir::swz

#endif // SWZ_LIB_KERNELS_KERNELBUILDER_H

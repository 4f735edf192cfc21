//===- Hooks.h - Calls from a kernel to its machine -------------*- C++ -*-===//

#ifndef SWZ_LIB_RUNTIME_EMULATOR_HOOKS_H
#define SWZ_LIB_RUNTIME_EMULATOR_HOOKS_H

#include "Runtime/Emulator/Machine.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::swz {

/// The emulations that a compiled kernel calls, and the machine that runs it.
/// The code has their addresses, so this must not move.
struct Hooks {
  struct Hook {
    Emulation emulation;
    Location loc;
    size_t number;
  };
  std::deque<Hook> all;
  Machine *machine = nullptr;
};

/// Rewrites one function, at an op inside `loopDepth` loops.
class HookBuilder : public ImplicitLocOpBuilder {
public:
  HookBuilder(RewriterBase &rewriter, LLVM::LLVMFuncOp function, Hooks &hooks);

  /// Builds a call of `emulation` with `operands` in its slots, and returns
  /// what it leaves in the next ones. A struct takes a slot for each field.
  SmallVector<Value> call(Emulation emulation, ValueRange operands = {},
                          TypeRange results = {});

  Value getWord(int64_t number);
  /// The integer `value`, zero-extended to fill a slot.
  Value widen(Value value);

  RewriterBase &rewriter;
  unsigned loopDepth = 0;

private:
  Hooks &hooks;
  Value slots;
};

} // namespace mlir::swz

#endif // SWZ_LIB_RUNTIME_EMULATOR_HOOKS_H

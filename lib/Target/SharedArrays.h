//===- SharedArrays.h - Shared memory in LLVM IR ----------------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_SHAREDARRAYS_H
#define SWZ_LIB_TARGET_SHAREDARRAYS_H

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::swz {

/// LLVM may widen loads to a whole aligned 16 bytes, past the end of an array.
/// This makes room for them, and runs before the optimizer.
void padSharedArrays(llvm::Module &module);

/// Turns `array[i]` and `array[i ^ c]` into byte offsets that share one shift.
/// The hardware then adds the array's address for free. The optimizer would
/// undo this, so it runs afterwards.
void shareIndexScaling(llvm::Module &module);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_SHAREDARRAYS_H

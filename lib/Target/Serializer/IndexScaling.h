//===- IndexScaling.h - Sharing the shift from indices to bytes -*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_INDEXSCALING_H
#define SWZ_LIB_TARGET_SERIALIZER_INDEXSCALING_H

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::swz {

/// Computes swizzled indices into shared memory in bytes, so that `array[i]`
/// and `array[i ^ c]` share one shift, and a shift inside the swizzle takes it
/// over. The hardware then adds the array's address for free. The optimizer
/// would undo this, so it runs afterwards.
void shareIndexScaling(llvm::Module &module);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_SERIALIZER_INDEXSCALING_H

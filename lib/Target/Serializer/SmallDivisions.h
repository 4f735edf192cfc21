//===- SmallDivisions.h - Dividing small numbers by constants ---*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_SMALLDIVISIONS_H
#define SWZ_LIB_TARGET_SERIALIZER_SMALLDIVISIONS_H

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::swz {

/// Turns the division of a small number, such as a thread's, by a constant into
/// a product and a shift of 32 bits. The optimizer would narrow it to 8 or 16
/// bits, which take the GPU up to five times the instructions, so it runs
/// first.
void expandSmallDivisions(llvm::Module &module);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_SERIALIZER_SMALLDIVISIONS_H

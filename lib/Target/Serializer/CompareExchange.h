//===- CompareExchange.h - Sorting two integers either way ------*- C++ -*-===//

#ifndef SWZ_LIB_TARGET_SERIALIZER_COMPAREEXCHANGE_H
#define SWZ_LIB_TARGET_SERIALIZER_COMPAREEXCHANGE_H

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::swz {

/// A step of a sorting network selects between the minimum and the maximum of
/// two integers, twice. This selects between the integers themselves, by one
/// comparison that also takes the direction: three instructions for four.
void fuseCompareExchanges(llvm::Module &module);

} // namespace mlir::swz

#endif // SWZ_LIB_TARGET_SERIALIZER_COMPAREEXCHANGE_H

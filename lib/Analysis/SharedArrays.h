//===- SharedArrays.h - Where pointers to shared memory lead ----*- C++ -*-===//

#ifndef SWZ_LIB_ANALYSIS_SHAREDARRAYS_H
#define SWZ_LIB_ANALYSIS_SHAREDARRAYS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::swz {

/// The LLVM globals in a kernel's shared memory, each at an address.
class SharedArrays {
public:
  struct Array {
    LLVM::GlobalOp global;
    int64_t address;
    /// Zero for dynamic shared memory.
    int64_t bytes;
  };

  explicit SharedArrays(Operation *kernel);

  const Array *find(StringAttr name) const;
  /// The array that holds `address`, or null.
  const Array *find(int64_t address) const;

private:
  /// In the order of their addresses.
  SmallVector<Array> arrays;
  DenseMap<StringAttr, size_t> byName;
};

} // namespace mlir::swz

#endif // SWZ_LIB_ANALYSIS_SHAREDARRAYS_H

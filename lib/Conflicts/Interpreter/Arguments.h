//===- Arguments.h - A kernel's parameters as memory ------------*- C++ -*-===//
//
// Every byte of every parameter has an address, far from all other memory. So a
// field has the same value however the kernel gets at it:
//
//     ld.param.u32 %r1, [params+16];     an argument of the lifted function
//
//     mov.b64 %rd1, params;              a load from that address
//     add.s64 %rd2, %rd1, %rd9;
//     ld.param.u32 %r1, [%rd2];
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_CONFLICTS_INTERPRETER_ARGUMENTS_H
#define SWZ_LIB_CONFLICTS_INTERPRETER_ARGUMENTS_H

#include "mlir/IR/Value.h"
#include "swz/Conflicts/KernelLaunch.h"

namespace mlir::swz {

/// On an argument of a lifted kernel: the address of the bytes that it holds.
inline constexpr StringLiteral kParameterAttrName = "swz.parameter";

/// A byte of a parameter.
struct ParameterByte {
  /// The size of dynamic shared memory is passed as a parameter of this index.
  static constexpr unsigned kDynamicSharedBytes = UINT16_MAX;

  unsigned index = 0;
  int64_t offset = 0;

  int64_t getAddress() const;
  static std::optional<ParameterByte> findAt(int64_t address);
  /// The first byte of `value`, if that is an argument of a function.
  static std::optional<ParameterByte> findFor(Value value);

  /// The integer of `bytes` that starts here, if `arguments` give all of it.
  /// Later arguments override earlier ones.
  std::optional<int64_t> read(ArrayRef<ArgumentValue> arguments,
                              unsigned bytes) const;
};

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_INTERPRETER_ARGUMENTS_H

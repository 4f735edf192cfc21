//===- HostBuffer.h - Host memory for a kernel's arrays ---------*- C++ -*-===//

#ifndef SWZ_LIB_RUNTIME_HOSTBUFFER_H
#define SWZ_LIB_RUNTIME_HOSTBUFFER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace mlir::swz {

/// What outputs and shared memory hold before a kernel writes them: NaN in
/// every floating-point type, and -1 in every integer type.
inline constexpr char kPoisonByte = '\xff';

/// Memory that child processes share, between two inaccessible regions. It ends
/// as close to the second as its alignment allows, so that overruns fault.
class HostBuffer {
public:
  HostBuffer() = default;
  static llvm::Expected<HostBuffer> allocate(uint64_t size, uint64_t alignment);

  char *data() const { return bytes.data(); }
  size_t size() const { return bytes.size(); }

private:
  std::shared_ptr<void> mapping;
  llvm::MutableArrayRef<char> bytes;
};

} // namespace mlir::swz

#endif // SWZ_LIB_RUNTIME_HOSTBUFFER_H

//===- Requests.h - From accesses to requests -------------------*- C++ -*-===//

#ifndef SWZ_LIB_LAYOUT_REQUESTS_H
#define SWZ_LIB_LAYOUT_REQUESTS_H

#include "swz/Layout/BankModel.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::swz {

/// Whether one lane can move `bytes` in one instruction.
bool isAccessWidth(int64_t bytes);

/// Checks that the GPU could make `request`, of a buffer of `bufferBytes`.
llvm::Error checkRequest(const WarpRequest &request,
                         int64_t bufferBytes = INT64_MAX);

/// `request` with each element moved to `toPhysical(its logical offset)`.
WarpRequest getPhysicalRequest(WarpRequest request, int64_t elementBytes,
                               llvm::function_ref<int64_t(int64_t)> toPhysical);

/// `request` as requests of at most `bytes` for each lane. A lane's
/// elements have offsets `step` elements apart, as they do in a logical column
/// that is stored as a row.
llvm::SmallVector<WarpRequest, 1> splitRequest(WarpRequest request,
                                               int64_t bytes, int64_t step = 1);

/// A part of an access: `bytes` bytes, starting at its byte `first`.
struct ByteRun {
  int64_t first, bytes;
};

/// The width in bytes of the first instruction of an access of `bytes`, whose
/// address is a multiple of `alignment`. The GPU faults unless an address is a
/// multiple of its instruction's width.
inline int64_t getFirstWidth(int64_t bytes, int64_t alignment) {
  return static_cast<int64_t>(
      std::min(llvm::MinAlign(alignment, kMaxAccessBytes),
               llvm::bit_floor<uint64_t>(bytes)));
}

/// The instructions that the back end makes of `access`, whose address is a
/// multiple of `alignment`. Each is as wide as its own alignment allows, so 12
/// bytes aligned to 8 become 8 and 4.
llvm::SmallVector<ByteRun, 1> splitIntoInstructions(ByteRun access,
                                                    int64_t alignment);

} // namespace mlir::swz

#endif // SWZ_LIB_LAYOUT_REQUESTS_H

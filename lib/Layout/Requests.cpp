//===- Requests.cpp - From accesses to requests ---------------------------===//

#include "Layout/Requests.h"

#include "Layout/Lanes.h"
#include "swz/Layout/Failure.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace mlir::swz {

bool isAccessWidth(int64_t bytes) {
  return bytes > 0 && bytes <= kMaxAccessBytes && isPowerOf2_64(bytes);
}

Error checkRequest(const WarpRequest &request, int64_t bufferBytes) {
  if (!isAccessWidth(request.bytes))
    return fail("bytes must be 1, 2, 4, 8 or 16");
  if ((request.kind == AccessKind::LdMatrix ||
       request.kind == AccessKind::StMatrix) &&
      request.bytes != kMaxAccessBytes)
    return fail("bytes must be 16 for {0}", stringifyAccessKind(request.kind));
  for (unsigned lane : getLanes(request.mask)) {
    int64_t offset = request.offsets[lane];
    if (offset < 0 || offset % request.bytes)
      return fail("lane {0} is active, so its offset must be 0 or a positive "
                  "multiple of {1}",
                  lane, request.bytes);
    if (offset > bufferBytes - request.bytes)
      return fail("lane {0} reaches past the tile's {1} bytes", lane,
                  bufferBytes);
  }
  return Error::success();
}

WarpRequest getPhysicalRequest(WarpRequest request, int64_t elementBytes,
                               function_ref<int64_t(int64_t)> toPhysical) {
  for (unsigned lane : getLanes(request.mask)) {
    int64_t &offset = request.offsets[lane];
    offset = toPhysical(offset / elementBytes) * elementBytes +
             offset % elementBytes;
  }
  return request;
}

SmallVector<WarpRequest, 1> splitRequest(WarpRequest request, int64_t bytes,
                                         int64_t step) {
  SmallVector<WarpRequest, 1> parts;
  int64_t whole = request.bytes;
  request.bytes = std::min(bytes, whole);
  for (int64_t done = 0; done < whole; done += request.bytes) {
    parts.push_back(request);
    for (unsigned lane : getLanes(request.mask))
      request.offsets[lane] += request.bytes * step;
  }
  return parts;
}

SmallVector<ByteRun, 1> splitIntoInstructions(ByteRun access,
                                              int64_t alignment) {
  assert(alignment > 0 && "every address is aligned to a byte");
  SmallVector<ByteRun, 1> instructions;
  for (int64_t done = 0; done < access.bytes;) {
    int64_t width = getFirstWidth(
        access.bytes - done, static_cast<int64_t>(MinAlign(alignment, done)));
    instructions.push_back({access.first + done, width});
    done += width;
  }
  return instructions;
}

} // namespace mlir::swz

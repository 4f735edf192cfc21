//===- TraceFormat.cpp - Warp requests as JSON lines ----------------------===//

#include "Layout/TraceFormat.h"

#include "Layout/Failure.h"
#include "Layout/Lanes.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace mlir::swz {

Expected<WarpRequest> parseTraceLine(StringRef line) {
  // The JSON parser recurses once for each level of nesting.
  constexpr size_t kMaxBrackets = 256;
  if (line.count('[') + line.count('{') > kMaxBrackets)
    return fail("the line has more than {0} arrays and objects", kMaxBrackets);
  Expected<json::Value> value = json::parse(line);
  if (!value)
    return fail("this is not JSON: {0}",
                StringRef(toString(value.takeError())).split("]: ").second);
  const json::Object *object = value->getAsObject();
  if (!object)
    return fail("expected an object with op, bytes, mask and offsets");

  std::optional<AccessKind> kind =
      symbolizeAccessKind(object->getString("op").value_or(""));
  if (!kind)
    return fail(
        "op must be load, store, atomic, ldmatrix, stmatrix or cp.async");
  WarpRequest request{*kind, object->getInteger("bytes").value_or(0)};
  if (!is_contained({1, 2, 4, 8, 16}, request.bytes))
    return fail("bytes must be 1, 2, 4, 8 or 16");
  if ((kind == AccessKind::LdMatrix || kind == AccessKind::StMatrix) &&
      request.bytes != kMaxAccessBytes)
    return fail("bytes must be 16 for {0}", stringifyAccessKind(*kind));
  const json::Array *offsets = object->getArray("offsets");
  if (!offsets || offsets->size() > kWarpLanes)
    return fail("offsets must be an array of up to 32 byte offsets");
  int64_t mask = object->get("mask") ? object->getInteger("mask").value_or(-1)
                                     : (int64_t{1} << offsets->size()) - 1;
  if (!isUInt<32>(mask))
    return fail("mask must be an integer from 0 to 4294967295");

  request.mask = mask;
  for (unsigned lane : getLanes(request.mask)) {
    int64_t offset = lane < offsets->size()
                         ? (*offsets)[lane].getAsInteger().value_or(-1)
                         : -1;
    if (offset < 0 || offset % request.bytes)
      return fail("lane {0} is active, so its offset must be 0 or a positive "
                  "multiple of {1}",
                  lane, request.bytes);
    request.offsets[lane] = offset;
  }
  return request;
}

} // namespace mlir::swz

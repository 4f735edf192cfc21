//===- Requests.cpp - Warp requests and their costs as text ---------------===//

#include "swz/Notation/Requests.h"

#include "Layout/Lanes.h"
#include "Layout/Requests.h"
#include "Notation/RequestJson.h"
#include "swz/Layout/Failure.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace mlir::swz {

Expected<WarpRequest> parseRequest(StringRef line) {
  Expected<json::Value> value = parseJson(line);
  if (!value)
    return value.takeError();
  const json::Object *object = value->getAsObject();
  if (!object)
    return fail("expected an object with op, bytes, mask and offsets");

  std::optional<AccessKind> kind =
      symbolizeAccessKind(object->getString("op").value_or(""));
  if (!kind)
    return fail(
        "op must be load, store, atomic, ldmatrix, stmatrix or cp.async");
  WarpRequest request{*kind, object->getInteger("bytes").value_or(0)};
  const json::Array *offsets = object->getArray("offsets");
  if (!offsets || offsets->size() > kWarpLanes)
    return fail("offsets must be an array of up to 32 byte offsets");
  int64_t mask = object->get("mask") ? object->getInteger("mask").value_or(-1)
                                     : (int64_t{1} << offsets->size()) - 1;
  if (!isUInt<32>(mask))
    return fail("mask must be an integer from 0 to 4294967295");

  request.mask = mask;
  for (unsigned lane : getLanes(request.mask))
    request.offsets[lane] = lane < offsets->size()
                                ? (*offsets)[lane].getAsInteger().value_or(-1)
                                : -1;
  if (Error error = checkRequest(request))
    return error;
  return request;
}

json::Object toJsonObject(const WarpRequest &request) {
  return json::Object{{"op", stringifyAccessKind(request.kind)},
                      {"bytes", request.bytes},
                      {"mask", request.mask},
                      {"offsets", json::Array(request.offsets)}};
}

std::string toJson(const WarpRequest &request, json::Object extra) {
  for (auto &[key, value] : toJsonObject(request))
    extra[key] = std::move(value);
  return formatv("{0}", json::Value(std::move(extra)));
}

void writeConflict(json::OStream &out, const RequestCost &cost) {
  out.attribute("ways", cost.ways);
  if (cost.ways < 2)
    return;
  out.attribute("bank", cost.bank);
  out.attribute("lanes", json::Array(getLanes(cost.lanes)));
}

std::string toJson(const RequestCost &cost) {
  std::string text;
  raw_string_ostream os(text);
  json::OStream out(os);
  out.object([&] {
    out.attribute("wavefronts", cost.wavefronts);
    out.attribute("ideal", cost.ideal);
    writeConflict(out, cost);
  });
  return text;
}

std::string describeConflict(const RequestCost &cost) {
  if (cost.ways < 2)
    return "no conflict";
  SmallVector<std::string> runs;
  for (uint64_t rest = cost.lanes; rest;) {
    int first = countr_zero(rest);
    int count = countr_one(rest >> first);
    runs.push_back(count == 1
                       ? utostr(first)
                       : formatv("{0}-{1}", first, first + count - 1).str());
    rest &= ~uint64_t{0} << (first + count);
  }
  return formatv("{0}-way conflict: lanes {1} in bank {2}", cost.ways,
                 join(runs, ", "), cost.bank);
}

} // namespace mlir::swz

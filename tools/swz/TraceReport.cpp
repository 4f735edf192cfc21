//===- TraceReport.cpp - The report on recorded requests ------------------===//

#include "TraceReport.h"

#include "Input.h"
#include "swz/Notation/Requests.h"
#include "llvm/ADT/StringExtras.h"

using llvm::Error;
using llvm::Expected;

namespace mlir::swz {

Expected<bool> reportTrace(llvm::StringRef path, const BankModel &model,
                           bool asJson, llvm::raw_ostream &os) {
  FileContents contents = readSource(path);
  if (!contents)
    return contents.takeError();
  int64_t number = 0, total = 0, ideal = 0, requests = 0;
  for (llvm::StringRef line : llvm::split((*contents)->getBuffer(), '\n')) {
    ++number;
    if (line.trim().empty())
      continue;
    Expected<WarpRequest> request = parseRequest(line);
    if (!request)
      return fail("{0}:{1}: {2}", (*contents)->getBufferIdentifier(), number,
                  llvm::toString(request.takeError()));
    RequestCost cost = model.getCost(*request);
    total += cost.wavefronts;
    ideal += cost.ideal;
    ++requests;
    if (asJson)
      os << toJson(cost);
    else
      os << llvm::formatv(
          "line {0}: {1}-byte {2}: {3} wavefronts, ideal {4}; {5}", number,
          request->bytes, stringifyAccessKind(request->kind), cost.wavefronts,
          cost.ideal, describeConflict(cost));
    os << '\n';
  }
  if (!requests)
    return fail("'{0}' is empty", path);
  if (!asJson)
    os << llvm::formatv("total: {0} wavefronts, ideal {1}\n", total, ideal);
  return total > ideal;
}

} // namespace mlir::swz

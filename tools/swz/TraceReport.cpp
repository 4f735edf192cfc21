//===- TraceReport.cpp - The report on recorded requests ------------------===//

#include "TraceReport.h"

#include "swz/Notation/Requests.h"
#include "llvm/ADT/StringExtras.h"

using llvm::Expected;

namespace mlir::swz {

/// The source location in the valid request `line`, if it has one.
static std::optional<Location> findSourceLocation(StringRef line,
                                                  MLIRContext *context) {
  if (!line.contains("\"line\""))
    return std::nullopt;
  llvm::json::Value value = llvm::cantFail(llvm::json::parse(line));
  const llvm::json::Object &fields = *value.getAsObject();
  int64_t number = fields.getInteger("line").value_or(0);
  if (number <= 0)
    return std::nullopt;
  return FileLineColLoc::get(context,
                             fields.getString("file").value_or("<source>"),
                             number, fields.getInteger("column").value_or(0));
}

Expected<ConflictReport> countTrace(Session &session, StringRef path,
                                    const BankModel &model,
                                    raw_ostream *costs) {
  FileContents contents = readSource(path);
  if (!contents)
    return contents.takeError();
  StringRef name = (*contents)->getBufferIdentifier();
  MLIRContext *context = session.getContext();
  ConflictReport report;
  KernelReport &kernel = report.kernels.emplace_back();
  kernel.name = kernel.symbol = name;
  DenseMap<std::pair<Location, AccessKind>, size_t> indices;
  unsigned number = 0, requests = 0;
  for (StringRef line : llvm::split((*contents)->getBuffer(), '\n')) {
    ++number;
    if (line.trim().empty())
      continue;
    Expected<WarpRequest> request = parseRequest(line);
    if (!request)
      return fail("{0}:{1}: {2}", name, number,
                  llvm::toString(request.takeError()));
    RequestCost cost = model.getCost(*request);
    if (costs)
      *costs << toJson(cost) << '\n';
    ++requests;
    std::optional<Location> source = findSourceLocation(line, context);
    Location location =
        source ? *source : FileLineColLoc::get(context, name, number, 1);
    auto [entry, isNew] =
        indices.try_emplace({location, request->kind}, kernel.accesses.size());
    if (isNew)
      kernel.accesses.push_back(
          {location, stringifyAccessKind(request->kind).str(), request->kind});
    AccessReport &access = kernel.accesses[entry->second];
    for (Count *count : {&access.count, &kernel.count}) {
      count->wavefronts += cost.wavefronts;
      count->ideal += cost.ideal;
    }
    access.bytes = std::max(access.bytes, request->bytes);
    if (cost.ways > access.worst.ways) {
      access.worst = cost;
      access.request = *request;
    }
  }
  if (!requests)
    return fail("'{0}' is empty", path);
  kernel.sample = llvm::formatv("the sum over {0} {1}", requests,
                                requests > 1 ? "requests" : "request");
  session.readSources(report);
  return report;
}

} // namespace mlir::swz

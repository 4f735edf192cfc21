//===- TraceReport.h - The report on recorded requests ----------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_TRACEREPORT_H
#define SWZ_TOOLS_SWZ_TRACEREPORT_H

#include "Session.h"

namespace mlir::swz {

/// Sums the requests in the file at `path` by source line, as the accesses of
/// one kernel. A request without a `line` is located in the trace itself.
/// `costs`, if given, gets a line of JSON for each request.
llvm::Expected<ConflictReport> countTrace(Session &session, StringRef path,
                                          const BankModel &model,
                                          raw_ostream *costs);

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_TRACEREPORT_H

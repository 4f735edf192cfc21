//===- TraceReport.h - The report on recorded requests ----------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_TRACEREPORT_H
#define SWZ_TOOLS_SWZ_TRACEREPORT_H

#include "swz/Layout/BankModel.h"

namespace mlir::swz {

/// Prints the cost of the requests in the file at `path`. Returns whether any
/// has a conflict.
llvm::Expected<bool> reportTrace(llvm::StringRef path, const BankModel &model,
                                 bool asJson, llvm::raw_ostream &os);

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_TRACEREPORT_H

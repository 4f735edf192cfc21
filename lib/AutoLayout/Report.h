//===- Report.h - The report on a module or a function ----------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_REPORT_H
#define SWZ_LIB_AUTOLAYOUT_REPORT_H

#include "swz/Conflicts/Report.h"

namespace mlir::swz {

/// `analyzeConflicts`, on a module or a function.
FailureOr<ConflictReport> countConflicts(Operation *top,
                                         ConflictOptions options);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_REPORT_H

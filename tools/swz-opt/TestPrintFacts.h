//===- TestPrintFacts.h - The swz-test-print-facts pass ---------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_OPT_TESTPRINTFACTS_H
#define SWZ_TOOLS_SWZ_OPT_TESTPRINTFACTS_H

namespace mlir::swz {

void registerTestPrintFactsPass();

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_OPT_TESTPRINTFACTS_H

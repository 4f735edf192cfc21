//===- swz-opt.cpp - The executable, which also has what tests need -------===//

#include "OptMain.h"
#include "TestDialect.h"
#include "TestPrintFacts.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::swz::registerTestPrintFactsPass();
  mlir::swz::registerTestDialect(registry);
  return mlir::swz::runOptTool(argc, argv, registry);
}

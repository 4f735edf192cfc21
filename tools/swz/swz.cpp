//===- swz.cpp - The swz tool ---------------------------------------------===//

#include "Main.h"

int main(int argc, char **argv) { return mlir::swz::runTool(argc, argv); }

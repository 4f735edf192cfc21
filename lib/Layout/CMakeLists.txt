swz_add_library(Layout
  BankModel.cpp
  Encoding.cpp
  Layout.cpp
  NotationParser.cpp
  NotationPrinter.cpp
  Picture.cpp
  Search.cpp
  TraceFormat.cpp
  XorSolver.cpp
  LINK LLVM)

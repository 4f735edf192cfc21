swz_add_library(Import
  FlatKernel.cpp
  Import.cpp
  Lexer.cpp
  LiftArithmetic.cpp
  LiftMemory.cpp
  LiftOperands.cpp
  Lifter.cpp
  Opcode.cpp
  Parser.cpp
  ParserBodies.cpp
  Sinking.cpp
  Slice.cpp
  LINK SwzAnalysis)

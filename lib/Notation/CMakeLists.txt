swz_add_library(Notation WITHOUT_MLIR
  CExpression.cpp
  NotationParser.cpp
  NotationPrinter.cpp
  Picture.cpp
  Requests.cpp
  Syntax.cpp
  LINK SwzLayout)

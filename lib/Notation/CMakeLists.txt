swz_add_library(Notation WITHOUT_MLIR
  Aliases.cpp
  AttributeParser.cpp
  CExpression.cpp
  CuteParser.cpp
  CuteStrides.cpp
  HardwareModes.cpp
  MemDescParser.cpp
  NotationParser.cpp
  NotationPrinter.cpp
  Picture.cpp
  Placement.cpp
  Reader.cpp
  Requests.cpp
  LINK SwzLayout)

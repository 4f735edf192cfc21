swz_add_library(Notation WITHOUT_MLIR
  Aliases.cpp
  AttributeParser.cpp
  CExpression.cpp
  CuteParser.cpp
  CutePrinter.cpp
  CuteStrides.cpp
  GluonParser.cpp
  GluonPrinter.cpp
  HardwareModes.cpp
  IndexFunction.cpp
  MemDescParser.cpp
  NotationParser.cpp
  NotationPrinter.cpp
  Offsets.cpp
  Page/Page.cpp
  Picture.cpp
  Placement.cpp
  Reader.cpp
  Requests.cpp
  TritonLayouts.cpp
  LINK SwzLayout)
swz_embed_text(SwzNotation Page/banks.js Page/layout.js Page/page.css)

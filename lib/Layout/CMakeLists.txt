swz_add_library(Layout WITHOUT_MLIR
  BankModel.cpp
  Encoding.cpp
  Enumerate.cpp
  Hardware.cpp
  Layout.cpp
  Requests.cpp
  Seams.cpp
  SpecialRequests.cpp
  Syntax.cpp
  TimeModel.cpp
  UPSTREAM LLVMSupport)

swz_add_library(Search WITHOUT_MLIR
  Cost.cpp
  Paddings.cpp
  Search.cpp
  XorSolver.cpp
  LINK SwzLayout)

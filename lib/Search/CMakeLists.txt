swz_add_library(Search WITHOUT_MLIR
  Cost.cpp
  Search.cpp
  XorSolver.cpp
  LINK SwzLayout)

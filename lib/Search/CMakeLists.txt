swz_add_library(Search WITHOUT_MLIR
  Counting.cpp
  LayoutSearch.cpp
  Paddings.cpp
  Search.cpp
  StoredProblem.cpp
  Swizzles.cpp
  XorSolver.cpp
  LINK SwzLayout)

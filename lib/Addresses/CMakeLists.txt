swz_add_library(Addresses
  AddressPlanner.cpp
  BitAlgebra.cpp
  BitSums.cpp
  Formulas.cpp
  LINK SwzAnalysis)

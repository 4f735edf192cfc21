swz_add_library(Addresses
  AddressPlanner.cpp
  BitSums.cpp
  Formulas.cpp
  LINK SwzAnalysis)

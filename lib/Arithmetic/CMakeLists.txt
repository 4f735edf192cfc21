swz_add_library(Arithmetic
  Affine.cpp
  Int.cpp
  IntegerOps.cpp
  TypeSizes.cpp
  LINK SwzIR)

swz_add_library(Expansion
  Expand.cpp
  ExpandVectors.cpp
  LINK SwzAnalysis)

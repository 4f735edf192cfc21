swz_add_library(Transforms
  Addresses.cpp
  Aligner.cpp
  AutoSwizzle.cpp
  Candidates.cpp
  ConflictReport.cpp
  Expand.cpp
  ExpandVectors.cpp
  Legality.cpp
  Lower.cpp
  RewriteAccess.cpp
  RewriteHardwareUse.cpp
  TracedModule.cpp
  LINK SwzAnalysis)

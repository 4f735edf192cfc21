swz_add_library(Transforms
  Aligner.cpp
  AutoSwizzle/Apply.cpp
  AutoSwizzle/AutoSwizzle.cpp
  AutoSwizzle/Candidates.cpp
  Lower/Addresses.cpp
  Lower/Aliases.cpp
  Lower/Lower.cpp
  Lower/RewriteAccess.cpp
  Lower/RewriteHardwareUse.cpp
  MergeAccesses/MergeAccesses.cpp
  ReportConflicts/ReportConflicts.cpp
  LINK SwzConflicts)

swz_add_library(Merging
  Merge.cpp
  MergeBlock.cpp
  Places.cpp
  Unroll.cpp
  LINK SwzExpansion)

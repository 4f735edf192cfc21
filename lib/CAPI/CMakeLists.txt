swz_add_library(CAPI
  Swz.cpp
  LINK SwzTarget)

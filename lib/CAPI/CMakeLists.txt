# MLIR's own C API is not in libMLIR. Its archives are named by file, since their targets would
# bring static copies of the libraries that are.
swz_add_library(CAPI
  Swz.cpp
  LINK SwzTarget "$<TARGET_FILE:MLIRCAPIIR>")

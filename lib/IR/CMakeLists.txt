swz_add_library(IR
  Diagnostics.cpp
  MemRefs.cpp
  SwzAttrs.cpp
  SwzDialect.cpp
  SwzOps.cpp
  LINK SwzNotation MLIR)

swz_add_library(IR
  Int.cpp
  MemRefs.cpp
  SwzAttrs.cpp
  SwzDialect.cpp
  SwzOps.cpp
  LINK SwzLayout MLIR)

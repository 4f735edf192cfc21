swz_add_library(IR
  BufferizationHook.cpp
  ConversionHook.cpp
  Diagnostics.cpp
  MemRefs.cpp
  SwzAttrs.cpp
  SwzDialect.cpp
  SwzOps.cpp
  LINK SwzNotation MLIR)

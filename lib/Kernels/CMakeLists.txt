swz_add_library(Kernels
  BlockTranspose.cpp
  GatherGeometry.cpp
  GatherTranspose.cpp
  KernelBuilder.cpp
  Matmul.cpp
  MmaSyncMatmul.cpp
  TextbookTranspose.cpp
  Transpose.cpp
  TransposeRules.cpp
  WgmmaMatmul.cpp
  LINK SwzTarget)

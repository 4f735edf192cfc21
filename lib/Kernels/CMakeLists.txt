swz_add_library(Kernels
  BlockTranspose.cpp
  GatherGeometry.cpp
  GatherTranspose.cpp
  KernelBuilder.cpp
  Matmul.cpp
  MmaSyncMatmul.cpp
  RowCuts.cpp
  TextbookTranspose.cpp
  TmaTranspose.cpp
  Transpose.cpp
  TransposeRules.cpp
  WgmmaMatmul.cpp
  LINK SwzTarget)

swz_add_library(Kernels
  KernelBuilder.cpp
  TileGrid.cpp
  Matmul/Matmul.cpp
  Matmul/MmaSyncMatmul.cpp
  Matmul/WgmmaMatmul.cpp
  Transpose/BlockTranspose.cpp
  Transpose/GatherGeometry.cpp
  Transpose/GatherTranspose.cpp
  Transpose/RowCuts.cpp
  Transpose/TextbookTranspose.cpp
  Transpose/TmaTranspose.cpp
  Transpose/Transpose.cpp
  Transpose/TransposeRules.cpp
  LINK SwzTarget)

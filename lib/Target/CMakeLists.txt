swz_add_library(Target
  Arch.cpp
  Arguments.cpp
  Compile.cpp
  DescribeKernel.cpp
  Dialects.cpp
  EmitCode.cpp
  Limits.cpp
  Manifest.cpp
  Pipelines.cpp
  Prepare.cpp
  SharedArrays.cpp
  SharedMemory.cpp
  UnconvertedOps.cpp
  LINK SwzTransforms)

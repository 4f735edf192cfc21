swz_add_library(Runtime
  Cpu.cpp
  Cuda.cpp
  Emulations.cpp
  HostBuffer.cpp
  Machine.cpp
  Npy.cpp
  LINK SwzTarget MLIRExecutionEngine ${CMAKE_DL_LIBS})

# Each layer uses only those above it.
foreach(layer Layout IR Analysis Transforms Target Kernels Runtime CAPI)
  add_subdirectory(${layer})
endforeach()

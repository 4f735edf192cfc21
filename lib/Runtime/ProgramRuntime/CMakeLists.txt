add_library(SwzCudaRuntime SHARED CudaRuntime.cpp)
add_library(Swz::CudaRuntime ALIAS SwzCudaRuntime)
swz_configure_target(SwzCudaRuntime)
set_target_properties(SwzCudaRuntime PROPERTIES
  EXPORT_NAME CudaRuntime CXX_VISIBILITY_PRESET hidden INSTALL_RPATH "")
target_include_directories(SwzCudaRuntime PRIVATE "${PROJECT_SOURCE_DIR}/lib")
# Every file starts with a header of LLVM's, which would ask for a symbol of libLLVM.
target_compile_definitions(SwzCudaRuntime PRIVATE LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING=1)
target_link_libraries(SwzCudaRuntime PRIVATE ${CMAKE_DL_LIBS})

# The package for find_package(Swz). It finds MLIR too.
include("${CMAKE_CURRENT_LIST_DIR}/FindMlir22.cmake")
if(NOT TARGET Swz::Layout)
  include("${CMAKE_CURRENT_LIST_DIR}/SwzTargets.cmake")
  # Every other library links to this one.
  target_include_directories(Swz::Layout INTERFACE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
endif()

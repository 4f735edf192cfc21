cmake_minimum_required(VERSION 3.20)
project(Swz VERSION 0.3.0 LANGUAGES C CXX
        DESCRIPTION "GPU shared-memory swizzle layouts for MLIR")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" SWZ_TOP_LEVEL)
option(SWZ_BUILD_TESTS "Add the check-swz target" ${SWZ_TOP_LEVEL})
option(SWZ_BUILD_PYTHON "Build the Python package, which needs nanobind" OFF)
option(SWZ_WERROR "Treat compiler warnings as errors" OFF)
option(SWZ_ASSERTIONS "Keep assertions, whatever the build type" OFF)
option(SWZ_PRECOMPILE_HEADERS "Precompile the common MLIR headers" OFF)
set(SWZ_SANITIZERS "" CACHE STRING "A value for -fsanitize=, such as address,undefined")
if(SWZ_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

# Each layer uses only those before it. docs/architecture.md says what they do.
set(SWZ_LAYERS Layout Notation Search IR Arithmetic Analysis Addresses Expansion Merging
               Import Conflicts Transforms Target Kernels Runtime CAPI)
list(TRANSFORM SWZ_LAYERS PREPEND Swz OUTPUT_VARIABLE SWZ_LIBRARIES)

include(GNUInstallDirs)
include(cmake/FindMlir22.cmake)
include(cmake/SwzTargets.cmake)
include(cmake/SwzTablegen.cmake)

add_subdirectory(include/swz)
add_subdirectory(lib)
add_subdirectory(tools)
if(SWZ_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(SWZ_BUILD_TESTS)
  add_subdirectory(test)
endif()
include(cmake/SwzInstall.cmake)

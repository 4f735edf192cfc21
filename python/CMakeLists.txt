# swz._core: the library and the commands, with MLIR and LLVM linked in.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB archives "${LLVM_LIBRARY_DIR}/libMLIR*.a" "${LLVM_LIBRARY_DIR}/libLLVM*.a")
if(NOT "${LLVM_LIBRARY_DIR}/libMLIRIR.a" IN_LIST archives)
  message(FATAL_ERROR "The Python package needs MLIR's static libraries, which ${LLVM_LIBRARY_DIR} lacks.")
endif()
# The targets would bring the shared MLIR along, so the layers are named as files.
set(layers ${SWZ_LIBRARIES} SwzCommands SwzOptMain SwzToolFiles)
if(SWZ_BUILT_TREE)
  list(TRANSFORM layers REPLACE ".+" "${SWZ_BUILT_TREE}/lib/lib\\0.a" OUTPUT_VARIABLE own_archives)
  set(layers "")
else()
  list(TRANSFORM layers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE own_archives)
endif()

# scripts/wheel sets these. Only the link changes, so a manylinux wheel has the same code as any other build.
set(SWZ_SYSROOT "" CACHE PATH "Link the Python package against the older glibc in this sysroot")
set(SWZ_ZSTD zstd CACHE STRING "The zstd library that the Python package links")
add_library(SwzOldGlibc OBJECT EXCLUDE_FROM_ALL core/OldGlibc.c)
set_target_properties(SwzOldGlibc PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON)
if(SWZ_SYSROOT)
  target_compile_options(SwzOldGlibc PRIVATE "--sysroot=${SWZ_SYSROOT}")
  # The compiler driver is not told of the sysroot, which has no libstdc++, libgcc or zlib.
  add_link_options("LINKER:--sysroot=${SWZ_SYSROOT}" "-L${SWZ_SYSROOT}/usr/lib64")
  link_libraries(SwzOldGlibc dl pthread rt)
endif()

nanobind_add_module(_core STABLE_ABI NB_DOMAIN swz NB_SUPPRESS_WARNINGS NOMINSIZE
  core/Compiler.cpp core/Core.cpp core/Devices.cpp core/Keywords.cpp core/Layouts.cpp core/Trials.cpp)
swz_configure_target(_core)
add_dependencies(_core SwzGenerated ${layers})
target_compile_options(_core PRIVATE -fexceptions -frtti)
target_include_directories(_core PRIVATE ../tools/common ../tools/launch ../tools/swz ../tools/swz-opt
  "${PROJECT_BINARY_DIR}/tools")
target_link_libraries(_core PRIVATE
  -Wl,--start-group ${own_archives} ${archives} -Wl,--end-group z ${SWZ_ZSTD} ${CMAKE_DL_LIBS} pthread)
target_link_options(_core PRIVATE -static-libstdc++ -Wl,--gc-sections
  "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/core/exports.map")
set_target_properties(_core PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/swz" SKIP_BUILD_RPATH ON INSTALL_RPATH "")
install(TARGETS _core LIBRARY DESTINATION swz COMPONENT python EXCLUDE_FROM_ALL)

# With this, the build tree's python folder can be put on PYTHONPATH.
file(GLOB_RECURSE modules RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS swz/*.py swz/*.pyi)
foreach(module IN LISTS modules)
  get_filename_component(folder "${CMAKE_CURRENT_BINARY_DIR}/${module}" DIRECTORY)
  file(MAKE_DIRECTORY "${folder}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${module}" "${CMAKE_CURRENT_BINARY_DIR}/${module}" SYMBOLIC)
endforeach()

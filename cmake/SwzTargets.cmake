# How every target in the project is compiled.

function(swz_write_statistics_header)
  if(NOT LLVM_ENABLE_ASSERTIONS)
    set(NDEBUG ON)
  endif()
  configure_file(cmake/Statistics.h.in Statistics.h)
endfunction()
swz_write_statistics_header()

# The headers that come before every C++ source.
set(SWZ_PRELUDE "${PROJECT_BINARY_DIR}/Statistics.h")
if(LLVM_VERSION_MAJOR LESS 22)
  list(APPEND SWZ_PRELUDE "${PROJECT_SOURCE_DIR}/lib/MlirVersions.h")
  file(CONFIGURE OUTPUT backfill/llvm/Support/DebugLog.h CONTENT "// MlirVersions.h defines LDBG.\n")
  include_directories("${PROJECT_BINARY_DIR}/backfill")
endif()

function(swz_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17
    CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON
    UNITY_BUILD ${SWZ_UNITY_BUILD}
    UNITY_BUILD_BATCH_SIZE 16
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
    ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
    INSTALL_RPATH "${LLVM_LIBRARY_DIR}")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  target_include_directories(${target} SYSTEM PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include;${MLIR_INCLUDE_DIRS};${LLVM_INCLUDE_DIRS}>")
  # GCC ignores a precompiled header that comes after another, so there that one includes the prelude.
  list(TRANSFORM SWZ_PRELUDE PREPEND -include OUTPUT_VARIABLE prelude)
  set(has_gcc_pch "$<AND:$<CXX_COMPILER_ID:GNU>,$<BOOL:$<TARGET_PROPERTY:SWZ_HAS_PCH>>>")
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-unused-parameter
    -Wno-missing-field-initializers -fPIC -fno-exceptions
    $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:$<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>>
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:${has_gcc_pch}>>:${prelude}>"
    $<$<BOOL:${SWZ_WERROR}>:-Werror>)
  if(SWZ_ASSERTIONS)
    target_compile_options(${target} PRIVATE -UNDEBUG)
  endif()
  if(SWZ_SANITIZERS)
    target_compile_options(${target} PRIVATE -fsanitize=${SWZ_SANITIZERS} -fno-sanitize-recover=all)
    target_link_options(${target} PRIVATE -fsanitize=${SWZ_SANITIZERS})
  endif()
endfunction()

# For targets that include MLIR's dialects, whose headers dominate compile time.
function(swz_use_dialect_headers target)
  add_dependencies(${target} SwzGenerated)
  if(NOT SWZ_PRECOMPILE_HEADERS OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  endif()
  if(NOT TARGET SwzPrecompiled)
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/Precompiled.cpp" CONTENT "")
    add_library(SwzPrecompiled OBJECT "${PROJECT_BINARY_DIR}/Precompiled.cpp")
    swz_configure_target(SwzPrecompiled)
    add_dependencies(SwzPrecompiled SwzGenerated)
    set_target_properties(SwzPrecompiled PROPERTIES SWZ_HAS_PCH ON)
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      target_precompile_headers(SwzPrecompiled PRIVATE ${SWZ_PRELUDE})
    endif()
    target_precompile_headers(SwzPrecompiled PRIVATE
      <mlir/Dialect/Affine/IR/AffineOps.h> <mlir/Dialect/Arith/IR/Arith.h>
      <mlir/Dialect/Func/IR/FuncOps.h> <mlir/Dialect/GPU/IR/GPUDialect.h>
      <mlir/Dialect/LLVMIR/NVVMDialect.h> <mlir/Dialect/MemRef/IR/MemRef.h>
      <mlir/Dialect/NVGPU/IR/NVGPUDialect.h> <mlir/Dialect/SCF/IR/SCF.h>
      <mlir/Dialect/Vector/IR/VectorOps.h> <mlir/Pass/Pass.h> <mlir/Pass/PassManager.h>
      <llvm/ADT/TypeSwitch.h> <llvm/Support/CommandLine.h> <llvm/Support/JSON.h>)
  endif()
  set_target_properties(${target} PROPERTIES SWZ_HAS_PCH ON)
  target_precompile_headers(${target} REUSE_FROM SwzPrecompiled)
endfunction()

# swz_add_library(IR [WITHOUT_MLIR] sources... UPSTREAM components... LINK libraries...) makes SwzIR, known to users
# as Swz::IR. UPSTREAM names the libraries of MLIR and LLVM that it calls, beyond those that LINK brings.
# Only libraries see the private headers.
function(swz_add_library name)
  cmake_parse_arguments(ARG "WITHOUT_MLIR" "" "LINK;UPSTREAM" ${ARGN})
  add_library(Swz${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  add_library(Swz::${name} ALIAS Swz${name})
  swz_configure_target(Swz${name})
  set_target_properties(Swz${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(Swz${name} PRIVATE "${PROJECT_SOURCE_DIR}/lib")
  target_link_libraries(Swz${name} PUBLIC ${ARG_LINK})
  swz_resolve_upstream(upstream ${ARG_UPSTREAM})
  foreach(library IN LISTS upstream)
    target_link_libraries(Swz${name} PUBLIC "$<BUILD_INTERFACE:${library}>")
  endforeach()
  # The installed package resolves these names again, since its user may link MLIR the other way.
  set_target_properties(Swz${name} PROPERTIES SWZ_UPSTREAM "${ARG_UPSTREAM}" EXPORT_PROPERTIES SWZ_UPSTREAM)
  set_property(GLOBAL APPEND PROPERTY SWZ_LIBRARY_NAMES ${name})
  add_dependencies(Swz${name} SwzGenerated)
  if(NOT ARG_WITHOUT_MLIR)
    swz_use_dialect_headers(Swz${name})
  endif()
endfunction()

# swz_embed_text(target files...) lets the target's sources include each file, as a string literal, by its name and ".inc".
function(swz_embed_text target)
  foreach(path IN LISTS ARGN)
    file(READ "${path}" text)
    get_filename_component(name "${path}" NAME)
    file(CONFIGURE OUTPUT "text/${name}.inc" CONTENT "R\"swz(@text@)swz\"\n" @ONLY)
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/text")
endfunction()

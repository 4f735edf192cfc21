# Finds MLIR 22: where MLIR_DIR or CMAKE_PREFIX_PATH say, or else beside an llvm-config on the PATH.
# The build and the installed package both use this file.
if(NOT MLIR_DIR)
  find_program(SWZ_LLVM_CONFIG NAMES llvm-config-22 llvm-config)
  if(SWZ_LLVM_CONFIG)
    execute_process(COMMAND "${SWZ_LLVM_CONFIG}" --prefix
                    OUTPUT_VARIABLE SWZ_LLVM_PREFIX OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
endif()
# LLVM's package runs checks that need a C compiler.
enable_language(C)
find_package(MLIR CONFIG QUIET HINTS ${SWZ_LLVM_PREFIX})
if(NOT MLIR_FOUND OR NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "swz needs MLIR 22. Install it (Debian: libmlir-22-dev mlir-22-tools "
                      "llvm-22-dev llvm-22-tools), or pass -DMLIR_DIR=<prefix>/lib/cmake/mlir.")
endif()
if(NOT TARGET MLIR OR NOT TARGET LLVM)
  message(FATAL_ERROR "swz links to the shared libMLIR and libLLVM, which ${MLIR_DIR} lacks. "
                      "Build LLVM with -DLLVM_BUILD_LLVM_DYLIB=ON.")
endif()

# swz_add_tool_code(target) prepares a target of this folder.
function(swz_add_tool_code target)
  swz_configure_target(${target})
  swz_use_dialect_headers(${target})
  target_include_directories(${target} PRIVATE common "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()
file(CONFIGURE OUTPUT Version.h CONTENT "#define SWZ_VERSION \"${PROJECT_VERSION}\"\n")

add_library(SwzToolFiles OBJECT common/CrashGuard.cpp common/Input.cpp common/Output.cpp)
swz_add_tool_code(SwzToolFiles)

add_library(SwzCommands OBJECT
  swz/Bindings.cpp
  swz/Command.cpp
  swz/Compile.cpp
  swz/Conflicts.cpp
  swz/Gen.cpp
  swz/LaunchFlags.cpp
  swz/Layout.cpp
  swz/Npy.cpp
  swz/Nvcc.cpp
  swz/Permute.cpp
  swz/Run.cpp
  swz/Strides.cpp
  swz/Tune.cpp
  swz/TuneTranspose.cpp
  swz/swz.cpp)
swz_add_tool_code(SwzCommands)

add_executable(swz)
swz_configure_target(swz)
target_link_libraries(swz PRIVATE SwzCommands SwzToolFiles SwzRuntime)

add_executable(swz-opt swz-opt/swz-opt.cpp)
swz_add_tool_code(swz-opt)
target_link_libraries(swz-opt PRIVATE SwzToolFiles SwzTarget)

add_executable(swz-lsp-server swz-lsp-server/swz-lsp-server.cpp)
swz_add_tool_code(swz-lsp-server)
target_link_libraries(swz-lsp-server PRIVATE SwzIR)

add_library(SwzPlugin MODULE plugin/Plugin.cpp)
swz_add_tool_code(SwzPlugin)
target_link_libraries(SwzPlugin PRIVATE SwzTarget)

# swz with MLIR and LLVM linked in, for GPU hosts that have neither.
file(GLOB archives "${LLVM_LIBRARY_DIR}/libMLIR*.a" "${LLVM_LIBRARY_DIR}/libLLVM*.a")
set(layers ${SWZ_LIBRARIES})
list(REMOVE_ITEM layers SwzCAPI)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE own_archives)
add_executable(swz-portable EXCLUDE_FROM_ALL)
swz_configure_target(swz-portable)
add_dependencies(swz-portable ${layers})
target_link_libraries(swz-portable PRIVATE SwzCommands SwzToolFiles
  -Wl,--start-group ${own_archives} ${archives} -Wl,--end-group z zstd ${CMAKE_DL_LIBS} pthread)
target_link_options(swz-portable PRIVATE -s -Wl,--gc-sections)
set_target_properties(swz-portable PROPERTIES SKIP_BUILD_RPATH ON)

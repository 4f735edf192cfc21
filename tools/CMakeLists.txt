# swz_add_tool_code(target) prepares a target of this folder.
function(swz_add_tool_code target)
  swz_configure_target(${target})
  swz_use_dialect_headers(${target})
  target_include_directories(${target} PRIVATE common "${PROJECT_BINARY_DIR}/tools")
endfunction()

add_library(SwzToolFiles STATIC common/CrashGuard.cpp common/Input.cpp common/Output.cpp)
swz_add_tool_code(SwzToolFiles)

# swz-opt has the passes of whichever libraries are built.
add_library(SwzOptMain STATIC swz-opt/OptMain.cpp)
swz_add_tool_code(SwzOptMain)
target_compile_definitions(SwzOptMain PRIVATE
  SWZ_CORE_ONLY=$<BOOL:${SWZ_CORE_ONLY}> SWZ_HAS_BACK_END=$<BOOL:${SWZ_HAS_BACK_END}>)
get_property(everything GLOBAL PROPERTY MLIR_ALL_LIBS)
list(FILTER everything INCLUDE REGEX "^MLIR(RegisterAll.*|OptLib|ToLLVMIRTranslationRegistration)$")
foreach(kind DIALECT CONVERSION EXTENSION)
  get_property(libraries GLOBAL PROPERTY MLIR_${kind}_LIBS)
  list(APPEND everything ${libraries})
endforeach()
swz_resolve_upstream(everything ${everything})
target_link_libraries(SwzOptMain PUBLIC SwzToolFiles ${SWZ_LIBRARIES} ${everything})

add_executable(swz-opt swz-opt/swz-opt.cpp swz-opt/TestDialect.cpp swz-opt/TestPrintFacts.cpp)
swz_add_tool_code(swz-opt)
target_include_directories(swz-opt PRIVATE ../lib)
target_link_libraries(swz-opt PRIVATE SwzOptMain)
if(NOT SWZ_HAS_BACK_END)
  return()
endif()

# swz record injects this library into the user's program. It is embedded in swz, so no installation can lose it. It
# links nothing, which keeps it free of the versions of this machine's libc.
add_library(SwzRecorder MODULE launch/recorder/Hooks.cpp launch/recorder/Images.cpp launch/recorder/Launches.cpp)
target_compile_features(SwzRecorder PRIVATE cxx_std_17)
target_compile_options(SwzRecorder PRIVATE -Wall -Wextra -Wno-missing-field-initializers -O1 -fno-exceptions -fno-rtti
  -fvisibility=hidden -fno-sanitize=all -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS -DNDEBUG)
target_link_options(SwzRecorder PRIVATE -nostdlib -fno-sanitize=all -s)
add_custom_command(OUTPUT Recorder.inc DEPENDS SwzRecorder "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  COMMAND "${CMAKE_COMMAND}" -DINPUT=$<TARGET_FILE:SwzRecorder> -DOUTPUT=Recorder.inc
          -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake")

add_library(SwzCommands STATIC
  Recorder.inc
  common/Binaries.cpp
  common/CompileCommands.cpp
  common/Nvcc.cpp
  common/Project.cpp
  common/Scratch.cpp
  common/Session.cpp
  launch/ParameterNames.cpp
  launch/RecorderLog.cpp
  launch/Recording.cpp
  launch/SourceLaunches.cpp
  swz/Bindings.cpp
  swz/Command.cpp
  swz/Comparison.cpp
  swz/Compile.cpp
  swz/Conflicts.cpp
  swz/DataSets.cpp
  swz/Diff.cpp
  swz/Fix.cpp
  swz/LaunchFlags.cpp
  swz/Layout.cpp
  swz/Main.cpp
  swz/Matmul.cpp
  swz/Npy.cpp
  swz/Permute.cpp
  swz/RandomArguments.cpp
  swz/Record.cpp
  swz/ReportFlags.cpp
  swz/Run.cpp
  swz/RunFlags.cpp
  swz/SampleFlags.cpp
  swz/Strides.cpp
  swz/TraceReport.cpp
  swz/Transpose.cpp
  swz/Tune.cpp
  swz/Verify.cpp)
swz_add_tool_code(SwzCommands)
target_include_directories(SwzCommands PRIVATE launch)
target_link_libraries(SwzCommands PUBLIC SwzToolFiles SwzRuntime)

add_executable(swz swz/swz.cpp)
swz_configure_target(swz)
target_link_libraries(swz PRIVATE SwzCommands)

add_executable(swz-lsp-server swz-lsp-server/swz-lsp-server.cpp)
swz_add_tool_code(swz-lsp-server)
target_link_libraries(swz-lsp-server PRIVATE SwzIR)

add_library(SwzPlugin MODULE plugin/Plugin.cpp)
swz_add_tool_code(SwzPlugin)
target_link_libraries(SwzPlugin PRIVATE SwzTarget)

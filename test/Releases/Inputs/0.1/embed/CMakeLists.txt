cmake_minimum_required(VERSION 3.20)
project(Embed LANGUAGES C CXX)

# Either build swz along with this project, or use an installed one.
if(SWZ_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Swz GIT_REPOSITORY "${SWZ_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Swz)
else()
  find_package(Swz 0.1 REQUIRED)
endif()

add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE Swz::Target)

add_executable(capi capi.c)
target_link_libraries(capi PRIVATE Swz::CAPI)

foreach(target Layout IR Analysis Transforms Target Kernels CAPI swz swz-opt swz-lsp-server)
  if(NOT TARGET Swz::${target})
    message(FATAL_ERROR "Swz::${target} is missing")
  endif()
endforeach()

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

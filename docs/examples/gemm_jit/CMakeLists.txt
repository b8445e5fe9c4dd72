cmake_minimum_required(VERSION 3.25)
project(gemm_jit LANGUAGES CXX)

set(SPILLWAY_GIT_URL "" CACHE STRING "Build Spillway from this repository, instead of using an installed one")
set(SPILLWAY_GIT_TAG main CACHE STRING "The branch, tag or commit of that repository")

if(SPILLWAY_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(spillway GIT_REPOSITORY ${SPILLWAY_GIT_URL} GIT_TAG ${SPILLWAY_GIT_TAG})
  FetchContent_MakeAvailable(spillway)
else()
  find_package(spillway 1.1 CONFIG REQUIRED)
endif()

add_executable(gemm_jit gemm.cc main.cc)
target_link_libraries(gemm_jit PRIVATE spillway::spillway)

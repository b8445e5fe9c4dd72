find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

file(GLOB support CONFIGURE_DEPENDS support/*.cc)
add_library(spillway_test_support STATIC ${support})
spillway_configure(spillway_test_support)
target_compile_definitions(spillway_test_support PRIVATE SPILLWAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           SPILLWAY_PROGRAM_DIR="$<TARGET_FILE_DIR:spillsim>")
target_link_libraries(spillway_test_support PUBLIC spillway_internal GTest::gmock)

# One program for each folder of tests, named FOLDER_tests.
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cc)
list(TRANSFORM tests REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
list(GET folders 0 first)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${folder}_tests ${sources})
  if(SPILLWAY_PCH AND folder STREQUAL first)
    target_precompile_headers(${folder}_tests PRIVATE <gmock/gmock.h>)
  elseif(SPILLWAY_PCH)
    target_precompile_headers(${folder}_tests REUSE_FROM ${first}_tests)
  endif()
  spillway_configure(${folder}_tests)
  # Optimising the tests further takes longer than it saves.
  target_compile_options(${folder}_tests PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-Og>)
  target_link_libraries(${folder}_tests PRIVATE spillway_test_support spillway_tools GTest::gmock_main)
  add_dependencies(${folder}_tests spillsim)
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST)
endforeach()

# Sanitizers add symbols of their own.
if(NOT SPILLWAY_SANITIZE)
  add_test(NAME Library.ExportsOnlyItsOwnSymbols
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/api/symbols.sh $<TARGET_FILE:spillway>)
endif()

# The example programs of the releases see only what a client does.
enable_language(C)
file(GLOB examples release/*/examples/*)
foreach(folder IN LISTS examples)
  cmake_path(GET folder FILENAME example)
  file(GLOB sources ${folder}/*.cc ${folder}/*.c)
  add_executable(released_${example} ${sources})
  target_link_libraries(released_${example} PRIVATE spillway::spillway)
  target_compile_options(released_${example} PRIVATE -O0)
  if(SPILLWAY_SANITIZE)
    # The C compiler may be of another family, with another run-time library.
    target_compile_options(released_${example} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${SPILLWAY_SANITIZE}>)
    target_link_options(released_${example} PRIVATE -fsanitize=${SPILLWAY_SANITIZE})
  endif()
  set_target_properties(released_${example} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(release_tests released_${example})
endforeach()

find_package(benchmark CONFIG REQUIRED)
add_executable(spillway_bench bench/phases_bench.cc)
spillway_configure(spillway_bench)
set_target_properties(spillway_bench PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
target_link_libraries(spillway_bench PRIVATE spillway_test_support spillway_tools benchmark::benchmark_main)

add_subdirectory(fuzz)

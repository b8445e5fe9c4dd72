find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

file(GLOB support CONFIGURE_DEPENDS support/*.cc)
add_library(spillway_test_support STATIC ${support})
spillway_configure(spillway_test_support)
target_compile_definitions(spillway_test_support PUBLIC SPILLWAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           SPILLWAY_PROGRAM_DIR="$<TARGET_FILE_DIR:spillsim>")
target_link_libraries(spillway_test_support PUBLIC spillway_tools GTest::gmock)

# spillway_test_program(NAME LABEL SOURCE...)
function(spillway_test_program name label)
  add_executable(${name} ${ARGN})
  spillway_configure(${name})
  # Optimising the tests further takes longer than it saves.
  target_compile_options(${name} PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-Og>)
  target_link_libraries(${name} PRIVATE spillway_test_support GTest::gmock_main)
  add_dependencies(${name} spillsim)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${label})
endfunction()

# The sweeps go through whole collections of kernels, which would take too long under a sanitizer.
file(GLOB sweeps CONFIGURE_DEPENDS sweep/*.cc)
spillway_test_program(spillway_sweeps sweep ${sweeps})
file(GLOB cases CONFIGURE_DEPENDS */*.cc)
list(FILTER cases EXCLUDE REGEX "/(bench|support|sweep)/[^/]*$|/fuzz/entry.cc$")
spillway_test_program(spillway_tests case ${cases})

# Sanitizers add symbols of their own.
if(NOT SPILLWAY_SANITIZE)
  add_test(NAME Library.ExportsOnlyItsOwnSymbols
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/api/symbols.sh $<TARGET_FILE:spillway>)
  set_tests_properties(Library.ExportsOnlyItsOwnSymbols PROPERTIES LABELS sweep)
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
  add_dependencies(spillway_tests released_${example})
endforeach()

find_package(benchmark CONFIG REQUIRED)
add_executable(spillway_bench bench/phases_bench.cc)
spillway_configure(spillway_bench)
target_link_libraries(spillway_bench PRIVATE spillway_test_support benchmark::benchmark)

if(SPILLWAY_FUZZ)
  add_subdirectory(fuzz)
endif()

cmake_minimum_required(VERSION 3.25)
project(spillway VERSION 1.1.0 LANGUAGES CXX
        DESCRIPTION "A register allocator and spill manager for Intel GPUs")

option(SPILLWAY_BUILD_TOOLS "Build spillsim" ${PROJECT_IS_TOP_LEVEL})
option(SPILLWAY_BUILD_TESTS "Build the tests and the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(SPILLWAY_WERROR "Treat warnings as errors" OFF)
set(SPILLWAY_UNIT_FILES 56 CACHE STRING "How many sources are compiled as one unit, which saves most of the time; 0 for all")
option(SPILLWAY_FUZZ "Link the fuzz targets with libFuzzer; needs Clang" OFF)
set(SPILLWAY_SANITIZE "" CACHE STRING "Sanitizers for all of Spillway's code, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release)
  endif()
endif()

find_package(absl CONFIG REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(Threads REQUIRED)

set(SPILLWAY_PUBLIC_ABSL absl::status absl::statusor)
set(SPILLWAY_PRIVATE_ABSL absl::strings absl::str_format absl::flat_hash_map absl::flat_hash_set absl::btree
    absl::inlined_vector absl::cleanup absl::hash absl::cord)

# The linker merges inline functions of one name, even hidden ones in an archive, and a host may have other versions of
# Boost and nlohmann-json. So the library's copies get namespaces of their own. Boost builds some paths with macros,
# which the new name changes too, and the link leads those back.
set(renamed_includes ${PROJECT_BINARY_DIR}/renamed)
file(MAKE_DIRECTORY ${renamed_includes})
file(CREATE_LINK ${Boost_INCLUDE_DIRS}/boost ${renamed_includes}/spillway_bgl SYMBOLIC)
add_library(spillway_private_libraries INTERFACE)
target_compile_definitions(spillway_private_libraries INTERFACE boost=spillway_bgl nlohmann=spillway_json)
target_include_directories(spillway_private_libraries SYSTEM INTERFACE ${renamed_includes})
target_link_libraries(spillway_private_libraries INTERFACE Boost::headers nlohmann_json::nlohmann_json)

# The language level, warnings and sanitizers of every target of ours.
function(spillway_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/regalloc/include>
                                              $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/spill/include>)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wold-style-cast -Wnon-virtual-dtor
    -Wno-missing-field-initializers $<$<BOOL:${SPILLWAY_WERROR}>:-Werror>
    # GCC 12 reports these inside std::string and std::vector when it optimises.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-stringop-overflow -Wno-array-bounds>)
  if(NOT SPILLWAY_UNIT_FILES EQUAL 1)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${SPILLWAY_UNIT_FILES})
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
  if(SPILLWAY_FUZZ)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
  if(SPILLWAY_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${SPILLWAY_SANITIZE} -fno-sanitize-recover=all)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC -fsanitize=${SPILLWAY_SANITIZE})
  endif()
endfunction()

# Compiles every source under the calling directory as one layer of the library.
function(spillway_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  add_library(${name} OBJECT ${sources})
  spillway_configure(${name})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${name} PRIVATE -fno-semantic-interposition)
  if(SPILLWAY_SANITIZE)
    # The sanitized tests spend most of their time here.
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  else()
    # The loops over register sets are only unrolled and vectorised at this level.
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O3>)
  endif()
  target_link_libraries(${name} PUBLIC ${SPILLWAY_PUBLIC_ABSL} ${SPILLWAY_PRIVATE_ABSL} spillway_private_libraries)
endfunction()

add_subdirectory(visa)
add_subdirectory(spill)
add_subdirectory(regalloc)

add_library(spillway $<TARGET_OBJECTS:spillway_visa> $<TARGET_OBJECTS:spillway_spill> $<TARGET_OBJECTS:spillway_regalloc>)
add_library(spillway::spillway ALIAS spillway)
set_target_properties(spillway PROPERTIES LINKER_LANGUAGE CXX)

# The library with its internal headers, for the tools and the tests.
add_library(spillway_internal INTERFACE)
target_link_libraries(spillway_internal INTERFACE spillway ${SPILLWAY_PRIVATE_ABSL}
                      Boost::headers nlohmann_json::nlohmann_json)
target_link_libraries(spillway PUBLIC ${SPILLWAY_PUBLIC_ABSL} PRIVATE ${SPILLWAY_PRIVATE_ABSL})

if(SPILLWAY_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(SPILLWAY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(regalloc/packaging/install.cmake)

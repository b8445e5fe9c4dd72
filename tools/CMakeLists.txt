# Everything but main(), so that tests can call it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
add_library(spillway_tools STATIC ${sources})
spillway_configure(spillway_tools)
find_package(CLI11 CONFIG REQUIRED)
target_link_libraries(spillway_tools PUBLIC spillway_internal Threads::Threads PRIVATE CLI11::CLI11)
# spdlog and its formatter are used from their headers, so that there is no shared library to load for them.
find_package(spdlog CONFIG REQUIRED)
target_include_directories(spillway_tools SYSTEM PRIVATE
                           $<TARGET_PROPERTY:spdlog::spdlog_header_only,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(spillway_tools PRIVATE FMT_HEADER_ONLY
                           $<TARGET_PROPERTY:spdlog::spdlog_header_only,INTERFACE_COMPILE_DEFINITIONS>)
# For zebins. Archives come first, for the reason given below.
foreach(library elf z yaml-cpp)
  find_library(SPILLWAY_LIBRARY_${library} NAMES lib${library}.a ${library} REQUIRED)
  target_link_libraries(spillway_tools PRIVATE ${SPILLWAY_LIBRARY_${library}})
endforeach()
# From version 0.189 on, the archive of libelf may need this.
find_library(SPILLWAY_LIBRARY_zstd NAMES libzstd.a)
if(SPILLWAY_LIBRARY_zstd)
  target_link_libraries(spillway_tools PRIVATE ${SPILLWAY_LIBRARY_zstd})
endif()
include(report/embed_page.cmake)
target_compile_definitions(spillway_tools PRIVATE SPILLWAY_VERSION="${PROJECT_VERSION}")

add_executable(spillsim main.cc)
spillway_configure(spillsim)
target_link_libraries(spillsim PRIVATE spillway_tools)

# Loading shared libraries and binding their symbols takes longer than allocating most kernels. So if Abseil has
# archives, the program takes those and the C++ runtime in, and leaves only the C library to the loader.
get_target_property(absl_library absl::strings LOCATION)
cmake_path(GET absl_library PARENT_PATH absl_folder)
file(GLOB absl_archives ${absl_folder}/libabsl_*.a)
if(absl_archives AND CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT BUILD_SHARED_LIBS)
  target_link_libraries(spillsim PRIVATE spillway "$<LINK_GROUP:RESCAN,${absl_archives}>")
  target_link_options(spillsim PRIVATE LINKER:--as-needed)
  if(NOT SPILLWAY_SANITIZE)
    target_link_options(spillsim PRIVATE -static-libstdc++ -static-libgcc -no-pie LINKER:-z,now)
  endif()
endif()

# Everything but main(), so that tests can call it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
add_library(spillway_tools STATIC ${sources})
spillway_configure(spillway_tools)
find_package(CLI11 CONFIG REQUIRED)
target_link_libraries(spillway_tools PUBLIC spillway_internal Threads::Threads PRIVATE CLI11::CLI11)
include(report/embed_page.cmake)
target_compile_definitions(spillway_tools PRIVATE SPILLWAY_VERSION="${PROJECT_VERSION}")

add_executable(spillsim main.cc)
spillway_configure(spillsim)
set_target_properties(spillsim PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
target_link_libraries(spillsim PRIVATE spillway_tools)

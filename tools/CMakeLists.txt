# Everything but main(), so that tests can call it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
add_library(spillway_tools STATIC ${sources})
spillway_configure(spillway_tools)
target_link_libraries(spillway_tools PUBLIC spillway_internal Threads::Threads)
include(report/embed_page.cmake)

cmake_minimum_required(VERSION 3.25)
project(guide LANGUAGES CXX)

find_package(spillway 1.1 CONFIG REQUIRED)
add_executable(guide guide.cc)
target_link_libraries(guide PRIVATE spillway::spillway)
target_compile_options(guide PRIVATE -fno-exceptions)

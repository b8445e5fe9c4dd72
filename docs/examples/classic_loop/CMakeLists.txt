cmake_minimum_required(VERSION 3.25)
project(classic_loop LANGUAGES CXX)

find_package(spillway 1.1 CONFIG REQUIRED)
add_executable(classic_loop classic_loop.cc)
target_link_libraries(classic_loop PRIVATE spillway::spillway)

cmake_minimum_required(VERSION 3.25)
project(ssa_ir LANGUAGES CXX)

find_package(spillway 1.1 CONFIG REQUIRED)
add_executable(ssa_ir glue.cc main.cc)
set_target_properties(ssa_ir PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(ssa_ir PRIVATE spillway::host)

cmake_minimum_required(VERSION 3.25)
project(toy_ir LANGUAGES CXX)

find_package(spillway 1.1 CONFIG REQUIRED)
add_executable(toy_ir glue.cc main.cc)
set_target_properties(toy_ir PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(toy_ir PRIVATE spillway::host)

cmake_minimum_required(VERSION 3.25)
project(intel_ir LANGUAGES CXX)

find_package(spillway 1.1 CONFIG REQUIRED)
add_executable(intel_ir glue.cc interpret.cc main.cc)
set_target_properties(intel_ir PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(intel_ir PRIVATE spillway::host)

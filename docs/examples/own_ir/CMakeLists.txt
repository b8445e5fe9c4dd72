cmake_minimum_required(VERSION 3.25)
project(own_ir LANGUAGES C)

find_package(spillway 1.1 CONFIG REQUIRED)
add_executable(own_ir allocate.c interpret.c ir.c kernel.c main.c)
set_target_properties(own_ir PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(own_ir PRIVATE spillway::c)

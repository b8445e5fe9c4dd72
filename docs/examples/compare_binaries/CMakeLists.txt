cmake_minimum_required(VERSION 3.25)
project(compare_binaries CXX)

find_package(OpenCL REQUIRED)

add_executable(compare_binaries compare_binaries.cc)
target_compile_features(compare_binaries PRIVATE cxx_std_20)
target_link_libraries(compare_binaries PRIVATE OpenCL::OpenCL)

cmake_minimum_required(VERSION 3.25)
project(Tensorscope VERSION 0.1.0 LANGUAGES C CXX)

option(TENSORSCOPE_TESTS "Build the tests and benchmarks" ON)
option(TENSORSCOPE_CUDA "Build the CUDA backend, if nvcc is installed" ON)
option(TENSORSCOPE_TORCH "Write .pt files and check results with libtorch, if it is installed" ON)
option(TENSORSCOPE_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(core)
add_subdirectory(gpu)
add_subdirectory(app)
if(TENSORSCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(bench)
endif()

# Also builds alone, with nothing but nvcc and CMake, into the program that checks and times the kernels: ./dev gpu.
cmake_minimum_required(VERSION 3.22)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
if(NOT PROJECT_NAME)
    project(TensorscopeGpu LANGUAGES CXX)
    set(TENSORSCOPE_CUDA ON)
    include(${root}/cmake/Toolchain.cmake)
    find_package(Threads REQUIRED)
    tensorscope_library(base ${root}/core/base PUBLIC Threads::Threads)
    tensorscope_library(tensor ${root}/core/tensor PUBLIC ts_base)
    tensorscope_library(compute ${root}/core/compute PUBLIC ts_tensor)
endif()

file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cu)
file(GLOB host CONFIGURE_DEPENDS host/*.cpp)
# The tests build the same sources against an emulated runtime.
set_property(GLOBAL PROPERTY TENSORSCOPE_KERNELS ${kernels})
set_property(GLOBAL PROPERTY TENSORSCOPE_GPU_HOST ${host})

add_library(ts_gpu STATIC AutoBackend.cpp CostModel.cpp)
target_link_libraries(ts_gpu PUBLIC ts_compute)
set_target_properties(ts_gpu PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
if(NOT CMAKE_CUDA_COMPILER_LOADED)
    if(PROJECT_NAME STREQUAL TensorscopeGpu)
        message(FATAL_ERROR "nvcc 12 or later was not found: put it on the PATH, or set CUDACXX")
    endif()
    target_sources(ts_gpu PRIVATE NoCuda.cpp)
    return()
endif()

# The static runtime loads the driver only when it is first called, so the program starts without one.
find_package(CUDAToolkit REQUIRED)
target_sources(ts_gpu PRIVATE ${kernels} ${host})
target_link_libraries(ts_gpu PRIVATE CUDA::cudart_static)
# Only the Python module needs this file, and with it the choice among several GPUs.
set_source_files_properties(host/Lent.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(tensorscope-gpu-check check/Main.cpp check/Checks.cpp check/Timings.cpp check/Trial.cpp
    ${root}/tests/support/Agreement.cpp ${root}/tests/support/Tensors.cpp)
target_link_libraries(tensorscope-gpu-check PRIVATE ts_gpu CUDA::cudart_static)
set_target_properties(tensorscope-gpu-check PROPERTIES UNITY_BUILD ON)

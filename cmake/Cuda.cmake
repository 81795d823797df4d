# Enables CUDA if there is an nvcc of version 12 or later, which the kernels need for C++20.
find_program(TENSORSCOPE_NVCC NAMES $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin)
if(NOT TENSORSCOPE_NVCC)
    return()
endif()
execute_process(COMMAND ${TENSORSCOPE_NVCC} --version OUTPUT_VARIABLE nvcc_version)
if(NOT nvcc_version MATCHES "release ([0-9]+)" OR CMAKE_MATCH_1 LESS 12)
    message(STATUS "Building without CUDA: ${TENSORSCOPE_NVCC} is older than version 12")
    return()
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES)
    execute_process(COMMAND ${TENSORSCOPE_NVCC} --list-gpu-code OUTPUT_VARIABLE known)
    string(REGEX MATCHALL "[0-9]+" known "${known}")
    # Machine code for X.0 also runs on X.y. Any other GPU compiles the PTX of 9.0, or of 12.0, when it starts.
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
    if(120 IN_LIST known) # from CUDA 12.8
        list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real 120)
    endif()
endif()
set(CMAKE_CUDA_COMPILER ${TENSORSCOPE_NVCC})
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)

# Before 3.25.2, CMake does not know how to ask nvcc for C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
# No --use_fast_math: subnormals must survive.
string(APPEND CMAKE_CUDA_FLAGS " --expt-relaxed-constexpr -Xptxas=--warn-on-spills,--warn-on-local-memory-usage")
if(TENSORSCOPE_WERROR)
    string(APPEND CMAKE_CUDA_FLAGS " --Werror=all-warnings -Xptxas=--warning-as-error")
endif()
set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})

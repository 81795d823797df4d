cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH TENSORSCOPE_ROOT)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Never -ffast-math or -march=native: NaN and subnormals are the subject, and vector code is chosen at run time.
string(APPEND CMAKE_CXX_FLAGS " -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -fno-math-errno")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    string(APPEND CMAKE_CXX_FLAGS " -Wno-restrict") # GCC bug 105651: a false alarm on "text" + std::string
endif()
if(TENSORSCOPE_WERROR)
    string(APPEND CMAKE_CXX_FLAGS " -Werror")
endif()

if(TENSORSCOPE_FUZZ) # Clang does not share a precompiled header between targets with and without coverage
    set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

find_program(CCACHE ccache)
if(CCACHE)
    # These settings let a second clone, and files that use a precompiled header, hit the cache.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${TENSORSCOPE_ROOT} CCACHE_NOHASHDIR=1
        CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
    add_link_options(-fuse-ld=mold)
endif()

if(TENSORSCOPE_CUDA)
    include(${CMAKE_CURRENT_LIST_DIR}/Cuda.cmake)
endif()

# A static library ts_NAME of the sources in FOLDER. Includes are spelt from the root of the repository.
#
# The sources are compiled in batches, as most of the work for a small file goes into the library headers and templates
# that it shares with its neighbours. So the private names of a folder's files must differ.
function(tensorscope_library name folder)
    cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
    add_library(ts_${name} STATIC ${sources})
    set_target_properties(ts_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
    target_include_directories(ts_${name} PUBLIC ${TENSORSCOPE_ROOT})
    target_link_libraries(ts_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
    # Coverage of the loops over values and pixels would only slow a fuzzer down.
    if(TENSORSCOPE_FUZZ AND NOT name MATCHES "^(compute|cpu|gui_plots|gpu.*|test.*)$")
        target_compile_options(ts_${name} PRIVATE -fsanitize=fuzzer-no-link)
    endif()
endfunction()

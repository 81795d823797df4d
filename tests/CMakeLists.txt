tensorscope_library(test_support support PUBLIC ts_dumps ts_cpu Qt6::Test HDF5::HDF5 PRIVATE SQLite::SQLite3)
target_compile_definitions(ts_test_support PUBLIC TENSORSCOPE_PROGRAM="$<TARGET_FILE:tensorscope>"
    TENSORSCOPE_STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored")
add_dependencies(ts_test_support tensorscope tensorscope-gui)
tensorscope_library(test_window gui/support PUBLIC ts_test_support ts_gui_window)

include(threads/Threads.cmake)

# gpu/ as plain C++, with emulator/ in the place of the CUDA toolkit.
get_property(kernels GLOBAL PROPERTY TENSORSCOPE_KERNELS)
get_property(host GLOBAL PROPERTY TENSORSCOPE_GPU_HOST)
tensorscope_library(gpu_emulated gpu/emulator PUBLIC ts_test_support PRIVATE Boost::context)
target_sources(ts_gpu_emulated PRIVATE ${kernels} ${host} ../gpu/AutoBackend.cpp ../gpu/CostModel.cpp
    ../gpu/check/Checks.cpp ../gpu/check/Timings.cpp ../gpu/check/Trial.cpp)
target_include_directories(ts_gpu_emulated PRIVATE gpu/emulator)
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX
    COMPILE_OPTIONS "-Wno-unknown-pragmas;-fno-strict-aliasing")
# TSan cannot follow fibers, so it sees only the host's side.
set_property(SOURCE ${kernels} gpu/emulator/Block.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)

if(CMAKE_CUDA_COMPILER_LOADED)
    add_test(NAME test_nvcc COMMAND ${CMAKE_COMMAND} -DNVCC=${CMAKE_CUDA_COMPILER} "-DFLAGS=${CMAKE_CUDA_FLAGS}"
        -DVERSION=${CMAKE_CUDA_COMPILER_VERSION} -DLIBRARY=$<TARGET_FILE:ts_gpu> -P ${CMAKE_CURRENT_SOURCE_DIR}/gpu/Nvcc.cmake)
    set_tests_properties(test_nvcc PROPERTIES LABELS gpu)
endif()

add_library(ts_test_main OBJECT Main.cpp)
target_link_libraries(ts_test_main PUBLIC ts_test_support)
tensorscope_use_qt(ts_test_main)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/runtime)
file(CHMOD ${CMAKE_CURRENT_BINARY_DIR}/runtime PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)

# Each FOLDER/*Test.cpp holds a Qt Test class that goes into PROGRAM, with the folder's name as its CTest label.
function(tensorscope_tests folder program)
    if(NOT TARGET ${program})
        add_executable(${program})
        target_link_libraries(${program} PRIVATE ts_test_main)
        set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    endif()
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*Test.cpp)
    add_library(ts_${folder}_tests OBJECT ${sources})
    target_link_libraries(ts_${folder}_tests PUBLIC ts_test_support ${ARGN})
    target_compile_options(ts_${folder}_tests PRIVATE -Og) # their own code need not be fast
    set_target_properties(ts_${folder}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
    tensorscope_use_qt(ts_${folder}_tests)
    target_link_libraries(${program} PRIVATE ts_${folder}_tests)
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM name)
        add_test(NAME ${name} COMMAND ${program} ${name})
        set_tests_properties(${name} PROPERTIES LABELS ${folder} TIMEOUT 600
            ENVIRONMENT "QT_QPA_PLATFORM=offscreen;XDG_RUNTIME_DIR=${CMAKE_CURRENT_BINARY_DIR}/runtime")
    endforeach()
endfunction()

tensorscope_library(test_fuzz fuzz/targets PUBLIC ts_test_window PRIVATE ts_exchange)
foreach(name IN ITEMS support window fuzz)
    tensorscope_use_qt(ts_test_${name})
endforeach()
tensorscope_tests(core tensorscope-tests ts_investigation rapidcheck HDF5::HDF5)
tensorscope_tests(cli tensorscope-tests)
tensorscope_tests(gui tensorscope-tests ts_test_window)
tensorscope_tests(gpu tensorscope-tests ts_gpu_emulated ts_test_window)
target_sources(ts_gpu_tests PRIVATE ../app/cli/RateFile.cpp)
tensorscope_tests(fuzz tensorscope-tests ts_test_fuzz)
add_library(ts_libfuzzer OBJECT fuzz/LibFuzzer.cpp)
target_link_libraries(ts_libfuzzer PUBLIC ts_test_fuzz)
tensorscope_use_qt(ts_libfuzzer)
if(TENSORSCOPE_FUZZ)
    add_executable(tensorscope-fuzz)
    target_link_libraries(tensorscope-fuzz PRIVATE ts_libfuzzer)
    target_link_options(tensorscope-fuzz PRIVATE -fsanitize=fuzzer)
    set_target_properties(tensorscope-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
if(TARGET Torch::Cpu)
    tensorscope_library(test_oracle torch/oracle PRIVATE Torch::Cpu)
    set_target_properties(ts_test_oracle PROPERTIES CXX_STANDARD 17)
    # A program of its own, as libtorch takes long to load.
    tensorscope_tests(torch tensorscope-torch-tests ts_compare ts_rotate ts_test_oracle)
endif()

# These need a Python with PyTorch and h5py, which for Debian's packages is the system's own.
set(TENSORSCOPE_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has PyTorch")
foreach(name IN ITEMS capture engines destinations exchange install layers limits outputs replay verdicts)
    add_test(NAME test_${name} COMMAND ${TENSORSCOPE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/python/test_${name}.py)
    set_tests_properties(test_${name} PROPERTIES LABELS python
        ENVIRONMENT "TENSORSCOPE=$<TARGET_FILE:tensorscope>;CXXFLAGS=${CMAKE_CXX_FLAGS}")
endforeach()

if(TARGET _core)
    file(GLOB scripts CONFIGURE_DEPENDS package/test_*.py)
    foreach(script IN LISTS scripts)
        cmake_path(GET script STEM name)
        add_test(NAME package_${name} COMMAND ${Python_EXECUTABLE} -m pytest -p no:cacheprovider ${script})
        set_tests_properties(package_${name} PROPERTIES LABELS package TIMEOUT 900 ENVIRONMENT_MODIFICATION
            "PYTHONPATH=set:${PROJECT_BINARY_DIR}/python;PATH=path_list_prepend:$<TARGET_FILE_DIR:tensorscope>")
    endforeach()
endif()

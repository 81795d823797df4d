# Each *Bench.cpp prints its figures beside their targets and a peer. docs/performance.md says how to run them.
file(GLOB benchmarks CONFIGURE_DEPENDS *Bench.cpp)
foreach(source IN LISTS benchmarks)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ts_test_window)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

# docs/performance.md says how to run each benchmark.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tensorscope-bench ${sources})
target_link_libraries(tensorscope-bench PRIVATE ts_test_window)
set_target_properties(tensorscope-bench PROPERTIES UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
tensorscope_use_qt(tensorscope-bench)

tensorscope_library(cli cli PUBLIC ts_compare PRIVATE ts_inspect ts_example ts_cpu CLI11::CLI11)
target_compile_definitions(ts_cli PRIVATE TENSORSCOPE_VERSION="${PROJECT_VERSION}")

add_executable(tensorscope TensorscopeMain.cpp)
target_link_libraries(tensorscope PRIVATE ts_cli)

tensorscope_library(cli cli PUBLIC ts_investigation PRIVATE ts_exchange ts_example ts_cpu ts_gpu CLI11::CLI11)
target_compile_definitions(ts_cli PRIVATE TENSORSCOPE_VERSION="${PROJECT_VERSION}")
include(${TENSORSCOPE_ROOT}/cmake/Recorders.cmake)
target_include_directories(ts_cli SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_executable(tensorscope TensorscopeMain.cpp)
target_link_libraries(tensorscope PRIVATE ts_cli)

add_subdirectory(python)
if(SKBUILD) # the wheel has no Qt and no libtorch
    return()
endif()

# tools/layers.py has the order of the folders.
function(tensorscope_gui_library folder)
    tensorscope_library(gui_${folder} gui/${folder} ${ARGN})
    tensorscope_use_qt(ts_gui_${folder})
endfunction()
tensorscope_gui_library(plots PUBLIC ts_compute ts_tables PRIVATE QCustomPlotQt6::QCustomPlotQt6 Qt6::Svg)
tensorscope_gui_library(tensorplots PUBLIC ts_gui_plots ts_investigation)
tensorscope_gui_library(views PUBLIC ts_gui_tensorplots)
tensorscope_gui_library(curveplots PUBLIC ts_gui_plots ts_logs PRIVATE ts_cpu)
tensorscope_gui_library(traceplots PUBLIC ts_gui_plots ts_sources PRIVATE ts_cpu)
tensorscope_gui_library(watchplots PUBLIC ts_gui_plots ts_watch)
tensorscope_gui_library(report PUBLIC ts_gui_views ts_gui_curveplots ts_gui_traceplots ts_gui_watchplots
    ts_investigation)
tensorscope_gui_library(shell PUBLIC ts_gui_plots ts_investigation PRIVATE ts_example)
tensorscope_gui_library(tensorview PUBLIC ts_gui_shell ts_gui_tensorplots PRIVATE ts_exchange)
tensorscope_gui_library(compare PUBLIC ts_gui_tensorview ts_gui_views)
tensorscope_gui_library(rotate PUBLIC ts_gui_tensorview)
tensorscope_gui_library(accuracy PUBLIC ts_gui_shell ts_gui_tensorplots)
tensorscope_gui_library(curves PUBLIC ts_gui_shell ts_gui_curveplots)
tensorscope_gui_library(trace PUBLIC ts_gui_shell ts_gui_traceplots)
tensorscope_gui_library(watch PUBLIC ts_gui_shell ts_gui_watchplots)
tensorscope_gui_library(window PUBLIC ts_gui_report ts_gui_compare ts_gui_rotate ts_gui_accuracy ts_gui_curves
    ts_gui_trace ts_gui_watch PRIVATE ts_exchange)
target_compile_definitions(ts_gui_window PRIVATE TENSORSCOPE_VERSION="${PROJECT_VERSION}")
file(GLOB_RECURSE manual CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ../docs/*.md ../docs/*.png)
qt_add_resources(ts_gui_window manual PREFIX / BASE .. FILES ../README.md ${manual})

add_executable(tensorscope-gui TensorscopeGuiMain.cpp)
target_link_libraries(tensorscope-gui PRIVATE ts_cli ts_gui_window)
tensorscope_use_qt(tensorscope-gui)

if(TARGET Torch::Cpu)
    add_executable(tensorscope-torch torch/TorchMain.cpp)
    target_link_libraries(tensorscope-torch PRIVATE Torch::Cpu)
    set_target_properties(tensorscope-torch PROPERTIES CXX_STANDARD 17)
endif()

tensorscope_library(cli cli PUBLIC ts_accuracy ts_compare ts_logs ts_rotate ts_traces
    PRIVATE ts_inspect ts_example ts_cpu ts_gpu CLI11::CLI11)
target_compile_definitions(ts_cli PRIVATE TENSORSCOPE_VERSION="${PROJECT_VERSION}")
file(READ cli/tensorscope_capture.py CAPTURE_SCRIPT)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cli/tensorscope_capture.py)
configure_file(cli/CaptureScript.h.in generated/CaptureScript.h @ONLY)
target_include_directories(ts_cli SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_executable(tensorscope TensorscopeMain.cpp)
target_link_libraries(tensorscope PRIVATE ts_cli)

# Each folder of gui/ may use only those above it.
function(tensorscope_gui_library folder)
    tensorscope_library(gui_${folder} gui/${folder} ${ARGN})
    set_target_properties(ts_gui_${folder} PROPERTIES AUTOMOC ON)
    target_precompile_headers(ts_gui_${folder} PRIVATE ${TENSORSCOPE_QT_HEADERS})
endfunction()
tensorscope_gui_library(plots PUBLIC ts_compute Qt6::Widgets PRIVATE QCustomPlotQt6::QCustomPlotQt6)
tensorscope_gui_library(shell PUBLIC ts_gui_plots ts_accuracy ts_logs ts_traces PRIVATE ts_example)
tensorscope_gui_library(compare PUBLIC ts_gui_shell ts_compare ts_inspect PRIVATE ts_cpu)
tensorscope_gui_library(rotate PUBLIC ts_gui_compare ts_rotate)
tensorscope_gui_library(accuracy PUBLIC ts_gui_shell)
tensorscope_gui_library(curves PUBLIC ts_gui_shell PRIVATE ts_cpu)
tensorscope_gui_library(trace PUBLIC ts_gui_curves PRIVATE ts_cpu)
tensorscope_gui_library(window PUBLIC ts_gui_shell PRIVATE ts_gui_rotate ts_gui_accuracy ts_gui_trace)

add_executable(tensorscope-gui TensorscopeGuiMain.cpp)
target_link_libraries(tensorscope-gui PRIVATE ts_cli ts_gui_window ts_gui_rotate ts_gui_accuracy ts_gui_trace)

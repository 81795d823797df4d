find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Svg Test)
find_package(QCustomPlotQt6 REQUIRED)

# The one precompiled header of Qt, which every target that uses Qt shares.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/QtHeaders.cpp CONTENT "")
add_library(ts_qt_headers OBJECT ${PROJECT_BINARY_DIR}/QtHeaders.cpp)
target_link_libraries(ts_qt_headers PRIVATE Qt6::Widgets)
target_precompile_headers(ts_qt_headers PRIVATE <QApplication> <QBoxLayout> <QCheckBox> <QComboBox> <QLabel> <QLineEdit>
    <QMenu> <QMouseEvent> <QPainter> <QSettings> <QSplitter> <QTableView> <QThreadPool> <QToolButton> <cmath>
    <filesystem> <set> <span> <stop_token>)

function(tensorscope_use_qt target)
    target_link_libraries(${target} PUBLIC Qt6::Widgets)
    set_target_properties(${target} PROPERTIES AUTOMOC ON)
    target_precompile_headers(${target} REUSE_FROM ts_qt_headers)
    # CMake would compile what moc writes by itself, with all the folder's headers again. Here it joins a batch.
    set(mocs ${CMAKE_CURRENT_BINARY_DIR}/${target}_autogen/mocs_compilation.cpp)
    set(member ${CMAKE_CURRENT_BINARY_DIR}/${target}_mocs.cpp)
    file(CONFIGURE OUTPUT ${member} CONTENT "#include \"${mocs}\"\n")
    target_sources(${target} PRIVATE ${member})
    set_source_files_properties(${mocs} PROPERTIES HEADER_FILE_ONLY ON)
    set_source_files_properties(${member} PROPERTIES SKIP_AUTOGEN ON)
endfunction()

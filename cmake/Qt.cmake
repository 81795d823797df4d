# The one precompiled header, which every target that uses Qt shares.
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
endfunction()

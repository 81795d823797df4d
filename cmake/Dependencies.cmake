find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(simdjson REQUIRED)
find_package(CLI11 REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(Isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(Re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(XlsxWriter REQUIRED IMPORTED_TARGET xlsxwriter)
# RE2's pkg-config file asks for -std=c++11, which would override ours.
set_target_properties(PkgConfig::Re2 PROPERTIES INTERFACE_COMPILE_OPTIONS "")

find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Test)
set(TENSORSCOPE_QT_HEADERS <QApplication> <QBoxLayout> <QComboBox> <QLabel> <QMenu> <QMouseEvent> <QPainter>
    <QTableView> <QThreadPool> <QToolButton> <cmath> <stop_token>)
find_package(QCustomPlotQt6 REQUIRED)

if(TENSORSCOPE_TESTS)
    find_package(rapidcheck REQUIRED)
endif()

# Found by hand: Debian's TorchConfig.cmake asks for development packages that nothing here uses.
if(TENSORSCOPE_TORCH)
    find_path(TORCH_API_INCLUDE torch/types.h PATH_SUFFIXES torch/csrc/api/include)
    find_library(TORCH_CPU_LIBRARY torch_cpu)
    find_library(TORCH_C10_LIBRARY c10)
    if(TORCH_API_INCLUDE AND TORCH_CPU_LIBRARY AND TORCH_C10_LIBRARY)
        add_library(Torch::Cpu INTERFACE IMPORTED)
        target_include_directories(Torch::Cpu INTERFACE ${TORCH_API_INCLUDE} ${TORCH_API_INCLUDE}/../../../..)
        target_link_libraries(Torch::Cpu INTERFACE ${TORCH_CPU_LIBRARY} ${TORCH_C10_LIBRARY})
    endif()
endif()

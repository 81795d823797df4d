# What lets TSan follow our threads. Other builds compile it too, so that it stays sound.
add_library(ts_plain_threads OBJECT threads/PlainThreads.cpp)
target_link_libraries(ts_plain_threads PRIVATE ts_compute)
add_library(ts_qt_hand_offs STATIC threads/QtHandOffs.cpp)
target_link_libraries(ts_qt_hand_offs PRIVATE Qt6::Core)

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
    get_target_property(sources ts_cpu SOURCES)
    list(FILTER sources EXCLUDE REGEX "/Parallel.cpp$")
    set_property(TARGET ts_cpu PROPERTY SOURCES ${sources} $<TARGET_OBJECTS:ts_plain_threads>)

    target_compile_options(ts_qt_hand_offs PRIVATE -fno-sanitize=thread)
    target_link_libraries(ts_gui_shell PUBLIC ts_qt_hand_offs)
    target_link_libraries(ts_test_support PUBLIC ts_qt_hand_offs)
    target_link_options(ts_qt_hand_offs INTERFACE
        LINKER:--wrap=_ZN11QThreadPool5startESt8functionIFvvEEi
        LINKER:--wrap=_ZN11QThreadPool11waitForDoneEi
        LINKER:--wrap=_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv
        LINKER:--undefined=__wrap__ZN11QThreadPool11waitForDoneEi)
endif()

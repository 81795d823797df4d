# The Python package. pip sets SKBUILD and brings nanobind; `./dev test` names the Python of its own environment.
if(NOT SKBUILD AND NOT EXISTS "${Python_EXECUTABLE}")
    return()
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp bindings/*.h)
nanobind_add_module(_core STABLE_ABI NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS NB_DOMAIN tensorscope ${sources})
get_target_property(nanobind _core LINK_LIBRARIES)
list(FILTER nanobind INCLUDE REGEX "^nanobind")
target_compile_options(${nanobind} PRIVATE -w) # its own sources are not held to our warnings
target_link_libraries(_core PRIVATE ts_cli ts_cpu ts_gpu)
target_compile_definitions(_core PRIVATE TENSORSCOPE_VERSION="${PROJECT_VERSION}")
# It exports only its entry point, and so calls its own HDF5 and CUDA runtime whatever else the process has loaded.
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: PyInit__core; local: *; };")
target_link_options(_core PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map
    LINKER:--wrap=stdout LINKER:--wrap=stderr) # see StandardStreams.cpp

# With this folder's parent on PYTHONPATH, the package runs from its sources.
set(package ${PROJECT_BINARY_DIR}/python/tensorscope)
set_target_properties(_core PROPERTIES UNITY_BUILD ON LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tensorscope tensorscope/*)
list(FILTER names EXCLUDE REGEX "^__pycache__$|\\.so$")
foreach(name IN LISTS names)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tensorscope/${name} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
    install(TARGETS _core DESTINATION tensorscope)
    install(TARGETS tensorscope DESTINATION ${SKBUILD_SCRIPTS_DIR})
    if(TENSORSCOPE_LICENCES) # those of the libraries that tools/package.py adds to the wheel
        install(DIRECTORY ${TENSORSCOPE_LICENCES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
    endif()
endif()

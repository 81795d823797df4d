# tools/layers.py has the order of the folders.
tensorscope_library(base base PUBLIC Threads::Threads)
tensorscope_library(text text PUBLIC ts_base PRIVATE ICU::uc PkgConfig::Re2 simdjson::simdjson)
tensorscope_library(tables tables PUBLIC ts_text fmt::fmt PRIVATE PkgConfig::XlsxWriter PkgConfig::Isal)
tensorscope_library(json json PUBLIC ts_tables)
tensorscope_library(options options PUBLIC ts_json)
tensorscope_library(report report PUBLIC ts_tables PRIVATE OpenSSL::Crypto)
tensorscope_library(tensor tensor PUBLIC ts_base)
tensorscope_library(compute compute PUBLIC ts_tensor)
tensorscope_library(cpu cpu PUBLIC ts_compute PRIVATE PkgConfig::Highway TBB::tbb)
# Highway includes this file again for each vector target.
set_source_files_properties(cpu/CpuBackend.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
tensorscope_library(quantised quantised PUBLIC ts_tensor ts_json PRIVATE ts_cpu)
tensorscope_library(dumps dumps PUBLIC ts_quantised PRIVATE ts_cpu simdjson::simdjson PkgConfig::Isal HDF5::HDF5
    OpenSSL::Crypto ZLIB::ZLIB)
tensorscope_library(inspect inspect PUBLIC ts_compute ts_dumps ts_json PRIVATE ts_cpu)
tensorscope_library(align align PUBLIC ts_dumps)
tensorscope_library(diagnosis diagnosis PUBLIC ts_cpu ts_json)
tensorscope_library(tokens tokens PUBLIC ts_compute ts_json PRIVATE ts_cpu)
tensorscope_library(pairing pairing PUBLIC ts_dumps PRIVATE ts_cpu PkgConfig::Re2)
tensorscope_library(compare compare PUBLIC ts_options ts_align ts_diagnosis ts_pairing ts_tokens PRIVATE ts_cpu PkgConfig::Re2)
tensorscope_library(rotate rotate PUBLIC ts_options ts_compute ts_dumps ts_json PRIVATE ts_cpu)
tensorscope_library(accuracy accuracy PUBLIC ts_options ts_compute ts_dumps ts_json PRIVATE ts_cpu ts_inspect)
tensorscope_library(logs logs PUBLIC ts_options ts_compute ts_json PRIVATE ts_dumps ts_cpu simdjson::simdjson PkgConfig::Isal PkgConfig::Re2)
tensorscope_library(traces traces PUBLIC ts_options ts_json PRIVATE ts_cpu ts_dumps PkgConfig::Isal SQLite::SQLite3)
# In a batch, GCC runs out of its budget for inlining before it comes to this file's hot comparisons of keys.
set_source_files_properties(traces/EventParser.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
tensorscope_library(watch watch PUBLIC ts_compute ts_json PRIVATE ts_dumps)
tensorscope_library(exchange exchange PUBLIC ts_dumps PRIVATE ts_compute ts_json HDF5::HDF5)
tensorscope_library(results results PUBLIC ts_compare PRIVATE ts_exchange)
tensorscope_library(example example PUBLIC ts_dumps)
tensorscope_library(anatomy anatomy PUBLIC ts_compare ts_inspect PRIVATE ts_cpu)
tensorscope_library(sources sources PUBLIC ts_accuracy ts_logs ts_results ts_traces ts_watch)
tensorscope_library(investigation investigation PUBLIC ts_anatomy ts_sources ts_inspect ts_report ts_rotate)
target_compile_definitions(ts_investigation PRIVATE TENSORSCOPE_VERSION="${PROJECT_VERSION}")

# The libraries above share one precompiled header of the standard library.
get_directory_property(libraries BUILDSYSTEM_TARGETS)
file(CONFIGURE OUTPUT StandardHeaders.cpp CONTENT "")
add_library(ts_standard_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/StandardHeaders.cpp)
target_precompile_headers(ts_standard_headers PRIVATE <algorithm> <charconv> <cmath> <filesystem> <functional> <map>
    <memory> <mutex> <numeric> <optional> <set> <span> <stop_token> <unordered_map> <variant>)
foreach(library IN LISTS libraries)
    target_precompile_headers(${library} REUSE_FROM ts_standard_headers)
endforeach()

# The example's files go into the programs as one archive.
set(example ${TENSORSCOPE_ROOT}/resources/example)
set(archive ${CMAKE_CURRENT_BINARY_DIR}/example.zip)
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${example} ${example}/*)
list(TRANSFORM names PREPEND ${example}/ OUTPUT_VARIABLE files)
add_custom_command(OUTPUT ${archive} DEPENDS ${files} WORKING_DIRECTORY ${example} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E tar cf ${archive} --format=zip ${names} COMMENT "Packing the example")
set_source_files_properties(example/Example.cpp PROPERTIES OBJECT_DEPENDS ${archive}
    COMPILE_DEFINITIONS TENSORSCOPE_EXAMPLE="${archive}")

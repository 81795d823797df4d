#pragma once

// One reader for each format that is no Chrome trace. Each throws an Error if its file is cut or inconsistent.
#include "core/traces/JsonStream.h"
#include "core/traces/TraceFile.h"

namespace ts::traces {

/// Reads the SQLite export of Nsight Systems. Any other SQLite file is an UnreadTrace.
TraceFile readNsightExport(const Bytes& file, const Control& control);

/// By its name or its first plane.
bool isXPlane(const Bytes& file);
TraceFile readXPlane(const Bytes& file, const Control& control);

/// The one key of rocprofv3's JSON.
inline constexpr std::string_view rocprofKey = "rocprofiler-sdk-tool";
/// Reads the rest of the file, from just before that key.
TraceFile readRocprof(JsonStream& stream, const std::string& path, const Control& control);

} // namespace ts::traces

#pragma once

// Exports of Nsight Systems and the JSON of rocprofv3, with invented records.
#include <string>
#include <vector>

namespace ts::test {

/// The bytes of the database that these statements make. Its pages are small, so that it can seed a fuzzer.
std::string sqliteFile(const std::string& statements);

/// Empty tables with a few of their columns, and the names 1 to 5.
std::string nsightTables();
/// Process 1 launches a gemm of 30 µs and a copy of 5 µs on GPU 0, inside the range "step".
std::string nsightRows();

/// The members of a process, whose range "step" launches a gemm of 30 µs and a copy of 5 µs on the second GPU.
std::vector<std::string> rocprofProcess(int pid = 1);
std::string rocprofText(const std::vector<std::vector<std::string>>& processes);

} // namespace ts::test

#include "tests/support/Profiles.h"

#include "core/base/Text.h"

#include <sqlite3.h>

#include <memory>
#include <stdexcept>

namespace ts::test {

std::string sqliteFile(const std::string& statements) {
    sqlite3* opened = nullptr;
    sqlite3_open(":memory:", &opened);
    const std::unique_ptr<sqlite3, int (*)(sqlite3*)> database(opened, sqlite3_close);
    if (sqlite3_exec(opened, ("PRAGMA page_size = 512; " + statements).c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
        throw std::logic_error(sqlite3_errmsg(opened));
    sqlite3_int64 size = 0;
    const std::unique_ptr<unsigned char, void (*)(void*)> bytes(sqlite3_serialize(opened, "main", &size, 0),
                                                                sqlite3_free);
    return {bytes.get(), bytes.get() + size};
}

std::string nsightTables() {
    return R"(
        CREATE TABLE StringIds (id INTEGER NOT NULL PRIMARY KEY, -- what others refer to
                                value TEXT NOT NULL);
        INSERT INTO StringIds VALUES (1, 'gemm'), (2, 'cudaLaunchKernel_v7000'), (3, 'cuMemcpyHtoDAsync_v2'),
                                     (4, 'python'), (5, 'registered');
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, globalPid, correlationId, deviceId, streamId,
                                                 demangledName REFERENCES StringIds(id), gridX);
        CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, globalPid, correlationId, deviceId, streamId, bytes, copyKind);
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);
        CREATE TABLE NVTX_EVENTS (start, end, globalTid, eventType, text, textId, domainId, endGlobalTid);)";
}

std::string nsightRows() {
    return R"(
        INSERT INTO NVTX_EVENTS VALUES (1000, 21000, (1 << 24) + 1, 59, 'step', NULL, 0, NULL);
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (2000, 4000, (1 << 24) + 1, 7, 2), (5000, 6000, (1 << 24) + 1, 8, 3);
        INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (10000, 40000, 1 << 24, 7, 0, 7, 1, 64);
        INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (50000, 55000, 1 << 24, 8, 0, 7, 4096, 1);)";
}

std::vector<std::string> rocprofProcess(int pid) {
    const auto record = [](int kind, int operation, int id, int start, int end, const std::string& more = {}) {
        return R"({"kind": )" + std::to_string(kind) + R"(, "operation": )" + std::to_string(operation) +
               R"(, "thread_id": 5, "correlation_id": {"internal": )" + std::to_string(id) +
               R"(, "external": 0}, "start_timestamp": )" + std::to_string(start * 1000) + R"(, "end_timestamp": )" +
               std::to_string(end * 1000) + more + "}";
    };
    return {R"("metadata": {"pid": )" + std::to_string(pid) + "}",
            R"("agents": [{"id": {"handle": 10}, "type": 1}, {"id": {"handle": 11}, "type": 2},
                          {"id": {"handle": 18446744073709551615}, "type": 2}])",
            R"("strings": {"buffer_records": [{"kind": "HIP", "operations": ["hipLaunchKernel"]},
                  {"kind": "MEMORY_COPY", "operations": ["MEMORY_COPY_DEVICE_TO_HOST"]},
                  {"kind": "MARKER_CORE_RANGE_API", "operations": ["roctxMarkA", "roctxThreadRangeA"]},
                  {"kind": "RCCL_API", "operations": ["ncclAllReduce"]}],
                "marker_api": [{"key": 1, "value": "step"}, {"key": 4, "value": "note"}]})",
            R"("summary": [{"domain": "HIP", "stats": {"count": 1}}], "version": 123456)",
            R"("kernel_symbols": [{"kernel_id": 3, "kernel_name": "_Z4gemm.kd", "formatted_kernel_name": "gemm"}])",
            R"("buffer_records": {"kernel_dispatch": [)" +
                record(9, 2, 2, 10, 40,
                       R"(, "dispatch_info": {"agent_id": {"handle": 18446744073709551615}, "queue_id": {"handle": 1},
                            "kernel_id": 3, "grid_size": {"x": 64, "y": 2, "z": 1}})") +
                R"(], "memory_copy": [)" +
                record(1, 0, 1, 50, 55,
                       R"(, "src_agent_id": {"handle": 18446744073709551615}, "dst_agent_id": {"handle": 10})") +
                R"(], "hip_api": [)" + record(0, 0, 2, 2, 4) + R"(], "rccl_api": [)" + record(3, 0, 3, 5, 6) +
                R"(], "marker_api": [)" + record(2, 1, 1, 1, 21) + ", " + record(2, 0, 4, 7, 8) +
                R"(], "scratch_memory": []})"};
}

std::string rocprofText(const std::vector<std::vector<std::string>>& processes) {
    std::vector<std::string> objects;
    objects.reserve(processes.size());
    for (const std::vector<std::string>& members : processes)
        objects.push_back("{" + join(members, ",\n") + "}");
    return R"({"rocprofiler-sdk-tool": [)" + join(objects, ", ") + "]}";
}

} // namespace ts::test

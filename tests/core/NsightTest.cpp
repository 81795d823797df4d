// The SQLite export of Nsight Systems, with invented rows.
#include "core/base/InputFile.h"
#include "tests/support/Checks.h"
#include "tests/support/Profiles.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/TraceFindings.h"

#include <algorithm>

namespace ts::test::nsight_test {

using namespace ts::traces;

class NsightTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

    TraceFindings readBytes(const std::string& bytes, const Control& control = {}) const {
        return TraceFindings(readTraceFile(openInputFile(m_folder.write("report.sqlite", bytes)), control));
    }
    TraceFindings readWith(const std::string& statements) const {
        return readBytes(sqliteFile(nsightTables() + nsightRows() + statements));
    }
    std::string errorWith(const std::string& statements) const {
        return errorOf([&] { readWith(statements); });
    }
    static SliceId sliceNamed(const Trace& trace, const std::string& name) {
        return std::ranges::find(trace.slices, name, [&](const Slice& slice) { return trace.names[slice.name]; }) -
               trace.slices.begin();
    }

private slots:
    void linksWorkToRanges() {
        const TraceFindings found = readWith("");
        CHECK_TEXT(found.ops, "step 1× 17/20 gpu 35; cudaLaunchKernel 1× 2/2 gpu 0; cuMemcpyHtoDAsync_v2 1× 1/1 gpu 0");
        CHECK_TEXT(found.kernels, "gemm 1× 30 compute; Memcpy HtoD 1× 5 memory");
        CHECK_TEXT(found.gpus, "0: busy 35 of 45, overlap 0");
        CHECK_TEXT(found.warnings, "");
        QVERIFY(found.trace->format == "nsight");
        CHECK_CONTAINS(found.trace->details[found.trace->slices.at(sliceNamed(*found.trace, "gemm")).details],
                       "[64, 1, 1]");
    }

    void keepsProcessesApart() {
        const std::string second =
            "INSERT INTO NVTX_EVENTS VALUES (1000, 9000, 2 << 24, 59, NULL, 5, 0, NULL);"
            "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (2000, 4000, 2 << 24, 7, 2);"
            "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (10000, 19000, 2 << 24, 7, 0, 7, 1, 1);";
        const TraceFindings sharing = readWith(second);
        CHECK_CONTAINS(sharing.ops, "step 1× 17/20 gpu 35; registered 1× 6/8 gpu 9");
        CHECK_TEXT(sharing.gpus, "0: busy 35 of 45, overlap 0");
        CHECK_TEXT(readWith(second + "CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);"
                                     "INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (4, 0, 1), (5, 0, 2)")
                       .gpus,
                   "4: busy 35 of 45, overlap 0; 5: busy 9 of 9, overlap 0");
    }

    void readsEachKindOfNvtx() {
        const TraceFindings found =
            readWith("DELETE FROM CUPTI_ACTIVITY_KIND_RUNTIME WHERE correlationId = 8;"
                     "INSERT INTO NVTX_EVENTS VALUES (0, NULL, 1 << 24, 75, 'NCCL', NULL, 1, NULL),"
                     "(0, NULL, (1 << 24) + 1, 39, 'trainer', NULL, 0, NULL), (1500, NULL, (1 << 24) + 1, 34, 'mark', "
                     "NULL, 0, NULL),"
                     "(2000, 5000, (1 << 24) + 1, 60, 'aten::mm, seq = 4, op_id = 9', NULL, 1, NULL),"
                     "(1000, 31000, (1 << 24) + 1, 60, 'request', NULL, 0, (1 << 24) + 2),"
                     "(9000, NULL, (1 << 24) + 1, 59, 'open', NULL, 0, NULL)");
        CHECK_TEXT(found.ops, "aten::mm 1× 1/3 gpu 30; request 1× 30/30 gpu 0; step 1× 17/20 gpu 0; "
                              "cudaLaunchKernel 1× 2/2 gpu 0");
        CHECK_TEXT(found.warnings, "no table counts 1 event of NVTX with no end");
        const Slice& range = found.trace->slices.at(sliceNamed(*found.trace, "aten::mm"));
        CHECK_CONTAINS(found.trace->details[range.details], "NCCL");
        CHECK_TEXT(found.trace->tracks[range.track].name, "thread 1 (trainer)");
        QVERIFY(found.trace->slices.at(sliceNamed(*found.trace, "mark")).kind == Kind::Marker);
    }

    void readsGraphsWaitsAndNames() {
        const TraceFindings found = readWith(
            "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, globalPid, correlationId, deviceId, graphId);"
            "INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (60000, 100000, 1 << 24, 7, 0, 2);"
            "CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (start, end, deviceId);"
            "INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (0, 900000, 0);"
            "CREATE TABLE PROCESSES (globalPid, pid, name); INSERT INTO PROCESSES VALUES (1 << 24, 1, x'70FF');"
            "CREATE TABLE ThreadNames (nameId, globalTid); INSERT INTO ThreadNames VALUES (4, (1 << 24) + 1)");
        CHECK_CONTAINS(found.kernels, "CUDA graph 2 1× 40 compute");
        CHECK_CONTAINS(found.ops, "step 1× 17/20 gpu 75");
        CHECK_TEXT(found.gpus, "0: busy 75 of 90, overlap 0");
        const Track& thread = found.trace->tracks[found.trace->slices.at(sliceNamed(*found.trace, "step")).track];
        CHECK_TEXT(thread.processName + ", " + thread.name, "p� 1, thread 1 (python)");
    }

    void dropsEventsWithoutUsableTimes() {
        const TraceFindings found = readWith(
            "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, demangledName) VALUES (9, 8, 1), (NULL, 8, 1),"
            "(-9223372036854775807, 9223372036854775807, 1)");
        CHECK_TEXT(found.kernels, "gemm 1× 30 compute; Memcpy HtoD 1× 5 memory");
        CHECK_CONTAINS(found.warnings, "dropped 3 events");
    }

    void refusesInconsistentRows() {
        CHECK_CONTAINS(errorWith("DELETE FROM StringIds WHERE id = 1"), "row 1 of CUPTI_ACTIVITY_KIND_KERNEL");
        CHECK_CONTAINS(errorWith("UPDATE NVTX_EVENTS SET start = 'soon'"), "its start is no integer");
        CHECK_CONTAINS(errorWith("CREATE TABLE OSRT_API (start)"), "table OSRT_API: it has no column end");
    }

    void refusesEveryCut() {
        const std::string whole = sqliteFile(nsightTables() + nsightRows());
        for (std::size_t size = 16; size < whole.size(); size += 37)
            CHECK_CONTAINS(errorOf([&] { readBytes(whole.substr(0, size)); }), "truncated");
    }

    void runsNoSqlOfTheFile() {
        const std::string endless = "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i FROM n) "
                                    "SELECT i AS start, i AS end, i AS globalTid FROM n;";
        const std::string view = "CREATE VIEW OSRT_API AS " + endless;
        const std::string posing = view +
                                   "PRAGMA writable_schema = 1;"
                                   "UPDATE sqlite_master SET type = 'table', rootpage = 2 WHERE name = 'OSRT_API'";
        for (const std::string& table :
             {view, posing, std::string("CREATE VIRTUAL TABLE OSRT_API USING rtree(globalTid, start, end)"),
              std::string("CREATE TABLE OSRT_API (start, end AS (start), globalTid)"),
              std::string("CREATE TABLE OSRT_API (start, end AS (start + 1), globalTid)")})
            CHECK_CONTAINS(errorWith(table), "SQL in a file is never run");
        // What people add beside the tables does no harm.
        CHECK_TEXT(readWith("CREATE VIEW mine AS " + endless +
                            "CREATE INDEX length ON CUPTI_ACTIVITY_KIND_KERNEL (end - start);"
                            "CREATE TRIGGER t AFTER INSERT ON StringIds BEGIN SELECT abs(1); END; ANALYZE")
                       .kernels,
                   "gemm 1× 30 compute; Memcpy HtoD 1× 5 memory");
    }

    void stopsAtPagesThatRepeat() {
        // Each of 15 inner pages of StringIds has the next one as all its 51 children.
        constexpr std::size_t page = 512;
        std::string file = sqliteFile("CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value); "
                                      "INSERT INTO StringIds VALUES (1, 'a')");
        const std::string leaf = file.substr(page);
        file.resize(page);
        for (char next = 3; next <= 17; ++next) {
            std::string inner{5, 0, 0, 0, 50, 1, 0, 0, 0, 0, 0, next};
            for (int cell = 0; cell < 50; ++cell)
                inner += {1, 0};
            inner.resize(page / 2);
            inner += {0, 0, 0, next, 1};
            inner.resize(page);
            file += inner;
        }
        file[31] = 17;
        CHECK_CONTAINS(errorOf([&] { readBytes(file + leaf); }), "more than a file of its size can hold");
    }

    void canBeCancelled() {
        const std::stop_source source;
        const std::string file = sqliteFile(
            nsightTables() + "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT 140000) "
                             "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT i, i, 1, i, 2 FROM n");
        int reports = 0;
        QVERIFY_THROWS_EXCEPTION(Cancelled, readBytes(file, {source.get_token(), [&](double) {
                                                                 ++reports;
                                                                 source.request_stop();
                                                             }}));
        QCOMPARE(reports, 1);
    }

    void leavesNothingBesideAnOddPath() {
        std::string file = sqliteFile(nsightTables() + nsightRows());
        file[18] = file[19] = 2; // it was written with a write-ahead log
        const std::string name = "a b?mode=rwc#1%20é";
        const std::string path = m_folder.write("odd/" + name, file);
        QVERIFY(readProfile("/" + path)->warnings.empty());
        QVERIFY(m_folder.names("odd") == std::vector{name});
        QVERIFY(m_folder.read("odd/" + name) == file);
        m_folder.write("odd/" + name + "-wal", "rows");
        CHECK_CONTAINS(readProfile(path)->warnings.at(0).cause, "rows may be missing");
    }

    void namesOtherDatabases() {
        const auto errorFor = [&](const std::string& table) {
            return errorOf([&] { readBytes(sqliteFile("CREATE TABLE " + table + " (id)")); });
        };
        CHECK_CONTAINS(errorFor("rocpd_string_1f"), "rocprofv3 --output-format json");
        CHECK_CONTAINS(errorFor("CUPTI_ACTIVITY_KIND_DRIVER"), "nvprof");
        CHECK_CONTAINS(errorFor("runs"), "no export of Nsight Systems");
    }
};

const Registered<NsightTest> registered;

} // namespace ts::test::nsight_test

#include "NsightTest.moc"

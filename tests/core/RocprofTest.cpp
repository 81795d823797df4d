#include "tests/support/Checks.h"
#include "tests/support/Profiles.h"
#include "tests/support/Registered.h"
#include "tests/support/TraceFindings.h"

#include <algorithm>

namespace ts::test::rocprof_test {

class RocprofTest : public QObject {
    Q_OBJECT

    static TraceFindings read(const std::string& text, std::size_t pieceSize = 4096) {
        return TraceFindings(traces::readTraceFile(bytesInMemory(text, "1_results.json"), {}, pieceSize));
    }
    static std::string changed(const std::string& from, const std::string& to) {
        std::string text = rocprofText({rocprofProcess()});
        return text.replace(text.find(from), from.size(), to);
    }

private slots:
    void readsMembersInAnyOrderThroughAnyWindow() {
        std::vector<std::string> members = rocprofProcess();
        for (std::size_t pieceSize = 1; pieceSize < 40; ++pieceSize) {
            std::ranges::rotate(members, members.begin() + 1);
            const TraceFindings found = read(std::string(pieceSize, ' ') + rocprofText({members}), pieceSize);
            CHECK_TEXT(found.ops, "step 1× 17/20 gpu 35; hipLaunchKernel 1× 2/2 gpu 0; ncclAllReduce 1× 1/1 gpu 0");
            CHECK_TEXT(found.kernels, "gemm 1× 30 compute; MEMORY_COPY_DEVICE_TO_HOST 1× 5 memory");
            CHECK_TEXT(found.gpus, "1: busy 35 of 45, overlap 0");
            CHECK_TEXT(found.warnings, "");
        }
    }

    void keepsProcessesApart() {
        const TraceFindings found = read(rocprofText({rocprofProcess(1), rocprofProcess(2)}));
        const traces::Trace& trace = *found.trace;
        CHECK_CONTAINS(found.ops, "step 2× 34/40 gpu 70");
        CHECK_TEXT(trace.tracks[trace.slices[trace.work.at(0).launch].track].processName, "Process 1");
        CHECK_TEXT(trace.tracks[trace.slices[trace.work.at(2).launch].track].processName, "Process 2");
    }

    void warnsOfWhatItLeavesOut() {
        CHECK_TEXT(read(changed("\"scratch_memory\": []", "\"scratch_memory\": [{}, {}]")).warnings,
                   "no table counts 2 events of the table scratch_memory");
        CHECK_CONTAINS(read(changed("40000", "18446744073709551615")).warnings, "dropped 1 event");
        CHECK_CONTAINS(read(rocprofText({rocprofProcess()}) + "{}").warnings, "more text");
        CHECK_TEXT(read(rocprofText({})).warnings, "it has no events");
    }

    void refusesWhatTheFileDoesNotList() {
        CHECK_CONTAINS(errorOf([] { read(changed("\"kernel_id\": 3", "\"kernel_id\": 4")); }), "record's kernel");
        CHECK_CONTAINS(errorOf([] { read(changed("\"handle\": 10", "\"handle\": 9")); }), "record's agent");
        CHECK_CONTAINS(errorOf([] { read(changed("\"hipLaunchKernel\"", "")); }), "record's operation");
    }

    void refusesEveryCut() {
        const std::string whole = rocprofText({rocprofProcess()});
        for (std::size_t size = whole.find(':'); size < whole.size(); ++size)
            CHECK_CONTAINS(errorOf([&] { read(whole.substr(0, size)); }), "the file is truncated or damaged");
    }
};

const Registered<RocprofTest> registered;

} // namespace ts::test::rocprof_test

#include "RocprofTest.moc"

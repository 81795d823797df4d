#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/TraceFindings.h"
#include "tests/support/XPlaneFile.h"

#include <limits>

namespace ts::test::xplane_test {

using namespace ts::test::xplane;

class XPlaneTest : public QObject {
    Q_OBJECT

    static TraceFindings read(const std::string& space, const std::string& name = "host.xplane.pb") {
        return TraceFindings(traces::readTraceFile(bytesInMemory(space, name)));
    }
    static std::string hostWith(const std::string& events, std::int64_t start = 0) {
        return plane("/host:CPU", {"f"}, line(1, "python", events, start));
    }

private slots:
    void linksStreamsToSteps() {
        const TraceFindings found = read(gpuSpace(), "renamed");
        CHECK_TEXT(found.ops, "train 1× 96/100 gpu 35; cuLaunchKernel 2× 4/4 gpu 0");
        CHECK_TEXT(found.kernels, "gemm 1× 30 compute; upload 1× 5 memory");
        CHECK_TEXT(found.gpus, "1: busy 35 of 45, overlap 0");
        CHECK_TEXT(found.warnings, "");
        QCOMPARE(found.overview.steps.at(0).step.number, 3);
        const traces::Slice& gemm = found.trace->slices.front();
        QCOMPARE(gemm.start - found.trace->origin, 20'000);
        CHECK_CONTAINS(found.trace->details[gemm.details], "fusion.\\\"1\\\"");
    }

    void countsTheOperatorsOfTpus() {
        // The one type has a display name, and a stat that all its events share.
        const std::string metadata = nested(2, "%x = f32[8] all-reduce(y)") + nested(4, "all-reduce.1") +
                                     nested(5, number(1, 1) + nested(5, "shared"));
        const std::string first =
            nested(1, nested(2, "/device:TPU:0") + line(1, "XLA Modules", timed(1, 0, 50)) +
                          line(2, "XLA Ops", timed(1, 5, 20)) + nested(4, number(1, 1) + nested(2, metadata)) +
                          nested(5, number(1, 1) + nested(2, nested(2, "hlo_module"))));
        const TraceFindings found = read(first + plane("/device:TPU:1", {"dot"}, line(2, "XLA Ops", timed(1, 0, 7))) +
                                         plane("#Chip0 Misc", {"tick"}, line(1, "clock", timed(1, 0, 900))) +
                                         plane("Task Environment", {}, "") + nested(3, "events were lost"));
        CHECK_TEXT(found.kernels, "all-reduce.1 1× 20 communication; dot 1× 7 compute");
        CHECK_TEXT(found.gpus, "0: busy 20 of 20, overlap 0; 1: busy 7 of 7, overlap 0");
        CHECK_TEXT(found.ops, "");
        CHECK_TEXT(found.warnings, "the profiler says: events were lost; no table counts 1 event on #Chip0 Misc");
        CHECK_CONTAINS(found.trace->details[found.trace->slices.at(1).details], "shared");
    }

    void leavesOutEventsWithoutUsableTimes() {
        constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
        const TraceFindings found = read(hostWith(timed(1, 1, 2) + timed(1, 5, -1) +
                                                  nested(4, number(1, 1) + number(2, most) + number(3, most)) +
                                                  nested(4, number(1, 1) + number(5, 12))) +
                                         hostWith(timed(1, 1, 1), most));
        CHECK_TEXT(found.ops, "f 1× 2/2 gpu 0");
        CHECK_CONTAINS(found.warnings, "dropped 3 events");
        CHECK_CONTAINS(found.warnings, "1 event with a count");
    }

    void refusesDamage() {
        const std::string whole = hostWith(timed(1, 1, 2));
        for (std::size_t size = 0; size < whole.size(); ++size)
            CHECK_CONTAINS(errorOf([&] { read(whole.substr(0, size)); }), "byte 0: the file is truncated or damaged");
        CHECK_CONTAINS(errorOf([] { read(hostWith(timed(2, 1, 2))); }), "no event with the id 2");
        CHECK_CONTAINS(errorOf([] { read(hostWith(nested(4, "\x08"))); }), "malformed");
    }

    void takesNoJsonForAPlane() { QVERIFY(read("\n[]", "trace").trace->format == traces::chromeFormat); }
};

const Registered<XPlaneTest> registered;

} // namespace ts::test::xplane_test

#include "XPlaneTest.moc"

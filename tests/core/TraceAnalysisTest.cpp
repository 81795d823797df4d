#include "core/base/Text.h"
#include "core/traces/Breakdown.h"
#include "core/traces/Counterpart.h"
#include "core/traces/Lanes.h"
#include "core/traces/Stacks.h"
#include "tests/support/Checks.h"
#include "tests/support/RawTraces.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/TraceText.h"

#include <rapidcheck.h>

namespace ts::test::trace_analysis_test {

using namespace ts::traces;

namespace {

StudyPtr studyOf(const std::string& text, std::optional<std::int64_t> step = {}) {
    const Scratch folder;
    const ProfilePtr profile = readProfile(folder.write("t.json", text));
    return study(profile, step ? scopeOfStep(*profile->trace, *step, "") : Scope(), {},
                 {allTables.begin(), allTables.end()});
}

/// Some columns of a table: spaces between cells, and semicolons between rows.
std::string cells(const Table& table, std::string_view keys) {
    std::vector<std::string> rows;
    for (const std::size_t row : table.rows) {
        std::vector<std::string> texts;
        for (const std::string_view key : split(keys, " "))
            texts.push_back(exactText(std::ranges::find(table.columns, key, &Column::key)->cell(row)));
        rows.push_back(join(texts, " "));
    }
    return join(rows, "; ");
}

/// Each frame in order, with its depth and its total in each study.
std::string framesText(const Stacks& stacks) {
    std::vector<std::string> rows;
    for (const StackFrame& frame : stacks.frames) {
        rows.push_back(std::string(frame.depth, '>') + stacks.names[frame.name]);
        for (std::size_t side = 0; side < stacks.studies.size(); ++side)
            rows.back() += " " + std::to_string(std::lround(frame.total[side] / 1000));
    }
    return join(rows, "; ");
}

} // namespace

class TraceAnalysisTest : public QObject {
    Q_OBJECT

private slots:
    void stacksKernelsBelowTheirModulesAndOperators() {
        CHECK_TEXT(framesText(stacksOf({studyOf(traceText(modelEvents(40)), 2)}, Clock::Gpu)),
                   "all 130; >ProfilerStep* 130; >>Net 130; >>>Linear 120; >>>>aten::mm 120; >>>>>gemm 120; "
                   ">>>aten::relu 10; >>>>relu 10");
    }

    void stacksWhatOnlyOneTraceHas() {
        const Stacks stacks =
            stacksOf({studyOf(traceText({traceSlice("", "a", 0, 100), traceSlice("", "old", 10, 20)})),
                      studyOf(traceText({traceSlice("python_function", "nn.Module: Net_0", 0, 90),
                                         traceSlice("", "a", 0, 80), traceSlice("", "new", 10, 60)}))},
                     Clock::Cpu);
        CHECK_TEXT(framesText(stacks), "all 100 80; >a 100 80; >>new 0 60; >>old 20 0");
        const StackFrame& gone = stacks.frames[stacks.frameAt({"a", "old"})];
        QVERIFY(gone.offset == 30e3 && gone.width == 10e3);
        QCOMPARE(stacks.frameAt({"old"}), none);
    }

    void findsACounterpartByItsCallerAndItsTurn() {
        const std::vector events{traceSlice("", "linear", 100, 50), traceSlice("", "mm", 110, 10),
                                 traceSlice("", "mm", 130, 10)};
        const TracePtr first = studyOf(traceText(events))->profile->trace;
        const TracePtr second =
            studyOf(traceText({events[2], traceSlice("", "mm", 5, 10), events[1], events[0]}))->profile->trace;
        QCOMPARE(counterpartOf(*first, 1, *second), 2U);
        QCOMPARE(counterpartOf(*first, 2, *second), 0U);
        QCOMPARE(counterpartOf(*second, 1, *first), none);
    }

    void findsTheKernelThatReplacesAnother() {
        const std::string text = traceText(modelEvents(40));
        const std::string renamed = QString::fromStdString(text).replace("gemm", "tiles").toStdString();
        QCOMPARE(counterpartOf(*studyOf(text)->profile->trace, 22, *studyOf(renamed)->profile->trace), 22U);
    }

    void findsACounterpartInTheSameStep() {
        std::vector<std::string> events = modelEvents(40);
        const TracePtr both = studyOf(traceText(events))->profile->trace;
        events.erase(events.begin(), events.begin() + 13);
        QCOMPARE(counterpartOf(*both, 22, *studyOf(traceText(events))->profile->trace), 9U);
    }

    void takesTheUnionOfOverlappingChildren() {
        const StudyPtr result =
            studyOf(traceText({traceSlice("", "c", 60, 20), traceSlice("", "a", 0, 100), traceSlice("", "b", 40, 30),
                               traceSlice("", "b", 45, 10), traceSlice("", "late", 90, 25)}));
        CHECK_TEXT(cells(tableOf(result, TableKind::Ops), "name invocations cpu_time_us self_cpu_time_us"),
                   "a 1 100 60; b 1 30 30; late 1 25 25; c 1 20 20");
    }

    void linksByCorrelationThenFlowThenExternalId() {
        const StudyPtr result = studyOf(traceText(
            {traceSlice("cpu_op", "first", 0, 10), traceSlice("cuda_runtime", "launch", 1, 2, R"("correlation": 5)"),
             traceSlice("cpu_op", "second", 20, 10), traceSlice("cpu_op", "third", 40, 10, R"("External id": 7)"),
             R"({"ph": "s", "cat": "ac2g", "id": 1, "pid": 9, "tid": 1, "ts": 25})",
             R"({"ph": "f", "cat": "ac2g", "id": 1, "pid": 0, "tid": 1, "ts": 200})",
             traceSlice("kernel", "a", 100, 4, R"("correlation": 5, "External id": 7)"),
             traceSlice("kernel", "b", 200, 3, R"("External id": 7)"),
             traceSlice("kernel", "c", 300, 2, R"("External id": 7)"),
             traceSlice("kernel", "d", 400, 1, R"("correlation": 0)")}));
        CHECK_TEXT(cells(tableOf(result, TableKind::Kernels), "name op pct_cuda_time"),
                   "a first 40; b second 30; c third 20; d  10");
        QCOMPARE(result->overview.unlinked, 1);
    }

    void breaksDownTheGpusTime() {
        const StudyPtr result =
            studyOf(traceText({traceSlice("kernel", "gemm", 0, 40), traceSlice("kernel", "gemm", 30, 20),
                               traceSlice("kernel", "ncclAllReduce", 40, 40, "", 2),
                               traceSlice("gpu_memcpy", "copy", 90, 10), traceSlice("cuda_sync", "wait", 0, 999)}));
        CHECK_TEXT(cells(gpuTable(result->overview.gpus),
                         "span_us busy_us idle_us compute_us non_compute_us communication_us memory_us overlap_pct"),
                   "100 90 10 50 40 40 10 25");
    }

    void countsXlasWorkOnce() {
        const StudyPtr result = studyOf(xlaTrace);
        QVERIFY(result->kernels.at(0).invocations == 1 && result->overview.unlinked == 0);
    }

    void buildsTheLayerTables() {
        const StudyPtr whole = studyOf(traceText(modelEvents(5)));
        CHECK_TEXT(cells(tableOf(whole, TableKind::Summary), "parent name invocations cuda_time_us pct_cuda_time"),
                   " Net 2 50 100; Net Linear 4 30 60; Net/Linear gemm 4 30 60; Net relu 2 20 40");
        CHECK_TEXT(cells(stepTable(whole), "step start_us cuda_time_us"), "1 0 25; 2 1000 25");
        const StudyPtr step = studyOf(traceText(modelEvents(5)), 2);
        CHECK_TEXT(cells(tableOf(step, TableKind::Modules), "depth name trace"),
                   // The step starts with the first two modules, and so no earlier than they.
                   "0 Net_0 ; 1 Linear_0 ; 2 gemm mm(float16[8, 64]) <- ProfilerStep#2(); 1 Linear_1 ; 2 gemm "
                   "mm(float16[8, 64]); 1 relu relu(float16[8, 64]) <- ProfilerStep#2()");
        CHECK_TEXT(cells(tableOf(step, TableKind::Ops, {.top = 3}), "name cuda_time_us"),
                   "aten::mm 15; aten::relu 10; ProfilerStep* 25");
    }

    void followsMemoryAndCountersInTimeOrder() {
        const StudyPtr result = studyOf(samplesTrace);
        CHECK_TEXT(cells(memoryTable(result), "device peak_bytes peak_at_us last_bytes peak_reserved_bytes"),
                   "cuda:2 8 2 3 ");
        CHECK_TEXT(cells(counterTable(result), "series min max last"), "ready 1 6 1");
    }

    void passesOnVllmsTables() {
        const StudyPtr result = studyOf(layerwiseText());
        CHECK_TEXT(cells(tableOf(result, TableKind::Summary), "name kind cpu_time_us cuda_time_us"),
                   "Net module  1.23456; gemm kernel  1.23456");
        CHECK_TEXT(cells(tableOf(result, TableKind::Modules), "trace"), "; mm; ; mm");
        CHECK_CONTAINS(errorOf([&] { result->profile->phase("x"); }), "prefill, decode_1");
    }

    void ordersChangesBySize() {
        std::vector<std::string> slower = modelEvents(8);
        slower.push_back(traceSlice("kernel", "cast", 0, 1));
        const Breakdown report{{studyOf(traceText(modelEvents(5))), studyOf(traceText(slower))}};
        CHECK_TEXT(cells(report.table(TableKind::Kernels), "name status baseline.cuda_time_us delta.cuda_time_us"),
                   "gemm both 30 18; cast added  1; relu both 20 0");
        CHECK_TEXT(cells(report.table(TableKind::Modules), "name target.invocations delta.cuda_time_us"),
                   "Net_0 2 18; Linear_1 2 12; Linear_0 2 6");
    }

    void drawsEachSliceOnceAtAnyZoom() {
        QVERIFY(rc::check([] {
            std::vector<std::string> events(*rc::gen::inRange(1, 200));
            for (std::string& event : events)
                event = traceSlice("cpu_op", "a", *rc::gen::inRange(0, 1000), *rc::gen::element(0, 1, 3, 20, 300));
            const TracePtr trace = studyOf(traceText(events))->profile->trace;
            const Nanos least = *rc::gen::inRange<Nanos>(1, 200'000);
            std::size_t drawn = 0;
            for (const Lane& lane : lanesOf(*trace, trace->tracks.back())) {
                Nanos reached = 0;
                for (const Block& block : blocksOf(*trace, lane, 0, 2'000'000, least)) {
                    RC_ASSERT(block.start >= std::exchange(reached, block.stop));
                    RC_ASSERT((block.end == block.first + 1 || block.stop - block.start < 2 * least));
                    drawn += block.end - block.first;
                }
            }
            RC_ASSERT(drawn == events.size());
        }));
    }
};

const Registered<TraceAnalysisTest> registered;

} // namespace ts::test::trace_analysis_test

#include "TraceAnalysisTest.moc"

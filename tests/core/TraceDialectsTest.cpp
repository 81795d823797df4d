// Traces in the layouts of other profilers, with invented times.
#include "core/base/Text.h"
#include "core/traces/Categories.h"
#include "core/traces/Profile.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/TraceFindings.h"
#include "tests/support/TraceText.h"

#include <fmt/format.h>

#include <algorithm>

namespace ts::test::trace_dialects_test {

using namespace ts::traces;
using Lines = std::vector<std::string>;

namespace {

// The JSON has single quotes here, as moc cannot read raw strings that are full of double ones.
std::string eventOf(std::string_view phase, std::string_view category, std::string_view name, int pid, int tid,
                    double time, const std::string& more = {}) {
    return fmt::format("{{'ph': '{}', 'cat': '{}', 'name': '{}', 'pid': {}, 'tid': {}, 'ts': {}{}}}", phase, category,
                       name, pid, tid, time, more.empty() ? "" : ", " + more);
}

std::string whole(std::string_view category, std::string_view name, int pid, int tid, double time, double duration,
                  const std::string& arguments = {}) {
    return eventOf("X", category, name, pid, tid, time, fmt::format("'dur': {}, 'args': {{{}}}", duration, arguments));
}

std::string process(int pid, const std::string& name) {
    return eventOf("M", "", "process_name", pid, 0, 0, "'args': {'name': '" + name + "'}");
}

struct Findings : TraceFindings {
    explicit Findings(const Lines& events) : TraceFindings(read(traceText(events))) {}

    static TraceFile read(std::string text) {
        std::ranges::replace(text, '\'', '"');
        return readTraceFile(bytesInMemory(text, "t.json"), {}, 256);
    }
};

} // namespace

class TraceDialectsTest : public QObject {
    Q_OBJECT

private slots:
    void tellsCollectivesByTheirWords() {
        for (const char* name :
             {"void (anonymous namespace)::one_shot_all_reduce_kernel<float, 16>(float**)", "twoShotAllReduceKernel",
              "flashinfer::trtllm_allreduce_fusion::kernel_oneshot<half>(Params)", "all-gather-start.3", "AlltoAllv",
              "_ZN7deep_ep9intranode7combineIfEEvPi", "reduce_scatter_ring", "rccl_main_kernel(ncclDevComm*)",
              "mscclKernel_Sum_half", "moeA2ADispatchKernel", "collective-permute.1", "hcom_broadcast__12_0_1"})
            QVERIFY2(isCollective(name), name);
        for (const char* name : {"small_reduce_kernel", "scatter_reduce", "reduce_all_kernel", "block_all_reduce_sum",
                                 "void softmax<flash::Allreduce<4> >(float*)", "rms_norm(AllReduceParams)",
                                 "triton_poi_fused_all_gather_into_tensor_mul_3", "cutlass::gemm::collective::Mma",
                                 "broadcast_add", "moe_dispatch", ""})
            QVERIFY2(!isCollective(name), name);
    }

    void keepsAsyncSlicesApartFromTheirThread() {
        const Findings found(
            {eventOf("b", "net", "send", 9, 1, 0, "'id': 1"), eventOf("b", "net", "send", 9, 1, 10, "'id': 2"),
             eventOf("b", "net", "wait", 9, 1, 20, "'id': 1"), whole("cpu_op", "mm", 9, 1, 25, 5),
             eventOf("e", "net", "send", 9, 2, 40, "'id': 2"), eventOf("n", "net", "mark", 9, 1, 45, "'id': 1"),
             eventOf("e", "net", "", 9, 1, 50, "'id': 1"), eventOf("e", "net", "send", 9, 1, 100, "'id': 1")});
        CHECK_TEXT(found.ops + found.warnings, "send 2× 100/130 gpu 0; wait 1× 30/30 gpu 0; mm 1× 5/5 gpu 0");
    }

    void pairsAsyncEventsWithinTheirProcessFirst() {
        const std::string id = "'id2': {'local': '0x1'}";
        const Findings found(
            {eventOf("b", "io", "a", 1, 1, 0, id), eventOf("b", "io", "b", 2, 1, 1, id),
             eventOf("e", "io", "", 1, 1, 10, id), eventOf("e", "io", "", 2, 1, 31, id),
             eventOf("S", "io", "old", 1, 1, 2, "'id': 7"), eventOf("F", "io", "old", 3, 1, 5, "'id': 7"),
             eventOf("b", "io", "open", 1, 1, 11, "'id': 8"), eventOf("e", "disk", "open", 1, 1, 12, "'id': 8")});
        CHECK_TEXT(found.ops, "b 1× 30/30 gpu 0; open 1× 20/20 gpu 0; a 1× 10/10 gpu 0; old 1× 3/3 gpu 0");
        CHECK_TEXT(found.warnings,
                   "1 unmatched async b event, taken to last until the trace ends; dropped 1 unmatched async e event");
    }

    void leavesOutUntimedEventsOnlyFarBeforeTheRest() {
        const auto startingAt = [](double time) {
            return Findings({whole("kernel", "gemm", 0, 7, 0, 0), whole("kernel", "gemm", 0, 7, time, 60),
                             whole("cpu_op", "mm", 9, 1, 0, 0), whole("Trace", "all", 5, 1, 0, time + 60)});
        };
        const Findings far = startingAt(5e9);
        CHECK_TEXT(far.gpus + "; " + far.kernels + far.ops, "0: busy 60 of 60, overlap 0; gemm 1× 60 compute");
        QVERIFY(far.overview.duration == 60'000 && far.trace->origin == 5'000'000'000'000);
        CHECK_CONTAINS(far.warnings, "left out 2 untimed events");
        CHECK_TEXT(startingAt(2000).gpus + startingAt(2000).warnings, "0: busy 60 of 2060, overlap 0");
    }

    void saysWhatNoTableCounts() {
        const Findings found({whole("cpu_op", "mm", 9, 1, 0, 5), whole("kernel", "gemm", 0, 7, 5, 5), "{'ph': 'P'}",
                              eventOf("P", "v8", "sample", 9, 1, 1), whole("cuda_profiler_range", "gemm", 0, 0, 5, 5),
                              whole("power", "throttled", 0, 8, 0, 99), whole("mine", "load", 9, 2, 0, 3), "{'ts': 1}",
                              eventOf("C", "", "state", 9, 1, 1, "'args': {'a': 'idle'}"),
                              eventOf("t", "ac2g", "", 9, 1, 1), "{}"});
        CHECK_TEXT(found.warnings,
                   "no table counts 6 events: 2 of the phase P, 1 of the category cuda_profiler_range, 1 of the "
                   "category power, 1 of the phase C with no number, 1 with no phase");
        CHECK_TEXT(found.ops, "mm 1× 5/5 gpu 0; load 1× 3/3 gpu 0");
        CHECK_CONTAINS(Findings({process(1, "/device:NEW:0"), whole("", "op", 1, 1, 0, 5)}).warnings,
                       "no table counts 1 event on /device:NEW:0");
    }

    void saysThatMoreTextFollows() {
        const std::string slice = traceSlice("cpu_op", "a", 0, 1);
        for (const std::string& text : {traceText({slice}), "[" + slice + "]"}) {
            QVERIFY(readTraceFile(bytesInMemory(text + "\r\n"), {}).warnings.empty());
            CHECK_CONTAINS(readTraceFile(bytesInMemory(join({text, text}, "\n")), {}).warnings.at(0).text(),
                           fmt::format("byte {}: more text follows", text.size() + 1));
        }
    }

    void missesARankThatBreaksOffBeforeItsEvents() {
        const Scratch folder;
        folder.write("rank0.json", traceText(modelEvents(5)));
        folder.write("rank1.json", traceText({}).substr(0, 9));
        folder.write("rank_table.json", "{}");
        folder.write("notes.txt", "rank 1 was killed");
        const ProfilePtr profile = readProfile(folder.path());
        QCOMPARE(profile->warnings.size(), 1);
        CHECK_CONTAINS(profile->warnings[0].text(), "rank1.json");
    }

    void readsAllocationsWrittenAsSlices() {
        const Findings found({whole("cpu_op", "empty", 9, 1, 0, 10),
                              whole("cpu_instant_event", "[memory]", 9, 1, 1, 900, "'Bytes': 64"),
                              whole("cpu_instant_event", "[memory]", 9, 1, 2, -5, "'Bytes': -16"),
                              whole("cpu_instant_event", "[OutOfMemory]", 9, 1, 3, 900)});
        CHECK_TEXT(found.ops + found.warnings, "empty 1× 10/10 gpu 0");
        QCOMPARE(found.trace->memory.at(0).allocated.values, (std::vector<double>{64, 48}));
    }

    void readsKinetoOnOtherDevices() {
        const Findings found(
            {whole("cpu_op", "mm", 9, 1, 0, 10), whole("mtia_runtime", "run", 9, 1, 1, 2, "'correlation': 4"),
             whole("mtia_ccp_events", "pe_exe", 0, 1, 10, 30, "'correlation': 4"),
             whole("mtia_ccp_events", "dma_request", 0, 2, 40, 6), whole("mtia_ccp_events", "event_wait", 0, 3, 0, 90),
             whole("collective_comm", "allgather", 0, 4, 35, 20), whole("mlu_memcpy", "HtoD", 1, 1, 0, 4),
             whole("GCU_USER_ANNOTATION", "forward", 1, 1, 0, 50), whole("xpu_sync", "Queue Sync", 1, 1, 4, 50),
             whole("grad_sync", "bucket", 9, 2, 0, 1)});
        CHECK_TEXT(found.kernels,
                   "pe_exe 1× 30 compute; allgather 1× 20 communication; dma_request 1× 6 memory; HtoD 1× 4 memory");
        CHECK_TEXT(found.gpus, "0: busy 45 of 45, overlap 5; 1: busy 4 of 4, overlap 0");
        CHECK_TEXT(found.ops + found.warnings, "mm 1× 8/10 gpu 30; run 1× 2/2 gpu 0; bucket 1× 1/1 gpu 0");
    }

    void readsAscend() {
        const Findings found({process(1, "Python"),
                              process(2, "CANN"),
                              process(3, "Ascend Hardware"),
                              process(4, "HCCL"),
                              process(5, "Overlap Analysis"),
                              whole("cpu_op", "aten::mm", 1, 1, 0, 10),
                              whole("", "Node@launch", 2, 1, 12, 2),
                              eventOf("s", "HostToDevice", "", 2, 1, 12, "'id': 1"),
                              eventOf("f", "HostToDevice", "", 3, 2, 20, "'id': 1"),
                              eventOf("s", "async_npu", "", 1, 1, 0, "'id': 1"),
                              eventOf("f", "async_npu", "", 3, 2, 20, "'id': 1"),
                              whole("", "MatMulV2", 3, 2, 20, 40),
                              whole("", "EVENT_WAIT", 3, 3, 0, 200),
                              whole("", "MEMCPY_ASYNC", 3, 2, 90, 5),
                              whole("", "hcom_allReduce__1_0_1", 4, 0, 50, 30),
                              whole("", "Notify_Wait", 4, 1, 50, 9),
                              whole("", "hcom_send__1_1_1", 4, 0, 80, 2),
                              whole("", "hcom_send__1_1_1", 3, 4, 80, 2),
                              whole("", "Computing", 5, 1, 20, 40),
                              eventOf("C", "", "HBM", 6, 0, 1, "'args': {'Read': '1.5'}")});
        CHECK_TEXT(found.kernels, "MatMulV2 1× 40 compute; hcom_allReduce__1_0_1 1× 30 communication; "
                                  "MEMCPY_ASYNC 1× 5 memory; hcom_send__1_1_1 1× 2 communication");
        CHECK_TEXT(found.gpus, "3: busy 67 of 75, overlap 10");
        CHECK_TEXT(found.ops + found.warnings, "aten::mm 1× 10/10 gpu 40; Node@launch 1× 2/2 gpu 0");
        QCOMPARE(found.trace->counters.at(0).samples.values.at(0), 1.5);
    }

    void readsTensorFlowsTimeline() {
        Lines events{process(1, "/job:localhost/replica:0/task:0/device:GPU:0 Compute"),
                     whole("Op", "MatMul", 1, 0, 0, 8),
                     process(3, "/device:GPU:0/stream:all Compute"),
                     whole("Op", "MatMul", 3, 0, 10, 20),
                     process(5, "/device:GPU:0/memcpy Compute"),
                     whole("Op", "MEMCPYDtoH", 5, 0, 35, 5),
                     eventOf("N", "Tensor", "x", 2, 0, 8, "'id': 1"),
                     eventOf("O", "Tensor", "x", 2, 0, 8, "'id': 1")};
        const Findings merged(events);
        CHECK_TEXT(merged.gpus, "3: busy 25 of 30, overlap 0");
        CHECK_TEXT(merged.warnings, "no table counts 2 events: 1 of the phase N, 1 of the phase O");
        events.insert(events.end(),
                      {process(7, "/device:GPU:0/stream:13 Compute"), whole("Op", "MatMul", 7, 0, 10, 20),
                       process(9, "/device:GPU:0/stream:14 Compute"), whole("Op", "MEMCPYDtoH", 9, 0, 35, 5)});
        const Findings byStream(events);
        CHECK_TEXT(byStream.gpus, "7: busy 25 of 30, overlap 0");
        for (const Findings& found : {merged, byStream})
            CHECK_TEXT(found.kernels + "; " + found.ops,
                       "MatMul 1× 20 compute; MEMCPYDtoH 1× 5 memory; MatMul 1× 8/8 gpu 0");
    }

    void readsPaddle() {
        const Findings found({whole("ProfileStep", "ProfileStep#3[0.100 ms]", 9, 2, 0, 100),
                              whole("Operator", "matmul[0.010 ms]", 9, 1, 0, 10),
                              whole("Operator", "matmul[12.000 us]", 9, 1, 20, 12),
                              whole("CudaRuntime", "launch[0.002 ms]", 9, 1, 1, 2, "'correlation id': 5"),
                              whole("Kernel", "gemm[0.030 ms]", 0, 7, 15, 30, "'correlation id': 5"), "{}"});
        CHECK_TEXT(found.ops + found.warnings,
                   "matmul 2× 20/22 gpu 30; ProfilerStep* 1× 100/100 gpu 0; launch 1× 2/2 gpu 0");
        CHECK_TEXT(found.kernels, "gemm 1× 30 compute");
        QVERIFY(found.overview.steps.at(0).step.number == 3 && found.overview.steps[0].gpu == 30'000);
    }

    void readsTheProfilesOfHosts() {
        const Findings onnx(
            {whole("Session", "model_run", 9, 1, 11, 50), whole("Node", "conv_kernel_time", 9, 1, 20, 30)});
        CHECK_TEXT(onnx.ops + onnx.warnings, "conv_kernel_time 1× 30/30 gpu 0; model_run 1× 20/50 gpu 0");
        const Findings viztracer(
            {whole("FEE", "sort (a.py:3)", 9, 1, 1, 4), whole("FEE", "main (a.py:9)", 9, 1, 0, 10)});
        CHECK_TEXT(viztracer.ops + viztracer.warnings, "main (a.py:9) 1× 6/10 gpu 0; sort (a.py:3) 1× 4/4 gpu 0");
        const Findings horovod({process(1, "grad.0"), "{'ph': 'B', 'name': 'ALLREDUCE', 'ts': 5, 'pid': 1}",
                                "{'ph': 'B', 'name': 'NCCL_ALLREDUCE', 'ts': 7, 'pid': 1}",
                                "{'ph': 'E', 'ts': 17, 'pid': 1}", "{'ph': 'E', 'ts': 18, 'pid': 1}",
                                "{'ph': 'i', 'name': 'CYCLE_START', 'ts': 0, 's': 'g'}"});
        CHECK_TEXT(horovod.ops + horovod.warnings, "NCCL_ALLREDUCE 1× 10/10 gpu 0; ALLREDUCE 1× 3/13 gpu 0");
    }
};

const Registered<TraceDialectsTest> registered;

} // namespace ts::test::trace_dialects_test

#include "TraceDialectsTest.moc"

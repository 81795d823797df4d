#pragma once

#include <QString>

#include <string>
#include <vector>

namespace ts::test {

/// An X event on the host's thread 1 of process 9, or for a kernel or copy on a stream of GPU 0.
inline std::string traceSlice(const std::string& category, const std::string& name, double start, double duration,
                              const std::string& arguments = {}, int thread = 1) {
    const bool isOnGpu = category == "kernel" || category == "gpu_memcpy";
    return QString::asprintf(
               R"({"ph": "X", "cat": "%s", "name": "%s", "pid": %d, "tid": %d, "ts": %.3f, "dur": %.3f, "args": {%s}})",
               category.c_str(), name.c_str(), isOnGpu ? 0 : 9, thread, start, duration, arguments.c_str())
        .toStdString();
}

inline std::string traceText(const std::vector<std::string>& events, const std::string& membersAfter = {}) {
    std::string text = R"({"traceEvents": [)";
    for (const std::string& event : events)
        text.append(&event == events.data() ? "\n" : ",\n").append(event);
    return text + "]" + membersAfter + "}";
}

/// Steps 1 and 2, 1000 µs each. In each, Net_0 calls Linear_0 and Linear_1, whose gemm takes `gemm` and twice that, and
/// then an op of its own, whose kernel takes 10. Each kernel starts 300 after its launch.
inline std::vector<std::string> modelEvents(double gemm) {
    std::vector<std::string> events;
    const auto op = [&](const char* name, const char* kernel, double start, double duration) {
        const std::string link = R"("correlation": )" + std::to_string(events.size());
        events.push_back(
            traceSlice("cpu_op", name, start + 10, 60, R"("Input type": ["c10::Half"], "Input Dims": [[8,64]])"));
        events.push_back(traceSlice("cuda_runtime", "cudaLaunchKernel", start + 30, 20, link));
        events.push_back(traceSlice("kernel", kernel, start + 330, duration, link));
    };
    for (const int step : {1, 2}) {
        const double start = (step - 1) * 1000;
        events.push_back(traceSlice("user_annotation", "ProfilerStep#" + std::to_string(step), start, 1000));
        events.push_back(traceSlice("python_function", "nn.Module: Net_0", start, 400));
        for (const int layer : {0, 1}) {
            events.push_back(
                traceSlice("python_function", "nn.Module: Linear_" + std::to_string(layer), start + layer * 100, 90));
            op("aten::mm", "gemm", start + layer * 100, gemm * (layer + 1));
        }
        op("aten::relu", "relu", start + 300, 10);
    }
    return events;
}

inline std::string layerwiseText() {
    const std::string root = R"({"entry": {"name": "Net", "cpu_time_us": 9, "cuda_time_us": 1.23456, "invocations": 2},
        "children": [{"entry": {"name": "gemm", "cuda_time_us": 1.23456, "trace": "mm"}, "children": []}]})";
    const std::string phase =
        R"({"summary_stats": [)" + root + "," + root + R"(], "model_stats": [)" + root + "," + root + "]}";
    return R"({"context": {"batch": 4}, "prefill": )" + phase +
           R"(, "decode_1": {"summary_stats": [], "model_stats": []}})";
}

} // namespace ts::test

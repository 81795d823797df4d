#include "core/example/Profiling.h"

#include "core/base/SplitMix.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace ts {
namespace {

class Simulation {
public:
    explicit Simulation(bool half) : m_half(half) {}

    std::string run() && {
        for (int step = 1; step <= 3; ++step) {
            m_instances.clear();
            host("user_annotation", fmt::format("ProfilerStep#{}", step), "", [&] {
                module("Transformer", [&] {
                    module("Embedding", [&] { op("aten::embedding", "indexSelectLargeIndex", 128, 14); });
                    for (int block = 0; block < 4; ++block)
                        module("Block", [&] { runBlock(); });
                    norm();
                    linear(256);
                });
                host("cuda_runtime", "cudaStreamSynchronize", "", [&] { m_now = std::max(m_now, m_gpuFree); });
                allocate(-m_allocated);
            });
        }
        return "{\"traceEvents\": [\n" + m_text +
               R"({"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "python"}}]})"
               "\n";
    }

private:
    void runBlock() {
        norm();
        module("Attention", [&] {
            linear(384);
            op("aten::scaled_dot_product_attention", m_half ? "flash_fwd_kernel" : "fmha_cutlassF_f32", 128,
               m_half ? 45 : 90);
            linear(128);
        });
        norm();
        module("MLP", [&] {
            linear(512);
            op("aten::gelu", "gelu_kernel", 512, m_half ? 16 : 24);
            linear(128);
        });
    }
    void norm() {
        module("LayerNorm", [&] { op("aten::layer_norm", "vectorized_layer_norm_kernel", 128, 18); });
    }
    void linear(int width) {
        module("Linear", [&] {
            if (m_half)
                op("aten::_to_copy", "cast_float_to_half_kernel", width, 20 + width / 10.0);
            host("cpu_op", "aten::linear", shapes(width), [&] {
                op("aten::addmm", m_half ? "hgemm_128x64_tn" : "sgemm_128x64_tn", width, width / (m_half ? 9.0 : 4.0));
            });
        });
    }

    std::string shapes(int width) const {
        return fmt::format(R"("Input type": ["{}"], "Input Dims": [[64, {}]])", m_half ? "c10::Half" : "float", width);
    }
    double jittered(double time) {
        return time * (0.9 + static_cast<double>(splitMix(m_half ? 2 : 1, ++m_draws) % 200) / 1000);
    }
    void slice(const char* category, const std::string& name, bool onGpu, double start, double end,
               const std::string& arguments) {
        m_text += fmt::format(
            R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, "tid": {}, "ts": {:.3f}, "dur": {:.3f}, "args": {{{}}}}},)"
            "\n",
            category, name, onGpu ? 0 : 1, onGpu ? 7 : 1, start, end - start, arguments);
    }
    template <class Inside>
    void host(const char* category, const std::string& name, const std::string& arguments, Inside inside) {
        const double start = m_now;
        m_now += jittered(2);
        inside();
        m_now += jittered(2);
        slice(category, name, false, start, m_now, arguments);
        m_now += 0.5;
    }
    template <class Inside> void module(const std::string& type, Inside inside) {
        host("python_function", fmt::format("nn.Module: {}_{}", type, m_instances[type]++), "", inside);
    }
    void op(const char* name, const char* kernel, int width, double time) {
        const std::string link = fmt::format(R"("correlation": {})", ++m_launches);
        host("cpu_op", name, shapes(width), [&] {
            allocate(64 * width * (m_half ? 2 : 4));
            m_now += jittered(12);
            host("cuda_runtime", "cudaLaunchKernel", link, [&] { m_now += jittered(5); });
        });
        const double start = std::max(m_now, m_gpuFree + 1);
        m_gpuFree = start + jittered(time);
        slice("kernel", kernel, true, start, m_gpuFree,
              link + fmt::format(R"(, "grid": [{}, 1, 1], "block": [128, 1, 1])", width / 2));
    }
    void allocate(int bytes) {
        m_text += fmt::format(R"({{"ph": "i", "name": "[memory]", "pid": 1, "tid": 1, "ts": {:.3f}, )"
                              R"("args": {{"Device Type": 1, "Device Id": 0, "Total Allocated": {}}}}},)"
                              "\n",
                              m_now, m_allocated += bytes);
    }

    bool m_half;
    std::string m_text;
    double m_now = 0;
    double m_gpuFree = 0;
    std::uint64_t m_draws = 0;
    int m_launches = 0;
    int m_allocated = 0;
    std::map<std::string, int> m_instances;
};

} // namespace

std::string exampleTrace(bool half) {
    return Simulation(half).run();
}

} // namespace ts

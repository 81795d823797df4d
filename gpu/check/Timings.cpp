#include "gpu/check/Timings.h"

#include "core/compute/RotatedRows.h"
#include "core/tensor/StoredTensor.h"
#include "gpu/Lent.h"
#include "gpu/host/Pipeline.h"
#include "gpu/kernels/Hadamard.h"
#include "tests/support/Tensors.h"

#include <chrono>
#include <cstdio>
#include <map>
#include <sstream>

namespace ts::gpu {
namespace {

constexpr Index timedWidth = 4096;

/// A long run of Gaussian values with Gaussian noise, repeated.
std::string noisyValues(Index count, DType type, double noise) {
    const Index period = std::min<Index>(count, 1 << 20);
    std::vector<double> values = test::gaussian(period, 1);
    std::ranges::transform(values, test::gaussian(period, 2), values.begin(),
                           [noise](double value, double error) { return value + noise * error; });
    const std::string run = test::bytesOf(*test::tensorOf({period}, values, type));
    std::string bytes;
    while (bytes.size() < count * sizeOf(type))
        bytes += run;
    return bytes;
}

class Timer {
public:
    Timer(Index count, int runs, const std::string& peerTimes) : m_count(count), m_runs(runs) {
        std::istringstream lines(peerTimes);
        for (std::string key; lines >> key;)
            lines >> m_peer[key];
        for (std::size_t side = 0; side < m_pair.size(); ++side) {
            const DType type = side == 0 ? DType::F32 : DType::BF16;
            m_pair[side] = storedTensor(bytesInMemory(noisyValues(count, type, side == 0 ? 0 : 0.01)),
                                        {type, {count / timedWidth, timedWidth}});
            std::byte* const values = m_onDevice[side].reserve(count * sizeOf(type));
            m_pipeline.runOver(
                count, m_pipeline.chunkElements(false), 1, {}, [&](Slot& slot, Index first, Index length) {
                    m_pipeline.upload(slot, 0, *m_pair[side], first, length, values + first * sizeOf(type));
                });
            m_work[side].reserve(rotationBytes({}, count));
        }
        m_pipeline.wait();
    }

    std::string text() {
        line("", "ms", "of copy", "PyTorch");
        timeKernels();
        timeWindow();
        timeStudy();
        timeLentPair();
        return m_text;
    }

private:
    void line(const std::string& what, const std::string& own, const std::string& share, const std::string& peer) {
        std::array<char, 160> buffer{};
        std::snprintf(buffer.data(), buffer.size(), "%-52s %10s %8s %10s\n", what.c_str(), own.c_str(), share.c_str(),
                      peer.c_str());
        m_text += buffer.data();
    }

    /// `bytes` are what the work must read and write on the device; 0 if the bus or the host limits it.
    void time(const std::string& key, const std::string& what, Index bytes, const std::function<void()>& work) {
        const int runs = bytes > 0 ? m_runs : 1;
        double seconds = infinity;
        for (int attempt = 0; attempt < 3; ++attempt) {
            const auto start = std::chrono::steady_clock::now();
            for (int run = 0; run < runs; ++run)
                work();
            waitFor(m_pipeline.queue().stream);
            seconds = std::min(seconds,
                               std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs);
        }
        const double rate = static_cast<double>(bytes) / seconds;
        m_copyRate = m_copyRate > 0 ? m_copyRate : rate;
        const auto inMs = [](double time) {
            const std::string digits = std::to_string(time * 1e3);
            return digits.substr(0, digits.size() - 3);
        };
        line("  " + what, inMs(seconds), bytes > 0 ? std::to_string(std::lround(100 * rate / m_copyRate)) + "%" : "",
             m_peer.contains(key) ? inMs(m_peer[key]) : "");
    }

    void timeKernels() {
        const Queue& queue = m_pipeline.queue();
        m_text += "In device memory; a rotation aims at 91% of the copy's bandwidth\n";
        time("copy", "copy, f32", 8 * m_count, [&] {
            queueCopy(m_work[0].data(), m_onDevice[0].data(), m_count * sizeof(float), cudaMemcpyDeviceToDevice,
                      queue.stream);
        });
        for (const auto& [family, run] :
             {std::pair(1, 128), {1, 4096}, {1, 8192}, {1, 32768}, {12, 64}, {28, 512}, {40, 128}}) {
            const Index length = Index{family} * run;
            const RotationPlan plan{length, length, length, family};
            const DeviceRotation rotation{plan, nullptr, m_pipeline.table(Rotation(plan).mixer).data()};
            const DeviceValues rows{m_onDevice[0].data(), DType::F32, m_count / length * length};
            time("rotation-" + std::to_string(length),
                 "rotation, f32, " + std::to_string(family) + " x " + std::to_string(run), 8 * rows.count,
                 [&] { launchRotation(queue, rotation, rows, {m_work[0].data(), m_work[1].data()}); });
        }
    }

    void timeWindow() {
        m_text += "The window's pair, f32 and bf16; a diff aims at 80%\n";
        const auto keep = [this] {
            return std::array{m_backend->keep(m_pair[0], {}, {}), m_backend->keep(m_pair[1], {}, {})};
        };
        time("upload", "upload, read by one thread", 0, keep);
        const std::array leases = keep();
        time("diff", "diff with its survey, and the results' transfer", 6 * m_count,
             [&] { m_backend->diff(*m_pair[0], *m_pair[1], m_settings, {}); });
        const Box whole = Box::whole(m_pair[0]->shape());
        const Pooling pooling{0, 1, divideUp(whole.extent[0], 512), timedWidth / 512};
        time("heatmaps", "three heatmaps of 512 x 512", 6 * m_count, [&] {
            m_backend->scan({.baseline = m_pair[0], .target = m_pair[1], .box = whole, .pooling = pooling}, {});
        });
        time("histograms", "histograms", 6 * m_count, [&] {
            m_backend->scan({.baseline = m_pair[0],
                             .target = m_pair[1],
                             .box = whole,
                             .valueBins = Bins{{-5, 5}, 80},
                             .differenceBins = Bins{{-0.05, 0.05}, 80}},
                            {});
        });
        std::uint64_t seed = 0;
        time("", "heatmaps of a new rotation", 16 * m_count, [&] {
            const RotationPlan plan{.dim = timedWidth, .block = timedWidth, .padded = timedWidth, .seed = ++seed};
            m_backend->scan({.baseline = m_pair[0],
                             .target = std::make_shared<RotatedRows>(m_pair[0], plan, m_backend),
                             .box = whole,
                             .pooling = pooling},
                            {});
        });
    }

    void timeStudy() {
        m_text += "The rotation study, bf16 at int4\n";
        const auto study = [this](Index block) {
            m_backend->rotationSums(*m_pair[1], Rotation({timedWidth, block, block}),
                                    {Quantiser{{3, 3, 7}, {}, timedWidth}}, {});
        };
        time("study-upload", "one upload and four block sizes", 0, [&] {
            const Lease lease = m_backend->keep(m_pair[1], {}, {});
            for (const Index block : {64, 256, 1024, 4096})
                study(block);
        });
        const Lease lease = m_backend->keep(m_pair[1], {}, {});
        time("study", "one more", 2 * m_count, [&] { study(timedWidth); });
    }

    void timeLentPair() {
        m_text += "A diff, by where the pair lies\n";
        const auto lent = [this](std::size_t side) {
            return lentTensor(m_pair[side]->type(), m_pair[side]->shape(), m_onDevice[side].data(), 0, nullptr);
        };
        time("diff", "lent on the device, as by Python", 6 * m_count,
             [&] { m_backend->diff(*lent(0), *lent(1), m_settings, {}); });
        time("diff-upload", "in host memory, read by one thread", 0,
             [&] { m_backend->diff(*m_pair[0], *m_pair[1], m_settings, {}); });
    }

    Index m_count;
    int m_runs;
    std::map<std::string, double> m_peer;
    DiffSettings m_settings{.rtol = 1.6e-2,
                            .atol = 1e-5,
                            .ulpFormat = infoOf(DType::BF16).format,
                            .rowLength = timedWidth,
                            .suspectLimit = 0x1p-5,
                            .omission = {.maskBelow = -9000}};
    BackendPtr m_backend = cudaBackend({});
    Device m_device{{}};
    std::array<Buffer, 2> m_onDevice;
    std::array<Buffer, 2> m_work;
    Pipeline m_pipeline{m_device};
    std::array<TensorPtr, 2> m_pair;
    double m_copyRate = 0;
    std::string m_text;
};

} // namespace

std::string timingsText(Index count, int runs, const std::string& peerTimes) {
    return Timer(count, runs, peerTimes).text();
}

} // namespace ts::gpu

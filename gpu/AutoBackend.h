#pragma once

#include "gpu/Cuda.h"

#include <mutex>

namespace ts::gpu {

/// Sends large work to the GPU, which it wakes only then, and the rest to the CPU. After any CUDA error it redoes the
/// work on the CPU, and stays there.
class AutoBackend final : public Backend {
public:
    /// The CPU gets through this many elements in a few milliseconds, far less than CUDA takes to start.
    static constexpr Index usualThreshold = Index{1} << 26;

    /// `options.host` is the CPU.
    explicit AutoBackend(CudaOptions options, Index threshold = usualThreshold);

    std::string name() const override;
    std::string reason() const override;
    std::vector<Problem> warnings() const override;

    Stats stats(const Tensor& tensor, const Control& control) const override;
    DiffSums diff(const Tensor& baseline, const Tensor& target, const DiffSettings& settings,
                  const Control& control) const override;
    ScanResult scan(const ScanRequest& request, const Control& control) const override;
    Forecast forecast(const Tensor& tensor, const ForecastRequest& request, const Control& control) const override;
    RotationSums rotationSums(const Tensor& rows, const Rotation& rotation, const RotationQuery& query,
                              const Control& control) const override;
    void rotateRows(const Rotation& rotation, Values rows, std::byte* out) const override;

private:
    struct State {
        BackendPtr gpu;
        std::string reason;
        std::vector<Problem> warnings;
    };

    template <class Call> auto run(Index elements, Call call) const;
    void wake() const;
    void giveUp(const CudaError& error) const;
    State state() const;

    CudaOptions m_options;
    Index m_threshold;
    mutable std::once_flag m_woken;
    mutable std::mutex m_mutex;
    mutable State m_state{.reason = "too little work for a GPU"};
};

} // namespace ts::gpu

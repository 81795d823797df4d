#pragma once

#include "gpu/CostModel.h"

#include <atomic>
#include <mutex>

namespace ts::gpu {

/// Where a machine's Rates stay between runs.
struct RateStore {
    std::function<std::optional<Rates>()> load = [] { return std::nullopt; };
    std::function<void(const Rates&)> save = [](const Rates&) {};
};

/// Works on the GPU on tensors that lie there: those that are lent, and those that it was asked to keep and whose
/// upload pays. All else is a single pass over host memory, and stays on the CPU. The GPU is woken only to keep a
/// tensor. After any CUDA error it redoes the work on the CPU, and stays there.
class AutoBackend final : public Backend {
public:
    /// Until the rates have been measured, a smaller job does not wake the GPU to find out. The CPU gets through this
    /// many elements in far less time than CUDA takes to start.
    static constexpr Index worthMeasuring = Index{1} << 26;

    /// `options.host` is the CPU.
    explicit AutoBackend(CudaOptions options, RateStore store = {});

    /// Wakes the GPU, and measures it if the store has no rates for it. Nothing if it cannot be used; see reason().
    std::optional<Rates> rates() const;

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
    void rotateRows(const Rotation& rotation, const Tensor& rows, Index first, Index count,
                    std::byte* out) const override;
    Lease keep(const TensorPtr& tensor, const Demand& demand, const Control& control) const override;
    bool keeps(const Tensor& tensor) const override;
    Index rotatesAtOnce(const Tensor& rows) const override;

private:
    enum class Phase { Asleep, Waking, Settled };
    struct Awake {
        BackendPtr gpu;
        Rates rates;
    };
    struct State {
        std::shared_ptr<const Awake> awake;
        std::string reason;
        std::vector<Problem> warnings;
    };

    /// Of a lone tensor, `y` is `x`.
    template <class Call> auto run(const Tensor& x, const Tensor& y, PassKind kind, Index elements, Call call) const;
    bool isWorthWaking(const Tensor& tensor, const Demand& demand) const;
    const std::optional<Rates>& storedRates() const;
    void wake(bool mayWait) const;
    void giveUp(const CudaError& error) const;
    State state() const;
    std::shared_ptr<const Awake> awake() const;

    CudaOptions m_options;
    RateStore m_store;
    mutable std::once_flag m_loaded;
    mutable std::optional<Rates> m_stored;
    mutable std::atomic<Phase> m_phase = Phase::Asleep;
    mutable std::mutex m_mutex;
    mutable State m_state{.reason = "no GPU has been needed"};
};

} // namespace ts::gpu

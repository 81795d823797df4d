#include "gpu/AutoBackend.h"

namespace ts::gpu {

AutoBackend::AutoBackend(CudaOptions options, Index threshold) : m_options(std::move(options)), m_threshold(threshold) {
    if (!isCudaBuilt()) // so that the reason is known at once
        wake();
}

AutoBackend::State AutoBackend::state() const {
    const std::lock_guard lock(m_mutex);
    return m_state;
}

std::string AutoBackend::name() const {
    const BackendPtr gpu = state().gpu;
    return (gpu ? gpu : m_options.host)->name();
}

std::string AutoBackend::reason() const {
    return state().reason;
}

std::vector<Problem> AutoBackend::warnings() const {
    return state().warnings;
}

void AutoBackend::wake() const {
    std::call_once(m_woken, [this] {
        try {
            BackendPtr gpu = cudaBackend(m_options);
            const std::lock_guard lock(m_mutex);
            m_state = {std::move(gpu), "small work stays on the CPU"};
        } catch (const NoGpu& absence) {
            const std::lock_guard lock(m_mutex);
            m_state.reason = absence.problem().cause;
        } catch (const CudaError& error) {
            giveUp(error);
        }
    });
}

void AutoBackend::giveUp(const CudaError& error) const {
    const std::lock_guard lock(m_mutex);
    if (m_state.warnings.empty())
        m_state = {nullptr,
                   "the GPU failed: " + error.problem().cause,
                   {{.place = "CUDA", .cause = error.problem().cause, .remedy = "the CPU has taken over"}}};
}

template <class Call> auto AutoBackend::run(Index elements, Call call) const {
    if (elements >= m_threshold) {
        wake();
        try {
            if (const BackendPtr gpu = state().gpu)
                return call(*gpu);
        } catch (const CudaError& error) {
            giveUp(error);
        }
    }
    return call(*m_options.host);
}

Stats AutoBackend::stats(const Tensor& tensor, const Control& control) const {
    return run(tensor.count(), [&](const Backend& backend) { return backend.stats(tensor, control); });
}

DiffSums AutoBackend::diff(const Tensor& baseline, const Tensor& target, const DiffSettings& settings,
                           const Control& control) const {
    return run(target.count(),
               [&](const Backend& backend) { return backend.diff(baseline, target, settings, control); });
}

ScanResult AutoBackend::scan(const ScanRequest& request, const Control& control) const {
    return run(request.box.count(), [&](const Backend& backend) { return backend.scan(request, control); });
}

Forecast AutoBackend::forecast(const Tensor& tensor, const ForecastRequest& request, const Control& control) const {
    return run(tensor.count(), [&](const Backend& backend) { return backend.forecast(tensor, request, control); });
}

RotationSums AutoBackend::rotationSums(const Tensor& rows, const Rotation& rotation, const RotationQuery& query,
                                       const Control& control) const {
    return run(rows.count(),
               [&](const Backend& backend) { return backend.rotationSums(rows, rotation, query, control); });
}

void AutoBackend::rotateRows(const Rotation& rotation, Values rows, std::byte* out) const {
    run(static_cast<Index>(rows.count), [&](const Backend& backend) { backend.rotateRows(rotation, rows, out); });
}

} // namespace ts::gpu

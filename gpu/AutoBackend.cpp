#include "gpu/AutoBackend.h"

#include "gpu/Lent.h"

#include <chrono>

namespace ts::gpu {

AutoBackend::AutoBackend(CudaOptions options, RateStore store)
    : m_options(std::move(options)), m_store(std::move(store)) {
    if (!isCudaBuilt()) // so that the reason is known at once
        wake(true);
}

std::shared_ptr<const AutoBackend::Awake> AutoBackend::awake() const {
    const std::lock_guard lock(m_mutex);
    return m_state.awake;
}

AutoBackend::State AutoBackend::state() const {
    const std::lock_guard lock(m_mutex);
    return m_state;
}

std::string AutoBackend::name() const {
    const auto known = awake();
    return (known ? known->gpu : m_options.host)->name();
}

std::string AutoBackend::reason() const {
    return state().reason;
}

std::vector<Problem> AutoBackend::warnings() const {
    return state().warnings;
}

const std::optional<Rates>& AutoBackend::storedRates() const {
    std::call_once(m_loaded, [this] {
        if (std::optional<Rates> rates = m_store.load();
            rates && rates->areUsable() && rates->cpu == m_options.host->name())
            m_stored = std::move(rates);
    });
    return m_stored;
}

std::optional<Rates> AutoBackend::rates() const {
    wake(true);
    const auto known = awake();
    return known ? std::optional(known->rates) : std::nullopt;
}

/// Measuring runs parallel work, during which the waking thread takes on other tasks. So a task must not wait here.
void AutoBackend::wake(bool mayWait) const {
    if (Phase asleep = Phase::Asleep; !m_phase.compare_exchange_strong(asleep, Phase::Waking)) {
        if (mayWait)
            m_phase.wait(Phase::Waking);
        return;
    }
    const std::shared_ptr<void> settles(nullptr, [this](void*) {
        m_phase = Phase::Settled;
        m_phase.notify_all();
    });
    try {
        const auto start = std::chrono::steady_clock::now();
        Awake woken{cudaBackend(m_options), storedRates().value_or(Rates())};
        if (woken.rates.gpu != woken.gpu->name()) {
            const std::chrono::duration<double> waking = std::chrono::steady_clock::now() - start;
            woken.rates = measureRates(*m_options.host, *woken.gpu, 2 * m_options.chunkElements);
            woken.rates.wakeSeconds = waking.count();
            m_store.save(woken.rates);
        }
        const std::lock_guard lock(m_mutex);
        if (m_state.warnings.empty())
            m_state = {std::make_shared<const Awake>(std::move(woken)), "a single pass stays on the CPU"};
    } catch (const NoGpu& absence) {
        const std::lock_guard lock(m_mutex);
        m_state.reason = absence.problem().cause;
    } catch (const CudaError& error) {
        giveUp(error);
    }
}

void AutoBackend::giveUp(const CudaError& error) const {
    const std::lock_guard lock(m_mutex);
    if (m_state.warnings.empty())
        m_state = {nullptr,
                   "the GPU failed: " + error.problem().cause,
                   {{.place = "CUDA", .cause = error.problem().cause, .remedy = "the CPU has taken over"}}};
}

bool AutoBackend::isWorthWaking(const Tensor& tensor, const Demand& demand) const {
    if (const std::optional<Rates>& rates = storedRates())
        return rates->paysToKeep(tensor, demand, false);
    return demand.passes == Demand::whileShown || std::max(tensor.count(), demand.elementsInAll) >= worthMeasuring;
}

Lease AutoBackend::keep(const TensorPtr& tensor, const Demand& demand, const Control& control) const try {
    if (m_phase != Phase::Settled && !deviceTensorOf(*tensor) && isWorthWaking(*tensor, demand))
        wake(demand.passes == Demand::whileShown);
    const auto known = awake();
    if (known && (known->gpu->keeps(*tensor) || known->rates.paysToKeep(*tensor, demand, true)))
        return known->gpu->keep(tensor, demand, control);
    return nullptr;
} catch (const CudaError& error) {
    giveUp(error);
    return nullptr;
}

bool AutoBackend::keeps(const Tensor& tensor) const {
    const auto known = awake();
    return known && known->gpu->keeps(tensor);
}

Index AutoBackend::rotatesAtOnce(const Tensor& rows) const {
    return keeps(rows) ? m_options.loneChunkElements() : 0;
}

template <class Call>
auto AutoBackend::run(const Tensor& x, const Tensor& y, PassKind kind, Index elements, Call call) const {
    try {
        if (const DeviceTensor* lent = deviceTensorOf(deviceTensorOf(y) ? y : x); lent && warnings().empty())
            return call(*lent->backend(m_options));
        if (const auto known = awake();
            known && known->gpu->keeps(x) && known->gpu->keeps(y) && known->rates.gainOfPass(kind, elements) > 0)
            return call(*known->gpu);
    } catch (const CudaError& error) {
        giveUp(error);
    }
    return call(*m_options.host);
}

Stats AutoBackend::stats(const Tensor& tensor, const Control& control) const {
    return run(tensor, tensor, PassKind::Diff, tensor.count(),
               [&](const Backend& backend) { return backend.stats(tensor, control); });
}

DiffSums AutoBackend::diff(const Tensor& baseline, const Tensor& target, const DiffSettings& settings,
                           const Control& control) const {
    return run(baseline, target, PassKind::Diff, target.count(),
               [&](const Backend& backend) { return backend.diff(baseline, target, settings, control); });
}

ScanResult AutoBackend::scan(const ScanRequest& request, const Control& control) const {
    return run(*request.baseline, request.target ? *request.target : *request.baseline, PassKind::Scan,
               request.box.count(), [&](const Backend& backend) { return backend.scan(request, control); });
}

Forecast AutoBackend::forecast(const Tensor& tensor, const ForecastRequest& request, const Control& control) const {
    return run(tensor, tensor, PassKind::Diff, tensor.count(),
               [&](const Backend& backend) { return backend.forecast(tensor, request, control); });
}

RotationSums AutoBackend::rotationSums(const Tensor& rows, const Rotation& rotation, const RotationQuery& query,
                                       const Control& control) const {
    return run(rows, rows, PassKind::Rotation, rows.count(),
               [&](const Backend& backend) { return backend.rotationSums(rows, rotation, query, control); });
}

void AutoBackend::rotateRows(const Rotation& rotation, const Tensor& rows, Index first, Index count,
                             std::byte* out) const {
    run(rows, rows, PassKind::Rotation, count,
        [&](const Backend& backend) { backend.rotateRows(rotation, rows, first, count, out); });
}

} // namespace ts::gpu

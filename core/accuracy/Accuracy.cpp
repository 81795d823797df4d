#include "core/accuracy/Accuracy.h"

#include "core/cpu/Batches.h"

namespace ts {
namespace {

bool isOverATenth(Index count, Index numel) {
    return count > numel / 10;
}

/// One rounding to bf16 errs by up to u = 2^-8, and the thousand or so on the way through a deep model add up as a
/// random walk, to 32 u. The error of a sum follows its largest terms, so both ends of a tensor move by that share of
/// the larger one.
constexpr double bf16Drift = 32 * 0x1p-8;
/// What is this large masks a position, and says nothing of the size of the other values.
constexpr double leastMaskFill = 1e30;

/// The difference of the runs in one figure, and the magnitude that it is measured against.
struct Drift {
    double size;
    double scale;
};

std::optional<Drift> driftOf(const Accuracy& accuracy, std::size_t row, double Record::* which) {
    const AccuracyRow& own = accuracy.rows()[row];
    if (!own.isComparable() || !own.fp32->hasValues || !own.fp16->hasValues)
        return std::nullopt;
    const double expected = own.fp32->*which * accuracy.factor(row);
    const double actual = own.fp16->*which;
    if (!std::isfinite(expected) || !std::isfinite(actual))
        return std::nullopt;
    Drift drift{std::abs(actual - expected), std::abs(expected)};
    for (const double end : {own.fp32->max, own.fp32->min})
        if (accuracy.settings().allowsForBf16 && std::abs(end) < leastMaskFill)
            drift.scale = std::max(drift.scale, std::abs(end) * accuracy.factor(row));
    return drift;
}

} // namespace

Accuracy::Accuracy(LineupPtr lineup, const AccuracySettings& settings)
    : m_lineup(std::move(lineup)), m_settings(settings), m_range(*infoOf(settings.format).format),
      m_flags(rows().size()) {
    double largestGradient = 0;
    for (std::size_t row = 0; row < rows().size(); ++row) {
        m_flags[row] = judge(row);
        if (const AccuracyRow& own = rows()[row];
            own.isGradient && own.fp32 && std::isfinite(own.fp32->largestMagnitude()))
            largestGradient = std::max(largestGradient, own.fp32->largestMagnitude());
    }
    m_safeLossScaleLog2 = m_range.headroom(largestGradient);
}

Flags Accuracy::judge(std::size_t row) const {
    const AccuracyRow& own = rows()[row];
    Flags flags = 0;
    const auto raise = [&flags](Flags flag, bool holds) { flags |= holds ? flag : 0; };
    const auto exceeds = [this](const Record& record, double times) {
        return !fits(record.max * times) || !fits(record.min * times);
    };
    raise(flag::numelOverInt32, own.either().numel > std::numeric_limits<std::int32_t>::max());
    raise(flag::numelMismatch, own.isPaired() && !own.isComparable());
    if (own.fp32) {
        raise(flag::fp32Inf, own.fp32->infs > 0);
        raise(flag::fp32Nan, own.fp32->nans > 0);
        raise(flag::fp32OutOfRange, exceeds(*own.fp32, 1));
        raise(flag::scaledOutOfRange, own.isGradient && exceeds(*own.fp32, factor(row)));
    }
    if (own.fp16) {
        raise(flag::fp16Inf, own.fp16->infs > 0);
        raise(flag::fp16Nan, own.fp16->nans > 0);
        raise(flag::fp16OutOfRange, exceeds(*own.fp16, 1));
    }
    if (own.isComparable()) {
        const ValueCheck* check = m_settings.allowsForBf16 ? valueCheck(row) : nullptr;
        const bool isCleared = check && !check->isFaulty; // all the elements say more than the two extreme ones
        raise(flag::maxMismatch, !isCleared && drifts(row, &Record::max));
        raise(flag::minMismatch, !isCleared && drifts(row, &Record::min));
        raise(flag::valuesMismatch, check && check->isFaulty);
        raise(flag::underflow, own.fp32->hasZeroCount && own.fp16->hasZeroCount &&
                                   isOverATenth(own.fp16->zeros - own.fp32->zeros, own.fp16->numel));
    }
    return flags;
}

const ValueCheck* Accuracy::valueCheck(std::size_t row) const {
    const AccuracyRow& own = rows()[row];
    if (!own.isComparable() || factor(row) != 1)
        return nullptr;
    const auto found = m_lineup->valueChecks.find({own.fp32->values, own.fp16->values});
    return found == m_lineup->valueChecks.end() ? nullptr : &found->second;
}

std::optional<double> Accuracy::relativeError(std::size_t row, double Record::* which) const {
    const std::optional<Drift> drift = driftOf(*this, row, which);
    if (!drift || (drift->scale == 0 && drift->size > 0))
        return std::nullopt;
    return drift->size == 0 ? 0 : drift->size / drift->scale;
}

bool Accuracy::drifts(std::size_t row, double Record::* which) const {
    const std::optional<Drift> drift = driftOf(*this, row, which);
    return drift && drift->size > 0.01 + (m_settings.allowsForBf16 ? bf16Drift : 0.01) * drift->scale;
}

std::string Accuracy::allowanceText() const {
    return m_settings.allowsForBf16 ? "0.01 + 12.5% of the tensor's largest magnitude" : "0.01 + 1%";
}

bool Accuracy::fits(double value) const {
    // A mask is filled with its own dtype's lowest value, which for f32 lies just beyond bf16's. Logs have 7 digits.
    return m_range.fits(value) || (m_settings.allowsForBf16 && m_settings.format == DType::BF16 &&
                                   std::abs(value / std::numeric_limits<float>::lowest() - 1) < 1e-6);
}

bool Accuracy::needsLossScale() const {
    return m_safeLossScaleLog2 && m_settings.format != DType::BF16;
}

void Accuracy::addForecasts(const Backend& backend, const Control& control, const Accuracy* earlier) {
    if (!m_lineup->hasForecast())
        return;
    if (earlier && (earlier->m_lineup != m_lineup || earlier->m_settings.format != m_settings.format ||
                    earlier->m_forecasts.empty()))
        earlier = nullptr;
    std::vector<Forecast> forecasts(rows().size());
    BatchWork job{.sizes = std::vector<Index>(rows().size(), -1), .work = [&](std::size_t row, const Control& inner) {
                      forecasts[row] = backend.forecast(*rows()[row].fp32->values, {m_range, factor(row)}, inner);
                  }};
    for (std::size_t row = 0; row < rows().size(); ++row) {
        const Record& record = *rows()[row].fp32;
        if (earlier && earlier->factor(row) == factor(row))
            forecasts[row] = earlier->m_forecasts[row];
        else if (!m_range.fits(record.largestMagnitude() * factor(row)) ||
                 record.leastMagnitude * factor(row) < m_range.normalFrom)
            job.sizes[row] = record.numel;
    }
    runInBatches(job, control);
    m_forecasts = std::move(forecasts);
    for (std::size_t row = 0; row < rows().size(); ++row)
        if (isOverATenth(m_forecasts[row].flush, rows()[row].fp32->numel))
            m_flags[row] |= flag::underflow;
}

std::optional<double> Accuracy::scaled(std::size_t row, double Record::* which) const {
    const AccuracyRow& own = rows()[row];
    return own.isGradient && own.fp32 && own.fp32->hasValues ? std::optional(own.fp32->*which * factor(row))
                                                             : std::nullopt;
}

std::optional<double> Accuracy::ratio(std::size_t row, double Record::* which) const {
    const AccuracyRow& own = rows()[row];
    if (!own.isComparable() || !own.fp32->hasValues || !own.fp16->hasValues)
        return std::nullopt;
    if (own.fp32->*which == 0)
        return own.fp16->*which == 0 ? std::optional(1.0) : std::nullopt;
    return own.fp16->*which / own.fp32->*which;
}

std::optional<int> Accuracy::headroom(std::size_t row) const {
    return rows()[row].fp32 ? m_range.headroom(rows()[row].fp32->largestMagnitude()) : std::nullopt;
}

AccuracySummary Accuracy::summary(const WorkerRows& worker) const {
    AccuracySummary summary;
    for (std::size_t row = worker.first; row < worker.end; ++row) {
        ++summary.rows;
        ++(rows()[row].isPaired() ? summary.paired : rows()[row].fp32 ? summary.fp32Only : summary.fp16Only);
        summary.abnormal += m_flags[row] != 0;
        if (!summary.firstNonFinite && (m_flags[row] & flag::nonFinite) != 0)
            summary.firstNonFinite = row;
    }
    return summary;
}

std::vector<std::string> Accuracy::abnormalOps(const WorkerRows& worker) const {
    std::vector<std::string> ops;
    std::unordered_set<std::string_view> seen;
    for (std::size_t row = worker.first; row < worker.end; ++row)
        if (const Name op = m_flags[row] != 0 ? rows()[row].either().op : nullptr; op && seen.insert(*op).second)
            ops.push_back(*op);
    return ops;
}

std::vector<std::size_t> Accuracy::listedRows(bool abnormalOnly) const {
    std::vector<std::size_t> listed;
    for (std::size_t row = 0; row < rows().size(); ++row)
        if (!abnormalOnly || m_flags[row] != 0)
            listed.push_back(row);
    return listed;
}

} // namespace ts

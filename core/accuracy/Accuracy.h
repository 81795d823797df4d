#pragma once

#include "core/accuracy/Flags.h"
#include "core/accuracy/Lineup.h"
#include "core/compute/Backend.h"

namespace ts {

/// The formats that a run can be held to.
inline constexpr std::array accuracyFormats{DType::F16, DType::BF16, DType::F8E4M3Fn, DType::F8E5M2};

struct AccuracySettings {
    /// Positive and finite.
    double lossScale = 1;
    DType format = DType::F16;
    /// A max or min may drift as far as it does in an honest bf16 run, and the values of dumps are judged too.
    bool allowsForBf16 = false;

    bool operator==(const AccuracySettings&) const = default;
};

struct AccuracySummary {
    Index rows = 0;
    Index paired = 0;
    Index fp32Only = 0;
    Index fp16Only = 0;
    Index abnormal = 0;
    std::optional<std::size_t> firstNonFinite;
};

/// A lineup judged under one loss scale and format.
class Accuracy {
public:
    /// Judges by the records alone. If the lineup has a forecast, addForecasts() completes the flags.
    Accuracy(LineupPtr lineup, const AccuracySettings& settings);

    /// Reads the tensors that may not fit the format. Those whose forecast `earlier` has for the same format and factor
    /// are not read again.
    void addForecasts(const Backend& backend, const Control& control = {}, const Accuracy* earlier = nullptr);

    const Lineup& lineup() const { return *m_lineup; }
    const std::vector<AccuracyRow>& rows() const { return m_lineup->rows; }
    const AccuracySettings& settings() const { return m_settings; }
    const FormatRange& range() const { return m_range; }

    Flags flags(std::size_t row) const { return m_flags[row]; }
    /// The loss scale for a gradient; otherwise 1.
    double factor(std::size_t row) const { return rows()[row].isGradient ? m_settings.lossScale : 1; }
    /// A gradient's fp32 value times the loss scale.
    std::optional<double> scaled(std::size_t row, double Record::* which) const;
    /// fp16 ÷ fp32.
    std::optional<double> ratio(std::size_t row, double Record::* which) const;
    /// Null unless the row's elements were compared, and no loss scale lies between them.
    const ValueCheck* valueCheck(std::size_t row) const;
    /// How far the second run's figure is from the first's, as a share of that figure or, where bf16 is allowed for, of
    /// the tensor's largest magnitude. Nothing if either is missing or not finite, or if only the first is 0.
    std::optional<double> relativeError(std::size_t row, double Record::* which) const;
    /// Whether the two runs differ in that figure by more than is allowed.
    bool drifts(std::size_t row, double Record::* which) const;
    /// What is allowed, as in "0.01 + 1%".
    std::string allowanceText() const;
    /// Whether the format holds a value of either run.
    bool fits(double value) const;
    /// For people: "Inf in bf16, max differs".
    std::string explain(Flags flags) const { return explanationOf(flags, m_lineup->runNames); }
    /// There are gradients, and the format has less range than fp32.
    bool needsLossScale() const;
    /// Null where there is none.
    const Forecast* forecast(std::size_t row) const { return m_forecasts.empty() ? nullptr : &m_forecasts[row]; }
    /// The largest k for which the fp32 side times 2^k fits the format.
    std::optional<int> headroom(std::size_t row) const;
    /// The least headroom of the gradients: 2^k is the largest safe loss scale.
    std::optional<int> safeLossScaleLog2() const { return m_safeLossScaleLog2; }

    AccuracySummary summary(const WorkerRows& worker) const;
    /// Once each, in row order.
    std::vector<std::string> abnormalOps(const WorkerRows& worker) const;
    std::vector<std::size_t> listedRows(bool abnormalOnly) const;

private:
    Flags judge(std::size_t row) const;

    LineupPtr m_lineup;
    AccuracySettings m_settings;
    FormatRange m_range;
    std::vector<Flags> m_flags;
    std::vector<Forecast> m_forecasts;
    std::optional<int> m_safeLossScaleLog2;
};

using AccuracyPtr = std::shared_ptr<const Accuracy>;

} // namespace ts

#include "core/logs/Analysis.h"

#include "core/base/Text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace ts::logs {
namespace {

/// The last 50 values, kept sorted.
class Window {
public:
    std::size_t size() const { return std::min(m_added, capacity); }
    double median() const { return medianOf(m_sorted); }

    /// Whether a value is over eight robust deviations, and a tenth, above the median.
    bool isHigh(double value) const {
        constexpr double factor = 8 * 1.4826;
        const double middle = median();
        // Fewer than half of the values lie strictly between these two, so the median deviation reaches the nearer.
        const double leastDeviation =
            std::min(middle - m_sorted[size() / 4 + 1], m_sorted[size() - 2 - size() / 4] - middle);
        if (value <= middle + std::max(factor * leastDeviation, 0.1 * std::abs(middle)))
            return false;
        std::array<double, capacity> deviations{};
        std::transform(m_sorted.begin(), m_sorted.begin() + size(), deviations.begin(),
                       [middle](double each) { return std::abs(each - middle); });
        std::sort(deviations.begin(), deviations.begin() + size());
        return value > middle + factor * medianOf(deviations);
    }

    void add(double value) {
        double* const sorted = m_sorted.data();
        double& oldest = m_recent[m_added % capacity];
        std::size_t from = 0;
        std::size_t to = 0;
        for (const double each : m_sorted) { // counting beats bisecting, whose branches cannot be foreseen
            from += each < oldest ? 1 : 0;
            to += each < value ? 1 : 0;
        }
        if (to > from)
            std::copy(sorted + from + 1, sorted + to--, sorted + from);
        else
            std::copy_backward(sorted + to, sorted + from, sorted + from + 1);
        sorted[to] = oldest = value;
        ++m_added;
    }

private:
    static constexpr std::size_t capacity = 50;
    using Values = std::array<double, capacity>;

    static Values unused() {
        Values values{};
        values.fill(std::numeric_limits<double>::infinity());
        return values;
    }

    double medianOf(const Values& sorted) const { return sorted[(size() - 1) / 2] / 2 + sorted[size() / 2] / 2; }

    Values m_recent = unused();
    Values m_sorted = unused();
    std::size_t m_added = 0;
};

void findSpikes(Series& series) {
    Window window;
    bool inSpike = false;
    for (std::size_t point = 0; point < series.size(); ++point) {
        const double value = series.values[point];
        if (!std::isfinite(value))
            continue;
        const bool high = window.size() >= 20 && window.isHigh(value);
        if (high && !inSpike)
            series.events.push_back({Event::Kind::Spike, series.x(point), point, value, window.median()});
        if (inSpike = high; high) {
            Event& spike = series.events.back();
            ++spike.count;
            if (value > spike.value)
                std::tie(spike.value, spike.point) = std::pair(value, point);
        }
        window.add(value);
    }
}

/// The last point at each x, by x.
std::vector<std::uint32_t> lastAtEachPlace(const Series& series) {
    std::vector<std::uint32_t> points(series.size());
    std::iota(points.begin(), points.end(), 0);
    const auto x = [&series](std::uint32_t point) { return series.x(point); };
    if (!std::ranges::is_sorted(points, {}, x))
        std::ranges::stable_sort(points, {}, x);
    // NOLINTNEXTLINE(modernize-use-ranges): Clang cannot compile this libstdc++'s reverse view
    points.erase(points.begin(), std::unique(points.rbegin(), points.rend(), [&](std::uint32_t a, std::uint32_t b) {
                                     return x(a) == x(b);
                                 }).base());
    return points;
}

Divergence divergenceOf(const Series& first, const Series& second, const Tolerance& tolerance) {
    Divergence result{first.name};
    const std::vector<std::uint32_t> others = lastAtEachPlace(second);
    auto other = others.begin();
    for (const std::uint32_t point : lastAtEachPlace(first)) {
        const double x = first.x(point);
        other = std::find_if(other, others.end(), [&](std::uint32_t each) { return second.x(each) >= x; });
        if (other == others.end() || second.x(*other) != x)
            continue;
        const double a = first.values[point];
        const double b = second.values[*other];
        const bool finite = std::isfinite(a) && std::isfinite(b);
        ++result.compared;
        if (finite)
            result.maxAbsDiff = std::max(result.maxAbsDiff.value_or(0), std::abs(b - a));
        if (!result.parting && (finite ? std::abs(b - a) > tolerance.atol + tolerance.rtol * std::abs(a)
                                       : a != b && !(std::isnan(a) && std::isnan(b))))
            result.parting = {x, a, b, point};
    }
    return result;
}

} // namespace

void analyse(Series& series) {
    for (Event& restart : series.events) // a later restart may have dropped its point too
        restart.point = std::min(restart.point, series.size() - 1);
    if (const std::string name = lowerCase(series.name);
        name == "trl" || (name.find("loss") != std::string::npos && name.find("scale") == std::string::npos))
        findSpikes(series);
    double low = std::numeric_limits<double>::infinity();
    double high = -low;
    for (std::size_t point = 0; const double value : series.values) {
        if (!std::isfinite(value)) {
            if (series.nonFinite++ == 0)
                series.events.push_back({Event::Kind::NonFinite, series.x(point), point, value});
        } else if (value < low || value > high) {
            series.least = value < low ? point : series.least;
            series.greatest = value > high ? point : series.greatest;
            low = std::min(low, value);
            high = std::max(high, value);
        }
        ++point;
    }
    std::ranges::stable_sort(series.events, {}, &Event::x);
}

std::vector<double> smoothed(std::span<const double> values, double weight) {
    std::vector<double> result(values.begin(), values.end());
    double mean = 0;
    double total = 0; // 1 + W + W² + …; in this form a constant stays exactly constant
    for (double& value : result) {
        if (std::isfinite(value)) {
            total = total * weight + 1;
            value = mean = std::lerp(mean, value, 1 / total);
        }
    }
    return result;
}

std::vector<BandBin> bandOf(const Run& run, const Series& series) {
    std::vector<std::size_t> finite;
    for (std::size_t point = 0; point < series.size() && run.isOpenPifPaf() && series.name.starts_with("train/");
         ++point)
        if (std::isfinite(series.values[point]))
            finite.push_back(point);
    const auto count = static_cast<double>(finite.size());
    const double stride =
        count > 30 ? std::floor(count / (series.x(finite.back()) - series.x(finite.front())) / 30) : 0;
    std::vector<BandBin> bins;
    if (!(stride > 5 && count / stride > 2))
        return bins;
    const auto size = static_cast<std::size_t>(stride);
    for (std::size_t first = 0; first + size < finite.size(); first += size) {
        BandBin bin{series.x(finite[first]), 0, series.values[finite[first]], series.values[finite[first]]};
        for (const std::size_t point : std::span(finite).subspan(first, size))
            bin = {bin.x, bin.mean + series.values[point] / stride, std::min(bin.min, series.values[point]),
                   std::max(bin.max, series.values[point])};
        bins.push_back(bin);
    }
    return bins;
}

std::vector<Divergence> divergenceOf(const Run& a, const Run& b, const Tolerance& tolerance) {
    std::vector<Divergence> all;
    for (const SeriesPtr& first : a.series)
        if (const SeriesPtr second = b.find(first->name); second && second->axis == first->axis)
            all.push_back(divergenceOf(*first, *second, tolerance));
    return all;
}

} // namespace ts::logs

#include "core/logs/Analysis.h"

#include "core/cpu/Parallel.h"
#include "core/logs/Names.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace ts::logs {
namespace {

/// The last 50 values, kept sorted.
class Window {
public:
    static constexpr std::size_t capacity = 50;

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

struct HighPoint {
    std::size_t point;
    double median;
};

/// Those from `first` to before `end`. They depend on no more of the earlier points than fill a Window.
std::vector<HighPoint> highPointsIn(std::span<const double> values, std::size_t first, std::size_t end) {
    const auto isFinite = [](double value) { return std::isfinite(value); };
    if (std::ranges::none_of(values.subspan(first, end - first), isFinite))
        return {};
    std::size_t start = first;
    for (std::size_t earlier = 0; start > 0 && earlier < Window::capacity;)
        earlier += isFinite(values[--start]) ? 1 : 0;
    double low = std::numeric_limits<double>::infinity();
    double high = -low;
    for (const double value : values.subspan(start, end - start)) {
        low = std::min(low, value);
        high = std::max(high, value);
    }
    std::vector<HighPoint> found;
    if (high <= low + 0.1 * std::abs(low)) // no value is a tenth above any median
        return found;
    Window window;
    for (std::size_t point = start; point < end; ++point) {
        if (!isFinite(values[point]))
            continue;
        if (point >= first && window.size() >= 20 && window.isHigh(values[point]))
            found.push_back({point, window.median()});
        window.add(values[point]);
    }
    return found;
}

std::vector<Event> spikesOf(const Series& series) {
    constexpr std::size_t stretch = 1024;
    std::vector<std::vector<HighPoint>> stretches(divideUp(std::ssize(series.values), stretch));
    parallelFor(stretches.size(), [&](std::size_t i) {
        stretches[i] = highPointsIn(series.values, i * stretch, std::min((i + 1) * stretch, series.size()));
    });
    std::vector<Event> spikes;
    std::size_t next = 0; // the finite point after the last high one
    for (const std::vector<HighPoint>& points : stretches) {
        for (const auto& [point, median] : points) {
            const double value = series.values[point];
            if (spikes.empty() || point != next)
                spikes.push_back({Event::Kind::Spike, series.x(point), point, value, median});
            Event& spike = spikes.back();
            ++spike.count;
            if (value > spike.value)
                std::tie(spike.value, spike.point) = std::pair(value, point);
            for (next = point + 1; next < series.size() && !std::isfinite(series.values[next]);)
                ++next;
        }
    }
    return spikes;
}

double medianSize(std::vector<double> values) {
    std::ranges::sort(values, {}, [](double value) { return std::abs(value); });
    return std::abs(values[values.size() / 2]);
}

/// Whether a loss that started near `start`, and whose last values were these, the newest first, was about to reach 0.
bool fadesOut(const std::vector<double>& recent, double start) {
    const double usual = medianSize(recent);
    const double lastDigit = std::pow(10, std::floor(std::log10(usual) + 1e-6));
    const bool hasOneDigit = std::ranges::all_of(
        recent, [lastDigit](double value) { return std::abs(std::remainder(value / lastDigit, 1)) < 1e-5; });
    const bool fallsSteadily = recent.size() > 2 && std::ranges::is_sorted(recent) && 3 * recent[0] <= 2.01 * recent[1];
    return usual < 1e-4 * start || (hasOneDigit && usual < 0.05 * start) || (fallsSteadily && recent[0] < 0.1 * start);
}

std::optional<Event> fallToZeroOf(const Series& series) {
    constexpr Index leastZeros = 3;
    constexpr std::size_t sample = 5;
    Event zero{Event::Kind::Zero};
    std::vector<double> recent;
    for (std::size_t point = series.size(); point-- > 0 && recent.size() < sample;) {
        if (const double value = series.values[point]; value == 0 && recent.empty())
            std::tie(zero.point, zero.count) = std::pair(point, zero.count + 1);
        else if (std::isfinite(value))
            recent.push_back(value);
    }
    if (zero.count < leastZeros || recent.empty())
        return std::nullopt;
    std::vector<double> first;
    for (std::size_t point = 0; point < zero.point && first.size() < sample; ++point)
        if (std::isfinite(series.values[point]))
            first.push_back(series.values[point]);
    zero.x = series.x(zero.point);
    zero.median = medianSize(recent);
    return zero.median == 0 || fadesOut(recent, medianSize(first)) ? std::nullopt : std::optional(zero);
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

std::vector<Event> eventsOf(const Series& series, std::size_t first) {
    std::vector<Event> events;
    if (isLossName(series.name)) {
        events = spikesOf(series);
        if (const std::optional<Event> zero = fallToZeroOf(series))
            events.push_back(*zero);
        std::erase_if(events, [first](const Event& event) { return event.point < first; });
    }
    const auto broken = std::find_if_not(series.values.begin() + static_cast<Index>(first), series.values.end(),
                                         [](double value) { return std::isfinite(value); });
    if (const std::size_t point = broken - series.values.begin(); point < series.size())
        events.push_back({Event::Kind::NonFinite, series.x(point), point, *broken});
    return events;
}

void analyse(Series& series) {
    std::ranges::copy(eventsOf(series, 0), std::back_inserter(series.events));
    double low = std::numeric_limits<double>::infinity();
    double high = -low;
    for (std::size_t point = 0; const double value : series.values) {
        if (!std::isfinite(value)) {
            ++series.nonFinite;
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

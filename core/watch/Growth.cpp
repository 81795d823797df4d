// A climb is looked for in the last 4, 8, … watched steps, up to the whole run. All heights are in bits: log2 max |x|.
#include "core/watch/Growth.h"

#include <algorithm>
#include <numbers>

namespace ts::watch {
namespace {

struct Point {
    Index step = 0;
    double height = 0;
};
using Points = std::span<const Point>;

/// A climb counts if it would reach the limit within this many quarters of the time that it has lasted.
constexpr double horizon = 6;
/// A long stretch is pooled to this many points, and as many before it tell what is usual.
constexpr std::size_t longestStretch = 64;

double quantileOf(std::vector<double> values, double fraction) {
    const auto nth = values.begin() + std::lround(fraction * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, nth);
    return *nth;
}

double heightAt(Points points, double fraction) {
    std::vector<double> heights;
    for (const Point& point : points)
        heights.push_back(point.height);
    return quantileOf(std::move(heights), fraction);
}

/// The standard deviation about the trend, from the differences of neighbours, which a few spikes do not move.
double noiseOf(Points points) {
    std::vector<double> changes;
    for (std::size_t at = 1; at < points.size(); ++at)
        changes.push_back(points[at].height - points[at - 1].height);
    const double trend = quantileOf(changes, 0.5);
    for (double& change : changes)
        change = std::abs(change - trend);
    return quantileOf(std::move(changes), 0.75) / (1.15 * std::numbers::sqrt2);
}

/// The largest of each `width` steps, counted back from the last.
std::vector<Point> pooledTail(Points points, Index width) {
    std::vector<Point> pooled;
    const auto binOf = [&](const Point& point) { return (points.back().step - point.step) / width; };
    for (auto point = points.rbegin(); point != points.rend() && pooled.size() <= 2 * longestStretch; ++point) {
        if (pooled.empty() || binOf(*point) != binOf(pooled.back()))
            pooled.push_back(*point);
        pooled.back() = {point->step, std::max(pooled.back().height, point->height)};
    }
    std::ranges::reverse(pooled);
    return pooled;
}

/// The level at which the last four quarters start, if they climb toward a limit that is `headroom` away.
std::optional<double> footOfClimb(Points points, std::size_t quarter, double noise, double headroom) {
    const Points stretch = points.last(4 * quarter);
    std::array<double, 4> levels{};
    for (std::size_t at = 0; at < levels.size(); ++at)
        levels[at] = heightAt(stretch.subspan(at * quarter, quarter), 0.5);
    // It has doubled, or used up as much room as it has left; four points alone must show twice that. Half of this
    // comes before the last quarter, so one spike or jump is no climb.
    const double doubt = noise / std::sqrt(static_cast<double>(quarter));
    const double least = std::max(std::clamp(headroom, 0.25, 1.0) * (quarter == 1 ? 2 : 1), noise + 6 * doubt);
    if (!std::ranges::is_sorted(levels) || levels[3] - levels[0] < least || levels[2] - levels[0] < least / 2)
        return std::nullopt;
    // It has not fallen back, and is not merely returning to where it has been.
    const Points before = points.first(points.size() - stretch.size());
    if (points.back().height < levels[2] - 2 * noise || (!before.empty() && levels[3] <= heightAt(before, 0.97)))
        return std::nullopt;
    // The slowest of its paces counts, as a warm-up slows down and a divergence does not.
    double pace = std::min(levels[3] - levels[2], (levels[3] - levels[0]) / 3);
    if (const std::size_t half = quarter / 2; half > 0)
        pace = std::min(pace, 2 * (heightAt(stretch.last(half), 0.5) -
                                   heightAt(stretch.last(2 * half).first(half), 0.5) + 3 * doubt));
    return pace > doubt && horizon * pace >= headroom ? std::optional(levels[0]) : std::nullopt;
}

/// The point at which the longest climb starts.
std::optional<Point> startOfClimb(Points points, Index end, double headroom) {
    std::optional<Point> start;
    for (Index width = 1;; width *= 2) {
        const std::vector<Point> pooled = pooledTail(points, width);
        if (pooled.size() < 4)
            return start;
        // A few points cannot tell noise from a climb of uneven pace, and a steady rise by 5 bits is hardly noise.
        const double noise = pooled.size() < 16 ? std::min(noiseOf(pooled), 0.7) : noiseOf(pooled);
        for (std::size_t quarter = width == 1 ? 1 : longestStretch / 8;
             4 * quarter <= std::min(pooled.size(), longestStretch); ++quarter) {
            const Index from = pooled[pooled.size() - 4 * quarter].step;
            if (end - points.back().step > points.back().step - from) // it has not been seen for long
                continue;
            if (const std::optional<double> foot = footOfClimb(pooled, quarter, noise, headroom))
                start = *std::ranges::find_if(points.rbegin(), points.rend(),
                                              [&](const Point& point) { return point.height <= *foot; });
        }
        if (pooled.size() <= longestStretch)
            return start;
    }
}

std::optional<Growth> growthOver(std::span<const Span> spans, std::size_t tensor, double limit) {
    // With the range of f32, what overflows first is the square, in a norm or in the optimiser.
    const double ceiling = limit > 1e30 ? std::sqrt(limit) : limit;
    float lowest = std::numeric_limits<float>::max();
    float last = 0;
    for (const Span& span : spans)
        if (const float value = span.peakOf(tensor).finite; value > 0)
            lowest = std::min(lowest, last = value);
    const double headroom = std::log2(ceiling / last);
    if (last < std::min(limit / 256, 256.0)) // small initial weights give a steep start to any run
        return std::nullopt;
    if (last <= lowest || headroom > horizon * std::log2(last / static_cast<double>(lowest)))
        return std::nullopt;
    std::vector<Point> points;
    for (const Span& span : spans)
        if (const double value = span.peakOf(tensor).finite; value > 0)
            points.push_back({span.last, std::log2(value)});
    const std::optional<Point> start = startOfClimb(points, spans.back().last, headroom);
    if (!start)
        return std::nullopt;
    return Growth{tensor, start->step, points.back().step, static_cast<float>(std::exp2(start->height)), last};
}

/// Skipped steps leave the weights as they are, so a climb that only waits for the scaler still counts.
std::optional<Growth> growthUntil(const Record& record, std::span<const Span> spans, std::size_t tensor, double limit) {
    if (const std::optional<Growth> growth = growthOver(spans, tensor, limit))
        return growth;
    std::size_t moving = spans.size();
    while (moving > 1 && record.skippedIn(spans[moving - 2].first, spans[moving - 1].first) ==
                             spans[moving - 1].first - spans[moving - 2].first)
        --moving;
    const double last = moving < spans.size() ? spans.back().peakOf(tensor).finite : 0;
    const std::optional<Growth> growth = last > 0 ? growthOver(spans.first(moving), tensor, limit) : std::nullopt;
    if (!growth || last < growth->to / 2)
        return std::nullopt;
    return Growth{tensor, growth->fromStep, spans.back().last, growth->from, last};
}

} // namespace

std::vector<Growth> growthIn(const Record& record, const Control& control) {
    const std::span<const Span> all = record.spans;
    const std::span<const Span> leadUp(
        all.begin(),
        record.finding ? std::ranges::lower_bound(all, record.finding->step, {}, &Span::last) : all.begin());
    std::vector<Growth> growing;
    for (std::size_t at = 0; at < record.tensors.size(); ++at) {
        control.check();
        const std::optional<double> limit = record.tensors[at].limit;
        std::optional<Growth> growth = limit ? growthUntil(record, all, at, *limit) : std::nullopt;
        if (limit && !growth)
            growth = growthUntil(record, leadUp, at, *limit);
        if (growth)
            growing.push_back(*growth);
    }
    std::ranges::stable_sort(growing, std::greater(),
                             [&](const Growth& each) { return each.to / *record.tensors[each.tensor].limit; });
    return growing;
}

} // namespace ts::watch

#include "app/gui/plots/Axis.h"

#include "app/gui/plots/Ink.h"

#include <qcustomplot.h>

#include <algorithm>

namespace ts::gui {
namespace {

QVector<double> roundValues(const Interval& range, int count) {
    QVector<double> values;
    // QCustomPlot's arithmetic needs a range that is neither huge nor tiny, nor lost in the digits of its ends.
    if (!QCPRange::validRange(range.low, range.high) || range.length() < std::abs(range.low) * 1e-14)
        return {range.low, range.high};
    QCPAxisTicker ticker;
    ticker.setTickCount(count);
    ticker.setTickStepStrategy(QCPAxisTicker::tssReadability);
    ticker.generate(QCPRange(range.low, range.high), QLocale::c(), 'g', 6, values, nullptr, nullptr);
    return values;
}

/// Round values that are whole, and so at least 1 apart.
std::vector<double> wholeValues(const Interval& range, int count) {
    const QVector<double> values = roundValues(range, count);
    double step = values.size() > 1 ? values[1] - values[0] : std::floor(range.length() / 2);
    step = step < 1.5 ? 1 : step < 2.75 ? 2 : std::round(step);
    std::vector<double> whole;
    for (auto i = static_cast<Index>(std::ceil(range.low / step)); static_cast<double>(i) * step <= range.high; ++i)
        whole.push_back(static_cast<double>(i) * step);
    return whole;
}

std::vector<Tick> linearTicks(const Interval& range, int count) {
    const QVector<double> values = roundValues(range, count);
    const double step = values.size() > 1 ? values[1] - values[0] : 1;
    const double largest = std::max(std::abs(range.low), std::abs(range.high));
    const int digits = static_cast<int>(std::clamp(std::ceil(std::log10(largest / step)) + 2, 2.0, 16.0));
    std::vector<Tick> ticks;
    for (const double value : values)
        if (range.contains(value))
            ticks.push_back({value, shortNumber(std::abs(value) < step * 1e-6 ? 0 : value, digits)});
    return ticks;
}

std::vector<Tick> decadeTicks(const Interval& exponents, int count, bool plainWhereShort) {
    std::vector<Tick> ticks;
    for (const double exponent : wholeValues(exponents, count)) {
        const bool plain = plainWhereShort && std::abs(exponent) <= 3;
        ticks.push_back({exponent, plain ? shortNumber(std::pow(10, exponent)) : "1e" + QString::number(exponent)});
    }
    if (plainWhereShort && ticks.size() <= 2 && exponents.length() > 0.6 && count >= 3 * exponents.length()) {
        ticks.clear(); // evenly spaced values would crowd at the top
        for (const double decade : wholeValues({std::floor(exponents.low), exponents.high + 1}, 8))
            for (const double digit :
                 exponents.length() < 1.2 ? std::vector{1., 2., 3., 5., 7.} : std::vector{1., 2., 5.})
                if (exponents.contains(decade + std::log10(digit)))
                    ticks.push_back({decade + std::log10(digit), shortNumber(digit * std::pow(10, decade))});
    }
    if (ticks.size() < 2) { // less than two decades
        ticks.clear();
        for (const Tick& tick : linearTicks(drawable({std::pow(10, exponents.low), std::pow(10, exponents.high)}), 3))
            if (tick.value > 0 && exponents.contains(std::log10(tick.value)))
                ticks.push_back({std::log10(tick.value), tick.label});
    }
    return ticks;
}

} // namespace

double Axis::fractionOf(double value) const {
    if (scale == Scale::SignedLog)
        return (signedLog(value, knee) - signedLog(range.low, knee)) /
               (signedLog(range.high, knee) - signedLog(range.low, knee));
    if (scale == Scale::Log)
        return (std::log(value) - std::log(range.low)) / (std::log(range.high) - std::log(range.low));
    return (value / 2 - range.low / 2) / (range.high / 2 - range.low / 2);
}

double Axis::valueAt(double fraction) const {
    if (scale == Scale::SignedLog)
        return knee * std::sinh(std::lerp(signedLog(range.low, knee), signedLog(range.high, knee), fraction));
    if (scale == Scale::Log)
        return std::exp(std::lerp(std::log(range.low), std::log(range.high), fraction));
    return std::lerp(range.low, range.high, fraction);
}

std::vector<Tick> Axis::ticks(int count) const {
    count = std::max(count, 2);
    std::vector<Tick> result;
    if (!(range.low < range.high) || !std::isfinite(range.low) || !std::isfinite(range.high))
        return result;
    if (isPercent) {
        result = Axis{.range = {100 * range.low, 100 * range.high}, .scale = scale}.ticks(count);
        for (Tick& tick : result)
            tick = {tick.value / 100, shortNumber(tick.value) + "%"};
        return result;
    }
    switch (scale) {
    case Scale::SignedLog:
        result = {{0, "0"}};
        for (const Tick& tick :
             decadeTicks({std::log10(knee) + 0.3, std::log10(std::max({-range.low, range.high, 4 * knee}))},
                         (count + 1) / 2, true)) {
            result.push_back({std::pow(10, tick.value), tick.label});
            result.insert(result.begin(), {-std::pow(10, tick.value), "-" + tick.label});
        }
        std::erase_if(result, [this](const Tick& tick) { return !range.contains(tick.value); });
        break;
    case Scale::Linear: return linearTicks(range, count);
    case Scale::Exponents: return decadeTicks(range, count, false);
    case Scale::Cells:
        for (const double cell : wholeValues({range.low - 0.5, range.high - 0.5}, count))
            result.push_back({cell + 0.5, QString::number(static_cast<Index>(cell))});
        break;
    case Scale::Log:
        result = decadeTicks({std::log10(range.low), std::log10(range.high)}, count, true);
        for (Tick& tick : result)
            tick.value = std::pow(10, tick.value);
        break;
    }
    return result;
}

std::vector<Tick> spaced(const Axis& axis, std::vector<Tick> ticks, int pixels,
                         const std::function<int(const QString&)>& sizeOf) {
    for (Tick& tick : ticks)
        tick.value =
            std::clamp(axis.inverted ? 1 - axis.fractionOf(tick.value) : axis.fractionOf(tick.value), 0.0, 1.0);
    // Every second or third tick stays, so that those that do are still evenly spread.
    for (std::size_t step = 1;; ++step) {
        std::vector<Tick> kept;
        for (std::size_t at = 0; at < ticks.size(); at += step)
            kept.push_back(ticks[at]);
        const auto collide = [&](const Tick& a, const Tick& b) {
            return 2 * std::abs(b.value - a.value) * pixels < sizeOf(a.label) + sizeOf(b.label);
        };
        if (std::ranges::adjacent_find(kept, collide) == kept.end())
            return kept;
    }
}

Interval zoomed(const Interval& view, double about, double factor, const Interval& bounds, double least) {
    factor = std::max(factor, least / view.length());
    return keptInside({about - (about - view.low) * factor, about + (view.high - about) * factor}, bounds);
}

Interval keptInside(const Interval& view, const Interval& bounds) {
    if (!(view.length() < bounds.length()))
        return bounds;
    if (view.low < bounds.low)
        return {bounds.low, bounds.low + view.length()};
    return view.high > bounds.high ? Interval{bounds.high - view.length(), bounds.high} : view;
}

Interval drawable(const Interval& range) {
    if (range.high / 2 > range.low / 2)
        return range;
    if (!(range.low <= range.high) || std::abs(range.low) < 1e-300)
        return {-1, 1};
    const double margin = std::abs(range.low) / 2;
    constexpr double largest = std::numeric_limits<double>::max();
    return {std::max(range.low - margin, -largest), std::min(range.high + margin, largest)};
}

} // namespace ts::gui

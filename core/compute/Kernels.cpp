#include "core/compute/Kernels.h"

#include <algorithm>

namespace ts {
namespace {

std::uint64_t stepsBetween(const FloatFormat& format, double x, double y) {
    const std::int64_t a = ordinalIn(format, x);
    const std::int64_t b = ordinalIn(format, y);
    return static_cast<std::uint64_t>(std::max(a, b)) - static_cast<std::uint64_t>(std::min(a, b));
}

/// `exact` is for two integers, which may be too long for a double.
void addPair(Wide wideX, Wide wideY, Index position, bool exact, const DiffSettings& settings, DiffSums& sums) {
    const auto x = static_cast<double>(wideX);
    const auto y = static_cast<double>(wideY);
    if (sums.setsAside(x, y, position, settings.omission.maskBelow))
        return;
    if (!exact) { // a long integer against a float is compared as a float
        wideX = x;
        wideY = y;
    }
    Wide d = std::abs(y - x);
    if (exact || std::isinf(d))
        d = std::abs(wideY - wideX);
    ++sums.compared;
    sums.sumXX += wideX * wideX;
    sums.sumYY += wideY * wideY;
    sums.sumXY += wideX * wideY;
    sums.sumDD += d * d;
    sums.sumD += d;
    sums.largest = std::max({sums.largest, std::abs(x), std::abs(y)});
    sums.offerMaximum(d, wideX, wideY, position);
    sums.beyondTolerance += d > settings.atol + settings.rtol * std::abs(x);
    sums.histogram.add(static_cast<double>(d));
    if (settings.ulpFormat && d != 0)
        sums.maxUlp = std::max(sums.maxUlp, stepsBetween(*settings.ulpFormat, x, y));
}

/// One side may be real.
void addComplexPair(Values baseline, Values target, Index position, const DiffSettings& settings, DiffSums& sums) {
    const auto shownX = static_cast<double>(valueAt(baseline, 0));
    const auto shownY = static_cast<double>(valueAt(target, 0));
    if (sums.setsAside(shownX, shownY, position, noMasks))
        return;
    const std::complex<double> x = complexAt(baseline, 0);
    const std::complex<double> y = complexAt(target, 0);
    const double sizeX = std::abs(shownX);
    const double sizeY = std::abs(shownY);
    const std::complex<Wide> gap = std::complex<Wide>(y) - std::complex<Wide>(x);
    const Wide squared = gap.real() * gap.real() + gap.imag() * gap.imag();
    const Wide d = std::sqrt(squared);
    ++sums.compared;
    sums.sumXX += Wide{sizeX} * sizeX;
    sums.sumYY += Wide{sizeY} * sizeY;
    sums.sumXY += Wide{x.real()} * y.real() + Wide{x.imag()} * y.imag();
    sums.sumDD += squared;
    sums.sumD += d;
    sums.largest = std::max({sums.largest, sizeX, sizeY});
    sums.offerMaximum(d, shownX, shownY, position);
    sums.beyondTolerance += d > settings.atol + settings.rtol * sizeX;
    sums.histogram.add(static_cast<double>(d));
}

} // namespace

void Kernels::widen(Values values, double* out) const {
    decode(values, out);
}

void Kernels::addStats(std::span<const double> values, Stats& stats) const {
    Stats part;
    for (const double value : values) {
        if (std::isfinite(value)) {
            ++part.finite;
            part.low = std::min(part.low, value);
            part.high = std::max(part.high, value);
            part.centre += value;
            part.magnitudeSum += std::abs(value);
            if (value == 0)
                ++part.zeros;
            else
                part.leastMagnitude = std::min(part.leastMagnitude, std::abs(value));
        } else {
            ++(std::isnan(value) ? part.nan : value > 0 ? part.positiveInf : part.negativeInf);
        }
    }
    part.centre = part.low == part.high ? part.low : part.centre / std::max<Index>(part.finite, 1);
    for (const double value : values)
        if (std::isfinite(value))
            part.spread += (value - part.centre) * (value - part.centre);
    stats.merge(part);
}

void Kernels::addForecast(const ForecastRequest& request, std::span<const double> values, Forecast& counts) const {
    for (const double value : values)
        request.count(value, counts);
}

void Kernels::addDiff(Values x, Values y, Index first, const DiffSettings& settings, DiffSums& sums) const {
    if (isComplex(x.type) || isComplex(y.type)) {
        for (std::size_t i = 0; i < x.count; ++i)
            addComplexPair(x.part(i, 1), y.part(i, 1), first + static_cast<Index>(i), settings, sums);
        return;
    }
    constexpr std::size_t block = 256;
    std::array<Wide, block> xs{};
    std::array<Wide, block> ys{};
    const bool exact = isInteger(x.type) && isInteger(y.type);
    for (std::size_t start = 0; start < x.count; start += block) {
        const std::size_t count = std::min(block, x.count - start);
        decode(x.part(start, count), xs.data());
        decode(y.part(start, count), ys.data());
        for (std::size_t i = 0; i < count; ++i)
            addPair(xs[i], ys[i], first + static_cast<Index>(start + i), exact, settings, sums);
    }
}

void Kernels::addSurvey(Values x, Values y, Index first, const DiffSettings& settings, double /*largestGap*/,
                        Survey& survey) const {
    const auto length = static_cast<std::size_t>(settings.rowLength);
    std::vector<double> xs(length);
    std::vector<double> ys(length);
    for (std::size_t start = 0; start < x.count; start += length, first += settings.rowLength) {
        widen(x.part(start, length), xs.data());
        widen(y.part(start, length), ys.data());
        double squares = 0;
        for (std::size_t i = 0; i < length; ++i) {
            if (!std::isfinite(xs[i] + ys[i]) || std::min(xs[i], ys[i]) <= settings.omission.maskBelow)
                xs[i] = ys[i] = 0;
            squares += xs[i] * xs[i];
            if (survey.isDetailed())
                survey.columnSquares[i] += static_cast<float>(xs[i] * xs[i]);
        }
        const double rowSize = std::sqrt(squares / settings.rowLength);
        const auto sizeAt = [&](Index i) { return std::max({std::abs(xs[i]), std::abs(ys[i]), rowSize}); };
        const auto pointAt = [&](Index i) {
            return Survey::Point{first + i, static_cast<float>(std::abs(ys[i] - xs[i])), static_cast<float>(sizeAt(i))};
        };
        for (Index i = 0; i < settings.rowLength; ++i)
            if (std::abs(ys[i] - xs[i]) > survey.floor * sizeAt(i))
                survey.addWorst(pointAt(i));
        survey.forEachSampled(first, first + settings.rowLength, [&](Index position) {
            if (xs[position - first] != 0 || ys[position - first] != 0)
                survey.sample.push_back(pointAt(position - first));
        });
    }
}

void Kernels::addColumns(const double* x, const double* y, std::size_t count, bool skipsZeros,
                         std::span<LineSums> columns) const {
    for (std::size_t i = 0; i < count; ++i)
        if (!skipsZeros || x[i] != 0 || y[i] != 0)
            columns[i % columns.size()].add(x[i], y[i]);
}

double Kernels::squaredDistance(const double* x, const double* y, std::size_t count) const {
    double total = 0;
    for (std::size_t i = 0; i < count; ++i)
        total += std::isnan(y[i] - x[i]) ? 0 : (y[i] - x[i]) * (y[i] - x[i]);
    return total;
}

Energy Kernels::energyBelow(const double* x, const double* y, std::size_t count, double cutoff, double* above,
                            std::size_t& aboveCount) const {
    aboveCount = 0;
    Energy energy;
    for (std::size_t i = 0; i < count; ++i) {
        if (const double size = std::max(std::abs(x[i]), std::abs(y[i])); size >= cutoff)
            above[aboveCount++] = static_cast<double>(i);
        else if (size > 0)
            energy.add(x[i], y[i]);
    }
    return energy;
}

double Kernels::addSquares(std::span<const double> values, double* columns) const {
    double total = 0;
    for (const double value : values) {
        total += value * value;
        *columns++ += value * value;
    }
    return total;
}

double Kernels::relativeErrors(const double* x, const double* y, std::size_t count, double rowSize,
                               const double* columnSizes, double* out) const {
    double largest = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const double own = std::max(std::abs(x[i]), std::abs(y[i]));
        out[i] = own == 0 ? -1 : std::abs(y[i] - x[i]) / std::max({own, rowSize, columnSizes[i]});
        largest = std::max(largest, out[i]);
    }
    return largest;
}

Tally Kernels::addErrors(std::span<const double> errors, double threshold, Tallies columns) const {
    Tally total;
    for (const double error : errors) {
        Tally own;
        own.add(error, threshold);
        total += own;
        *columns.wrong++ += own.wrong;
        *columns.live++ += own.live;
        *columns.sum++ += own.sum;
    }
    return total;
}

void Kernels::subtract(DifferenceRule rule, const double* x, const double* y, std::size_t count, double* out) const {
    std::transform(x, x + count, y, out, rule);
}

void Kernels::fold(std::span<const double> values, double* low, double* high) const {
    for (std::size_t i = 0; i < values.size(); ++i) {
        Interval extremes{low[i], high[i]};
        extremes.include({values[i], values[i]});
        low[i] = extremes.low;
        high[i] = extremes.high;
    }
}

Interval Kernels::unite(const double* low, const double* high, std::size_t count) const {
    Interval extremes;
    for (std::size_t i = 0; i < count; ++i)
        extremes.include({low[i], high[i]});
    return extremes;
}

Index Kernels::match(const Brush& brush, const double* x, const double* y, const double* d, std::size_t count,
                     double* out) const {
    for (std::size_t i = 0; i < count; ++i)
        out[i] = brush.matches(x[i], y[i], d[i]) ? 1 : 0;
    return std::count(out, out + count, 1.0);
}

LogitSums Kernels::logitSums(Values baseline, Values target, double shift, double maskBelow,
                             const LogitSums& /*earlier*/) const {
    const std::size_t count = baseline.count;
    std::vector<double> x(count);
    std::vector<double> y(count);
    widen(baseline, x.data());
    widen(target, y.data());
    LogitSums sums;
    for (std::size_t i = 0; i < count; ++i) {
        sums.isBroken = {sums.isBroken[0] || !(x[i] < infinity), sums.isBroken[1] || !(y[i] < infinity)};
        sums.maxX = std::fmax(sums.maxX, x[i]);
        sums.maxY = std::fmax(sums.maxY, y[i]);
    }
    for (std::size_t i = 0; i < count; ++i) {
        const double weight = std::isfinite(x[i]) ? std::exp(x[i] - sums.maxX) : 0;
        sums.massX += weight;
        sums.massY += std::isfinite(y[i]) ? std::exp(y[i] - sums.maxY) : 0;
        sums.weightedGap += weight > 0 && !(x[i] <= maskBelow) ? weight * (x[i] - y[i]) : 0;
        if (const double gap = y[i] - x[i] - shift; std::isfinite(gap) && !(std::min(x[i], y[i]) <= maskBelow)) {
            ++sums.count;
            sums.sumX += x[i];
            sums.sumY += y[i];
            sums.sumD += gap;
            sums.sumSquares += x[i] * x[i] + y[i] * y[i];
            sums.sumDD += gap * gap;
        }
    }
    return sums;
}

void Kernels::findSlots(const Bins& bins, std::span<const double> values, std::int32_t* out) const {
    for (const double value : values)
        *out++ = bins.slotOfValue(value);
}

} // namespace ts

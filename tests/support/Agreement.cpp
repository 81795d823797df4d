#include "tests/support/Agreement.h"

#include <algorithm>
#include <sstream>

namespace ts::test {
namespace {

class Referee {
public:
    void near(const char* what, Wide actual, Wide expected, Wide slack) {
        if (actual == expected || (std::isnan(actual) && std::isnan(expected)) || std::abs(actual - expected) <= slack)
            return;
        std::ostringstream text;
        text.precision(17);
        text << what << " is " << actual << ", not " << expected;
        report(text.str());
    }
    void equal(const char* what, Wide actual, Wide expected) { near(what, actual, expected, 0); }
    template <class T> void equal(const char* what, const std::vector<T>& actual, const std::vector<T>& expected) {
        report(actual == expected ? "" : std::string(what) + " differ");
    }
    void report(const std::string& finding) {
        if (m_first.empty())
            m_first = finding;
    }
    std::string verdict() const { return m_first; }

private:
    std::string m_first;
};

} // namespace

std::string departure(const Stats& actual, const Stats& expected, double tolerance) {
    Referee referee;
    for (const auto count : {&Stats::finite, &Stats::nan, &Stats::positiveInf, &Stats::negativeInf, &Stats::zeros,
                             &Stats::leftOut, &Stats::leftOutOnOneSide})
        referee.equal("a count", actual.*count, expected.*count);
    for (const auto extreme : {&Stats::low, &Stats::high, &Stats::leastMagnitude})
        referee.equal("an extreme", actual.*extreme, expected.*extreme);
    referee.near("the mean", actual.centre, expected.centre,
                 tolerance * expected.magnitudeSum / std::max<Index>(expected.finite, 1));
    referee.near("the spread", actual.spread, expected.spread, tolerance * expected.spread);
    referee.near("the sum", actual.magnitudeSum, expected.magnitudeSum, tolerance * expected.magnitudeSum);
    return referee.verdict();
}

std::string departure(const DiffSums& actual, const DiffSums& expected, double tolerance) {
    Referee referee;
    for (const auto count :
         {&DiffSums::baselineNan, &DiffSums::baselineInf, &DiffSums::targetNan, &DiffSums::targetInf,
          &DiffSums::nonFiniteEqual, &DiffSums::nonFiniteMismatch, &DiffSums::nonFiniteInGaps, &DiffSums::compared})
        referee.equal("a count", actual.*count, expected.*count);
    referee.equal("the non-finite positions", actual.firstNonFiniteMismatches, expected.firstNonFiniteMismatches);
    for (const auto sum : {&DiffSums::sumXX, &DiffSums::sumYY, &DiffSums::sumDD, &DiffSums::sumD})
        referee.near("a sum", actual.*sum, expected.*sum, tolerance * expected.*sum);
    referee.near("sumXY", actual.sumXY, expected.sumXY, tolerance * std::sqrt(expected.sumXX * expected.sumYY));
    for (const auto count : {&MaskSums::onBothSides, &MaskSums::onOneSide, &MaskSums::firstOnOneSide})
        referee.equal("a count of masks", actual.masks.*count, expected.masks.*count);
    for (std::size_t side = 0; side < 2; ++side) {
        referee.equal("the lowest mask", actual.masks.low[side], expected.masks.low[side]);
        referee.equal("the highest mask", actual.masks.high[side], expected.masks.high[side]);
    }
    referee.equal("the largest value", static_cast<float>(actual.largest), static_cast<float>(expected.largest));
    referee.equal("maxPosition", actual.maxPosition, expected.maxPosition);
    for (const auto value : {&DiffSums::maxD, &DiffSums::xAtMax, &DiffSums::yAtMax})
        referee.equal("a value at the maximum", actual.*value, expected.*value);
    referee.equal("beyondTolerance", actual.beyondTolerance, expected.beyondTolerance);
    referee.equal("maxUlp", actual.maxUlp, expected.maxUlp);
    referee.near("the suspects", actual.suspects.value_or(-9), expected.suspects.value_or(-9),
                 1); // one may be on the edge

    referee.equal("the number of tokens", actual.tokens.size(), expected.tokens.size());
    for (std::size_t i = 0; i < std::min(actual.tokens.size(), expected.tokens.size()); ++i) {
        referee.equal("a token's count", actual.tokens[i].compared, expected.tokens[i].compared);
        for (const auto sum : {&TokenSums::differenceSquares, &TokenSums::valueSquares})
            referee.near("a token's sum", actual.tokens[i].*sum, expected.tokens[i].*sum,
                         tolerance * expected.tokens[i].*sum);
    }
    if (expected.compared > 0 && referee.verdict().empty()) {
        constexpr std::array percents{0, 1, 25, 50, 75, 99, 100};
        const std::vector<double> found = actual.histogram.percentiles(percents);
        const std::vector<double> wanted = expected.histogram.percentiles(percents);
        // A difference that is rounded to float can fall in the next bin, 1.6% on.
        for (std::size_t i = 0; i < percents.size(); ++i)
            referee.near("a percentile", found[i], wanted[i], tolerance > 0 ? 0.016 * wanted[i] : 0);
    }
    return referee.verdict();
}

std::string departure(const Survey& actual, const Survey& expected, double tolerance) {
    Referee referee;
    const auto comparePoints = [&](const Survey::Point& found, const Survey::Point& wanted) {
        referee.equal("a point's position", found.position, wanted.position);
        referee.equal("a point's gap", found.gap, wanted.gap);
        referee.near("a point's size", found.size, wanted.size, tolerance * wanted.size);
    };
    referee.equal("the size of the sample", actual.sample.size(), expected.sample.size());
    for (std::size_t i = 0; i < std::min(actual.sample.size(), expected.sample.size()); ++i)
        comparePoints(actual.sample[i], expected.sample[i]);
    referee.equal("the number of columns", actual.columnSquares.size(), expected.columnSquares.size());
    for (std::size_t i = 0; i < std::min(actual.columnSquares.size(), expected.columnSquares.size()); ++i)
        referee.near("a column's sum", actual.columnSquares[i], expected.columnSquares[i],
                     tolerance * expected.columnSquares[i] + 1e-36); // squares may underflow a float
    referee.report(actual.stripes == expected.stripes ? "" : "the stripes differ");
    for (const auto& [own, other] : {std::pair(&actual, &expected), {&expected, &actual}}) {
        for (const Survey::Point& point : own->worst) {
            const auto found = std::ranges::find(other->worst, point.position, &Survey::Point::position);
            if (found != other->worst.end())
                comparePoints(*found, point);
            else if (point.error() > other->floor * (1 + tolerance))
                referee.report("the worst points differ at " + std::to_string(point.position));
        }
    }
    if (actual.floor > expected.floor && actual.worst.size() < 32 && expected.worst.size() >= 64)
        referee.report("too few of the worst points are kept");
    return referee.verdict();
}

std::string departure(const ScanResult& actual, const ScanResult& expected, double tolerance) {
    Referee referee;
    for (const Channel channel : allChannels) {
        referee.report(departure(actual.stats[channel], expected.stats[channel], tolerance));
        referee.equal("the samples", actual.samples[channel], expected.samples[channel]);
        referee.equal("the histograms", actual.histograms[channel], expected.histograms[channel]);
        const std::vector<Interval>& found = actual.grid.extremes[channel];
        const std::vector<Interval>& wanted = expected.grid.extremes[channel];
        referee.equal("the number of buckets", found.size(), wanted.size());
        for (std::size_t i = 0; i < std::min(found.size(), wanted.size()); ++i) {
            referee.equal("a bucket's high", found[i].high, wanted[i].high);
            if (!std::isnan(wanted[i].high))
                referee.equal("a bucket's low", found[i].low, wanted[i].low);
        }
    }
    referee.equal("the grid's columns", actual.grid.columns, expected.grid.columns);
    referee.equal("the lit buckets", actual.grid.lit, expected.grid.lit);
    referee.equal("the worst cells", actual.worst, expected.worst);
    referee.equal("brushed", actual.brushed, expected.brushed);
    referee.equal("the densities", actual.density, expected.density);
    return referee.verdict();
}

std::string departure(const RotationSums& actual, const RotationSums& expected, double tolerance) {
    Referee referee;
    referee.equal("nonFinite", actual.nonFinite, expected.nonFinite);
    for (std::size_t side = 0; side < expected.sides.size(); ++side) {
        const Moments<Wide>& found = actual.sides[side].moments;
        const Moments<Wide>& wanted = expected.sides[side].moments;
        referee.report(
            departure(actual.sides[side].channelMax, expected.sides[side].channelMax, side == 0 ? 0 : tolerance));
        referee.equal("the count", found.count, wanted.count);
        referee.near("the mean", found.mean, wanted.mean, tolerance * std::sqrt(wanted.sumOfSquares() / wanted.count));
        referee.near("m2", found.m2, wanted.m2, tolerance * wanted.m2);
        referee.near("m4", found.m4, wanted.m4, 4 * tolerance * wanted.m4);
        // The error is a few hundredths of a value or less, so the rounding of the values weighs more in it.
        const Wide error = expected.sides[side].quantError;
        referee.near("quantError", actual.sides[side].quantError, error,
                     2 * tolerance * std::sqrt(error * wanted.sumOfSquares()));
    }
    return referee.verdict();
}

std::string departure(const std::vector<double>& actual, const std::vector<double>& expected, double tolerance) {
    Referee referee;
    referee.equal("the size", actual.size(), expected.size());
    double largest = 0;
    for (const double value : expected)
        largest = std::max(largest, std::abs(value));
    for (std::size_t i = 0; i < expected.size() && referee.verdict().empty(); ++i)
        referee.near("a value", actual[i], expected[i], tolerance * largest);
    return referee.verdict();
}

} // namespace ts::test

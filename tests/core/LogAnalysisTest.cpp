#include "core/base/Text.h"
#include "core/logs/Analysis.h"
#include "core/logs/Labels.h"
#include "core/logs/RawRun.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

namespace ts::test::log_analysis_test {

using namespace ts::logs;
using Numbers = std::vector<double>;

namespace {

Run runOf(const Numbers& steps, const Numbers& values, const logs::ReadOptions& options = {}) {
    RawRun raw;
    for (std::size_t i = 0; i < steps.size(); ++i) {
        raw.startRow({steps[i]});
        raw.add("loss", values[i]);
    }
    return std::move(raw).finish("jsonl", options).runs.at(0);
}

double medianOf(Numbers values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// Where spikes start, straight from their definition.
Numbers plainSpikes(const Numbers& values) {
    Numbers starts;
    bool wasHigh = false;
    for (Index point = 20; point < std::ssize(values); ++point) {
        Numbers window(values.begin() + std::max<Index>(point - 50, 0), values.begin() + point);
        const double median = medianOf(window);
        for (double& value : window)
            value = std::abs(value - median);
        const bool high = values[point] > median + std::max(8 * 1.4826 * medianOf(window), 0.1 * std::abs(median));
        if (!std::exchange(wasHigh, high) && high)
            starts.push_back(static_cast<double>(point));
    }
    return starts;
}

} // namespace

class LogAnalysisTest : public QObject {
    Q_OBJECT

private slots:
    void shortensLongLabelsToWhatDiffers() {
        const auto shortened = [](const std::vector<std::string>& ends,
                                  const std::string& start = "sweeps/a_rather_long_name_of_a_model_") {
            std::vector<Run> runs;
            runs.reserve(ends.size());
            for (const std::string& end : ends)
                runs.push_back({start + end});
            const ShortLabels made = shortLabelsOf(runs);
            return join(made.labels, " ") + " | " + made.pattern;
        };
        CHECK_TEXT(shortened({"lr1e-3_bs8_seed_1/log", "lr1e-4_bs8_seed_2/log"}),
                   "lr1e-3_seed_1 lr1e-4_seed_2 | sweeps/a_rather_long_name_of_a_model_*_bs8_*/log");
        CHECK_TEXT(shortened({"base/log", "base_dropout/log"}),
                   "base base_dropout | sweeps/a_rather_long_name_of_a_model_*/log");
        CHECK_TEXT(shortened({"a.log", "b.log"}, "runs/"), "runs/a.log runs/b.log | ");
        QVERIFY(shortened({"x_y", "y_x"}).ends_with("model_y_x | "));
    }

    void dropsWhatARestartWentOverAgain() {
        const Numbers steps{1, 2, 3, 4, 3, 4, 4, 2, 2};
        const SeriesPtr series = runOf(steps, counting(9)).series[0];
        QCOMPARE(series->size(), 7);
        QVERIFY(series->dropped == 2 && series->events.size() == 1 && series->events[0].x == 3);
        QCOMPARE(runOf(steps, counting(9), {.keepAll = true}).series[0]->size(), 9);
    }

    void findsTheSpikesOfTheDefinition() {
        Numbers values = gaussian(20'000, 5);
        for (double& value : values)
            value = std::round(value * value * value * 4); // heavy tails, and ties
        const SeriesPtr series = runOf(counting(std::ssize(values)), values).series[0];
        Numbers found;
        for (const Event& event : series->events)
            found.push_back(event.x - series->x(0));
        QVERIFY(found.size() > 100);
        QCOMPARE(found, plainSpikes(values));
    }

    void aSpikeOutlastsNanAndTheEndOfAStretch() {
        Numbers values(5000, 2.0);
        std::fill_n(values.begin() + 2046, 5, 9.0);
        values[2048] = absent;
        values[4096] = 2.25;
        const std::vector<Event> events = runOf(counting(5000), values).series[0]->events;
        QVERIFY(events.size() == 3 && events[1].kind == Event::Kind::NonFinite);
        QVERIFY(events[0].point == 2046 && events[0].count == 4 && events[2].point == 4096);
    }

    void keepsNonFiniteValuesOutOfTheExtremes() {
        const SeriesPtr series = runOf({1, 2, 3, 4, 5}, {2, inf, 1, 1, absent}).series[0];
        QVERIFY(series->least == 2 && series->greatest == 0 && series->nonFinite == 2);
        QVERIFY(series->events.size() == 1 && series->events[0].x == 2 && series->events[0].value == inf);
    }

    void smoothsWithoutBias() {
        QCOMPARE(smoothed(Numbers(500, 0.1), 0.99), Numbers(500, 0.1));
        const Numbers result = smoothed(Numbers{1, inf, 4}, 0.5);
        QVERIFY(result[0] == 1 && result[1] == inf);
        CHECK_CLOSE(result[2], 3, 1e-15);
    }

    void findsWhereRunsPart() {
        const Run a = runOf({1, 2, 3, 4, 5}, {1, absent, 100, 1, 1});
        const Run b = runOf({1, 1, 2, 3, 5, 6}, {9, 1, absent, 100.5, inf, 1});
        const Divergence found = divergenceOf(a, b, {}).at(0);
        QVERIFY(found.compared == 4 && found.parting->x == 5 && found.maxAbsDiff == 0.5);
        QCOMPARE(divergenceOf(a, b, {.rtol = 0, .atol = 0.4}).at(0).parting->x, 3);
        QVERIFY(!divergenceOf(a, a, {}).at(0).parting);
    }
};

const Registered<LogAnalysisTest> registered;

} // namespace ts::test::log_analysis_test

#include "LogAnalysisTest.moc"

#include "core/compare/Metrics.h"
#include "core/compare/FigureData.h"
#include "core/cpu/CpuBackend.h"
#include "core/tensor/StoredTensor.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

namespace ts::test::metrics_test {

namespace {

Metrics measured(const TensorPtr& x, const TensorPtr& y, const MeasureOptions& options = {}) {
    return measurePair(*x, *y, options, *cpuBackend());
}

} // namespace

class MetricsTest : public QObject {
    Q_OBJECT
private slots:
    void leavesNonFinitePositionsOutOfTheFigures() {
        const Metrics metrics = measured(tensorOf({2, 3}, {3, notANumber, inf, 4, 1, -inf}),
                                         tensorOf({2, 3}, {3, notANumber, inf, 2, inf, inf}));
        QCOMPARE(metrics.nonFiniteEqual, 2);
        QCOMPARE(metrics.nonFiniteCoordinates, (std::vector<Coordinate>{{1, 1}, {1, 2}}));
        QCOMPARE(metrics.mismatched, 3);
        const Differences& figures = *metrics.finite;
        QCOMPARE(figures.relDiff, 4.0 / 38);
        QCOMPARE(figures.maxCoordinate, (Coordinate{1, 0}));
        QCOMPARE(figures.rmse, std::sqrt(2.0));
        QCOMPARE(figures.cosine, 17 / std::sqrt(25.0 * 13));
        QCOMPARE(figures.sqnrDb, 10 * std::log10(25.0 / 4));
        QVERIFY(!measured(tensorOf({1}, {notANumber}), tensorOf({1}, {1})).finite);
    }

    void countsStepsInTheNarrowerType() {
        const std::vector<double> values = gaussian(5000, 1);
        QVERIFY(measured(tensorOf({5000}, values), tensorOf({5000}, values, DType::F16)).finite->maxUlp == 0U);
        QVERIFY(measured(tensorOf({1}, {-0x1p-24}), tensorOf({1}, {0x1p-23}, DType::F16)).finite->maxUlp == 3U);
    }

    void comparesLongIntegersExactly() {
        constexpr Index large = (Index{1} << 62) + 1;
        const Metrics metrics =
            measured(tensorInMemory(DType::I64, {1}, Shape{large}), tensorInMemory(DType::U64, {1}, Shape{large + 1}));
        QVERIFY(metrics.exact && metrics.finite->maxAbs == 1 && metrics.finite->baselineAtMax == large);
    }

    void findsPercentilesWithinOnePercent() {
        const Metrics metrics =
            measured(tensorOf({100'001}, std::vector<double>(100'001)), tensorOf({100'001}, counting(100'001)));
        for (std::size_t i = 0; i < Differences::percents.size(); ++i)
            CHECK_CLOSE(metrics.finite->percentiles[i], 1000.0 * Differences::percents[i], 0.01);
    }

    void measuresEachTokenAcrossTheBatch() {
        const Metrics metrics = measured(tensorOf({2, 2, 2}, {0, 0, 1, 1, 0, 0, 1, 1}),
                                         tensorOf({2, 2, 2}, {0, 0, 1, 1, 0, 0, 1, 3}), {.perToken = true});
        QVERIFY(*metrics.perToken == (std::vector<std::optional<double>>{0, 0.25}));
    }

    void foldsATensorForItsFigure() {
        QCOMPARE(figureShape({2, 1, 8, 16}), (Shape{16, 16}));
        QCOMPARE(figureShape({1000}), (Shape{25, 40}));
        QCOMPARE(figureShape({1009, 1}), (Shape{1, 1009}));
        CHECK_TEXT(figureFileName(7, "../a b[0]"), "0007__a_b_0_.png");
    }
};

const Registered<MetricsTest> registered;

} // namespace ts::test::metrics_test

#include "MetricsTest.moc"

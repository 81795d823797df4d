#include "core/compute/HostBackend.h"
#include "core/cpu/CpuBackend.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

namespace ts::test::scan_test {

class ScanTest : public QObject {
    Q_OBJECT
private slots:
    void poolingKeepsALoneValue_data() {
        QTest::addColumn<double>("lone");
        QTest::newRow("spike") << 6e4;
        QTest::newRow("dropout") << 0.0;
        QTest::newRow("nan") << notANumber;
        QTest::newRow("-inf") << -inf;
    }
    void poolingKeepsALoneValue() {
        QFETCH(double, lone);
        const Shape shape{301, 4097}; // more than one piece, and the last buckets are ragged
        std::vector<double> values(countOf(shape), 1);
        values.back() = lone;
        const PooledGrid grid =
            cpuBackend()
                ->scan(
                    {.baseline = tensorOf(shape, values), .box = Box::whole(shape), .pooling = Pooling{0, 1, 50, 64}},
                    {})
                .grid;
        QCOMPARE(grid.rows * grid.columns, 7 * 65);
        for (const Interval& bucket : grid.extremes[Baseline])
            QVERIFY(isSame(representative(bucket, 1), &bucket == &grid.extremes[Baseline].back() ? lone : 1));
    }

    void poolsAlongAnyTwoAxes() {
        const Shape shape{5, 6, 7, 9};
        const TensorPtr tensor = tensorOf(shape, gaussian(countOf(shape), 1), DType::F64);
        const Box box{{1, 0, 2, 1}, {4, 5, 4, 7}};
        for (const auto& [rows, columns] : {std::pair(2, 3), {3, 2}, {0, 3}, {1, 0}, {2, 0}}) {
            const PooledGrid grid =
                cpuBackend()->scan({.baseline = tensor, .box = box, .pooling = Pooling{rows, columns, 2, 3}}, {}).grid;
            std::vector<Interval> expected(divideUp(box.extent[rows], 2) * divideUp(box.extent[columns], 3));
            for (Index i = 0; const Wide value : tensor->valuesIn(box)) {
                const Coordinate at = coordinateOf(i++, box.extent);
                expected[at[rows] / 2 * grid.columns + at[columns] / 3].include(
                    {static_cast<double>(value), static_cast<double>(value)});
            }
            QVERIFY(grid.extremes[Baseline] == expected);
        }
    }

    void countsRanksAndBrushesAKnownPair() {
        const ScanResult scan = cpuBackend()->scan({.baseline = tensorOf({2, 3}, {0, 1, 2, 3, inf, 4}),
                                                    .target = tensorOf({2, 3}, {0, 3.5, 2, notANumber, inf, 3}),
                                                    .box = Box::whole({2, 3}),
                                                    .wantsStats = true,
                                                    .worstCount = 9,
                                                    .pooling = Pooling{0, 1, 1, 3},
                                                    .brush = Brush{Brush::Kind::Differences, {2, 3}},
                                                    .valueBins = Bins{{0, 4}, 2},
                                                    .differenceBins = Bins{{-3, 3}, 3}},
                                                   {});
        QVERIFY(scan.worst == (std::vector<RankedCell>{{3, inf}, {1, 2.5}, {5, 1}}));
        QCOMPARE(scan.histograms[Baseline], (Shape{2, 3}));
        QCOMPARE(scan.histograms[Target], (Shape{1, 3}));
        QCOMPARE(scan.density, (Shape{1, 0, 1, 2}));
        QCOMPARE(scan.stats[Difference].nan, 1);
        QCOMPARE(scan.brushed, 1);
        QCOMPARE(scan.grid.lit, (std::vector<std::uint8_t>{1, 0}));
    }

    void keepsTheSpreadUnderAHugeMean() {
        std::vector<double> values(10'000, 1e15);
        std::fill_n(values.begin(), 5000, 1e15 + 2);
        CHECK_CLOSE(*cpuBackend()->stats(*tensorOf({10'000}, values, DType::F64), {}).deviation(),
                    std::sqrt(1e4 / 9999), 1e-5);
    }

    void stopsWhenAsked() {
        const TensorPtr tensor = randomBits(DType::U8, 40'000'000, 1);
        std::stop_source stop;
        double reached = 0;
        const auto onProgress = [&](double fraction) {
            reached = fraction;
            stop.request_stop();
        };
        QVERIFY_THROWS_EXCEPTION(Cancelled, plainBackend()->stats(*tensor, {stop.get_token(), onProgress}));
        QVERIFY(reached > 0 && reached < 0.1);
        QVERIFY_THROWS_EXCEPTION(Cancelled, cpuBackend()->diff(*tensor, *tensor, {}, {stop.get_token()}));
    }
};

const Registered<ScanTest> registered;

} // namespace ts::test::scan_test

#include "ScanTest.moc"

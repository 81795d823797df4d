#include "core/compare/Comparison.h"
#include "core/cpu/CpuBackend.h"
#include "core/rotate/RotatedValues.h"
#include "tests/support/Agreement.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"
#include "tests/torch/oracle/Oracle.h"

namespace ts::test::torch_oracle_test {

namespace {

/// Few mantissa bits make many exact ties, and the exponents span the ends of f16 and bf16.
std::vector<double> awkwardValues() {
    std::vector<double> values = gaussian(400'000, 1);
    for (int i = 0; double& value : values)
        value = static_cast<float>(std::ldexp(std::clamp(std::round(value * 1500), -4095.0, 4095.0), i++ % 266 - 149));
    return values;
}

} // namespace

class TorchOracleTest : public QObject {
    Q_OBJECT
private slots:
    void readsWhatTorchSaves() {
        const Scratch folder;
        for (const oracle::Saved& saved : oracle::savedTensors()) {
            const TensorPtr read = openDump(folder.write("saved.pt", saved.file))->entries.at(0).tensor;
            QCOMPARE(read->shape(), saved.shape);
            QVERIFY(valuesOf(*read) == saved.values);
        }
    }

    void roundsAndForecastsAsTorchCasts() {
        const std::vector<double> values = awkwardValues();
        for (const DType type : {DType::F16, DType::BF16}) {
            const std::vector<double> cast = oracle::rounded(values, type == DType::F16);
            QVERIFY(valuesOf(*tensorOf({std::ssize(values)}, values, type)) == cast);

            const FloatFormat format = *infoOf(type).format;
            Forecast expected;
            for (std::size_t i = 0; i < cast.size(); ++i)
                expected.merge({std::isinf(cast[i]), cast[i] == 0 && values[i] != 0,
                                cast[i] != 0 && std::ilogb(cast[i]) < format.minExponent});
            QVERIFY(expected.overflow > 0 && expected.flush > 0 && expected.subnormal > 0);
            QVERIFY(cpuBackend()->forecast(*tensorOf({std::ssize(values)}, values), {FormatRange(format)}, {}) ==
                    expected);
        }
    }

    void measuresAsTorchDoes() {
        const Shape shape{1100, 1001};
        const TensorPtr baseline = tensorOf(shape, gaussian(countOf(shape), 1));
        std::vector<double> noisy = gaussian(countOf(shape), 2);
        std::ranges::transform(noisy, valuesOf(*baseline), noisy.begin(),
                               [](double noise, double x) { return x + 0.003 * noise; });
        for (const DType type : {DType::F32, DType::F16, DType::BF16}) {
            const TensorPtr target = tensorOf(shape, noisy, type);
            const Metrics metrics = measurePair(*baseline, *target, {.rtol = 1e-2, .atol = 1e-3}, *cpuBackend());
            const Differences& ours = *metrics.finite;
            const oracle::Figures theirs = oracle::figuresOf(valuesOf(*baseline), valuesOf(*target), 1e-2, 1e-3);
            CHECK_CLOSE(ours.relDiff, theirs.relDiff, 1e-5);
            CHECK_CLOSE(ours.meanAbs, theirs.meanAbs, 1e-5);
            CHECK_CLOSE(ours.rmse, theirs.rmse, 1e-5);
            CHECK_CLOSE(ours.cosine, theirs.cosine, 1e-7);
            CHECK_CLOSE(ours.sqnrDb, theirs.sqnrDb, 1e-5);
            CHECK_CLOSE(ours.percentiles[3], theirs.percentile95, 0.01);
            CHECK_CLOSE(ours.maxAbs, theirs.maxAbs, 0);
            QCOMPARE(flatIndexOf(ours.maxCoordinate, shape), theirs.maxPosition);
            QCOMPARE(metrics.mismatched, theirs.mismatched);
            CHECK_CLOSE(*cpuBackend()->stats(*target, {}).deviation(), theirs.targetDeviation, 1e-9);
        }
    }

    void rotatesAsTheDenseProduct_data() {
        QTest::addColumn<int>("family");
        QTest::addColumn<int>("n");
        for (int n = 1; n <= 32768; n *= 2)
            QTest::addRow("%d", n) << 1 << n;
        for (const int family : {12, 20, 28, 40})
            for (const int n : {4, 16, 128})
                QTest::addRow("%d x %d", family, n) << family << n;
    }
    void rotatesAsTheDenseProduct() {
        QFETCH(int, family);
        QFETCH(int, n);
        const Index dim = Index{family} * n;
        std::vector<double> rows;
        std::vector<double> ours;
        for (const DType type : {DType::F32, DType::F16, DType::BF16}) {
            const TensorPtr row = tensorOf({dim}, gaussian(dim, rows.size()), type);
            const RotationStudy study = studyRotation("x", row, {.family = family, .scale = 1}, *cpuBackend());
            std::ranges::copy(valuesOf(*row), std::back_inserter(rows));
            std::ranges::copy(valuesOf(*rotatedRows(study, cpuBackend())), std::back_inserter(ours));
        }
        const std::vector<float> matrix = familyMatrix(family);
        CHECK_TEXT(departure(ours, oracle::denseProduct(rows, {matrix.begin(), matrix.end()}, n), 1e-6), "");
    }
};

const Registered<TorchOracleTest> registered;

} // namespace ts::test::torch_oracle_test

#include "TorchOracleTest.moc"

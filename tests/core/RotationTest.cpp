#include "core/compute/HostBackend.h"
#include "core/cpu/CpuBackend.h"
#include "core/rotate/RotatedValues.h"
#include "core/tensor/Views.h"
#include "tests/support/Agreement.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

#include <rapidcheck.h>

#include <numeric>

namespace ts::test::rotation_test {

namespace {

std::vector<double> rotatedValues(const TensorPtr& tensor, const RotationOptions& options) {
    return collectRotated(studyRotation("x", tensor, options, *cpuBackend()), tensor->count(), nullptr, cpuBackend())
        .first;
}

/// A tensor of any size, dtype and magnitude, with options that need no padding.
std::pair<TensorPtr, RotationOptions> anyOrthogonalCase() {
    const Index block = *rc::gen::element<Index>(1, 12, 20, 28, 40) << *rc::gen::inRange(0, 9);
    Shape shape{*rc::gen::inRange<Index>(1, 4), *rc::gen::inRange<Index>(1, 4), *rc::gen::inRange<Index>(1, 4)};
    const RotationOptions options{
        .axis = *rc::gen::inRange<Index>(0, 3),
        .block = block,
        .seed = *rc::gen::arbitrary<bool>() ? std::optional(*rc::gen::arbitrary<std::uint64_t>()) : std::nullopt};
    shape[options.axis] *= block;
    std::vector<double> values = gaussian(countOf(shape), *rc::gen::arbitrary<std::uint32_t>());
    const double magnitude = *rc::gen::element(1.0, 1e-38, 3e37);
    for (double& value : values)
        value *= magnitude;
    return {tensorOf(shape, values, *rc::gen::element(DType::F64, DType::F32, DType::BF16)), options};
}

} // namespace

class RotationTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { qputenv("RC_PARAMS", qEnvironmentVariable("RC_PARAMS", "seed=1 max_success=200").toUtf8()); }

    void generatesTheFourMatrices() {
        for (const std::string secondRow : {"--+-+-+-+-+-", "-+----+---+++---+-++", "-+-----+++-----+-+--+-+--++-",
                                            "++-++----+-+-++++--+++-++----+-+-++++--+"}) {
            const auto order = static_cast<int>(secondRow.size());
            const std::vector<float> h = familyMatrix(order);
            for (int i = 0; i < order; ++i) {
                QCOMPARE(h[order + i], secondRow[i] == '+' ? 1 : -1);
                for (int j = 0; j < order; ++j)
                    QCOMPARE(std::inner_product(&h[i * order], &h[i * order] + order, &h[j * order], 0.0),
                             i == j ? order : 0);
            }
        }
    }

    void choosesTheLargestUsableBlock() {
        for (const auto& [dim, family, block] : std::vector<std::array<int, 3>>{
                 {768, 12, 768}, {2880, 40, 320}, {11008, 1, 256}, {14336, 28, 14336}, {20, 20, 20}, {137, 1, 1}}) {
            const RotationPlan plan = planRotation(*randomBits(DType::F16, dim, 1), {}).plan;
            QCOMPARE((Shape{plan.family, plan.block, plan.padded}), (Shape{family, block, block}));
        }
    }

    void flipsTheSignsOfSeed42() {
        const std::vector<double> signs =
            rotatedValues(tensorOf({8}, std::vector<double>(8, 1)), {.block = 1, .seed = 42});
        QCOMPARE(signs, (std::vector<double>{-1, 1, 1, 1, 1, -1, 1, -1}));
    }

    void padsWithZerosAndCutsBack() {
        QCOMPARE(rotatedValues(tensorOf({3}, {1, 2, 4}), {.family = 1, .scale = 1}), (std::vector<double>{7, 3, -1}));
    }

    void keepsTheNorm() {
        QVERIFY(rc::check([] {
            const auto [tensor, options] = anyOrthogonalCase();
            const RotationStudy study = studyRotation("x", tensor, options, *cpuBackend());
            RC_ASSERT(isNear(study.after.rms, study.before.rms, 1e-6));
        }));
    }

    void isUndoneByItsInverse() {
        QVERIFY(rc::check([] {
            auto [tensor, options] = anyOrthogonalCase();
            const TensorPtr rotated = tensorOf(tensor->shape(), rotatedValues(tensor, options), DType::F64);
            options.inverse = true;
            RC_ASSERT(departure(rotatedValues(rotated, options), valuesOf(*tensor), 1e-5).empty());
        }));
    }

    void readsAnyBoxOfTheRotatedRows() {
        const TensorPtr tensor = tensorOf({3, 48, 5}, gaussian(720, 1));
        const std::vector<double> whole = rotatedValues(tensor, {.axis = 1, .seed = 3});
        const TensorPtr rows =
            rotatedRows(studyRotation("x", tensor, {.axis = 1, .seed = 3}, *cpuBackend()), cpuBackend());
        const Box box{{3, 7}, {9, 20}};
        QVERIFY(rows->valuesIn(box) == rowsAlong(tensorOf({3, 48, 5}, whole), 1)->valuesIn(box));
        QVERIFY(rows->valuesIn(box).back() == whole[flatIndexOf({2, 26, 1}, tensor->shape())]);
    }

    void measuresKnownOutliers() {
        const Outliers figures =
            studyRotation("x", tensorOf({2, 4}, {1, -8, 2, 0, notANumber, 1, -2, 1}), {}, *cpuBackend()).before;
        QCOMPARE(figures.rms, std::sqrt(75.0 / 8));
        QCOMPARE(*figures.kurtosis, 3030.619140625 / 8 / (8.984375 * 8.984375));
        QCOMPARE(figures.channels[0].ratio, 8 / 1.5);
        QCOMPARE((Shape{figures.channels[0].channel, figures.channels[1].channel, figures.channels[2].channel}),
                 (Shape{1, 2, 0}));
    }

    void quantises_data() {
        QTest::addColumn<int>("format");
        QTest::addColumn<Index>("group");
        QTest::addColumn<std::vector<double>>("values");
        QTest::addColumn<double>("squaredError");
        using Row = std::vector<double>;
        QTest::newRow("int8") << 0 << RotationOptions::eachRow << Row{254, 3, -0.5, 0} << 1.25;
        QTest::newRow("int4 by tensor") << 1 << Quantiser::wholeTensor << Row{14, 2, 0.5, 0.25} << 0.3125;
        QTest::newRow("int4 by pairs") << 1 << Index{2} << Row{14, 2.5, 7, 0.25} << 0.3125;
        QTest::newRow("e4m3") << 2 << RotationOptions::eachRow << Row{448, 17, 0x1.8p-10, 0} << 1 + 0x1p-22;
        QTest::newRow("mxfp4 saturates") << 3 << RotationOptions::eachRow << Row{15, 10, 0.5, 3} << 9 + 4 + 0.25;
        QTest::newRow("nvfp4") << 4 << RotationOptions::eachRow << Row{2688, 2240, 100, 672} << 448.0 * 448 + 100 * 100;
    }
    void quantises() {
        QFETCH(int, format);
        QFETCH(Index, group);
        QFETCH(std::vector<double>, values);
        QFETCH(double, squaredError);
        const RotationStudy study =
            studyRotation("x", tensorOf({4}, values), {.quant = &quantFormats[format], .group = group}, *cpuBackend());
        QCOMPARE(*study.before.sqnr,
                 10 * std::log10(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / squaredError));
    }

    void agreesWithThePlainLoopsOnEveryTarget() {
        const std::vector<std::array<int, 3>> cases{{1, 1, 7},      {1, 2, 6},          {1, 8, 24},   {1, 137, 137},
                                                    {1, 64, 192},   {1, 65536, 65536},  {0, 12, 36},  {12, 90, 180},
                                                    {20, 640, 640}, {28, 14336, 14336}, {0, 40, 1000}};
        int turn = 0;
        for (const auto& [family, block, dim] : cases) {
            for (const DType type : {DType::F64, DType::F32, DType::BF16}) {
                ++turn;
                std::vector<double> values = gaussian(5 * dim, turn);
                values[turn % values.size()] = turn % 2 == 0 ? notANumber : -inf;
                const TensorPtr rows = tensorOf({5, dim}, values, type);
                const RotationOptions options{.family = family,
                                              .block = block,
                                              .inverse = turn % 4 < 2,
                                              .seed = turn % 7 < 4 ? std::optional(turn) : std::nullopt,
                                              .quant = &quantFormats[turn % 4],
                                              .group = turn % 5 * 11 - (turn % 10 == 0)};
                const Rotation rotation(planRotation(*rows, options).plan);
                const RotationQuery query{options.quantiser(dim), {6, 7}};
                const RotationSums expected = plainBackend()->rotationSums(*rows, rotation, query, {});
                const RotationStudy study{planRotation(*rows, options), "x", rows};
                for (const Kernels* kernels : allVectorKernels()) {
                    const auto backend = std::make_shared<HostBackend>(*kernels, runSerially);
                    CHECK_TEXT(departure(backend->rotationSums(*rows, rotation, query, {}), expected, 1e-6), "");
                    CHECK_TEXT(departure(valuesOf(*rotatedRows(study, backend)),
                                         valuesOf(*rotatedRows(study, plainBackend())), 1e-6),
                               "");
                }
            }
        }
    }
};

const Registered<RotationTest> registered;

} // namespace ts::test::rotation_test

#include "RotationTest.moc"

#include "core/rotate/LongRows.h"
#include "core/cpu/CpuBackend.h"
#include "core/rotate/RotatedValues.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

namespace ts::test::long_rows_test {

class LongRowsTest : public QObject {
    Q_OBJECT

private slots:
    void agreeWithTheUsualPass_data() {
        QTest::addColumn<int>("family");
        QTest::addColumn<int>("block");
        QTest::addColumn<int>("quant");
        QTest::addColumn<int>("group");
        QTest::newRow("one block, a scale for each row") << 12 << (3 << 19) << 0 << -1;
        QTest::newRow("padded, a scale for the tensor") << 1 << (3 << 19) << 1 << 0;
        QTest::newRow("small blocks and groups") << 12 << 96 << 2 << 100;
        QTest::newRow("long groups") << 1 << 64 << 1 << 100'000;
        QTest::newRow("two levels") << 1 << (1 << 19) << 4 << -1;
    }
    void agreeWithTheUsualPass() {
        QFETCH(int, family);
        QFETCH(int, block);
        QFETCH(int, quant);
        QFETCH(int, group);
        constexpr Index dim = 3 << 19;
        std::vector<double> values = gaussian(2 * dim, 5);
        values[dim + 1'234'567] = -90;
        values[77] = notANumber;
        const TensorPtr rows = tensorOf({2, dim}, values);
        const RotationOptions options{
            .family = family, .block = block, .seed = 3, .quant = &quantFormats[quant], .group = group};
        const RotationStudy study = studyRotation("x", rows, options, *cpuBackend());
        QVERIFY(hasFewLongRows(*rows, study.plan));
        QVERIFY(study.nonFinite == 1 && study.before.absMax == 90 && study.before.channels[0].channel == 1'234'567);
        QVERIFY(study.before.channelsPerMax == 2 && study.before.channelMax[1'234'567 / 2] == 90);

        const Rotation rotation(study.plan);
        const RotationSums sums = cpuBackend()->rotationSums(
            *rows, rotation, {options.quantiser(dim), {study.before.absMax, study.after.absMax}}, {});
        for (const int side : {0, 1}) {
            const Outliers& found = side == 0 ? study.before : study.after;
            const RotationSums::Side& usual = sums.sides[side];
            const Outliers expected = outliersOf(usual.moments, usual.quantError, usual.channelMax);
            CHECK_CLOSE(*found.kurtosis, *expected.kurtosis, 1e-9);
            CHECK_CLOSE(*found.sqnr, *expected.sqnr, 1e-9);
            QVERIFY(found.channelMax == expected.channelMax && found.channels[4].ratio == expected.channels[4].ratio);
        }

        std::vector<float> rotated(2 * dim);
        cpuBackend()->rotateRows(rotation, *rows, 0, 2 * dim, reinterpret_cast<std::byte*>(rotated.data()));
        QVERIFY(std::ranges::equal(collectRotated(study, 2 * dim, nullptr, cpuBackend()).first, rotated));
        QVERIFY(std::ranges::equal(rotatedRows(study, cpuBackend())->valuesIn(dim - 5, 11),
                                   std::span(rotated).subspan(dim - 5, 11)));
    }
};

const Registered<LongRowsTest> registered;

} // namespace ts::test::long_rows_test

#include "LongRowsTest.moc"

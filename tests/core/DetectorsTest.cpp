#include "core/compare/Comparison.h"
#include "core/cpu/CpuBackend.h"
#include "core/tensor/Assembled.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

namespace ts::test::detectors_test {

namespace {

/// Makes the target's value at a row and column from the baseline's values.
using At = std::function<double(Index row, Index column)>;
using Fault = std::function<double(const At& x, Index row, Index column)>;

PairRow examined(TensorPtr baseline, TensorPtr target) {
    Comparison comparison{.rows = {{.name = "a", .baseline = std::move(baseline), .target = std::move(target)}}};
    comparison.rows[0].status = comparison.rows[0].isComparable() ? Status::Pending : Status::ShapeMismatch;
    measureAll(comparison, *cpuBackend());
    return comparison.rows[0];
}

std::string hintsOf(const PairRow& row) {
    std::string text;
    for (const Hint& hint : row.hints)
        text += std::string(keyOf(hint.kind)) + ": " + hint.text;
    return text;
}

double turned(const At& x, Index row, Index column, Index distance) {
    const bool isFirst = column / distance % 2 == 0;
    const double angle = 0.3 + static_cast<double>(row % 7);
    return x(row, column) * std::cos(angle) +
           (isFirst ? -x(row, column + distance) : x(row, column - distance)) * std::sin(angle);
}

} // namespace

/// Each case runs on a pair that is held in memory, and on one that is streamed and sampled. The target is bf16.
class DetectorsTest : public QObject {
    Q_OBJECT

    static std::string hintsFor(const Fault& fault, DType type = DType::BF16, double scale = 1) {
        QFETCH_GLOBAL(const int, size);
        std::vector<double> x = gaussian(size * size, 1);
        std::ranges::transform(x, x.begin(), [scale](double value) { return value * scale; });
        const At at = [&](Index row, Index column) { return x[(row + size) % size * size + column]; };
        std::vector<double> y(x.size());
        for (Index i = 0; i < std::ssize(y); ++i)
            y[i] = fault(at, i / size, i % size);
        return hintsOf(examined(tensorOf({size, size}, x), tensorOf({size, size}, y, type)));
    }

private slots:
    void initTestCase_data() {
        QTest::addColumn<int>("size");
        QTest::newRow("small") << 96;
        QTest::newRow("large") << 672;
    }

    void saysNothingOfRoundingOrNoise() {
        CHECK_TEXT(hintsFor([](const At& x, Index r, Index c) { return x(r, c); }), "");
        CHECK_TEXT(hintsFor([](const At& x, Index r, Index c) { return x(r, c) + 0.3 * x(r + 5 + c % 7, c / 2); }), "");
    }

    void findsTheEndsOfTheRange() {
        const auto same = [](const At& x, Index r, Index c) { return x(r, c); };
        CHECK_CONTAINS(hintsFor(same, DType::F16, 1e-7), "underflow: The values are too small for f16");
        CHECK_CONTAINS(hintsFor(same, DType::F16, 2e4), "f16 overflowed.");
        CHECK_TEXT(hintsFor([](const At& x, Index r, Index c) { return r == 3 && c == 4 ? notANumber : x(r, c); }),
                   "nonfinite: 1 value is NaN or infinite on one side only, in the target at [3, 4].");
        CHECK_CONTAINS(hintsFor([](const At& x, Index r, Index c) { return std::clamp(x(r, c), -1.5, 1.5); }),
                       "cut off at ±1.5.");
    }

    void findsLines() {
        CHECK_CONTAINS(hintsFor([](const At& x, Index r, Index c) { return 2 * x(r, c); }),
                       "scale: The target is 2 times the baseline.");
        CHECK_TEXT(hintsFor([](const At&, Index, Index) { return 0; }), "scale: The target is all zeros.");
        CHECK_TEXT(hintsFor([](const At& x, Index r, Index c) { return x(r, c) + 1; }),
                   "offset: The target is the baseline plus 1.");
        CHECK_CONTAINS(hintsFor([](const At& x, Index r, Index c) { return x(r, c) / 2 - 3; }),
                       "0.5 times the baseline plus -3.");
        CHECK_CONTAINS(hintsFor([](const At& x, Index r, Index c) { return x(r, c) + x(0, c); }), "column_offset");
        CHECK_CONTAINS(hintsFor([](const At& x, Index r, Index c) { return x(r, c) * x(0, c); }), "column_scale");
    }

    void findsFactorsOfRowsAndBlocks() {
        const auto byBlock = [](Index height, Index width) {
            return hintsFor(
                [=](const At& x, Index r, Index c) { return x(r, c) * std::exp(x(r / height, c / width)); });
        };
        CHECK_CONTAINS(byBlock(1, 1000), "row_scale");
        CHECK_CONTAINS(byBlock(1, 32), "block_scale: Each block of 1 × 32 ");
        CHECK_CONTAINS(byBlock(64, 64), "block_scale: Each block of 64 × 64 ");
    }

    void givesNoFactorForWhatIsMostlyNoise() {
        CHECK_TEXT(hintsFor([](const At& x, Index r, Index c) { return 0.01 * x(r, c) + 0.05 * x(c + 1, r); }), "");
    }

    void writesAFactorWithDigitsEnough() {
        CHECK_CONTAINS(hintsFor([](const At& x, Index r, Index c) { return 1.0004 * x(r, c); }, DType::F32),
                       "is 1.0004 times");
    }

    void findsAnyOrderOfAxes() {
        const TensorPtr image = tensorOf({1, 3, 4, 5}, gaussian(60, 1));
        CHECK_CONTAINS(hintsOf(examined(image, permuted(image, {0, 2, 3, 1}))), "in the order [0, 2, 3, 1]");
        const TensorPtr cube = tensorOf({4, 4, 4}, gaussian(64, 1));
        CHECK_CONTAINS(hintsOf(examined(cube, permuted(cube, {2, 0, 1}))), "in the order [2, 0, 1]");
    }

    void findsDisplacements() {
        CHECK_CONTAINS(hintsFor([](const At& x, Index r, Index c) { return x(c, r); }), "axes 0 and 1 swapped");
        CHECK_CONTAINS(hintsFor([](const At& x, Index r, Index c) { return r < 2 ? 50 : x(r - 2, c); }),
                       "moved by 2 along axis 0");
        const std::vector<double> values = gaussian(60, 1);
        CHECK_CONTAINS(
            hintsOf(examined(tensorOf({6, 10}, values), tensorOf({5, 10}, {values.begin() + 10, values.end()}))),
            "moved by -1 along axis 0");
        CHECK_TEXT(hintsOf(examined(tensorOf({6, 10}, values), tensorOf({10, 6}, values))), "");
    }

    void findsRopeFaults() {
        CHECK_CONTAINS(
            hintsFor([](const At& x, Index r, Index c) { return x(r, c / 16 * 16 + c % 16 / 2 + c % 2 * 8); }),
            "Each head of 16 holds the same values, in the interleaved RoPE layout");
        CHECK_CONTAINS(hintsFor([](const At& x, Index r, Index c) { return turned(x, r, c, 1); }),
                       "Pairs keep their length");
        CHECK_CONTAINS(hintsFor([](const At& x, Index r, Index c) { return turned(x, r, c, 8); }),
                       "Pairs keep their length");
        CHECK_CONTAINS(hintsFor([](const At& x, Index r, Index c) { return x(r, c / 12 * 12 + (c + r) % 12); }),
                       "Heads of 12 keep their length");
    }

    void findsSwappedHeads() {
        CHECK_CONTAINS(hintsFor([](const At& x, Index r, Index c) { return x(r, c < 32 ? c ^ 16 : c); }),
                       "along axis 1, in blocks of 16.");
    }

    void takesNoSwappedHeadsForARotation() {
        for (const Index distance : {16, 32}) {
            // The bias stays behind in the worst column, which therefore matches none of the baseline's.
            const std::string hints = hintsFor([=](const At& x, Index r, Index c) {
                const bool isSwapped = c / 16 == 0 || c / 16 == distance / 16;
                return x(r, isSwapped ? c ^ distance : c) + (c == 3 ? 1 : 0);
            });
            CHECK_CONTAINS(hints, "slices: The error sits in 32 of");
        }
    }

    void findsPlaces() {
        CHECK_CONTAINS(hintsFor([](const At& x, Index r, Index c) { return r / 8 == 2 && c / 8 == 5 ? 9 : x(r, c); }),
                       "rows 16 to 23, columns 40 to 47.");
        QFETCH_GLOBAL(const int, size);
        CHECK_CONTAINS(hintsFor([=](const At& x, Index r, Index c) { return r >= size - 2 ? x(c, 0) : x(r, c); }),
                       "Check the last partial tile");
        CHECK_CONTAINS(
            hintsFor([](const At& x, Index r, Index c) { return c == 7 ? 1.001 * x(r, c) : x(r, c); }, DType::F32),
            "on axis 1, at 7.");
    }
};

const Registered<DetectorsTest> registered;

} // namespace ts::test::detectors_test

#include "DetectorsTest.moc"

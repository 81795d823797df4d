// What the first pass rules out must be what the detectors would not have found.
#include "core/compare/Comparison.h"
#include "core/cpu/CpuBackend.h"
#include "core/cpu/Parallel.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

namespace ts::test::exclusions_test {

namespace {

constexpr Index rows = 192;
constexpr Index columns = 384;
constexpr Index count = rows * columns;

using Numbers = std::vector<double>;
/// Makes the target's value at a row and column from the values that it would have had.
using Fault = std::function<double(const Numbers& y, Index row, Index column)>;

/// As a trained model's activations: heavy tails, outlier channels, and tokens of different sizes and errors.
struct Activations {
    explicit Activations(double error) {
        const Numbers noise = gaussian(count, 2);
        const Numbers ofRows = gaussian(2 * rows, 3);
        for (Index i = 0; i < count; ++i) {
            const double size = std::exp(ofRows[i / columns] / 2) * (i % columns % 97 == 5 ? 12 : 1);
            x[i] *= size * (1 + std::abs(x[i]) / 2);
            y[i] = x[i] +
                   error * size * std::exp(ofRows[rows + i / columns] / 3) * noise[i] * (1 + std::abs(noise[i]) / 4);
        }
    }

    Numbers x = gaussian(count, 1);
    Numbers y = Numbers(count);
};

PairRow measured(double error, const Fault& fault, const Backend& backend = *cpuBackend()) {
    const Activations values(error);
    Numbers y(count);
    for (Index i = 0; i < count; ++i)
        y[i] = fault ? fault(values.y, i / columns, i % columns) : values.y[i];
    PairRow row{.name = "a",
                .baseline = tensorOf({2, rows / 2, columns}, values.x),
                .target = tensorOf({2, rows / 2, columns}, y, DType::BF16)};
    measure(row, {}, backend, {});
    return row;
}

std::string hintsOf(PairRow row) {
    std::vector<PairRow> alone{std::move(row)};
    diagnose(alone, RunKind::Layers);
    std::string text;
    for (const Hint& hint : alone.front().hints)
        text += std::string(keyOf(hint.kind)) + ": " + hint.text;
    return text;
}

/// As after a GPU's pass, or in a merge.
PairRow withoutSurvey(PairRow row) {
    Metrics metrics = *row.metrics;
    metrics.exclusions = {};
    row.metrics = std::make_shared<const Metrics>(std::move(metrics));
    return row;
}

double at(const Numbers& y, Index row, Index column) {
    return y[(row + rows) % rows * columns + (column + columns) % columns];
}

Fault zeroedWhere(const std::function<bool(Index row, Index column)>& isZeroed) {
    return [isZeroed](const Numbers& y, Index r, Index c) { return isZeroed(r, c) ? 0 : at(y, r, c); };
}

} // namespace

class ExclusionsTest : public QObject {
    Q_OBJECT

private slots:
    void roundingHasNoPlace() {
        const PairRow row = measured(0.015, {});
        QVERIFY(row.metrics->suspects > 50);
        QVERIFY(row.metrics->exclusions.placeless.value().holdsAt(0x1p-4));
        CHECK_TEXT(hintsOf(withoutSurvey(row)), "");
    }

    void aSensitiveTokenIsNoPlace() {
        const Numbers x = Activations(0).x;
        const PairRow row = measured(0.01, [&](const Numbers& y, Index r, Index c) {
            return at(x, r, c) + (r == 40 || r == 41 ? 7 : 1) * (at(y, r, c) - at(x, r, c));
        });
        QVERIFY(row.metrics->suspects > 100 && row.metrics->exclusions.placeless.value().holdsAt(0x1p-4));
        CHECK_TEXT(hintsOf(withoutSurvey(row)), "");
    }

    void anInheritedErrorHasNoPattern() {
        const PairRow row = measured(0.4, {});
        const Exclusions& known = row.metrics->exclusions;
        QVERIFY(known.placeless.value().holdsAt(0x1p-4));
        QVERIFY(known.line && known.columnLines && known.blockScales && known.shift && known.movedRows);
        CHECK_TEXT(hintsOf(withoutSurvey(row)), "");
    }

    void keepsEveryFault_data() {
        QTest::addColumn<Fault>("fault");
        QTest::addColumn<QString>("kind");
        const auto add = [](const char* name, const char* kind, const Fault& fault) {
            QTest::newRow(name) << fault << kind;
        };
        add("a factor", "scale", [](const Numbers& y, Index r, Index c) { return 1.2 * at(y, r, c); });
        add("a bias", "column_offset", [](const Numbers& y, Index r, Index c) { return at(y, r, c) + 1 + c % 3; });
        add("scales by token", "row_scale",
            [](const Numbers& y, Index r, Index c) { return at(y, r, c) * (2 + r % 3); });
        add("a token late", "shift", [](const Numbers& y, Index r, Index c) { return at(y, r - 1, c); });
        add("a channel late", "shift", [](const Numbers& y, Index r, Index c) { return at(y, r, c - 1); });
        add("sequences swapped", "permutation",
            [](const Numbers& y, Index r, Index c) { return at(y, r + rows / 2, c); });
        add("tokens shuffled", "permutation",
            [](const Numbers& y, Index r, Index c) { return at(y, r / 96 * 96 + r * 35 % 96, c); });
        add("heads swapped outside the stripe", "permutation",
            [](const Numbers& y, Index r, Index c) { return at(y, r, c < 128 ? (c + 64) % 128 : c); });
        add("a tile of twelve values", "tile", zeroedWhere([](Index r, Index c) { return r / 2 == 20 && c / 6 == 9; }));
        add("a large tile", "tile", zeroedWhere([](Index r, Index c) { return r / 64 == 1 && c / 64 == 5; }));
        add("one token", "slices", zeroedWhere([](Index r, Index) { return r % 96 == 95; }));
        add("two channels", "slices", zeroedWhere([](Index, Index c) { return c == 3 || c == 380; }));
        add("a third of the tokens", "slices", zeroedWhere([](Index r, Index) { return r % 3 == 0; }));
    }
    void keepsEveryFault() {
        QFETCH(const Fault, fault);
        QFETCH(const QString, kind);
        const PairRow row = measured(0.004, fault);
        const std::string hints = hintsOf(row);
        QVERIFY2(asText(hints).startsWith(kind + ":"), hints.c_str());
        CHECK_TEXT(hintsOf(withoutSurvey(row)), hints);
        CHECK_TEXT(hintsOf(measured(0.004, fault, *plainBackend())), hints);
        setThreadCount(1);
        const std::string onOneThread = hintsOf(measured(0.004, fault));
        setThreadCount(0);
        CHECK_TEXT(onOneThread, hints);
    }

    void theSurveyHoldsEveryErrorAboveItsFloor() {
        const Activations values(0.3);
        const TensorPtr x = tensorOf({rows, columns}, values.x, DType::BF16);
        const TensorPtr y = tensorOf({rows, columns}, values.y);
        const Numbers xs = valuesOf(*x);
        const Numbers ys = valuesOf(*y);
        Numbers errors(count);
        Numbers columnSquares(columns);
        for (Index first = 0; first < count; first += columns) {
            double squares = 0;
            for (Index i = first; i < first + columns; ++i) {
                squares += xs[i] * xs[i];
                columnSquares[i - first] += xs[i] * xs[i];
            }
            for (Index i = first; i < first + columns; ++i)
                errors[i] = std::abs(ys[i] - xs[i]) /
                            std::max({std::abs(xs[i]), std::abs(ys[i]), std::sqrt(squares / columns)});
        }
        std::vector<const Kernels*> all = allVectorKernels();
        const Kernels plain;
        all.push_back(&plain);
        for (const Kernels* kernels : all) {
            const Survey survey = HostBackend(*kernels, runSerially)
                                      .diff(*x, *y, {.rowLength = columns, .suspectLimit = 0.01}, {})
                                      .survey.value();
            QVERIFY(survey.floor > 0.01 && survey.sample.size() > 500);
            const auto isAbove = [&](double error) { return error > survey.floor * (1 + 1e-5); };
            QCOMPARE(std::ranges::count_if(survey.worst, isAbove,
                                           [&](const Survey::Point& point) { return errors[point.position]; }),
                     std::ranges::count_if(errors, isAbove));
            for (const Survey::Point& point : survey.sample)
                CHECK_CLOSE(point.error(), errors[point.position], 1e-5);
            for (Index column = 0; column < columns; ++column)
                CHECK_CLOSE(survey.columnSquares[column], columnSquares[column], 1e-5);
        }
    }
};

const Registered<ExclusionsTest> registered;

} // namespace ts::test::exclusions_test

#include "ExclusionsTest.moc"

#include "core/base/Text.h"
#include "core/compare/Comparison.h"
#include "core/cpu/CpuBackend.h"
#include "core/tensor/Assembled.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

namespace ts::test::causes_test {

namespace {

const Shape shape{32, 32};

/// The baseline with noise of this relative size.
TensorPtr noisy(double error, DType type = DType::F32) {
    std::vector<double> values = gaussian(1024, 1);
    std::ranges::transform(values, gaussian(1024, 2), values.begin(),
                           [error](double x, double noise) { return x + error * noise; });
    return tensorOf(shape, values, type);
}

TensorPtr transposed() {
    const std::vector<double> x = gaussian(1024, 1);
    std::vector<double> y(x.size());
    for (std::size_t i = 0; i < y.size(); ++i)
        y[i] = x[i % 32 * 32 + i / 32];
    return tensorOf(shape, y);
}

/// The causes, with a star on the origin's.
std::string causesOfNamed(const std::vector<std::pair<std::string, TensorPtr>>& targets) {
    Comparison comparison;
    for (const auto& [name, target] : targets)
        comparison.rows.push_back({.name = name, .baseline = noisy(0), .target = target});
    measureAll(comparison, *cpuBackend());
    std::vector<std::string> causes;
    causes.reserve(comparison.rows.size());
    for (const PairRow& row : comparison.rows)
        causes.push_back(std::string(keyOf(*row.cause)) + (comparison.origin() == causes.size() ? "*" : ""));
    return join(causes, " ");
}

std::string causesOf(const std::vector<TensorPtr>& targets, const std::string& name = {}) {
    std::vector<std::pair<std::string, TensorPtr>> named;
    named.reserve(targets.size());
    for (const TensorPtr& target : targets)
        named.emplace_back(name, target);
    return causesOfNamed(named);
}

} // namespace

class CausesTest : public QObject {
    Q_OBJECT

private slots:
    void tellsPlacesApartByTheirFieldsAndNotTheirText() {
        const auto secondCause = [](Index first) {
            std::vector<PairRow> rows(2, {.baseline = noisy(0), .target = noisy(0), .status = Status::Failed});
            for (const std::size_t at : {0, 1}) {
                rows[at].metrics =
                    std::make_shared<Metrics>(Metrics{.finite = Differences{.relDiff = at == 0 ? 1e-4 : 0.1}});
                rows[at].hints = {{HintKind::Slices,
                                   first == 3 && at == 1 ? "other words" : "words",
                                   {{"axis", Cell(Index{0})}, {"first", Cell(at == 0 ? 3 : first)}}}};
            }
            assignCauses(rows, RunKind::Execution);
            return rows[1].cause;
        };
        QVERIFY(secondCause(3) == Cause::Inherited && secondCause(4) == Cause::Introduced);
    }

    void blamesTheLastJumpBeforeTheFirstFailure() {
        CHECK_TEXT(causesOf({noisy(0), noisy(1e-6), noisy(1e-3), noisy(2e-3), noisy(0.03), noisy(0.06), noisy(1)}),
                   "none rounding introduced inherited introduced* inherited introduced");
    }

    void namesAFaultThatFailsNothing() { CHECK_TEXT(causesOf({noisy(0), noisy(1e-3)}), "none introduced*"); }

    void blamesNobodyForSlowGrowth() {
        CHECK_TEXT(causesOf({noisy(0.05, DType::BF16), noisy(0.1, DType::BF16), noisy(0.2, DType::BF16)}),
                   "rounding accumulated accumulated");
    }

    void letsF32CarryTheErrorOfBf16() {
        CHECK_TEXT(causesOf({noisy(0, DType::BF16), noisy(0.03)}), "rounding rounding");
        CHECK_TEXT(causesOf({tensorOf(shape, valuesOf(*noisy(0.03, DType::BF16)))}), "rounding");
    }

    void blamesALoneLayoutThatBreaksItsModule() {
        CHECK_TEXT(causesOf({transposed(), noisy(0), noisy(0.5)}, "attn.x"), "introduced* none inherited");
        CHECK_TEXT(causesOf({transposed(), noisy(0), noisy(0.08)}, "attn.x"), "introduced* none inherited");
        CHECK_TEXT(causesOf({transposed(), transposed(), noisy(0), noisy(0.5)}, "attn.x"),
                   "layout layout none introduced*");
    }

    void blamesALoneLayoutThatBreaksTheOutputOfItsModule() {
        const auto causes = [](const TensorPtr& q, const TensorPtr& k, double ofOutput) {
            return causesOfNamed(
                {{"attn.q", q}, {"attn.k", k}, {"attn.v", noisy(0)}, {"attn", noisy(ofOutput)}, {"mlp", noisy(0.5)}});
        };
        CHECK_TEXT(causes(transposed(), noisy(0), 0.5), "introduced* none none inherited inherited");
        CHECK_TEXT(causes(noisy(0), transposed(), 0.5), "none introduced* none inherited inherited");
        CHECK_TEXT(causes(transposed(), noisy(0), 0), "layout none none none introduced*");
        CHECK_TEXT(causes(transposed(), transposed(), 0), "layout layout none none introduced*");
    }

    void seesOneErrorWhereItOnlyGrowsInPlace() {
        const auto inLastRow = [](double error) { return stitched({{noisy(0), 0, 31}, {noisy(error), 31, 1}}, 0); };
        CHECK_TEXT(causesOf({inLastRow(0.1), inLastRow(1)}), "introduced* inherited");
    }

    void passesOverATokenWhoseRoundingErrorGrows() {
        const auto inLastRow = [](double error) {
            return stitched({{noisy(0.004, DType::BF16), 0, 31}, {noisy(error, DType::BF16), 31, 1}}, 0);
        };
        CHECK_TEXT(causesOf({inLastRow(0.004), inLastRow(0.15)}), "rounding introduced*");
        CHECK_TEXT(causesOf({inLastRow(0.06), inLastRow(0.15)}), "rounding rounding");
    }

    void passesOverAHarmlessLayout() {
        CHECK_TEXT(causesOf({transposed(), noisy(1e-6), noisy(0.5)}), "layout rounding introduced*");
        CHECK_TEXT(causesOf({transposed(), noisy(0.5)}), "introduced* inherited");
    }
};

const Registered<CausesTest> registered;

} // namespace ts::test::causes_test

#include "CausesTest.moc"

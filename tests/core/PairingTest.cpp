// Pairing by convention, value and template, and the views under which it compares.
#include "core/base/Text.h"
#include "core/pairing/Layouts.h"
#include "core/pairing/Sample.h"
#include "core/tensor/Assembled.h"
#include "tests/support/Checks.h"
#include "tests/support/Comparisons.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

#include <fmt/format.h>

#include <numeric>

namespace ts::test::pairing_test {
namespace {

TensorPtr noiseOf(const Shape& shape, std::uint64_t seed) {
    return tensorOf(shape, gaussian(countOf(shape), seed));
}

TensorPtr disturbed(const TensorPtr& tensor, double error, std::uint64_t seed = 9999) {
    std::vector<double> values = valuesOf(*tensor);
    std::ranges::transform(values, gaussian(tensor->count(), seed), values.begin(),
                           [=](double x, double n) { return x + error * n; });
    return tensorOf(tensor->shape(), values);
}

/// "a = b by value as transposed, passed", for each row of the baseline.
std::string pairsIn(const Comparison& comparison, std::string_view only = {}) {
    std::vector<std::string> lines;
    for (const PairRow& row : comparison.rows)
        if (row.pairedBy && (only.empty() || row.name == only))
            lines.push_back(fmt::format("{} = {} by {}{}{}, {}", row.name, row.targetName.value_or(""),
                                        keyOf(row.pairedBy.value_or(PairedBy::Names)),
                                        row.viewText.empty() ? "" : " as ", row.viewText, keyOf(row.status)));
    return join(lines, "; ");
}

/// Two modules in each of five layers, which the target numbers in one series.
std::pair<Tensors, Tensors> layeredRuns() {
    Tensors baseline;
    Tensors target;
    for (int number = 0; number < 10; ++number) {
        baseline.push_back(
            {fmt::format("layers.{}.{}", number / 2, number % 2 == 0 ? "up" : "down"), noiseOf({24, 24}, number)});
        target.push_back({number == 0 ? "linear" : fmt::format("linear_{}", number), baseline.back().tensor});
    }
    return {baseline, target};
}

} // namespace

class PairingTest : public QObject {
    Q_OBJECT

private slots:
    void everyViewShowsThePositionsThatItSamplesAndSurvivesItsText() {
        for (const Shape& shape : {Shape{16}, Shape{16, 8}, Shape{1, 3, 16}, Shape{2, 3, 4, 8}}) {
            std::vector<View> views = rearrangementsOf(shape);
            std::ranges::move(partsOf(shape, {{4}, {4, 8}, {8, 4}, {3, 8}, {3, 4, 8}}), std::back_inserter(views));
            QVERIFY(!views.empty());
            for (const View& view : views) {
                QVERIFY2(View::parse(view.text()) == view, view.text().c_str());
                const Shape result = view.shapeAfter(shape).value_or(Shape());
                TensorPtr baseline = noiseOf(result, 1);
                TensorPtr target = tensorOf(shape, counting(countOf(shape)));
                view.applyTo(baseline, target);
                std::vector<Index> positions(countOf(result));
                std::iota(positions.begin(), positions.end(), 0);
                QVERIFY2(std::ranges::equal(view.sourcesOf(positions, shape), valuesOf(*target), {},
                                            [](Index at) { return static_cast<double>(at); }),
                         view.text().c_str());
            }
        }
    }

    void interleavedHeadsBecomeHalves() {
        TensorPtr baseline = noiseOf({8}, 1);
        TensorPtr target = tensorOf({8}, {0, 4, 1, 5, 2, 6, 3, 7});
        View::parse("columns from RoPE's interleaved heads of 8").applyTo(baseline, target);
        QVERIFY(valuesOf(*target) == counting(8));
    }

    void refusesViewsThatDoNotFit() {
        for (const char* text :
             {"rows 2 to 4", "rows 3 to 1", "axis 2 from 0 to 1", "axes in the order 0 0", "axes in the order 1 0 2",
              "rows from RoPE's half heads of 0", "columns from RoPE's half heads of 4", "transposed"})
            QVERIFY2(!View::parse(text).fits({4, 6}, {4, 6}), text);
        CHECK_CONTAINS(errorOf([] { NameMap("\npair \"a\" with \"b\" as upside down", "m.map"); }),
                       "m.map: line 2: 'upside down' is no view");
    }

    void refusesAMapThatBlowsANameUp() {
        const NameMap map(join(std::vector<std::string>(40, ". => $0$0$0$0"), "\n"), "m.map");
        CHECK_CONTAINS(errorOf([&] { map.rename("ab"); }), "m.map: line 8: it makes a name longer than 64 KiB");
    }

    void findsValuesUnderViewsOnEitherSide() {
        const TensorPtr matrix = noiseOf({300, 200}, 1);
        const TensorPtr heads = noiseOf({2, 4, 5, 6}, 2);
        const TensorPtr fused = noiseOf({48, 10}, 3);
        const Tensors first{{"m", matrix}, {"h", heads}, {"f", fused}};
        const Tensors second{{"t", disturbed(permuted(matrix, {1, 0}), 0.02)},
                             {"flat", reshaped(permuted(heads, {0, 2, 1, 3}), {2, 5, 24})},
                             {"q", narrowed(fused, 0, 0, 32)},
                             {"k", narrowed(fused, 0, 32, 8)}};
        CHECK_TEXT(pairsIn(comparedDumps(second, first)),
                   "t = m by value as transposed, passed; flat = h by value as axes in the order 0 2 1 3, passed; "
                   "q = f by value as rows 0 to 31 of f, passed; k = f by value as rows 32 to 39 of f, passed");
        const Comparison back = comparedDumps(first, second);
        CHECK_TEXT(pairsIn(back, "h"), "h = flat by value as baseline: axes in the order 0 2 1 3, passed");
        CHECK_TEXT(back.rows.back().label(), "f as k");
        CHECK_CLOSE(back.summary().coverage, (60240.0 + 400) / (60240 + 480), 1e-12);
    }

    void makesNoFalsePair() {
        const TensorPtr x = noiseOf({12, 24}, 1);
        const auto nearOne = [](std::uint64_t seed) {
            return disturbed(tensorOf({128}, std::vector(128, 1.0)), 0.01, seed);
        };
        const auto massive = [](std::uint64_t seed) {
            std::vector<double> values = gaussian(200, seed);
            values[3] = 3e4;
            return tensorOf({200}, values);
        };
        const TensorPtr zeros = tensorOf({64}, std::vector(64, 0.0));
        const Comparison comparison =
            comparedDumps({{"x", x}, {"gain", nearOne(2)}, {"stream", massive(4)}, {"bias", zeros}},
                          {{"left", disturbed(x, 0.05, 7)},
                           {"right", disturbed(x, 0.05, 8)},
                           {"g", nearOne(3)},
                           {"s", massive(5)},
                           {"b", zeros}});
        CHECK_TEXT(pairsIn(comparison), "");
        QCOMPARE(comparison.exitStatus(), 1);
        CHECK_TEXT(pairsIn(comparedDumps({{"x", x}, {"bias", zeros}}, {{"b", zeros}, {"left", disturbed(x, 0.07)}})),
                   "x = left by value, failed");
        CHECK_TEXT(
            pairsIn(comparedDumps({{"x", x}, {"bias", zeros}}, {{"b", zeros}, {"wrong", reshaped(x, {24, 12})}})), "");
    }

    void aTemplateReachesTheFaultyTensor() {
        auto [baseline, target] = layeredRuns();
        target[7].tensor = noiseOf({24, 24}, 99);
        const Comparison comparison = comparedDumps(baseline, target);
        CHECK_TEXT(pairsIn(comparison, "layers.3.down"), "layers.3.down = linear_7 by template, failed");
        CHECK_CONTAINS(comparison.verdict(), "enters at layers.3.down");
    }

    void oneSoundLayerIsEnoughToLearnFrom() {
        auto [baseline, target] = layeredRuns();
        for (std::size_t at = 2; at < target.size(); ++at)
            target[at].tensor = disturbed(target[at].tensor, 0.5);
        QCOMPARE(comparedDumps(baseline, target).summary().failed, 8);
    }

    void valuesInTheWrongLayerOrLayoutFail() {
        auto [baseline, target] = layeredRuns();
        std::swap(target[2].tensor, target[4].tensor);
        target[9].tensor = permuted(target[9].tensor, {1, 0});
        const Comparison comparison = comparedDumps(baseline, target);
        CHECK_TEXT(pairsIn(comparison, "layers.1.up"), "layers.1.up = linear_2 by template, failed");
        CHECK_TEXT(pairsIn(comparison, "layers.4.down"), "layers.4.down = linear_9 by template, failed");
        QCOMPARE(comparison.summary().failed, 3);
    }

    void aLikenessInOneLayerTeachesNothing() {
        Tensors baseline;
        Tensors target;
        for (std::uint64_t layer = 0; layer < 5; ++layer) {
            baseline.push_back({fmt::format("h.{}.act", layer), noiseOf({8, 32}, layer)});
            target.push_back(
                {fmt::format("gate-{}", layer), disturbed(baseline.back().tensor, layer == 1 ? 0.08 : 0.7)});
            baseline.push_back({fmt::format("h.{}.out", layer), noiseOf({8, 32}, 10 + layer)});
            target.push_back({fmt::format("out-{}", layer), baseline.back().tensor});
        }
        const Summary summary = comparedDumps(baseline, target).summary();
        QCOMPARE(summary.passed, 5);
        QCOMPARE(summary.failed, 0);
    }

    void pairsThatEndEarlyDoNotPass() {
        auto [baseline, target] = layeredRuns();
        for (std::size_t at = 1; at < target.size(); ++at)
            target[at].tensor = noiseOf({24, 24}, 50 + at);
        const Comparison comparison = comparedDumps(baseline, target);
        CHECK_CONTAINS(comparison.verdict(), "From layers.0.down on");
        QCOMPARE(comparison.exitStatus(), 1);
        baseline[0] = target[0] = {"input_ids", tensorOf({2}, {1, 2}, DType::I64)};
        QCOMPARE(comparedDumps(baseline, target).exitStatus(), 1);
    }

    void aFaultAfterTheLastLayerIsNotPassedOver() {
        auto [baseline, target] = layeredRuns();
        baseline.push_back({"output.logits", tensorOf({1, 2}, {-4, 4})});
        target.push_back({"scores", tensorOf({2}, {4, -4})});
        CHECK_TEXT(pairsIn(comparedDumps(baseline, target), "output.logits"),
                   "output.logits = scores by convention, failed");
        baseline.back() = {"wpe.weight", noiseOf({10, 7}, 77)};
        target.back() = {"positions_table", tensorOf({7, 10}, std::vector(70, 0.0))};
        CHECK_TEXT(pairsIn(comparedDumps(baseline, target), "wpe.weight"),
                   "wpe.weight = positions_table by convention as transposed, failed");
    }

    void partsThatAreSwappedInOneLayerFail() {
        Tensors baseline;
        Tensors target;
        for (Index layer = 0; layer < 4; ++layer) {
            baseline.push_back({fmt::format("h.{}.kv", layer), noiseOf({16, 8}, layer)});
            for (const Index part : {0, 1})
                target.push_back({fmt::format("{}{}", part == 0 ? "k" : "v", layer),
                                  narrowed(baseline.back().tensor, 0, 8 * (layer == 2 ? 1 - part : part), 8)});
        }
        QCOMPARE(comparedDumps(baseline, target).summary().failed, 2);
    }

    void theNamesOfNodesReachAFaultInTheFirstLayer() {
        const TensorPtr norm = noiseOf({1, 4, 16}, 1);
        const Tensors modules{{"model.layers.0.input_layernorm", norm},
                              {"model.layers.0.mlp.up_proj", noiseOf({1, 4, 16}, 2)}};
        const TensorPtr wrong = noiseOf({4, 16}, 3);
        CHECK_CONTAINS(pairsIn(comparedDumps(
                           modules, {{"attn_norm-0", norm}, {"ffn_gate-0", noiseOf({4, 16}, 4)}, {"ffn_up-0", wrong}})),
                       "up_proj = ffn_up-0 by convention, failed");
        CHECK_CONTAINS(
            pairsIn(comparedDumps(modules, {{"/model/layers.0/mlp/up_proj/MatMul_output_0", noiseOf({4, 16}, 4)},
                                            {"/model/layers.0/mlp/up_proj/Add_output_0", wrong}})),
            "up_proj/Add_output_0 by convention, failed");
    }

    void adaptsOnlyWhenAskedAndWhenTheValuesConfirmIt() {
        const TensorPtr image = noiseOf({2, 6, 6, 6}, 1);
        const TensorPtr words = noiseOf({32, 12}, 2);
        const Tensors baseline{{"conv", image}, {"embed", narrowed(words, 0, 0, 26)}, {"fc", noiseOf({10, 24}, 3)}};
        const Tensors target{{"conv", permuted(image, {0, 2, 3, 1})}, {"embed", words}, {"fc", noiseOf({24, 10}, 4)}};
        CompareRequest request = usualRequest();
        QCOMPARE(comparedDumps(baseline, target, request).summary().failed, 3);
        request.adapts = true;
        CHECK_TEXT(pairsIn(comparedDumps(baseline, target, request)),
                   "conv = conv by name as axes in the order 0 3 1 2, passed; embed = embed by name as rows 0 to 25 of "
                   "embed, passed; "
                   "fc = fc by name, shape_mismatch");
    }

    void aMapRenamesTheTargetAndCorrectsPairs() {
        const auto [baseline, target] = layeredRuns();
        CompareRequest request = usualRequest();
        request.mapText = "layers.0.up <= ^linear$\nunpair \"layers.1.up\"\nPair \"layers.2.up\" with \"linear_5\" as "
                          "Transposed # why not";
        const Comparison comparison = comparedDumps(baseline, target, request);
        CHECK_TEXT(pairsIn(comparison, "layers.0.up"), "layers.0.up = linear by map, passed");
        CHECK_TEXT(pairsIn(comparison, "layers.1.up"), "");
        CHECK_TEXT(pairsIn(comparison, "layers.2.up"), "layers.2.up = linear_5 by map as transposed, failed");
    }

    void aPairThatIsFoundInOneStepServesInAll() {
        const auto pass = [](Index tokens, bool isTarget) -> Tensors {
            const TensorPtr q = noiseOf({1, tokens, 2, 16}, tokens);
            return {{"ids", tensorOf({1}, {1})},
                    isTarget ? NamedTensor{"heads", permuted(q, {0, 2, 1, 3})}
                             : NamedTensor{"q", reshaped(q, {1, tokens, 32})}};
        };
        QCOMPARE(comparedPasses({pass(5, false), pass(1, false)}, {pass(5, true), pass(1, true)}).summary().passed, 4);
    }
};

const Registered<PairingTest> registered;

} // namespace ts::test::pairing_test

#include "PairingTest.moc"

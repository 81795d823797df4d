#include "core/base/Text.h"
#include "core/diagnosis/Scheme.h"
#include "core/quantised/Scaled.h"
#include "core/tensor/Assembled.h"
#include "tests/support/Checks.h"
#include "tests/support/Comparisons.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

namespace ts::test::judging_test {

namespace {

constexpr Index side = 64;

template <class Change> TensorPtr changed(const Change& change, DType type = DType::F32) {
    std::vector<double> values = gaussian(side * side, 1);
    for (Index i = 0; i < std::ssize(values); ++i)
        values[i] = change(values[i], i);
    return tensorOf({side, side}, values, type);
}

TensorPtr noisy(double error, DType type = DType::F32) {
    return changed([error, noise = gaussian(side * side, 2)](double x, Index i) { return x + error * noise[i]; }, type);
}

CompareRequest byCause() {
    CompareRequest request = usualRequest();
    request.judgesByCause = true;
    return request;
}

/// Against a baseline of the same names.
Comparison compared(const Tensors& target, const CompareRequest& request = byCause(), const std::string& format = {}) {
    Tensors baseline = target;
    for (NamedTensor& each : baseline)
        each.tensor = noisy(0);
    Dump dump = *dumpOfPasses({baseline});
    dump.format = format;
    Comparison comparison =
        planComparison(std::make_shared<const Dump>(dump), dumpOfPasses({target}), request.options());
    measureAll(comparison, *cpuBackend());
    return comparison;
}

Tensors layersWith(const std::vector<double>& errors, DType type = DType::F32) {
    Tensors layers;
    for (const double error : errors)
        layers.push_back({"layers." + std::to_string(layers.size()), noisy(error, type)});
    return layers;
}

std::string causesOf(const Comparison& comparison) {
    Words causes;
    for (const PairRow& row : comparison.rows)
        causes.emplace_back(keyOf(row.cause.value()));
    return join(causes, " ");
}

std::string faultsOf(const Comparison& comparison) {
    Words names;
    for (const std::size_t row : comparison.faults())
        names.push_back(comparison.rows[row].name);
    return join(names, " ");
}

/// Rounded to this many levels on each side of 0, under the name of int8 with one scale.
TensorPtr asInt8(const Tensor& source, double levels) {
    std::vector<double> codes = valuesOf(source);
    const double step = std::abs(std::ranges::max(codes, {}, [](double x) { return std::abs(x); })) / levels;
    std::ranges::transform(codes, codes.begin(), [step](double x) { return std::round(x / step); });
    return quantised::scaled({.name = "int8/tensor",
                              .codes = tensorOf(source.shape(), codes, DType::I8),
                              .scales = tensorOf({1, 1}, {step}),
                              .block = source.shape()});
}

} // namespace

class JudgingTest : public QObject {
    Q_OBJECT

private slots:
    void failsASmallFaultThatTheThresholdPasses() {
        const Tensors target = layersWith({0, 1e-3, 1e-3});
        const Comparison comparison = compared(target);
        QVERIFY(comparison.exitStatus() == 1 && comparison.rows[2].reasons == std::vector{Reason::OfCause});
        const Comparison byThreshold = compared(target, usualRequest());
        QVERIFY(byThreshold.exitStatus() == 0 && causesOf(byThreshold) == causesOf(comparison));
        CHECK_CONTAINS(byThreshold.dissent(), "--judge cause fails it");
    }

    void passesRoundingUnlessAThresholdIsGiven() {
        const Tensors target = layersWith({0.02, 0.04, 0.08}, DType::BF16);
        Comparison comparison = compared(target);
        QVERIFY(comparison.exitStatus() == 0 && comparison.dissent().empty());
        CHECK_CONTAINS(comparison.verdict(), "No single tensor introduces the error");
        CHECK_CONTAINS(compared(target, usualRequest()).dissent(), "--judge cause passes them");
        CompareRequest request = byCause();
        request.threshold = 1e-3;
        comparison.judgeBy(request);
        QVERIFY(comparison.rows[2].reasons == std::vector{Reason::Threshold});
    }

    void passesNoLargeErrorBeforeItHasACause() {
        Comparison comparison =
            planComparison(dumpOfPasses({layersWith({0})}), dumpOfPasses({layersWith({1})}), byCause().options());
        measureRows(comparison, *cpuBackend());
        QVERIFY(comparison.rows[0].status == Status::Failed && comparison.verdict().empty());
    }

    void findsASteepJumpWithinTheRoundingLimit() {
        std::vector<double> errors(20, 0.005);
        errors[10] = 0.025;
        CHECK_TEXT(faultsOf(compared(layersWith(errors, DType::BF16))), "");
        errors[10] = 0.05;
        CHECK_TEXT(faultsOf(compared(layersWith(errors, DType::BF16))), "layers.10");
        CHECK_TEXT(faultsOf(compared(layersWith({0.005, 0.05}, DType::BF16))), "");
    }

    void allowsMoreOfAJumpInAFewValues() {
        const auto faults = [](double size) {
            const TensorPtr spiked = changed([size](double x, Index i) { return i == 9 ? x + size : x; }, DType::BF16);
            return faultsOf(compared({{"a", noisy(0.03, DType::BF16)}, {"b", spiked}}));
        };
        CHECK_TEXT(faults(0.12 * side), "");
        CHECK_TEXT(faults(0.3 * side), "b");
    }

    void allowsASoftmaxToMagnifyItsScoresError() {
        const auto faults = [](double total) {
            const TensorPtr even = changed([=](double, Index) { return total / side; });
            const TensorPtr uneven =
                changed([=](double x, Index) { return total / side * std::exp(x / 5); }, DType::BF16);
            return faultsOf(
                comparedDumps({{"q", noisy(0)}, {"p", even}}, {{"q", noisy(0.02, DType::BF16)}, {"p", uneven}}));
        };
        CHECK_TEXT(faults(1), "");
        CHECK_TEXT(faults(2), "p");
    }

    void takesExactNarrowValuesForNoEvidenceOfRounding() {
        const TensorPtr narrow = tensorOf({side, side}, valuesOf(*noisy(0, DType::BF16)));
        std::vector<double> nearly = valuesOf(*narrow);
        nearly[0] *= 1 + 1e-6;
        CHECK_TEXT(causesOf(comparedDumps({{"embedding", narrow}, {"q", noisy(0)}},
                                          {{"embedding", tensorOf({side, side}, nearly)}, {"q", noisy(0.03)}})),
                   "rounding introduced");
    }

    void judgesEachWeightAloneAndListsTheWorstFirst() {
        const Comparison comparison = compared({{"a.weight", noisy(0, DType::BF16)},
                                                {"b.weight", noisy(0.02, DType::BF16)},
                                                {"c.weight", noisy(0.5)},
                                                {"d.weight", noisy(0.001)}});
        CHECK_TEXT(causesOf(comparison), "rounding introduced introduced introduced");
        CHECK_TEXT(faultsOf(comparison), "c.weight b.weight d.weight");
        QVERIFY(comparison.origin() == 2 && comparison.caveat().empty());
    }

    void blamesALayoutThatBreaksItsModuleAmongRecordedInputs() {
        Tensors target{{"attn.q", permuted(noisy(0), {1, 0})}};
        for (const char* name : {"attn.k.input", "attn.k", "attn.v.input", "attn.v"})
            target.push_back({name, noisy(0)});
        target.insert(target.end(), {{"attn.o.input", noisy(0.5)}, {"attn.o", noisy(0.5)}});
        CHECK_TEXT(faultsOf(compared(target)), "attn.q");
    }

    void ordersNamesByTheirLayers() {
        const Comparison comparison = compared({{"head", noisy(0.2)},
                                                {"model.embed", noisy(0)},
                                                {"model.layers.0", noisy(1e-7)},
                                                {"model.layers.1", noisy(0.02)},
                                                {"model.layers.1.mlp", noisy(0.1)}},
                                               byCause(), "safetensors");
        CHECK_TEXT(causesOf(comparison), "inherited none rounding inherited introduced");
        CHECK_CONTAINS(comparison.caveat(), "order of their names");
        CHECK_TEXT(faultsOf(compared({{"a", noisy(0.01)}, {"b", noisy(0.02)}}, byCause(), "safetensors")), "b a");
    }

    void allowsAWeightWhatItsSchemeCostsOnItsValues() {
        const auto causeOf = [](const TensorPtr& source, double levels) {
            return causesOf(comparedDumps({{"w.weight", source}}, {{"w.weight", asInt8(*source, levels)}}));
        };
        CHECK_TEXT(causeOf(noisy(0), 127), "quantisation");
        CHECK_TEXT(causeOf(noisy(0), 31), "introduced");
        CHECK_TEXT(causeOf(changed([](double x, Index i) { return i == 7 ? 100 : x; }), 127), "quantisation");
    }

    void readsASchemeFromItsName() {
        const TensorPtr outliers = changed([](double x, Index i) { return i % side == 0 ? 20 : x; });
        const auto errorOf = [&](const char* name) { return Scheme(name).errorOn(*outliers, true, {}); };
        QVERIFY(errorOf("q4_0") == errorOf("int4/g32") && errorOf("int4/g32") < errorOf("int4/channel"));
        CHECK_CLOSE(errorOf("f8_e4m3fn/128x128"), 0.026, 0.02);
        CHECK_CLOSE(errorOf("f8_e5m2/tensor"), 0.052, 0.02);
        QVERIFY(errorOf("mxfp8/g32") == errorOf("f8_e4m3fn/tensor"));
    }

    void followsTheActivationsOfAQuantisedModel() {
        CHECK_TEXT(causesOf(compared(layersWith({0.005, 0.007, 0.01, 0.012}))),
                   "accumulated accumulated accumulated accumulated");
        CHECK_TEXT(faultsOf(compared(layersWith({0.005, 0.005, 0.03, 0.03, 0.12, 0.1}))), "");
        CHECK_TEXT(faultsOf(compared(layersWith({0.005, 0.006, 0.007, 0.008, 0.12, 0.1}))), "layers.4");
        CHECK_TEXT(faultsOf(compared(layersWith({0.005, 0.005, 0.005, 0.005}))), "layers.0");
        Tensors scaled = layersWith({0, 0.02, 0.02, 0.02});
        scaled[0].tensor = changed([](double x, Index) { return 1.01 * x; });
        CHECK_TEXT(faultsOf(compared(scaled)), "layers.0");
    }

    void knowsAQuantisedEmbeddingThatWasStoredInBfloat() {
        Tensors baseline = layersWith({0, 0, 0, 0, 0});
        const std::vector<double> stored = valuesOf(*noisy(0, DType::BF16));
        baseline[0].tensor = tensorOf({side, side}, stored);
        Tensors target = layersWith({0.006, 0.026, 0.031, 0.125, 0.11});
        CHECK_TEXT(faultsOf(comparedDumps(baseline, target)), "");
        target[0].tensor = noisy(0.006, DType::BF16);
        CHECK_TEXT(faultsOf(comparedDumps(baseline, target)), "layers.3");
    }

    void pointsAtAShapeThatDiffersBeforeTheOrigin() {
        Tensors target = layersWith({0, 0, 0.5});
        target[1].tensor = tensorOf({3}, {1, 2, 3});
        CHECK_CONTAINS(comparedDumps(layersWith({0, 0, 0}), target).caveat(), "shapes differ before that, at layers.1");
    }

    void blamesNoNormForDividingByAnInfinity() {
        constexpr double nan = std::numeric_limits<double>::quiet_NaN();
        const auto after = [](double first, double factor) {
            const auto normed = [factor](double x, Index i) { return i == 3 ? nan : i < side ? factor * x : x; };
            return compared({{"wo", changed([first](double x, Index i) { return i == 3 ? first : x; })},
                             {"norm", changed(normed)}});
        };
        const Comparison overflow = after(std::numeric_limits<double>::infinity(), 0);
        CHECK_TEXT(causesOf(overflow), "introduced inherited");
        QCOMPARE(std::ranges::count(overflow.rows[1].hints, HintKind::RowScale, &Hint::kind), 0);
        CHECK_TEXT(faultsOf(after(std::numeric_limits<double>::infinity(), 2)), "wo norm");
        CHECK_TEXT(faultsOf(after(nan, 0)), "wo norm");
    }

    void suggestsAKnownGoodRunWhereTheLayersMayBeQuantised() {
        const auto model = [](const std::vector<double>& errors) {
            Tensors tensors = layersWith(errors);
            tensors.insert(tensors.begin(), {"embedding", noisy(0)});
            return tensors;
        };
        const Tensors quantised = model({0.04, 0.06, 0.08, 0.1});
        const Comparison comparison = compared(quantised);
        CHECK_CONTAINS(comparison.caveat(), "--known-good");
        CHECK_TEXT(faultsOf(comparison), "layers.0");
        QCOMPARE(comparison.exitStatus(), 1);

        CHECK_TEXT(compared(model({0, 0.04, 0.06, 0.1})).caveat(), "");     // a layer was sound
        CHECK_TEXT(compared(model({0.04, 0.04, 0.04, 0.04})).caveat(), ""); // no other adds to it
        CHECK_TEXT(compared(model({0.4, 0.6, 0.8, 1})).caveat(), "");       // no scheme is so coarse
        Tensors scaled = quantised;
        scaled[1].tensor = changed([](double x, Index) { return 1.04 * x; });
        CHECK_TEXT(compared(scaled).caveat(), "");

        const Scratch folder;
        CompareRequest request = byCause();
        request.knownGood = folder.write("good.safetensors", safetensorsFile(model({0.001, 0.001, 0.001, 0.001})));
        const Comparison faulty = compared(quantised, request);
        QVERIFY(faulty.origin() && faulty.caveat().empty());
    }

    void callsAnErrorRoundingOnlyIfRoundingExplainsIt() {
        const Scratch folder;
        CompareRequest request = byCause();
        request.knownGood = folder.write("good.safetensors", safetensorsFile(layersWith({0.01, 0.1})));
        const std::string verdict = compared(layersWith({0.01, 0.2}), request).verdict();
        CHECK_CONTAINS(verdict, "The differences are like those of the known-good run. The largest error is ");
        CHECK_CONTAINS(verdict, "at layers.1, where the known-good run has ");
        CHECK_CONTAINS(compared(layersWith({1e-6, 1e-6}), request).verdict(), "The differences are rounding.");
    }

    void excusesWhatAKnownGoodRunHasToo() {
        const Scratch folder;
        CompareRequest request = byCause();
        request.knownGood = folder.write("good.safetensors", safetensorsFile(layersWith({0.001, 0.2, 0.001})));
        CHECK_TEXT(causesOf(compared(layersWith({0.002, 0.3, 1}), request)), "rounding rounding introduced");
        request.knownGood = folder.write("other.safetensors", safetensorsFile({{"x", tensorOf({1}, {1})}}));
        CHECK_CONTAINS(compared(layersWith({0}), request).warnings.at(0).cause, "none of the tensors");
    }

    void passesOverAGradientThatIsZeroInTheory() {
        const auto faults = [](double size) {
            const auto bias = [size](std::uint64_t seed) {
                std::vector<double> values = gaussian(side, seed);
                std::ranges::transform(values, values.begin(), [size](double x) { return size * x; });
                return tensorOf({side}, values);
            };
            return faultsOf(comparedDumps({{"k.grad", noisy(0)}, {"k.bias.grad", bias(1)}, {"x.grad", noisy(0)}},
                                          {{"k.grad", noisy(0)}, {"k.bias.grad", bias(2)}, {"x.grad", noisy(0.01)}}));
        };
        CHECK_TEXT(faults(1e-6), "x.grad");
        CHECK_TEXT(faults(1), "k.bias.grad");
    }

    void passesOverAFewFlippedGates() {
        const auto gated = [](Index flipped) {
            return changed([flipped](double x, Index i) { return (i % 2 == 0) != (i < flipped) ? x : 0; });
        };
        const auto faults = [&](const std::string& name, Index flipped) {
            return faultsOf(comparedDumps({{name, gated(0)}}, {{name, gated(flipped)}}));
        };
        CHECK_TEXT(faults("fc.grad", 2), "");
        CHECK_TEXT(faults("fc.grad", 200), "fc.grad");
        CHECK_TEXT(faults("fc", 2), "fc");
    }

    void tellsTiesFromOtherChoices() {
        const auto causeOf = [](const std::vector<double>& ids) {
            return causesOf(comparedDumps({{"top", tensorOf({2, 3}, {4, 1, 7, 2, 5, 3}, DType::I64)}},
                                          {{"top", tensorOf({2, 3}, ids, DType::I64)}}));
        };
        CHECK_TEXT(causeOf({1, 4, 7, 2, 5, 3}), "layout");
        CHECK_TEXT(causeOf({1, 4, 6, 2, 5, 3}), "introduced");
    }
};

const Registered<JudgingTest> registered;

} // namespace ts::test::judging_test

#include "JudgingTest.moc"

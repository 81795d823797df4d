// Logits, generations and batches.
#include "core/compare/Remarks.h"
#include "core/tensor/Assembled.h"
#include "tests/support/Checks.h"
#include "tests/support/Comparisons.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

namespace ts::test::tokens_test {
namespace {

using Ids = std::vector<double>;

LogitFigures logitsIn(const Comparison& comparison) {
    return comparison.rows.back().logits() ? *comparison.rows.back().logits() : LogitFigures();
}

Comparison comparedLogits(const Shape& shape, const std::vector<double>& x, const std::vector<double>& y,
                          const CompareRequest& request = usualRequest()) {
    return comparedDumps({{"model.lm_head", tensorOf(shape, x)}}, {{"model.lm_head", tensorOf(shape, y)}}, request);
}

/// A pass of a model whose hidden state depends only on the token. Its logits prefer token 1 to token 2 by `lead`.
Tensors passOver(const Shape& shape, const Ids& ids, double lead = 1) {
    std::vector<double> hidden;
    std::vector<double> logits;
    for (const double id : ids) {
        const auto seed = static_cast<std::uint64_t>(id);
        std::ranges::copy(gaussian(6, seed), std::back_inserter(hidden));
        logits.insert(logits.end(), {-id, 9, 9 - lead, 0, 1});
    }
    const auto with = [&](Index width) {
        Shape longer = shape;
        longer.push_back(width);
        return longer;
    };
    return {{"input_ids", tensorOf(shape, ids, DType::I64)},
            {"hidden", tensorOf(with(6), hidden)},
            {"logits", tensorOf(with(5), logits, DType::BF16)}};
}

Tensors withMark(Tensors pass, const char* name, const Ids& values) {
    pass.insert(pass.begin(), {name, tensorOf(pass.front().tensor->shape(), values, DType::I64)});
    return pass;
}

} // namespace

class TokensTest : public QObject {
    Q_OBJECT

private slots:
    void measuresDistributions() {
        const double two = std::log(2.0);
        const LogitFigures figures =
            logitsIn(comparedLogits({2, 7}, {0, 1, 2, 3, 4, 5, 6, two, 0, 0, -inf, -inf, -inf, -inf},
                                    {0, 1, 2, 3, 4, 5, 6, 0, 0, two, -inf, -inf, -inf, -inf}));
        QCOMPARE(figures.tokens, 2);
        QCOMPARE(figures.top1Agreement, 0.5);
        CHECK_CLOSE(figures.klMax, two / 4, 1e-6);
        CHECK_CLOSE(figures.klMean, two / 8, 1e-6);
        CHECK_TEXT(toText(figures.klMaxAt), "[1]");
        CHECK_CONTAINS(figures.text(), "at [1]: token 0 → token 2, margin 0.693");
        QCOMPARE(logitsIn(comparedLogits({7}, {0, 1, 2, 3, 4, 5, 6}, {9, 1, 2, 3, 4, 5, 6})).top5Overlap, 0.8);
    }

    void aLongRowGivesWhatThePlainLoopsGive() {
        constexpr std::size_t words = 40'003;
        std::vector<double> x = gaussian(words, 1);
        std::vector<double> y = gaussian(words, 2);
        for (std::size_t at = 0; at < words; ++at)
            y[at] = static_cast<float>((x[at] = static_cast<float>(4 * x[at] + 3000)) + y[at]);
        x[5000] = y[5000] = -inf;
        const auto divergence = [&](const Kernels& kernels, std::size_t count) {
            const auto valuesOf = [count](const std::vector<double>& side) {
                return Values{reinterpret_cast<const std::byte*>(side.data()), DType::F64, count};
            };
            return kernels.logitSums(valuesOf(x), valuesOf(y), 0, noMasks, {}).divergence();
        };
        const double expected = divergence(Kernels(), words);
        QVERIFY(expected > 0.01);
        CHECK_CLOSE(logitsIn(comparedLogits({words}, x, y)).klMean, expected, 1e-9);
        for (const Kernels* kernels : allVectorKernels())
            CHECK_CLOSE(divergence(*kernels, 1021), divergence(Kernels(), 1021), 1e-9);
    }

    void aConstantAtEachPositionIsNoFault() {
        const std::vector<double> x = gaussian(300, 1);
        std::vector<double> y = x;
        for (std::size_t at = 0; at < y.size(); ++at)
            y[at] += at < 100 ? 5 : -2;
        const Comparison shifted = comparedLogits({3, 100}, x, y);
        QCOMPARE(shifted.exitStatus(), 0);
        CHECK_CONTAINS(shifted.verdict(), "The differences are rounding.");
        CompareRequest plain = usualRequest();
        plain.plainLogits = true;
        QCOMPARE(comparedLogits({3, 100}, x, y, plain).exitStatus(), 1);
        std::ranges::transform(y, y.begin(), [](double value) { return 1.2 * value; });
        QCOMPARE(comparedLogits({3, 100}, x, y).exitStatus(), 1);
    }

    void aClearFlipFailsAndANearTieDoesNot() {
        for (const double margin : {0.01, 1.0}) {
            std::vector<double> x = gaussian(8000, 1);
            x[7] = 6;
            x[9] = 6 - margin;
            std::vector<double> y = gaussian(8000, 2);
            std::ranges::transform(x, y, y.begin(), [](double value, double noise) { return value + 0.01 * noise; });
            y[7] = x[9];
            y[9] = x[7];
            const Comparison comparison = comparedLogits({4, 2000}, x, y);
            QCOMPARE(logitsIn(comparison).top1Agreement, 0.75);
            QVERIFY(comparison.rows[0].reasons == (margin < 1 ? std::vector<Reason>() : std::vector{Reason::Flip}));
        }
    }

    void aPositionWithANanAgreesWithNothing() {
        const LogitFigures figures = logitsIn(comparedLogits({2, 2}, {1, 0, 1, 0}, {1, 0, 1, notANumber}));
        QCOMPARE(figures.top1Agreement, 0.5);
        QVERIFY(std::isnan(figures.klMean));
    }

    void showsTokensAsText() {
        const Scratch folder;
        const auto textsFrom = [&](const Json& tokenizer) {
            JsonWriter json;
            json.write(tokenizer);
            Flip flip{.tokens = {1, 2}};
            TokenTexts(folder.write("tokenizer.json", json.finish())).addTo(flip);
            return flip.choicesText();
        };
        CHECK_TEXT(
            textsFrom(Json::object({{"decoder", Json::object({{"type", "ByteLevel"}})},
                                    {"model", Json::object({{"vocab", Json::object({{"ĠcafÃ©", 1}, {"Ċ", 2}})}})}})),
            "\" café\" (1) in the baseline and \"\n\" (2) in the target");
        CHECK_TEXT(
            textsFrom(Json::object(
                {{"model", Json::object({{"vocab", Json::list({Json::list({"a", 0}), Json::list({"▁b", -1})})}})}})),
            "\" b\" (1) in the baseline and token 2 in the target");
        CHECK_CONTAINS(errorOf([&] { textsFrom(Json::object()); }), "tokenizer.json: it holds no vocabulary");
    }

    void joinsAPrefillThatKeptOnlyItsLastLogits() {
        Tensors prefill = passOver({1, 3}, {3, 4, 5});
        prefill[2].tensor = narrowed(prefill[2].tensor, 1, 2, 1);
        CompareRequest request = usualRequest();
        request.concatSteps = true;
        const Comparison comparison = comparedPasses({passOver({1, 6}, {3, 4, 5, 6, 7, 8})},
                                                     {prefill, passOver({1, 1}, {6}), passOver({1, 1}, {7})}, request);
        QCOMPARE(comparison.summary().passed, 3);
        CHECK_TEXT(toText(comparison.rows[1].target->shape()) + toText(comparison.rows[2].target->shape()),
                   "[1, 5, 6][1, 3, 5]");
    }

    void matchesSequencesAcrossPaddingPackingAndOrder() {
        const Tensors padded = withMark(passOver({2, 3}, {0, 1, 7, 1, 8, 9}), "attention_mask", {0, 1, 1, 1, 1, 1});
        Tensors packed = withMark(passOver({6}, {1, 8, 9, 4, 1, 7}), "positions", {0, 1, 2, 3, 0, 1});
        packed[2].name = "renamed";
        const Comparison comparison = comparedDumps(padded, packed);
        QCOMPARE(comparison.summary().passed, 3);
        QCOMPARE(comparison.exitStatus(), 0);
        const PairRow& ids = comparison.rows[1];
        QVERIFY(valuesOf(*ids.target) == (Ids{1, 7, 1, 8, 9}));
        CHECK_TEXT(ids.viewText, "5 tokens of 2 sequences, matched by their ids");
        CompareRequest released = usualRequest();
        released.keepsPositions = true;
        QCOMPARE(comparedDumps(padded, packed, released).exitStatus(), 1);
    }

    void batchesOfOneLayoutThatDifferInASequenceFail() {
        QCOMPARE(comparedDumps(passOver({2, 2}, {1, 2, 3, 4}), passOver({2, 2}, {1, 2, 3, 5})).summary().failed, 2);
    }

    void followsReorderedSequencesThroughTheirSteps() {
        const std::vector baseline{passOver({2, 2}, {1, 2, 3, 4}), passOver({2, 1}, {5, 6})};
        const std::vector target{withMark(passOver({4}, {3, 4, 1, 2}), "positions", {0, 1, 0, 1}),
                                 passOver({2}, {6, 5})};
        CompareRequest request = usualRequest();
        for (const bool joins : {false, true}) {
            request.concatSteps = joins;
            const Comparison comparison = comparedPasses(baseline, target, request);
            QCOMPARE(comparison.summary().passed, joins ? 3 : 6);
            QCOMPARE(comparison.exitStatus(), 0);
        }
    }

    void aGenerationWithoutACacheLinesUpWithOneThatHasIt() {
        const std::vector cached{passOver({1, 2}, {3, 4}), passOver({1, 1}, {5}), passOver({1, 1}, {6})};
        const std::vector uncached{passOver({1, 2}, {3, 4}), passOver({1, 3}, {3, 4, 5}),
                                   passOver({1, 4}, {3, 4, 5, 6})};
        CompareRequest request = usualRequest();
        for (const bool joins : {false, true}) {
            request.concatSteps = joins;
            QCOMPARE(comparedPasses(cached, uncached, request).summary().passed, joins ? 3 : 9);
        }
    }

    void theLastLogitsOfABatchFindTheirTokens() {
        Tensors batch = withMark(passOver({2, 3}, {0, 1, 7, 1, 8, 9}), "attention_mask", {0, 1, 1, 1, 1, 1});
        batch.back().tensor = narrowed(batch.back().tensor, 1, 1, 2);
        const Comparison comparison = comparedDumps(passOver({1, 4}, {1, 8, 9, 4}), batch);
        QCOMPARE(comparison.exitStatus(), 0);
        CHECK_TEXT(comparison.rows[2].viewText, "2 last tokens, matched by their ids");
    }

    void generationsPartAtANearTieOrAtAFault() {
        for (const double lead : {0.0625, 3.0}) {
            const auto generation = [lead](double choice) {
                return std::vector{passOver({1, 2}, {3, 4}, lead), passOver({1, 1}, {choice}),
                                   passOver({1, 1}, {4 * choice})};
            };
            const Comparison comparison = comparedPasses(generation(1), generation(2));
            QCOMPARE(comparison.rows.size(), 3);
            CHECK_CONTAINS(comparison.verdict(),
                           "part at step 1, whose input is token 1 in the baseline and token 2 in the target");
            CHECK_CONTAINS(comparison.verdict(),
                           lead < 1 ? "a near tie, with a margin of 0.0625" : "no near tie: the margin is 3");
            QCOMPARE(comparison.exitStatus(), lead < 1 ? 0 : 1);
            CHECK_CLOSE(comparison.summary().coverage, 0.5, 1e-12);
        }
    }

    void trainingStepsWithOtherDataAreNoParting() {
        const Tensors first = passOver({1, 2}, {3, 4});
        const Comparison comparison =
            comparedPasses({first, passOver({1, 2}, {5, 6})}, {first, passOver({1, 2}, {5, 7})});
        QVERIFY(!comparison.findings.parting);
        QCOMPARE(comparison.exitStatus(), 1);
    }
};

const Registered<TokensTest> registered;

} // namespace ts::test::tokens_test

#include "TokensTest.moc"

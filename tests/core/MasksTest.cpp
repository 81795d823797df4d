// Masks, padding, and the errors that hide behind large values.
#include "core/compare/Comparison.h"
#include "core/compare/Remarks.h"
#include "core/cpu/CpuBackend.h"
#include "core/tensor/StoredTensor.h"
#include "tests/support/Checks.h"
#include "tests/support/Registered.h"
#include "tests/support/Tensors.h"

#include <atomic>

namespace ts::test::masks_test {

namespace {

constexpr Index tokens = 20;
constexpr Index hidden = tokens * (tokens - 1) / 2;
constexpr double leastFloat = std::numeric_limits<float>::lowest();

using Entries = std::vector<std::pair<std::string, TensorPtr>>;

/// Scores times `factor`, with `mask` added from `offset` places after the diagonal.
TensorPtr scores(double mask, double factor = 1, DType type = DType::F32, Index offset = 1) {
    std::vector<double> values = gaussian(tokens * tokens, 1);
    for (Index at = 0; at < tokens * tokens; ++at)
        values[at] = values[at] * factor + (at % tokens >= at / tokens + offset ? mask : 0);
    return tensorOf({tokens, tokens}, values, type);
}

template <class Change> TensorPtr changed(const Shape& shape, Change change, DType type = DType::F32) {
    std::vector<double> values = gaussian(countOf(shape), 2);
    for (Index at = 0; at < countOf(shape); ++at)
        values[at] = change(at, values[at]);
    return tensorOf(shape, values, type);
}

Comparison compared(const Entries& baseline, const Entries& target, const std::string& padding = "auto",
                    bool keepsMasks = false, const std::optional<std::string>& filter = {}) {
    const auto dumpOf = [](const Entries& entries) {
        Dump dump{.format = "torch"};
        for (const auto& [name, tensor] : entries)
            dump.entries.push_back({name, tensor});
        return std::make_shared<const Dump>(dump);
    };
    const CompareRequest request{
        .measuring = {.perToken = true, .keepsMasks = keepsMasks}, .filter = filter, .padding = padding};
    Comparison comparison = planComparison(dumpOf(baseline), dumpOf(target), request.options());
    measureAll(comparison, *cpuBackend());
    return comparison;
}

PairRow pairOf(const TensorPtr& baseline, const TensorPtr& target, bool keepsMasks = false) {
    return compared({{"x", baseline}}, {{"x", target}}, "auto", keepsMasks).rows.front();
}

class Counted final : public Tensor {
public:
    explicit Counted(TensorPtr source) : Tensor(source->type(), source->shape()), m_source(std::move(source)) {}
    void readRange(Index first, Index length, std::byte* out) const override {
        m_read += length;
        m_source->readRange(first, length, out);
    }
    Index read() const { return m_read; }

private:
    TensorPtr m_source;
    mutable std::atomic<Index> m_read = 0;
};

} // namespace

class MasksTest : public QObject {
    Q_OBJECT

private slots:
    void aBooleanMaskPairsWithAnAdditiveOne() {
        const auto causal = [](double kept, double masked, DType type, Index offset) {
            return changed(
                {tokens, tokens}, [=](Index at, double) { return at % tokens >= at / tokens + offset ? masked : kept; },
                type);
        };
        std::vector<std::uint8_t> truths;
        std::ranges::copy(causal(1, 0, DType::F32, 1)->valuesIn(0, tokens * tokens), std::back_inserter(truths));
        const TensorPtr boolean = tensorInMemory(DType::Bool, {tokens, tokens}, truths);
        const PairRow same = pairOf(causal(0, leastFloat, DType::F32, 1), boolean);
        QCOMPARE(same.status, Status::Passed);
        QCOMPARE(same.metrics->masked, hidden);
        QVERIFY(same.holds(boolean.get(), Side::Target));
        QCOMPARE(pairOf(boolean, causal(0, -1e4, DType::F16, 2)).status, Status::Failed);
        QCOMPARE(pairOf(boolean, causal(1, 0, DType::F32, 1)).status, Status::Passed);
    }

    void keywordArgumentsAreInputs() {
        for (const char* name : {"input", "input.pixel_values", "mlp.input#2", "attn.input.hidden_states"})
            QVERIFY2(PairRow{name}.isInput(), name);
        for (const char* name : {"mlp.input.1", "mlp.input.grad", "input_layernorm", "input.a.b"})
            QVERIFY2(!PairRow{name}.isInput(), name);
    }

    void leavesMasksOut_data() {
        QTest::addColumn<double>("baselineMask");
        QTest::addColumn<double>("targetMask");
        QTest::addColumn<bool>("isHalf");
        QTest::newRow("-1e9") << -1e9 << -1e9 << false;
        QTest::newRow("-1e4") << -1e4 << -1e4 << false;
        QTest::newRow("-1e4 and -1e9") << -1e4 << -1e9 << false;
        QTest::newRow("the least of each type") << leastFloat << -65504.0 << true;
        QTest::newRow("a fraction of each") << 0.3 * leastFloat << -0.3 * 65504 << true;
        QTest::newRow("-1e9 becomes -inf") << -1e9 << -1e9 << true;
        QTest::newRow("scaled with the scores") << -1.25e8 << -1.25e8 << false;
        QTest::newRow("an odd value of one's own") << -23456.0 << -23456.0 << false;
    }
    void leavesMasksOut() {
        QFETCH(double, baselineMask);
        QFETCH(double, targetMask);
        QFETCH(bool, isHalf);
        const DType type = isHalf ? DType::F16 : DType::F32;
        const PairRow sound = pairOf(scores(baselineMask), scores(targetMask, 1, type));
        QVERIFY(sound.status == Status::Passed && sound.hints.empty());
        const PairRow wrong = pairOf(scores(baselineMask), scores(targetMask, 3, type));
        QCOMPARE(wrong.metrics->masked, hidden);
        QCOMPARE(wrong.metrics->compared, tokens * tokens - hidden);
        CHECK_CLOSE(wrong.metrics->finite->relDiff, 0.4, 1e-3);
        CHECK_CLOSE(*wrong.metrics->perToken->front(), 0.4, 1e-2);
        CHECK_CLOSE(*wrong.hints.at(0).number("factor"), 3, 1e-3);
    }

    void findsMasksInOneRead() {
        const Counted baseline(scores(-1e9));
        const Metrics metrics = measurePair(baseline, *scores(-1e4), {.keepsMasks = false}, *cpuBackend());
        QCOMPARE(metrics.masked, hidden);
        QCOMPARE(baseline.read(), baseline.count());
    }

    void findsAMaskBelowScoresThatAreHuge() {
        const PairRow row = pairOf(scores(leastFloat, 2e4), scores(leastFloat, 6e4));
        QCOMPARE(row.metrics->masked, hidden);
        CHECK_CLOSE(row.metrics->finite->relDiff, 0.4, 1e-4);
    }

    void keepsMasksWhenAsked() {
        const PairRow row = pairOf(scores(-1e9), scores(-1e9, 3), true);
        QVERIFY(row.status == Status::Passed);
        QCOMPARE(row.metrics->compared, tokens * tokens);
    }

    void failsAMaskThatIsOffByOne() {
        const PairRow row = pairOf(scores(-1e9), scores(-1e9, 1, DType::F32, 2));
        QVERIFY(row.reasons == std::vector{Reason::Mask} && row.cause == Cause::Introduced);
        QCOMPARE(row.metrics->maskMismatch, tokens - 1);
        QCOMPARE(row.metrics->finite->relDiff, 0);
        CHECK_CONTAINS(row.hints.at(0).text,
                       "19 positions are masked on one side only, the first in the baseline at [0, 1]");
        QVERIFY(pairOf(scores(-inf), scores(-inf, 1, DType::F32, 2)).reasons == std::vector{Reason::NonFinite});
    }

    void takesNoOtherLargeValueForAMask() {
        const auto massive = [](double value) {
            return changed({4, 256}, [value](Index at, double x) { return at % 256 == 7 ? value : x; });
        };
        const auto constantColumn = [](double value) {
            return changed({64, 4}, [value](Index at, double x) { return at % 4 == 0 ? value : x; });
        };
        const auto overflowing = [](DType type) {
            return changed({256}, [](Index at, double x) { return at == 9 ? -3.7e7 : x; }, type);
        };
        for (const PairRow& row :
             {pairOf(massive(-15432), massive(-11574)), pairOf(constantColumn(-21345), constantColumn(-25000)),
              pairOf(scores(0, 3e4), scores(0, 4e4)), pairOf(overflowing(DType::F32), overflowing(DType::F16)),
              pairOf(tensorOf({}, {-1e4}), tensorOf({}, {-1e9}))}) {
            QVERIFY(row.status == Status::Failed);
            QCOMPARE(row.metrics->masked + row.metrics->maskMismatch, 0);
        }
    }

    void findsTheErrorThatHugeValuesHide() {
        const auto residual = [](double factor) {
            return changed(
                {64, 64}, [factor](Index at, double x) { return at % 64 == 5 ? 4096 : x * factor; }, DType::BF16);
        };
        const Comparison comparison =
            compared({{"in", residual(1)}, {"out", residual(1)}}, {{"in", residual(1)}, {"out", residual(2)}});
        const PairRow& row = comparison.rows[1];
        QVERIFY(row.status == Status::Passed && row.hints.at(0).kind == HintKind::Swamped);
        QCOMPARE(row.hints[0].index("count"), 64);
        CHECK_CLOSE(row.diagnosedError(), std::sqrt(0.4), 1e-6);
        CHECK_CONTAINS(comparison.verdict(), "enters at out: 63.2% here");
        QVERIFY(pairOf(residual(1), residual(1.01)).hints.empty());
    }

    void leavesPaddedTokensOut() {
        const TensorPtr mask = tensorOf({2, 4}, {0, 1, 1, 1, 1, 1, 1, 1}, DType::I64);
        const auto dump = [&](double inPadding, double offset) {
            const auto tokensOf = [&](Index at, double x) { return at < 32 ? inPadding : x + offset; };
            const auto queriesOf = [&](Index at, double x) { return at < 48 && at % 16 < 4 ? inPadding : x; };
            return Entries{{"inputs.attention_mask", mask},
                           {"h", changed({2, 4, 32}, tokensOf)},
                           {"weights", changed({2, 3, 4, 4}, queriesOf)},
                           {"w", changed({4, 2}, [](Index, double x) { return x; })}};
        };
        const Comparison comparison = compared(dump(0, 0), dump(notANumber, 0));
        QCOMPARE(comparison.exitStatus(), 0);
        for (std::size_t at = 0; const Index padded : {0, 32, 12, 0})
            QCOMPARE(comparison.rows[at++].metrics->padded, padded);
        CHECK_TEXT(remarksOn(comparison.rows).at(0),
                   "Padding is left out: 44 values in 2 pairs, at the tokens that are 0 in 'inputs.attention_mask'.");
        CHECK_CONTAINS(remarksOn(comparison.rows).at(1), "44 of them are NaN or infinite on one side only");
        CHECK_CLOSE(*compared(dump(0, 0), dump(9, 0.5)).rows[1].hints.at(0).number("offset"), 0.5, 1e-5);
        QCOMPARE(compared(dump(0, 0), dump(9, 0), "auto", false, "^h$").exitStatus(), 0);
        QCOMPARE(compared(dump(0, 0), dump(9, 0), "none").exitStatus(), 1);
        CHECK_CONTAINS(errorOf([&] { compared(dump(0, 0), dump(9, 0), "keep"); }),
                       "neither dump has a tensor named 'keep'");
    }

    void takesEachBatchsOwnPadding() {
        const auto dump = [](double first, const std::vector<double>& secondMask) {
            const TensorPtr values = changed({1, 2, 8}, [first](Index at, double x) { return at < 8 ? first : x; });
            return Entries{{"0/attention_mask", tensorOf({1, 2}, {0, 1})},
                           {"0/h", values},
                           {"1/attention_mask", tensorOf({1, 2}, secondMask)},
                           {"1/h", values}};
        };
        for (const std::vector<double>& mask : {std::vector<double>{1, 1}, {0, 0}, {0, 2}}) {
            const Comparison comparison = compared(dump(1, mask), dump(2, mask));
            QVERIFY(comparison.rows[1].status == Status::Passed && comparison.rows[3].status == Status::Failed);
        }
        QVERIFY(compared(dump(1, {0, 1}), dump(2, {1, 1})).rows[3].status == Status::Failed);
    }

    void takesNoHeadForAToken() {
        const auto dump = [](double factor) {
            return Entries{
                {"attention_mask", tensorOf({1, 2}, {1, 0})},
                {"keys", changed({1, 2, 2, 8}, [factor](Index at, double x) { return at < 16 ? x : x * factor; })}};
        };
        QCOMPARE(compared(dump(1), dump(0)).exitStatus(), 1);
    }

    void keepsTheEncodersPaddingFromTheDecoder() {
        const auto padded = [](Entries entries) {
            entries.emplace_back("attention_mask", tensorOf({1, 3}, {1, 0, 0}));
            for (auto& [name, tensor] : entries)
                tensor = tensor ? tensor : tensorOf({1, 3, 2}, counting(6));
            Shape counts;
            for (const PairRow& row : compared(entries, entries).rows)
                counts.push_back(row.metrics->padded);
            return counts;
        };
        QCOMPARE(padded({{"encoder.0", {}}, {"decoder.0", {}}, {"lm_head", {}}}), (Shape{4, 0, 0, 0}));
        QCOMPARE(
            padded({{"encoder.0", {}}, {"decoder.0", {}}, {"decoder_attention_mask", tensorOf({1, 3}, {1, 1, 0})}}),
            (Shape{4, 2, 0, 0}));
        QCOMPARE(padded({{"model.decoder.0", {}}, {"lm_head", {}}}), (Shape{4, 4, 0}));
        QCOMPARE(padded({{"embeddings", {}}, {"encoder.0", {}}, {"lm_head.decoder", {}}}), (Shape{4, 4, 4, 0}));
    }

    void scansWithoutWhatIsLeftOut() {
        const ScanRequest request{.baseline = scores(-1e9),
                                  .target = scores(-1e4, 1, DType::F32, 2),
                                  .box = Box::whole({tokens, tokens}),
                                  .wantsStats = true,
                                  .worstCount = 1,
                                  .pooling = Pooling{1, 0},
                                  .omission = {.maskBelow = -9000}};
        const ScanResult scan = cpuBackend()->scan(request, {});
        QCOMPARE(scan.stats[Baseline].leftOut, hidden);
        QCOMPARE(scan.stats[Difference].leftOutOnOneSide, tokens - 1);
        QCOMPARE(scan.stats[Difference].nan, 0);
        QVERIFY(scan.stats[Target].low > -5 && scan.worst.at(0).position == 1);
        QVERIFY(scan.grid.extremes[Baseline][5 * tokens] == Interval() &&
                scan.grid.extremes[Baseline][5] != Interval());
    }

    void warnsOfPairsThatPassOnNothing() {
        const Entries dump{{"a", tensorOf({0, 4}, {})}, {"b", tensorOf({0}, {})}, {"c", tensorOf({1}, {notANumber})}};
        const std::vector<Problem> warnings = compared(dump, dump).allWarnings();
        CHECK_CONTAINS(compared(dump, dump).summary().text(), "3 passed (3 with no value to compare)");
        CHECK_TEXT(warnings.at(0).text(), "1 pair passed with no value compared, as both sides are all NaN: 'c'");
        CHECK_TEXT(warnings.at(1).text(), "2 pairs passed with no value compared, as both sides are empty: 'a', 'b'");
    }

    void namesTheTypeWhoseBitsAnIntegerHolds() {
        for (const DType type : {DType::BF16, DType::F16}) {
            const TensorPtr bits =
                storedTensor(bytesInMemory(bytesOf(*scores(0, 1, type))), {DType::U16, {tokens, tokens}});
            const Comparison comparison = compared({{"h", scores(0)}}, {{"h", bits}});
            QCOMPARE(comparison.exitStatus(), 1);
            CHECK_CONTAINS(comparison.allWarnings().at(0).text(),
                           "tensor 'h': The target's u16 values are the bits of " + std::string(nameOf(type)));
        }
    }

    void takesNothingBeyondTheRangeOfFp8ForRounding() {
        const auto fp8 = [](std::uint8_t last) { // 0x70 is 128, 0x7E is 448 and 0x7F is NaN
            std::vector<std::uint8_t> codes(1024, 0x70);
            codes.back() = last;
            return tensorInMemory(DType::F8E4M3Fn, {1024}, codes);
        };
        const auto wide = [](double last) {
            return changed({1024}, [last](Index at, double) { return at == 1023 ? last : 128; });
        };
        const PairRow held = pairOf(wide(500), fp8(0x7E));
        QVERIFY(held.cause == Cause::Introduced && held.hints.at(0).number("limit") == 448);
        QVERIFY(pairOf(wide(460), fp8(0x7E)).cause == Cause::Rounding);
        CHECK_CONTAINS(pairOf(wide(500), fp8(0x7F)).hints.at(0).text, "f8_e4m3fn overflowed");
    }
};

const Registered<MasksTest> registered;

} // namespace ts::test::masks_test

#include "MasksTest.moc"

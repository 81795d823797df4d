#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/PrecisionLog.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

namespace ts::test::accuracy_command_test {

using Words = std::vector<std::string>;

class AccuracyCommandTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

    Outcome accuracy(const std::string& fp32, const std::string& fp16, Words options = {"--json"}) const {
        options.insert(options.begin(), {"accuracy", m_folder.write("fp32", fp32)});
        if (!fp16.empty())
            options.push_back(m_folder.write("fp16", fp16));
        return run(options);
    }

    static QJsonValue rows(const Outcome& outcome) { return outcome.json().value("workers")[0]["rows"]; }

private slots:
    void flags_data() {
        QTest::addColumn<Logged>("fp32");
        QTest::addColumn<Logged>("fp16");
        QTest::addColumn<QString>("reasons");
        const Logged plain{"a", "x"};
        QTest::newRow("within 0.01 + 1%") << plain << Logged{"a", "x", 1.019} << "-";
        QTest::newRow("drift") << plain << Logged{"a", "x", 1.021, -2} << "max_mismatch+min_mismatch";
        QTest::newRow("rounds to 65504") << Logged{"a", "x", 65519} << Logged{"a", "x", 65504} << "-";
        QTest::newRow("overflow") << Logged{"a", "x", 65520} << Logged{.op = "a", .tensor = "x", .max = inf, .infs = 1}
                                  << "fp32_out_of_range+fp16_inf+fp16_out_of_range";
        QTest::newRow("hidden NaN") << Logged{.op = "a", .tensor = "x", .nans = 1} << plain << "fp32_nan";
        QTest::newRow("a tenth") << plain << Logged{.op = "a", .tensor = "x", .zeros = 10} << "-";
        QTest::newRow("underflow") << plain << Logged{.op = "a", .tensor = "x", .zeros = 11} << "underflow";
        QTest::newRow("sizes") << plain << Logged{"a", "x", 9, -9, "fp16", 1LL << 31}
                               << "numel_over_int32+numel_mismatch";
        QTest::newRow("gradient") << Logged{"a_grad", "x"} << Logged{"a_grad", "x", 128, -128} << "-";
        QTest::newRow("no gradient") << Logged{"upgrade", "x"} << Logged{"upgrade", "x", 128, -1} << "max_mismatch";
        QTest::newRow("scaled") << Logged{"a", "w@GRAD", 1, -512} << Logged{"a", "w@GRAD", 128, -65504}
                                << "scaled_out_of_range";
        QTest::newRow("bf16") << Logged{"a", "x", 1e9} << Logged{"a", "x", 1e9, -1, "bf16"} << "-";
        QTest::newRow("bf16 rounding") << Logged{"a", "x", 100, -1} << Logged{"a", "x", 88, -13, "bf16"} << "-";
        QTest::newRow("bf16 drift") << Logged{"a", "x", 100, -1} << Logged{"a", "x", 87, -1, "bf16"} << "max_mismatch";
        QTest::newRow("a mask excuses nothing")
            << Logged{"a", "x", 1, -0x1.FFFFFEp127} << Logged{"a", "x", 2, -0x1.FEp127, "bf16"} << "max_mismatch";
    }
    void flags() {
        QFETCH(Logged, fp32);
        QFETCH(Logged, fp16);
        const Outcome outcome = accuracy(fp32.line(), fp16.line(), {"--json", "--loss-scale", "128"});
        QCOMPARE(outcome.status, 0);
        QTEST(column(rows(outcome), "reasons"), "reasons");
    }

    void holdsBf16ToOnePerCentOnRequest() {
        const std::string fp32 = Logged{"a", "x", 100}.line();
        const std::string bf16 = Logged{"a", "x", 97, -1, "bf16"}.line();
        CHECK_TEXT(column(rows(accuracy(fp32, bf16, {"--json", "--allowance", "fixed"})), "reasons"), "max_mismatch");
        const Outcome outcome = accuracy(fp32, bf16, {});
        QVERIFY(outcome.out.contains("bf16 max") && outcome.out.contains("3.00%") && !outcome.out.contains("fp16"));
    }

    void judgesTheValuesOfBf16Dumps() {
        const auto dump = [](DType type, bool isSwapped) {
            std::vector<double> values = gaussian(4096, 2);
            std::ranges::rotate(values, values.begin() + (isSwapped ? 64 : 0));
            return safetensorsFile(
                {{"a", tensorOf({64, 64}, gaussian(4096, 1), type)}, {"b", tensorOf({64, 64}, values, type)}});
        };
        const std::string fp32 = dump(DType::F32, false);
        CHECK_TEXT(column(rows(accuracy(fp32, dump(DType::BF16, false))), "reasons"), "- -");
        const QJsonValue swapped = rows(accuracy(fp32, dump(DType::BF16, true)));
        CHECK_TEXT(column(swapped, "reasons"), "- values_mismatch");
        QVERIFY(swapped[0]["rel_error"].toDouble() < 0x1p-8 && swapped[1]["rel_error"].toDouble() > 1);
        CHECK_TEXT(column(rows(accuracy(fp32, dump(DType::BF16, true), {"--json", "--allowance", "fixed"})), "reasons"),
                   "- -");
    }

    void letsTheValuesOfBf16DumpsExcuseTheirMax() {
        std::vector<double> x = gaussian(4096, 1);
        std::vector<double> y = gaussian(4096, 2);
        for (std::size_t at = 0; at < x.size(); ++at)
            y[at] = x[at] + 0.03 * y[at];
        const auto largest = std::ranges::max_element(x, {}, [](double value) { return std::abs(value); }) - x.begin();
        y[largest] = 1.15 * x[largest];
        const QJsonValue all = rows(accuracy(safetensorsFile({{"a", tensorOf({64, 64}, x)}}),
                                             safetensorsFile({{"a", tensorOf({64, 64}, y, DType::BF16)}})));
        CHECK_TEXT(column(all, "reasons"), "-");
    }

    void pairsTheNthWithTheNthWhateverTheCasts() {
        const Outcome outcome =
            accuracy(logOf({{"left", "y"}, {"mul", "w", 1}, {"mul", "w", 2}, {"exp", "0x55aa17_inner_var_4", 3}}),
                     logOf({{"cast", "w.cast_fp16"},
                            {"mul", "w.cast_fp16", 1},
                            {"mul", "w", 2},
                            {"exp", "0x7fbb99_inner_var_6", 3}}));
        CHECK_TEXT(column(rows(outcome), "op"), "cast mul mul exp left");
        CHECK_TEXT(column(rows(outcome), "index"), "0 0 1 0 0");
        QCOMPARE(outcome.json().value("workers")[0]["summary"].toObject(),
                 (QJsonObject{
                     {"rows", 5}, {"paired", 3}, {"fp32_only", 1}, {"fp16_only", 1}, {"abnormal", 0}, {"skipped", 0}}));
    }

    void listsAWorkerThatOneSideLacks() {
        for (const char* name : {"a/worker_gpu.10", "a/worker_gpu.2", "b/worker_gpu.2", "b/worker_gpu.3"})
            m_folder.write(name, logOf({{"a", "x"}}));
        const Outcome outcome = run({"accuracy", m_folder.path("a"), m_folder.path("b"), "--json"});
        CHECK_TEXT(column(outcome.json().value("workers"), "name"), "worker_gpu.2 worker_gpu.3 worker_gpu.10");
        CHECK_CONTAINS(outcome.err, "worker_gpu.10");
    }

    void leadsWithTheFirstNonFiniteRowAndGuessesTheScale() {
        const Outcome outcome =
            accuracy(logOf({{"fine", "x"}, {"exp", "y"}, {"exp_grad", "y"}}),
                     logOf({{"fine", "x"}, {.op = "exp", .tensor = "y", .infs = 2}, {"exp_grad", "y", 256, -256}}),
                     {"--abnormal-only"});
        QVERIFY2(outcome.out.startsWith("First non-finite: exp y#0 (Inf in fp16, line 2)"), qPrintable(outcome.out));
        QVERIFY(!outcome.out.contains("fine"));
        CHECK_CONTAINS(outcome.out, "look scaled by 256");
    }

    void forecastsFromOneDump() {
        const std::vector<double> edges{0, 0x1p-10, 0x1.01p-10, 0x1.DFp-7, 0x1.Ep-7, 464, -464.01, inf};
        const std::string dump = safetensorsFile({{"act", tensorOf({8}, edges)},
                                                  {"ids", tensorOf({1}, {7}, DType::I64)},
                                                  {"w.grad", tensorOf({2}, {0x1p-12, 100})}});
        const Outcome outcome = accuracy(dump, "", {"--json", "--as", "f8_e4m3fn", "--loss-scale", "8"});
        CHECK_TEXT(column(rows(outcome), "reasons"), "fp32_inf+fp32_out_of_range+underflow scaled_out_of_range");
        QCOMPARE(rows(outcome)[0]["forecast"].toObject(),
                 (QJsonObject{{"overflow", 1}, {"flush", 1}, {"subnormal", 2}, {"max_scale_log2", -1}}));
        QCOMPARE(rows(outcome)[1]["forecast"].toObject(),
                 (QJsonObject{{"overflow", 1}, {"flush", 0}, {"subnormal", 1}, {"max_scale_log2", 2}}));
        QCOMPARE(outcome.json().value("max_loss_scale_log2").toInt(), 2);
    }

    void pairsTheStepsOfDumpsLikeWithLike() {
        for (const auto& [side, step] : {std::pair("early", 1), {"early", 2}, {"late", 2}, {"late", 3}})
            m_folder.write(side + ("/step=" + std::to_string(step)) + "___rank=0___dump_index=1___name=x.pt",
                           torchFile({{"value", tensorOf({1}, {1.0 * step})}}));
        const QJsonValue paired = rows(run({"accuracy", "--json", m_folder.path("early"), m_folder.path("late")}));
        CHECK_TEXT(column(paired, "place"), "step 2, rank 0 step 3, rank 0 step 1, rank 0");
        QCOMPARE(paired[0]["fp32"]["max"].toDouble(), 2.0);
    }

    void warnsOfSwappedRuns() {
        const std::string wide = logOf({{"a", "x"}});
        const std::string narrow = logOf({{.op = "a", .tensor = "x", .dtype = "fp16"}});
        CHECK_CONTAINS(accuracy(narrow, wide, {}).err, "swap the two");
        CHECK_TEXT(accuracy(wide, narrow, {}).err, "");
        CHECK_TEXT(accuracy(narrow, narrow, {}).err, "");
    }

    void refusesALogAgainstADumpAndABadScale() {
        const Outcome mixed = accuracy(logOf({{"a", "x"}}), npyFile(*tensorOf({1}, {1})));
        QCOMPARE(mixed.status, 2);
        CHECK_CONTAINS(mixed.err, m_folder.path("fp32"));
        CHECK_CONTAINS(mixed.err, m_folder.path("fp16"));
        for (const char* scale : {"0", "inf", "nan", "much"})
            QCOMPARE(accuracy(logOf({{"a", "x"}}), "", {"--loss-scale", scale}).status, 2);
    }
};

const Registered<AccuracyCommandTest> registered;

} // namespace ts::test::accuracy_command_test

#include "AccuracyCommandTest.moc"

#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

namespace ts::test::compare_command_test {

using Words = std::vector<std::string>;

class CompareCommandTest : public QObject {
    Q_OBJECT
    Scratch m_folder;
    const TensorPtr m_base = tensorOf({2, 2}, {1, 2, 3, 4});
    const TensorPtr m_near = tensorOf({2, 2}, {1, 2, 3, 4.01});
    const TensorPtr m_far = tensorOf({2, 2}, {1, 2, 3, 5});

    Outcome compare(const Tensors& baseline, const Tensors& target, Words options = {}) const {
        options.insert(options.begin(), {"compare", "--json", m_folder.write("a.pt", torchFile(baseline)),
                                         m_folder.write("b.safetensors", safetensorsFile(target))});
        return run(options);
    }

    static QString pairs(const Outcome& outcome, const char* key) { return column(outcome.json().value("pairs"), key); }

    void writeDumperFile(const std::string& name, const TensorPtr& tensor) const {
        TorchWriter torch;
        const std::string root = opcodes::dict({{"value", torch.tensor(*tensor)}, {"meta", opcodes::dict({})}});
        m_folder.write(name + ".pt", torch.file(root));
    }

private slots:
    void listsPairsInTheBaselinesOrder() {
        const Outcome outcome = compare({{"z", m_base},
                                         {"y", m_base},
                                         {"wide", tensorOf({1, 2, 3}, counting(6))},
                                         {"gone", m_base},
                                         {"nan", m_base}},
                                        {{"new", m_base},
                                         {"y", m_far},
                                         {"z", reshaped(m_near, {2, 1, 2})},
                                         {"wide", tensorOf({3, 2}, counting(6))},
                                         {"nan", tensorOf({2, 2}, {1, 2, notANumber, 4})}});
        QCOMPARE(outcome.status, 1);
        CHECK_TEXT(pairs(outcome, "name"), "z y wide gone nan new");
        CHECK_TEXT(pairs(outcome, "status"), "passed failed shape_mismatch only_baseline failed only_target");
        CHECK_TEXT(pairs(outcome, "reasons"), "- threshold - - nonfinite -");
        CHECK_TEXT(pairs(outcome, "shape_relation"), "- - transposed - - -");
        CHECK_TEXT(pairs(outcome, "max_diff_coord"), "1+0+1 1+1 - - 0+0 -");
        CHECK_TEXT(outcome.json().value("first_divergence")["name"].toString(), "y");
    }

    void judges_data() {
        QTest::addColumn<Words>("options");
        QTest::addColumn<QString>("reasons");
        QTest::addColumn<int>("status");
        QTest::newRow("default") << Words{} << "- threshold" << 1;
        QTest::newRow("threshold") << Words{"--threshold", "0.5"} << "- -" << 0;
        QTest::newRow("atol") << Words{"--atol", "0.1"} << "- tolerance" << 1;
        QTest::newRow("both") << Words{"--rtol", "0", "--threshold", "1e-3"} << "tolerance threshold+tolerance" << 1;
        QTest::newRow("rules") << Words{"--rule", "far", "max_abs <= 1 or rel < 0 and rel > 9",
                                        "--rule", ".",   "rel<1e-9"}
                               << "rule -" << 1;
        QTest::newRow("exclude") << Words{"--exclude", "^f"} << "-" << 0;
        QTest::newRow("nothing left") << Words{"--filter", "absent"} << "" << 1;
    }
    void judges() {
        QFETCH(Words, options);
        const Outcome outcome =
            compare({{"near", m_base}, {"far", m_base}}, {{"near", m_near}, {"far", m_far}}, options);
        QTEST(pairs(outcome, "reasons"), "reasons");
        QTEST(outcome.status, "status");
    }

    void failsAnUnmatchedTensorOnlyWhenStrict() {
        const Tensors both{{"a", m_base}, {"b", m_base}};
        QCOMPARE(compare(both, {{"a", m_base}}).status, 0);
        QCOMPARE(compare(both, {{"a", m_base}}, {"--strict"}).status, 1);
    }

    void pairsThroughWrappersAndAMap() {
        const std::string map = m_folder.write("map.txt", "# port\n^h\\.(\\d+) => layers.$1\n");
        const Outcome outcome = compare({{"module._orig_mod.emb", m_base}, {"h.3.mlp", m_base}},
                                        {{"emb", m_base}, {"layers.3.mlp", m_base}}, {"--map", map});
        CHECK_TEXT(pairs(outcome, "target_name"), "emb layers.3.mlp");
        QCOMPARE(outcome.status, 0);
    }

    void refusesBadOptions_data() {
        QTest::addColumn<Words>("options");
        QTest::addColumn<QString>("message");
        QTest::newRow("regex") << Words{"--filter", "("} << "--filter";
        QTest::newRow("rule") << Words{"--rule", "a", "cosine > 1"} << "cosine";
        QTest::newRow("threshold") << Words{"--threshold", "nan"} << "--threshold";
        QTest::newRow("map") << Words{"--map", m_folder.write("bad.map", "a => b\nno arrow\n")} << "line 2";
    }
    void refusesBadOptions() {
        QFETCH(Words, options);
        QFETCH(QString, message);
        const Outcome outcome = compare({{"a", m_base}}, {{"a", m_base}}, options);
        QCOMPARE(outcome.status, 2);
        CHECK_CONTAINS(outcome.err, message);
        CHECK_TEXT(outcome.out, "");
    }

    void comparesOldAndNewSglangFoldersRankByRank() {
        for (const std::string rank : {"0", "1"}) {
            writeDumperFile("old/forward_pass_id=1___rank=" + rank + "___name=q___dump_index=2___layer_id=3", m_base);
            writeDumperFile("old/forward_pass_id=1___rank=" + rank + "___name=x___dump_index=1", m_base);
            writeDumperFile("new/step=0___rank=" + rank + "___dump_index=2___name=q___layer_id=3",
                            rank == "1" ? m_far : m_base);
            writeDumperFile("new/step=0___rank=" + rank + "___dump_index=1___name=x", m_base);
        }
        const Words command{"compare", "--json", m_folder.path("old"), m_folder.path("new")};
        CHECK_TEXT(pairs(run(command), "name"), "x x q[layer_id=3] q[layer_id=3]");
        CHECK_TEXT(pairs(run(command), "status"), "passed passed passed failed");

        m_folder.write("new/step=0___rank=0___dump_index=1___name=x.pt", "PK\3\4 cut");
        const Outcome damaged = run(command);
        QCOMPARE(damaged.status, 2);
        CHECK_TEXT(pairs(damaged, "status"), "error passed passed failed");
        CHECK_CONTAINS(damaged.err, "name=x.pt");
    }

    void shiftsTheStepsOfHookFolders() {
        m_folder.write("h1/TP0_PP0_Rank0_pid1/Pass00000.pt", torchFile({{"mlp", m_far}}));
        m_folder.write("h1/TP0_PP0_Rank0_pid1/Pass00001.pt", torchFile({{"mlp", m_base}}));
        m_folder.write("h2/TP0_PP0_Rank0_pid2/Pass00000.pt", torchFile({{"mlp", m_base}}));
        const Outcome outcome =
            run({"compare", "--json", m_folder.path("h1"), m_folder.path("h2"), "--step-offset", "1"});
        CHECK_TEXT(pairs(outcome, "status"), "only_baseline passed");
    }

    void printsTheSameOnAnyNumberOfThreads() {
        const std::vector<double> values = gaussian(3'000'000, 1);
        const Tensors wide{{"w", tensorOf({3000, 1000}, values)}};
        const Tensors narrow{{"w", tensorOf({3000, 1000}, values, DType::BF16)}};
        const Outcome one = compare(wide, narrow, {"--threads", "1", "--per-token"});
        QCOMPARE(one.status, 0);
        QVERIFY(one.out == compare(wide, narrow, {"--threads", "4", "--per-token"}).out);
    }
};

const Registered<CompareCommandTest> registered;

} // namespace ts::test::compare_command_test

#include "CompareCommandTest.moc"

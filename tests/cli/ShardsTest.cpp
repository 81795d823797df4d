#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

#include <QDir>
#include <QProcess>
#include <QScopeGuard>

#include <utime.h>

namespace ts::test::shards_test {

using Words = std::vector<std::string>;

class ShardsTest : public QObject {
    Q_OBJECT
    std::unique_ptr<Scratch> m_folder;

    Outcome compare(Words options, const QStringList& environment = {}) const {
        options.insert(options.begin(),
                       {"compare", m_folder->path("a.pt"), m_folder->path("b.pt"), "--json", "--per-token"});
        return run(options, environment);
    }
    Outcome shard(const std::string& share, const QStringList& environment = {}) const {
        return compare({"--shard", share, "--save", m_folder->path("parts")}, environment);
    }
    Outcome merge() const { return run({"merge", m_folder->path("parts"), "--json"}); }

private slots:
    void init() {
        m_folder = std::make_unique<Scratch>();
        const auto scaled = [](double factor, DType type = DType::F32) {
            std::vector<double> values = gaussian(512, 1);
            std::ranges::transform(values, values.begin(), [factor](double x) { return x * factor; });
            return tensorOf({16, 32}, values, type);
        };
        const TensorPtr x = scaled(1);
        // "autocast" has a hint by itself, and none after "rounded".
        m_folder->write("a.pt", torchFile({{"rounded", x},
                                           {"autocast", x},
                                           {"doubled", x},
                                           {"nan", x},
                                           {"shape", x},
                                           {"gone", x},
                                           {"ints", randomBits(DType::I64, 9, 1)}}));
        m_folder->write("b.pt", torchFile({{"rounded", scaled(1, DType::BF16)},
                                           {"autocast", scaled(1.01)},
                                           {"doubled", scaled(2)},
                                           {"nan", scaled(inf)},
                                           {"shape", tensorOf({3}, counting(3))},
                                           {"ints", randomBits(DType::I64, 9, 2)}}));
    }

    void keepsTheJudgeAndTheKnownGoodRun() {
        const std::string good =
            m_folder->write("good.pt", torchFile({{"doubled", tensorOf({16, 32}, gaussian(512, 2))}}));
        const auto judging = [&](Words more = {}) {
            more.insert(more.end(), {"--judge", "cause", "--known-good", good});
            return compare(more);
        };
        for (const char* share : {"0/2", "1/2"})
            QCOMPARE(judging({"--shard", share, "--save", m_folder->path("parts")}).status, 0);
        const QJsonObject whole = judging().json();
        QCOMPARE(merge().json(), whole);
        QVERIFY(whole["judge"] == "cause" && whole["pairs"][2]["cause"] == "rounding");
        CHECK_CONTAINS(judging({"--csv", good}).err, "one of the inputs");
        CHECK_CONTAINS(compare({"--known-good", m_folder->path("b.pt")}).err, "excuse its own faults");
    }

    void mergesToWhatOneProcessGives() {
        const Outcome whole = compare({"--save", m_folder->path("whole.h5")});
        for (const char* share : {"2/3", "0/3", "1/3"})
            QCOMPARE(shard(share).status, 0);
        const Outcome merged = run({"merge", m_folder->path("parts"), "--json", "--save", m_folder->path("merged.h5")});
        QCOMPARE(merged.out, whole.out);
        QVERIFY(merged.status == 1 && merged.err == whole.err);
        QCOMPARE(run({"compare", m_folder->path("whole.h5"), m_folder->path("merged.h5"), "--strict", "--atol", "0",
                      "--rtol", "0"})
                     .status,
                 0);
    }

    /// The parts name their dumps from the working folder, and their fingerprint has the dumps' times.
    void mergesThePartsOfVersion1() {
        const auto back = qScopeGuard([before = QDir::currentPath()] { QDir::setCurrent(before); });
        QVERIFY(QDir::setCurrent(asText(m_folder->path())));
        const utimbuf made{1'700'000'000, 1'700'000'000};
        for (const std::string name : {"baseline.safetensors", "target.safetensors"})
            QVERIFY(QFile::copy(asText(TENSORSCOPE_STORED "/parts-1/" + name), asText(name)) &&
                    ::utime(name.c_str(), &made) == 0);

        // The heatmap of the failing pair needs its values, so the dumps are paired again from the stored request.
        const std::string parts = TENSORSCOPE_STORED "/parts-1";
        const Words command{"merge", parts, "--json", "--save", "merged.h5"};
        const Outcome merged = run(command);
        QCOMPARE(merged.status, 1);
        const QJsonValue pairs = merged.json()["pairs"];
        CHECK_TEXT(
            column(pairs, "name"),
            "head.weight ids layers.0.norm.weight layers.0.proj.weight layers.0.proj.weight_scale output.weight");
        CHECK_TEXT(column(pairs, "status"), "only_baseline passed passed failed only_target only_target");
        CHECK_TEXT(pairs[3]["target_dtype"].toString() + " " + column(pairs[3]["hints"], "kind"), "f8_e4m3fn scale");
        CHECK_CONTAINS(run({"inspect", "merged.h5", "--tensor", "heatmaps/3"}).out, "[2, 16, 32]");

        ::utime("target.safetensors", nullptr);
        CHECK_CONTAINS(run(command).err, "the dumps have changed");
    }

    void namesAMissingOrForeignPart() {
        shard("0/3");
        CHECK_CONTAINS(merge().err, "2 parts: 1/3, 2/3");
        shard("2/3");
        compare({"--shard", "1/3", "--save", m_folder->path("parts"), "--threshold", "1"});
        CHECK_CONTAINS(merge().err, "part-00001-of-00003.h5: it is foreign");
        QVERIFY(!shard("1/3").json()["skipped"].toBool() && shard("2/3").json()["skipped"].toBool());
        QCOMPARE(merge().status, 1);
    }

    void takesItsShareFromSlurm() {
        CHECK_CONTAINS(shard("auto", {"SLURM_PROCID=1", "SLURM_STEP_NUM_TASKS=4"}).out, "part-00001-of-00004");
        CHECK_CONTAINS(
            shard("auto", {"SLURM_ARRAY_TASK_ID=3", "SLURM_ARRAY_TASK_MIN=1", "SLURM_ARRAY_TASK_COUNT=5"}).out,
            "part-00002-of-00005");
        QVERIFY(shard("auto").status == 2 && shard("3/3").status == 2);
    }

    void survivesAKilledRankUnderMpirun() {
        const auto mpirun = [this](const QString& before) {
            QProcess process;
            process.start("mpirun", {"--allow-run-as-root", "--oversubscribe", "-n", "3", "sh", "-c",
                                     before + " exec \"$@\"", "sh", TENSORSCOPE_PROGRAM, "compare",
                                     asText(m_folder->path("a.pt")), asText(m_folder->path("b.pt")), "--per-token",
                                     "--shard", "auto", "--save", asText(m_folder->path("parts"))});
            process.waitForFinished(120'000);
            return QString(process.readAllStandardOutput() + process.readAllStandardError());
        };
        const QString parts = asText(m_folder->path("parts"));
        // Rank 1 dies once the others have saved their parts.
        const QString said = mpirun("if [ $OMPI_COMM_WORLD_RANK = 1 ]; then until [ $(ls " + parts +
                                    " | wc -l) = 2 ]; do sleep 0.1; done; kill -9 $$; fi;");
        QVERIFY2(merge().err.contains("1 part: 1/3"), qPrintable(said));
        QCOMPARE(mpirun({}).count("finished already"), 2);
        QCOMPARE(merge().out, compare({}).out);
    }
};

const Registered<ShardsTest> registered;

} // namespace ts::test::shards_test

#include "ShardsTest.moc"

#include "core/results/SavedResult.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

namespace ts::test::parts_test {

/// Parts that were damaged, or made by a job array that was submitted more than once.
class PartsTest : public QObject {
    Q_OBJECT
    std::unique_ptr<Scratch> m_folder;

    Outcome compare(std::vector<std::string> options, const QStringList& environment = {}) const {
        options.insert(options.begin(), {"compare", m_folder->path("a.pt"), m_folder->path("b.pt"), "--json"});
        return run(options, environment);
    }
    Outcome shard(const std::string& share, const QStringList& environment = {}) const {
        return compare({"--shard", share, "--save", m_folder->path("parts")}, environment);
    }
    /// The end of the name of the part that it makes, or its error.
    QString task(int id, int first, int last, int count, int step = 1, QStringList environment = {}) const {
        for (const auto& [name, value] :
             {std::pair("ID", id), {"MIN", first}, {"MAX", last}, {"COUNT", count}, {"STEP", step}})
            environment << QString("SLURM_ARRAY_TASK_%1=%2").arg(name).arg(value);
        const Outcome outcome = shard("auto", environment);
        return outcome.status == 0 ? outcome.json()["part"].toString().right(17).chopped(3) : outcome.err;
    }
    Outcome merge() const { return run({"merge", m_folder->path("parts"), "--json"}); }

private slots:
    void init() {
        m_folder = std::make_unique<Scratch>();
        for (const int side : {0, 1}) {
            Tensors tensors;
            for (int at = 0; at < 5; ++at)
                tensors.push_back({"t" + std::to_string(at), tensorOf({4, 8}, gaussian(32, at * side))});
            m_folder->write(side == 0 ? "a.pt" : "b.pt", torchFile(tensors));
        }
    }

    void refusesAResultWithAnyBitFlipped() {
        compare({"--save", m_folder->path("sound.h5")});
        const std::string sound = m_folder->read("sound.h5");
        const auto errorIn = [&](const std::string& bytes) {
            return errorOf([&] { results::readResult(*openDump(m_folder->write("r.h5", bytes))); });
        };
        CHECK_TEXT(errorIn(sound), "");
        for (std::size_t at = sound.size() - 1; at<sound.size(); at -= at> sound.size() - 30 ? 7 : 1999) {
            std::string flipped = sound;
            flipped[at] ^= 4;
            CHECK_CONTAINS(errorIn(flipped), "r.h5");
        }
        CHECK_CONTAINS(errorIn(sound.substr(0, sound.rfind("\ntensorscope"))), "checksum");
    }

    void makesADamagedPartAgain() {
        shard("0/1");
        const std::string name = "parts/part-00000-of-00001.h5";
        std::string part = m_folder->read(name);
        part[part.rfind("mismatched\": ") + 13] ^= 1;
        m_folder->write(name, part);
        const Outcome refused = merge();
        QCOMPARE(refused.status, 2);
        CHECK_CONTAINS(refused.err, name + ": the file is damaged");
        QVERIFY(!shard("0/1").json()["skipped"].toBool());
        QCOMPARE(merge().out, compare({}).out);
    }

    void givesATaskItsOldShare() {
        CHECK_TEXT(task(10, 10, 20, 6, 2), "00000-of-00006");
        CHECK_TEXT(task(14, 14, 14, 1), "00002-of-00006");
        CHECK_TEXT(task(12, 12, 18, 2) + " " + task(18, 12, 18, 2), "00001-of-00006 00004-of-00006");
        CHECK_TEXT(task(16, 14, 20, 3) + " " + task(20, 14, 20, 3), "00003-of-00006 00005-of-00006");
        const Outcome merged = merge();
        QVERIFY(merged.status == 1 && merged.out == compare({}).out);
    }

    void givesEachRankOfATaskItsOldShare() {
        const QStringList second{"SLURM_PROCID=1", "SLURM_STEP_NUM_TASKS=2"};
        CHECK_TEXT(task(1, 1, 3, 3, 1, second), "00001-of-00006");
        CHECK_TEXT(task(3, 3, 3, 1, 1, second), "00005-of-00006");
    }

    void refusesUnevenIdsThatBelongToNoArray() {
        for (const int id : {0, 1, 5})
            CHECK_CONTAINS(task(id, 0, 5, 3), "not evenly spaced");
    }

    /// The task comes again before any other has finished, so it cannot know of them.
    void mergesWhicheverSplitIsComplete() {
        CHECK_TEXT(task(2, 2, 2, 1), "00000-of-00001");
        CHECK_TEXT(task(0, 0, 2, 3), "00000-of-00003");
        const Outcome merged = merge();
        QCOMPARE(merged.json()["pairs"], compare({}).json()["pairs"]);
        CHECK_CONTAINS(merged.err, "left out 1 part");
    }
};

const Registered<PartsTest> registered;

} // namespace ts::test::parts_test

#include "PartsTest.moc"

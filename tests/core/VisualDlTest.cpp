#include "core/logs/LogPath.h"
#include "tests/support/LogText.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/VisualDlFile.h"

namespace ts::test::visualdl_test {

using namespace ts::test::visualdl;

class VisualDlTest : public QObject {
    Q_OBJECT
    Scratch m_folder;
    const std::string m_first = scalar(0, "loss", 2);
    const std::string m_second = scalar(1, "loss", 1);

    logs::Runs read(const std::string& content, const std::string& name = "renamed.log") const {
        return *logs::LogPath(m_folder.write(name, content), {}, {}).update();
    }
    logs::Runs readFolder(const std::string& name) const {
        return *logs::LogPath(m_folder.path(name), {}, {}).update();
    }
    std::string secondPlace() const { return "!byte " + std::to_string(m_first.size()); }

private slots:
    void readsScalarsAmongOtherRecords() {
        const logs::Runs runs = read(record(0, "meta_data_tag", events::nested(10, "")) + m_first +
                                     record(0, "picture", events::nested(5, std::string(3 << 20, 'x'))) +
                                     scalar(5, "loss", NAN, 1'700'000'002) + oneOfScalars(5, "acc", "top1", 0) +
                                     oneOfScalars(5, "acc", "top5", 0.5));
        CHECK_TEXT(textOf(runs), "loss 0:2 5:nan; acc/top1 5:0; acc/top5 5:0.5");
        CHECK_TEXT(runs.runs[0].format, "visualdl");
        QCOMPARE(runs.runs[0].series[0]->stamp(0).time, 1'700'000'000.0);
        QCOMPARE(runs.runs[0].series[0]->stamp(1).time, 1'700'000'002.0);
    }

    void warnsOfEveryCut() {
        for (std::size_t size = 1; size < m_second.size(); ++size) {
            const logs::Runs runs = read(m_first + m_second.substr(0, size));
            CHECK_TEXT(textOf(runs), "loss 0:2; " + secondPlace());
            CHECK_CONTAINS(runs.warnings[0].cause, "unfinished");
        }
    }

    void tellsADamagedLengthFromADamagedRecord() {
        for (const std::size_t byte : {0, 7}) {
            std::string damaged = m_second;
            damaged[byte] = 3;
            const logs::Runs runs = read(m_first + damaged + scalar(2, "loss", 3));
            CHECK_TEXT(textOf(runs), "loss 0:2; " + secondPlace());
            CHECK_CONTAINS(runs.warnings[0].cause, "the rest of the file cannot be read");
        }
        CHECK_TEXT(textOf(read(m_first + record(1, "loss", "\x07") + scalar(2, "loss", 3))),
                   "loss 0:2 2:3; " + secondPlace());
        CHECK_CONTAINS(errorOf([&] { read(std::string(40, '\0'), "vdlrecords.1.log"); }), "length is damaged");
    }

    void followsAGrowingFile() {
        const std::string whole = m_first + m_second;
        logs::LogPath log(m_folder.write("growing", m_first), {}, {.following = true});
        for (std::size_t size = m_first.size(); size <= whole.size(); ++size) {
            m_folder.write("growing", whole.substr(0, size));
            CHECK_TEXT(textOf(*log.update()), size < whole.size() ? "loss 0:2" : "loss 0:2 1:1");
        }
    }

    void takesAFolderForARun() {
        m_folder.write("runs/a/vdlrecords.1.log", m_first + m_second + scalar(2, "loss", 9));
        m_folder.write("runs/a/vdlrecords.2.log", scalar(1, "loss", 4, startInMilliseconds + 5000) +
                                                      scalar(2, "loss", 5, startInMilliseconds + 6000));
        CHECK_TEXT(textOf(readFolder("runs")), "loss 0:2 1:4 2:5");
        CHECK_TEXT(eventsOf(readFolder("runs")), "restart 1");
        m_folder.write("runs/train.log", "step 1 loss 6\n");
        CHECK_TEXT(textOf(readFolder("runs")), "loss 1:6; loss 0:2 1:4 2:5");
        m_folder.write("runs/metrics.csv", "step,lr\n1,3\n");
        CHECK_TEXT(textOf(readFolder("runs")), "lr 1:3; loss 0:2 1:4 2:5");
        m_folder.write("runs/a/events.out.tfevents.1", events::scalar(1, "loss", 7));
        CHECK_TEXT(textOf(readFolder("runs")), "loss 1:7");
    }

    void readsATableThatIsNamedAfterALog() {
        CHECK_TEXT(textOf(read("step,loss\n1,2\n", "vdlrecords.1.csv")), "loss 1:2");
    }
};

const Registered<VisualDlTest> registered;

} // namespace ts::test::visualdl_test

#include "VisualDlTest.moc"

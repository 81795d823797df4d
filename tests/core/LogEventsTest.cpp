#include "core/logs/LogPath.h"
#include "core/logs/Output.h"
#include "tests/support/EventFile.h"
#include "tests/support/LogText.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/TrainingLog.h"

namespace ts::test::log_events_test {

using namespace ts::logs;

class LogEventsTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

    Runs read(const std::string& content, const logs::ReadOptions& options = {}) const {
        return *LogPath(m_folder.write("log", content), {}, options).update();
    }

    static std::string logOf(const std::vector<double>& losses) {
        std::string text = "step,loss\n";
        for (std::size_t step = 0; step < losses.size(); ++step)
            text += std::to_string(step) + "," + QString::number(losses[step]).toStdString() + "\n";
        return text;
    }
    static std::string verdict(const Runs& runs) {
        return exactText(verdictOf(runs.runs, occurrencesOf(runs.runs, {})));
    }

    /// An event file whose loss is NaN at step `broken`.
    void writeEvents(const std::string& name, int first, int end, double start, int broken = -1,
                     bool purges = false) const {
        std::string file = purges ? events::purge(first, start) : "";
        for (int step = first; step < end; ++step)
            file += events::scalar(step, "loss", step == broken ? NAN : 1, start);
        m_folder.write(name, file);
    }
    Runs readFolder(const std::string& name) const { return *LogPath(m_folder.path(name), {}, {}).update(); }

private slots:
    void keepsTheEventsOfDroppedPoints() {
        const auto first = [](int step) { return step == 62 ? 9 : step < 65 ? 1 : absent; };
        const Runs runs =
            read(trainingLog(0, 70, first) + trainingLog(60, 80, [](int step) { return step < 75 ? 1 : absent; }));
        CHECK_TEXT(eventsOf(runs), "restart 60; dropped spike 62; dropped nonfinite 65; nonfinite 75; restart 60");
        const Event& spike = runs.runs[0].series[0]->events[1];
        QVERIFY(spike.value == 9 && spike.median == 1 && spike.dropped->time == 1062);
        CHECK_CONTAINS(verdict(runs), "loss turns NaN at step 75");
    }

    void keepsMissingValuesAndZerosThatWereDropped() {
        CHECK_TEXT(eventsOf(read("step,loss\n1,2\n2,2\n3,2\n4,\n5,\n4,2\n5,2\n")), "restart 4; dropped nonfinite 4");
        CHECK_TEXT(eventsOf(read("step,loss\n1,2\n2,0\n3,0\n4,0\n2,2\n3,2\n")), "restart 2; dropped zero 2");
    }

    void makesOneRestartOfAllRanks() {
        std::string text;
        for (const auto& [step, loss] : {std::pair("1", "1.5"), {"2", "1.5"}, {"3", "nan"}, {"2", "1.5"}, {"3", "1.5"}})
            for (const std::string rank : {"0", "1"})
                text.append("[rank").append(rank).append("]: step ").append(step).append(" loss ").append(loss) += '\n';
        const Runs runs = read(text);
        CHECK_TEXT(eventsOf(runs), "restart 2; dropped nonfinite 3");
        QCOMPARE(runs.runs[0].series[0]->events[0].count, 4);
    }

    void tellsEventFilesApartByTheirTimes() {
        writeEvents("together/1.tfevents", 0, 5, 1000, 3, true);
        writeEvents("together/2.tfevents", 0, 5, 1000.5, -1, true);
        CHECK_TEXT(eventsOf(readFolder("together")), "nonfinite 3");
        QCOMPARE(readFolder("together").runs[0].series[0]->size(), 10);
        writeEvents("together/3.tfevents", 2, 4, 2000);
        CHECK_TEXT(eventsOf(readFolder("together")), "restart 2; dropped nonfinite 3");
        CHECK_TEXT(textOf(readFolder("together")), "loss 0:1 0:1 1:1 1:1 2:1 3:1");
    }

    void keepsANanThatAPurgeWouldLeaveNoSeriesFor() {
        CHECK_TEXT(eventsOf(read(events::scalar(5, "loss", NAN) + events::purge(0))), "nonfinite 5");
    }

    void findsALossThatFallsToZero() {
        CHECK_TEXT(eventsOf(read(logOf({3.25, 3.125, 0, 0, 0}))), "zero 2");
        CHECK_TEXT(eventsOf(read(logOf({9, 9, 9, 0.0213, 0.0198, 0.0205, 0.0221, 0, 0, 0}))), "zero 7");
        for (const std::vector<double>& healthy : {std::vector<double>{0, 0, 0, 0},
                                                   {3, 2, 0, 0, 0, 2},
                                                   {3, 2, 2, 0},
                                                   {1, 0, 0, 1, 0, 0, 1, 0, 0, 0},
                                                   {2, 1, 0.5, 0.0003, 0.0002, 0.0001, 0.0001, 0, 0, 0},
                                                   {2, 1, 0.5, 3.1e-7, 1.2e-7, 2.4e-7, 0, 0, 0}})
            CHECK_TEXT(eventsOf(read(logOf(healthy))), "");
        CHECK_TEXT(eventsOf(read("step,lr\n1,2\n2,0\n3,0\n4,0\n")), "");
    }

    void saysNoNanOnlyOfWhatWasRead() {
        CHECK_TEXT(verdict(read("step,a\n1,2\n")), "✓ No NaN or infinity");
        CHECK_TEXT(verdict(read("step,a\n1,2\n2,nan,3\n")),
                   "No NaN or infinity in what could be read; see the warnings");
        CHECK_CONTAINS(verdict(read("epoch,a\n1,nan\n2,2\n", {.firstEpoch = 2})), "in what could be read");
        CHECK_CONTAINS(verdict(selectSeries(read("step,a,b\n1,2,nan\n"), {"a"}, true)), "in the chosen series");
        CHECK_CONTAINS(verdict(read("step,a\n1,2\n2,2\n3,\n")), "a goes missing at step 3");
        CHECK_CONTAINS(verdict(read(logOf({2, 0, 0, 0}))), "loss falls to 0 at step 1");
        CHECK_CONTAINS(verdict(read("step,a\n1,2\n2,nan\n1,2\n2,2\n")), "a turns NaN at step 2, before a restart");
    }
};

const Registered<LogEventsTest> registered;

} // namespace ts::test::log_events_test

#include "LogEventsTest.moc"

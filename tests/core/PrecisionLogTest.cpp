#include "tests/support/PrecisionLog.h"
#include "core/accuracy/PrecisionLogs.h"
#include "core/sources/Opening.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"

namespace ts::test::precision_log_test {

class PrecisionLogTest : public QObject {
    Q_OBJECT
    Scratch m_folder;
    const std::string m_sound = Logged{"relu", "x", 2, 0.5}.line();

    RunRecordsPtr read(const std::string& text) const {
        const std::string path = m_folder.write("worker_cpu", text);
        return readPrecisionLogs(path, {path});
    }

private slots:
    void readsEachVariant_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("expected");
        QTest::newRow("today") << "[PRECISION] in [device=gpu:0, op=a, tensor=t[1], dtype=fp16], numel=5000000000, "
                                  "num_zero=3, max=2.000000e+00, min=-1.000000e-07, mean=5.000000e-01"
                               << "a t[1] f16 5000000000 zeros 3 inf 0 nan 0: 2 -1e-07 0.5";
        QTest::newRow("earliest") << "===[PRECISION] [ERROR] in [op=a] [tensor=t] [dtype=float16], numel=4, "
                                     "find_nan=1, find_inf=0, max=12, min=3.5e-05, mean=7==="
                                  << "a t f16 4 zeros - inf 0 nan 1: 12 3.5e-05 7";
        QTest::newRow("Windows")
            << "\xFF I0102 rank3: [PRECISION] [ERROR] in [device=cpu, op=a, tensor=, dtype=], numel=4, num_nan=2, "
               "num_inf=1, num_zero=0, max=inf, min=-nan(ind), mean=-nan(ind)\r"
            << "a  - 4 zeros 0 inf 1 nan 2: inf nan nan";
    }
    void readsEachVariant() {
        QFETCH(QString, line);
        const RunRecordsPtr run = read(line.toLatin1().toStdString() + "\n");
        const Record& r = run->workers.at(0).records.at(0);
        QTEST(QString::asprintf("%s %s %s %ld zeros %s inf %ld nan %ld: %g %g %g", r.op->c_str(), r.tensor->c_str(),
                                r.dtype ? r.dtype->c_str() : "-", r.numel,
                                r.hasZeroCount ? std::to_string(r.zeros).c_str() : "-", r.infs, r.nans, r.max, r.min,
                                r.mean),
              "expected");
    }

    void neverTakesAStumpAtFaceValue() {
        for (std::size_t length = 11; length + 1 < m_sound.size(); ++length) {
            for (const std::string& after : {std::string(), m_sound}) {
                const RunRecordsPtr run = read(m_sound + "noise\n" + m_sound.substr(0, length).append(after));
                QCOMPARE(run->workers[0].records.size(), after.empty() ? 1 : 2);
                QCOMPARE(run->workers[0].skipped, 1);
                CHECK_CONTAINS(run->warnings.at(0).text(), "worker_cpu: line 3");
            }
        }
        QCOMPARE(read(m_sound.substr(0, m_sound.size() - 1))->workers[0].records.at(0).mean, 1.25);
    }

    void findsARecordWhereverAChunkEnds() {
        for (std::size_t before = 0; before <= m_sound.size(); ++before) {
            const RunRecordsPtr run =
                read("\n" + std::string((1 << 20) - 1 - before, 'x').append(m_sound).append(m_sound));
            QCOMPARE(run->workers[0].skipped, 0);
            QCOMPARE(run->workers[0].records.size(), 2);
            QCOMPARE(run->workers[0].records[1].line, 3);
        }
    }

    void skipsAnEndlessRecord() {
        const RunRecordsPtr run = read("[PRECISION] in [op=" + std::string(5 << 20, 'x') + "\n" + m_sound);
        QCOMPARE(run->workers[0].skipped, 1);
        QCOMPARE(run->workers[0].records.at(0).line, 2);
    }

    void saysHowToGetRecords() {
        CHECK_CONTAINS(errorOf([&] { read("step 1 loss 2\n"); }), "FLAGS_check_nan_inf_level=3");
    }

    void findsTheWorkersOfAFolder() {
        m_folder.write("run/worker_notes.npy", npyFile(*tensorOf({1}, {1})));
        QVERIFY(precisionLogsAt(m_folder.path("run")).empty());
        const std::vector captures{m_folder.write("run/workerlog.2", m_sound),
                                   m_folder.write("run/workerlog.10", m_sound)};
        QCOMPARE(precisionLogsAt(m_folder.path("run")), captures);
        const std::vector workers{m_folder.write("run/worker_gpu.0", m_sound)};
        QCOMPARE(precisionLogsAt(m_folder.path("run")), workers);
    }
};

const Registered<PrecisionLogTest> registered;

} // namespace ts::test::precision_log_test

#include "PrecisionLogTest.moc"

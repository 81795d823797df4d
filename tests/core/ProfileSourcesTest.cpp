// The files of profilers, as the window and the report open them, alone and in folders.
#include "core/sources/Opening.h"
#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Profiles.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"
#include "tests/support/TraceText.h"
#include "tests/support/XPlaneFile.h"

namespace ts::test::profile_sources_test {

class ProfileSourcesTest : public QObject {
    Q_OBJECT
    Scratch m_folder;
    const std::string m_export = sqliteFile(nsightTables() + nsightRows());
    const std::string m_report = "NVIDIA Tegra Profiler Report 1";

    OpenSource open(const std::string& name) const { return readSource({m_folder.path(name)}, {}); }
    std::string formatOf(const std::string& name) const {
        const OpenSource source = open(name);
        return source.profile ? std::string(source.profile->format()) + " " + std::to_string(source.problems.size())
                              : source.problems.at(0).text();
    }

private slots:
    void opensEachByItsContent() {
        for (const auto& [format, content] : {std::pair<std::string, std::string>("nsight", m_export),
                                              {"xplane", xplane::gpuSpace()},
                                              {"rocprof", rocprofText({rocprofProcess()})}}) {
            m_folder.write(format + "/worker_1", content);
            CHECK_TEXT(formatOf(format + "/worker_1"), format + " 0");
            CHECK_TEXT(formatOf(format), format + " 0");
        }
    }

    void refusesAReportWithTheWayOut() {
        m_folder.write("alone/a.nsys-rep", m_report);
        m_folder.write("ray/worker_process_1.nsys-rep", m_report);
        m_folder.write("renamed", m_report);
        for (const char* name : {"alone/a.nsys-rep", "alone", "ray", "renamed"}) {
            CHECK_CONTAINS(formatOf(name), "nsys export --type sqlite");
            QVERIFY(open(name).kind == SourceKind::Trace);
        }
        m_folder.write("ray/x.npy", npyFile(*tensorOf({2}, counting(2))));
        QVERIFY(open("ray").dump);
        CHECK_CONTAINS(formatOf("ray"), "nsys export");
    }

    void namesDamagedAndForeignFiles() {
        m_folder.write("cut/a.sqlite", m_export.substr(0, 600));
        CHECK_CONTAINS(formatOf("cut"), "a.sqlite: byte 600");
        m_folder.write("study.db", sqliteFile("CREATE TABLE t (a); INSERT INTO t VALUES ('\nstep 1 loss 2\n')"));
        CHECK_CONTAINS(formatOf("study.db"), "no export of Nsight Systems");
    }

    void findsRanksAmongReportsAndOtherDatabases() {
        for (const std::string name : {"ranks/rank0", "ranks/rank1"}) {
            m_folder.write(name + ".sqlite", m_export);
            m_folder.write(name + ".nsys-rep", m_report);
        }
        m_folder.write("ranks/mlflow.db", sqliteFile("CREATE TABLE runs (id)"));
        const traces::ProfilePtr profile = traces::readProfile(m_folder.path("ranks"), 1);
        CHECK_TEXT(profile->ranks.at(profile->chosen).file, "rank1.sqlite");
        QVERIFY(profile->warnings.empty());
        m_folder.write("ranks/rank2.nsys-rep", m_report);
        CHECK_CONTAINS(open("ranks").problems.at(0).text(), "rank2.nsys-rep");
    }

    void prefersChromeTraces() {
        m_folder.write("both/run/host.xplane.pb", xplane::gpuSpace());
        m_folder.write("both/run/host.trace.json", traceText(modelEvents(20)));
        CHECK_TEXT(formatOf("both"), "chrome 0");
        m_folder.write("both/z.sqlite", m_export);
        CHECK_TEXT(formatOf("both"), "chrome 1");
        CHECK_CONTAINS(open("both").problems.at(0).text(), "z.sqlite: it is left out");
    }
};

const Registered<ProfileSourcesTest> registered;

} // namespace ts::test::profile_sources_test

#include "ProfileSourcesTest.moc"

#include "tests/support/Checks.h"
#include "tests/support/Files.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"
#include "tests/support/Scratch.h"
#include "tests/support/Tensors.h"
#include "tests/support/Xlsx.h"

namespace ts::test::report_command_test {

class ReportCommandTest : public QObject {
    Q_OBJECT
    Scratch m_folder;

    Outcome report(const std::string& a, const std::string& b, const std::string& file) const {
        return run({"report", m_folder.path(a), m_folder.path(b), "-o", m_folder.path(file)});
    }

private slots:
    void reportsOnEveryPageOfTheExample() {
        run({"example", m_folder.path()});
        CHECK_CONTAINS(report("fp32", "fp16", "r.xlsx").out, "The error enters at h.1.mlp.act");
        QStringList names;
        for (const XlsxSheet& sheet : readXlsx(m_folder.path("r.xlsx")))
            names << sheet.name;
        for (const char* name :
             {"Summary", "Pairs", "Accuracy of dumps", "Events", "Trace ops", "Pictures", "Error by layer", "loss"})
            QVERIFY2(names.contains(name), qPrintable(names.join(' ')));
        for (const char* part : {"xl/charts/chart2.xml", "xl/media/image1.png"})
            QVERIFY(m_folder.read("r.xlsx").find(part) != std::string::npos);
        report("fp32", "fp16", "r.pdf");
        QVERIFY(m_folder.read("r.pdf").starts_with("%PDF") && m_folder.read("r.pdf").ends_with("%%EOF\n"));
    }

    void keepsNamesAsText() {
        const std::string name = "<script>`@all";
        m_folder.write("a.pt", torchFile({{name, tensorOf({2}, {1, 2})}}));
        m_folder.write("b.pt", torchFile({{name, tensorOf({2}, {1, 3})}}));
        report("a.pt", "b.pt", "r.html");
        CHECK_CONTAINS(m_folder.read("r.html"), "enters at &lt;script&gt;");
        QVERIFY(m_folder.read("r.html").find("<script") == std::string::npos);
        report("a.pt", "b.pt", "r.md");
        CHECK_CONTAINS(m_folder.read("r.md"), "`` The error enters at <script>`@all");
    }

    void writesNothingFromBadInput() {
        m_folder.write("cut.pt", "PK\3\4 cut");
        QVERIFY(report("cut.pt", "cut.pt", "none.xlsx").status == 2 &&
                !QFile::exists(asText(m_folder.path("none.xlsx"))));
        CHECK_CONTAINS(report("cut.pt", "cut.pt", "r.docx").err, "end it in .xlsx");
    }
};

const Registered<ReportCommandTest> registered;

} // namespace ts::test::report_command_test

#include "ReportCommandTest.moc"

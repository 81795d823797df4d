// The manual's links lead somewhere, and docs/reference.md is what the program's own rows give.
#include "core/compare/MetricRows.h"
#include "core/dumps/Formats.h"
#include "tests/support/Checks.h"
#include "tests/support/Program.h"
#include "tests/support/Registered.h"

#include <QDir>
#include <QRegularExpression>

namespace ts::test::manual_test {

QDir checkout() {
    return QDir::cleanPath(TENSORSCOPE_STORED "/../..");
}

QString textOf(const QString& path) {
    QFile file(checkout().filePath(path));
    return file.open(QFile::ReadOnly) ? file.readAll() : QString();
}

QRegularExpressionMatchIterator matchesOf(const QString& pattern, const QString& text) {
    return QRegularExpression(pattern, QRegularExpression::MultilineOption).globalMatch(text);
}

/// With what Markdown would take for markup escaped.
QString prose(QString text) {
    return text.replace("*", "\\*").replace("<", "\\<");
}

QString rowOf(QStringList cells) {
    return "| " + cells.replaceInStrings("|", "\\|").join(" | ") + " |\n";
}

QString tableOf(const QString& heading, const QStringList& titles) {
    return '\n' + heading + "\n\n" + rowOf(titles) + rowOf(QStringList(titles.size(), "---"));
}

/// A flag or a command, and its help.
using Entry = std::pair<QString, QString>;

/// The entries under one heading of --help. Their help starts in column 30, on the next line if need be.
std::vector<Entry> entriesOf(const QString& help, const QString& heading) {
    const QString section = help.section('\n' + heading + ":\n", 1).section("\n\n", 0, 0);
    std::vector<Entry> entries;
    for (const auto& match : matchesOf(R"(^  (?|(\S.*)\n {30}|(\S.{27}))(.*))", section)) {
        QString name = match.captured(1).trimmed();
        name.remove(QRegularExpression(R"( (Needs:|Excludes:|REQUIRED).*|\{false\}|:(?=\{))"));
        if (name != "-h,--help")
            entries.emplace_back('`' + name.replace(",--", "`, `--") + '`', prose(match.captured(2)));
    }
    return entries;
}

QString optionTables() {
    const QString overview = run({"--help"}).out;
    QString commands = tableOf("## Commands", {"command", "job"});
    std::vector<std::pair<QString, std::vector<Entry>>> options{{"The window", entriesOf(overview, "Options")}};
    for (auto [name, job] : entriesOf(overview, "Subcommands")) {
        const QString help = run({name.remove('`').toStdString(), "--help"}).out;
        commands += rowOf({"[" + name + "](#" + name + ")", job});
        options.emplace_back(name, entriesOf(help, "Options"));
    }

    QString shared = tableOf("## Options of several commands", {"option", "effect", "commands"});
    QString own;
    for (const auto& [command, entries] : options) {
        QString rows;
        for (const Entry& entry : entries) {
            QStringList takers;
            for (const auto& [other, others] : options)
                if (std::ranges::count(others, entry) > 0)
                    takers << other;
            if (takers.size() < 3)
                rows += rowOf({entry.first, entry.second});
            else if (takers.front() == command)
                shared += rowOf({entry.first, entry.second, takers.join(", ").toLower()});
        }
        own += rows.isEmpty() ? "\n### " + command + "\n\nIt has only the options above.\n"
                              : tableOf("### " + command, {"option", "effect"}) + rows;
    }
    return commands + shared + "\n## Options of each command\n" + own;
}

QString metricTable() {
    QString table = tableOf("## Metrics\n\nx is the baseline, y the target, and d = |y − x|. "
                            "[Comparing](compare.md#metrics) explains which positions count.",
                            {"key", "column", "meaning"});
    for (const Metric& metric : allMetrics())
        if (metric.group != Metric::Group::NoColumn)
            table += rowOf({'`' + asText(metric.key) + '`', asText(metric.title), prose(asText(metric.help))});
    return table;
}

QString formatTables() {
    QString text = tableOf("## Formats of dumps\n\nThey are tried in this order. [Dumps](dumps.md#formats) says what "
                           "is read of each.",
                           {"format", "usual endings"});
    for (const DumpFormat& format : dumpFormats()) {
        QStringList endings;
        for (const std::string_view ending : format.extensions)
            endings << "`." + asText(std::string(ending)) + '`';
        text += rowOf({asText(std::string(format.title)), endings.join(", ")});
    }
    QStringList dtypes;
    for (const DTypeInfo& dtype : allDTypes())
        dtypes << '`' + asText(std::string(nameOf(dtype.type))) + '`';
    return text + "\n## Dtypes\n\n" + dtypes.join(", ") + '\n';
}

QString referencePage() {
    return "# Options, metrics and formats\n\nThis page is [generated](development.md#the-manual) from the program. "
           "The window and `report` also take\n"
           "[the options of the analyses](command-line.md#options-in-the-window-and-in-reports).\n" +
           optionTables() + metricTable() + formatTables();
}

QString withoutCode(QString page) {
    return page.remove(QRegularExpression("(?s)```.*?```"));
}

/// As GitHub and the window's Help make them from the headings.
QStringList anchorsOf(const QString& page) {
    QStringList anchors{""};
    for (const auto& heading : matchesOf("^#+ (.*)", withoutCode(page)))
        anchors << heading.captured(1).toLower().remove(QRegularExpression(R"([^\w -])")).replace(' ', '-');
    return anchors;
}

QStringList docPages() {
    return QDir(checkout().filePath("docs")).entryList({"*.md"}).replaceInStrings(QRegularExpression("^"), "docs/");
}

class ManualTest : public QObject {
    Q_OBJECT

private slots:
    void theReferenceIsUpToDate() {
        const QString page = referencePage();
        CHECK_CONTAINS(page, "| `--known-good DUMP` | A sound run");
        CHECK_CONTAINS(page, "| `--judge {threshold,cause}` | cause fails");
        CHECK_CONTAINS(page, "| `--save-map FILE` | Write the pairs");
        if (qEnvironmentVariableIsSet("TENSORSCOPE_WRITE_REFERENCE")) {
            QFile file(checkout().filePath("docs/reference.md"));
            QVERIFY(file.open(QFile::WriteOnly) && file.write(page.toUtf8()) > 0);
        }
        QVERIFY2(textOf("docs/reference.md") == page,
                 "docs/reference.md is stale; run TENSORSCOPE_WRITE_REFERENCE=1 ./dev test -R Manual");
    }

    void everyLinkLeadsSomewhere() {
        QStringList broken;
        for (const QString& page : docPages() + QStringList{"README.md"})
            for (const auto& link : matchesOf(R"(\]\((?!https:)([^)#]*)#?([^)]*)\))", withoutCode(textOf(page)))) {
                const QString path =
                    link.captured(1).isEmpty() ? page : QFileInfo(page).dir().filePath(link.captured(1));
                if (!checkout().exists(path) || !anchorsOf(textOf(path)).contains(link.captured(2)))
                    broken << page + ": " + link.captured();
            }
        QVERIFY2(broken.isEmpty(), qPrintable(broken.join('\n')));
    }

    void theReadmeListsEveryPage() {
        const QString contents = textOf("README.md").section("\n## Manual\n", 1);
        QVERIFY(!docPages().isEmpty());
        for (const QString& page : docPages())
            QVERIFY2(contents.contains('(' + page + ')'), qPrintable(page));
    }
};

const Registered<ManualTest> registered;

} // namespace ts::test::manual_test

#include "ManualTest.moc"

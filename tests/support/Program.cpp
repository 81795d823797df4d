#include "tests/support/Program.h"

#include "tests/support/Seeds.h"

#include <QJsonDocument>
#include <QProcess>
#include <QVariant>

#include <stdexcept>

namespace ts::test {

QJsonObject Outcome::json() const {
    const QJsonDocument document = QJsonDocument::fromJson(out.toUtf8());
    if (!document.isObject())
        qFatal("not JSON: %s%s", qPrintable(out), qPrintable(err));
    return document.object();
}

Outcome run(const std::vector<std::string>& arguments, const QStringList& environment) {
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        variables.remove(name);
    for (const QString& entry : environment)
        variables.insert(entry.section('=', 0, 0), entry.section('=', 1));
    QStringList words;
    for (const std::string& argument : arguments)
        words << QString::fromStdString(seed(argument));

    QProcess process;
    process.setProcessEnvironment(variables);
    process.start(TENSORSCOPE_PROGRAM, words);
    const bool ended = process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, process.readAllStandardOutput(), process.readAllStandardError()};
}

QString column(const QJsonValue& objects, const QString& key) {
    QStringList cells;
    for (const QJsonValueRef object : objects.toArray()) {
        const QJsonValue value = object.toObject().value(key);
        const QString text =
            value.isArray() ? value.toVariant().toStringList().join('+') : value.toVariant().toString();
        cells << (text.isEmpty() ? "-" : text);
    }
    return cells.join(' ');
}

} // namespace ts::test

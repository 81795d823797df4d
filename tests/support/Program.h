#pragma once

#include <QJsonArray>
#include <QJsonObject>

#include <string>
#include <vector>

namespace ts::test {

struct Outcome {
    /// -1 after a crash.
    int status = -1;
    QString out;
    QString err;

    /// Standard output, which must be strict JSON.
    QJsonObject json() const;
};

/// Runs the built `tensorscope` with no display. `environment` has NAME=VALUE entries to add.
Outcome run(const std::vector<std::string>& arguments, const QStringList& environment = {});

/// One field of each object as text, with a space between: "passed failed". Null is "-", and a list is joined by "+".
QString column(const QJsonValue& objects, const QString& key);

} // namespace ts::test

#include "tests/fuzz/targets/Outputs.h"

#include "core/tables/TextTable.h"
#include "tests/support/Scratch.h"

#include <QJsonDocument>

#include <algorithm>
#include <stdexcept>

namespace ts::fuzz {

void requireJson(const std::string& text) {
    QJsonParseError error;
    QJsonDocument::fromJson(QByteArray::fromStdString(text), &error);
    if (error.error != QJsonParseError::NoError && error.error != QJsonParseError::DeepNesting)
        throw std::logic_error("bad JSON at: " + text.substr(std::max(error.offset - 80, 0), 160));
}

void requireJson(const std::function<void(const Sink&)>& write) {
    std::string text;
    write([&text](std::string_view piece) { text += piece; });
    requireJson(text);
}

void requirePrintable(const std::string& text) {
    const auto isControl = [](unsigned char byte) { return (byte < ' ' && byte != '\n') || byte == 0x7F; };
    if (std::ranges::any_of(text, isControl) || !QByteArrayView(text).isValidUtf8())
        throw std::logic_error("unprintable output: " +
                               QByteArray::fromStdString(text).toPercentEncoding(" \n").toStdString());
}

void requireSound(Table table) {
    table.rows.resize(std::min<std::size_t>(table.rows.size(), 20));
    for (const Column& column : table.columns) {
        std::vector<std::size_t> rows = table.rows;
        sortRows(rows, column, false);
    }
    requirePrintable(alignedText(table, false));
    requirePrintable(csvText(table));
}

std::string fileOf(const std::string& name, const std::string& content) {
    static const test::Scratch folder;
    return folder.write(name, content);
}

} // namespace ts::fuzz
